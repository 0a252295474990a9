use super::{DOC, INTO, NAME, OUTPUT, PER, RESUME, TIMEOUT, WHEN};
use crate::language::spec::builtin::*;
use crate::language::syntax::{Args, Group, Key, KeyKind, Layout, Shape};

const MESSAGE: Key = Key::template(
    "message",
    "The text that explains why a check failed, or why the workflow ended.",
);
pub(super) const EXPECT: Key = Key::optional(
    "expect",
    KeyKind::OneOf(&["success", "fail", "any"]),
    "Which exit status gives the outcome `done`: zero (the default), any but zero, or any.",
);
pub(super) const STDIN: Key = Key::template("stdin", "The command's standard input.");
pub(super) const AT: Key = Key::expr(
    "at",
    "string",
    "A snapshot. The work tree is set to it while the command runs, and is put back \
     afterwards.",
);
pub(super) const CLEAN: Key = Key::flag(
    "clean",
    "In an item of a queue, runs the command in a fresh copy of the run's workspace. It \
     needs `at`.",
);
pub(super) const TRUST: Key = Key::text(
    "trust",
    "Allows a command whose text came from an agent, and says why that is safe.",
);
pub(super) const UNCONFINED: Key =
    Key::text("unconfined", "Runs the step without confinement, and says why that is needed.");
pub(super) const EVAL: Key =
    Key::expr("eval", "string", "An expression that gives the script, in place of the argument.");
const LIKE: Key = Key::text("like", "A `command` declaration, whose keys this step copies.");

pub(crate) static STEPS: [&Shape; 22] = [
    &AGENT, &RUN, &SH, &GATE, &ASK, &EACH, &QUEUE, &CONVERGE, &CALL, &END, &SET, &BRIEF, &WAIT,
    &NONCE, &SHOW, &FILES, &READ, &WRITE, &DELETE, &GIT, &PR, &ISSUE,
];

static AGENT: Shape = Shape::new(
    "agent",
    "Gives a task to the agent of a role. It needs either `prompt` or `text`. The result \
     is the agent's answer.",
)
.args(Args::optional("a role"))
.keys(&[
    Key::expr(
        "role",
        "",
        "An expression that picks the role, in place of the argument. Its type is an enum of \
         role names.",
    ),
    Key::optional("prompt", KeyKind::TemplateFile, "The template file that holds the task."),
    Key::template("text", "The task, written in place."),
    OUTPUT,
    Key::text("fallback", "The role that takes over the task when the retries are used up."),
    Key::text(
        "session",
        "The variable in which the agent's session is stored, for a later `continues`.",
    ),
    Key::expr(
        "continues",
        "{id: string, resumable: bool}?",
        "An earlier session to continue. By default the agent starts a new conversation.",
    ),
    UNCONFINED,
    INTO,
    WHEN,
    DOC,
])
.groups(&[Group::new("also", Layout::Bodies, &[&super::ALSO])]);

static RUN: Shape = Shape::new(
    "run",
    "Runs a program without a shell. Each argument is a template. The outcome is `done` \
     or `fail`, and the result is `{code, stdout, stderr}`.",
)
.args(Args::at_least(1, "a program"))
.keys(&[LIKE, EXPECT, STDIN, OUTPUT, TIMEOUT, AT, CLEAN, TRUST, UNCONFINED, INTO, WHEN, DOC])
.groups(&[Group::new("env", Layout::Body, &[&ENV])]);

static SH: Shape = Shape::new(
    "sh",
    "Runs a shell script, with the outcomes and result of `run`. The script is not a \
     template, so pass values with `env` or `stdin`.",
)
.args(Args::optional("a script"))
.keys(&[LIKE, EVAL, EXPECT, STDIN, OUTPUT, TIMEOUT, AT, CLEAN, TRUST, UNCONFINED, INTO, WHEN, DOC])
.groups(&[Group::new("env", Layout::Body, &[&ENV])]);

pub(super) static ENV: Shape =
    Shape::new("env", "Sets environment variables for the command, as `NAME=TEMPLATE` keys.")
        .open();

static GATE: Shape = Shape::new(
    "gate",
    "Runs all of its checks. The outcome is `fail` if any check fails, and the result is \
     `{failed, passed}`.",
)
.keys(&[INTO, WHEN, DOC])
.groups(&[Group::new("checks", Layout::Tagged, &[&CHECK])]);

pub(super) static CHECK: Shape = Shape::new(
    "check",
    "One check of a gate. It passes if its steps are all `done` and `that` is true.",
)
.args(NAME)
.keys(&[
    Key::expr(
        "that",
        "bool",
        "The condition that must be true. It is evaluated after the check's steps.",
    ),
    MESSAGE,
    WHEN,
    DOC,
])
.groups(&[Group::new("steps", Layout::Tagged, &STEPS)]);

static ASK: Shape = Shape::new(
    "ask",
    "Asks the user a question, and waits. The outcome is the user's choice, and the \
     result is `{choice, text, id, time, about}`.",
)
.args(Args::one("a question"))
.keys(&[
    Key::template(
        "about",
        "Identifies what the user is deciding on, such as a revision. It is recorded with \
         the answer.",
    ),
    Key::optional(
        "details",
        KeyKind::TemplateFile,
        "A template file whose text is shown with the question.",
    ),
    INTO,
    WHEN,
    DOC,
])
.groups(&[Group::new("choices", Layout::Named, &[&CHOICE])]);

pub(super) static CHOICE: Shape = Shape::new(
    "choice",
    "Declares a possible answer. Its name becomes the outcome of the `ask` step.",
)
.args(NAME)
.keys(&[
    Key::text("goto", "The state to go to on this answer, in place of a separate route."),
    Key::flag("needs-text", "Refuses this answer unless the user adds a text."),
    Key::flag(
        "confirm",
        "Makes the web page ask for confirmation. That is the default for a choice named \
         `stop`.",
    ),
    Key::optional(
        "record",
        KeyKind::OneOf(&["decisions", "clarifications", "none"]),
        "The field of the Mission Brief that records the answer. The default is `decisions` \
         for a choice with `goto`, and otherwise `none`.",
    ),
    RESUME,
    DOC,
])
.groups(&super::ON_THE_WAY);

static EACH: Shape = Shape::new(
    "each",
    "Runs its steps for each item of a list. The argument names the item. The result is \
     a list of the last step's results.",
)
.args(NAME)
.keys(&[
    Key::required("in", KeyKind::Expr(""), "The list of items."),
    Key::count("parallel", "How many items are worked on at once. The default is 1."),
    INTO,
    WHEN,
    DOC,
])
.groups(&[Group::new("steps", Layout::Tagged, &STEPS)]);

static QUEUE: Shape = Shape::new(
    "queue",
    "Takes each item of a list through states, in a workspace of its own. The argument \
     is the variable that holds the item.",
)
.args(Args::one("a variable"))
.keys(&[
    Key::required(
        "in",
        KeyKind::Expr(""),
        "The items that may start now. It is evaluated again whenever there is room for one.",
    ),
    Key::required(
        "start",
        KeyKind::Text,
        "The state in which an item starts. The item ends when a route leads back to the \
         queue's state.",
    ),
    Key::required("max", KeyKind::Count, "How many items may start in all."),
    Key::count("parallel", "How many items are worked on at once. The default is 1."),
    Key::template("name", "The item's name in logs and branches. The default is its value."),
    WHEN,
    DOC,
]);

static CONVERGE: Shape = Shape::new(
    "converge",
    "Decides whether a loop still makes progress. The outcome is `converged` if the \
     measure is 0, `diverged` if it has not fallen, `exhausted` after `max` rounds, and \
     otherwise `continue`.",
)
.keys(&[
    Key::required(
        "measure",
        KeyKind::Expr("int"),
        "The number that should fall to 0, such as a count of open problems.",
    ),
    Key::required("max", KeyKind::Count, "How many times the outcome may be `continue`."),
    Key::expr(
        "baseline",
        "int",
        "The number that the measure must be below. The default is the previous measure.",
    ),
    PER,
    WHEN,
    DOC,
]);

static CALL: Shape = Shape::new(
    "call",
    "Runs another workflow. The `end` step that it reaches gives the outcome and the \
     result.",
)
.args(Args::one("a file"))
.keys(&[INTO, WHEN, DOC])
.groups(&[Group::new("with", Layout::Named, &[&WITH])]);

pub(super) static WITH: Shape = Shape::new("with", "Sets an input of the called workflow.")
    .args(NAME)
    .short_key("value")
    .keys(&[Key::required("value", KeyKind::Expr(""), "The input's value."), DOC]);

static END: Shape =
    Shape::new("end", "Ends the workflow.").args(Args::one("`success` or `failure`")).keys(&[
        MESSAGE,
        Key::expr("value", "", "The result that a calling workflow receives."),
        Key::text(
            "outcome",
            "The outcome that a calling workflow sees, in place of `done` or `fail`.",
        ),
        WHEN,
        DOC,
    ]);

pub(super) static SET: Shape = Shape::new("set", "Gives a variable a new value.")
    .args(Args::one("a variable"))
    .short_key("to")
    .keys(&[Key::required("to", KeyKind::Expr(""), "The new value."), WHEN, DOC]);

pub(super) static BRIEF: Shape = Brief::DESCRIPTION.shape(
    Args::NONE,
    "Sets fields of the Mission Brief, which is the summary that every agent is given.",
);
static WAIT: Shape = Wait::DESCRIPTION.shape(Args::one("a duration"), "Waits for the given time.");
static NONCE: Shape =
    Nonce::DESCRIPTION.shape(Args::NONE, "Makes a random text of 32 hexadecimal digits.");
static SHOW: Shape = Show::DESCRIPTION
    .shape(Args::one("a text"), "Shows the user a text, and does not wait for an answer.");
static FILES: Shape = ListFiles::DESCRIPTION
    .shape(Args::at_least(0, "globs"), "Lists the files that match the globs.");
static READ: Shape = ReadFile::DESCRIPTION.shape(
    Args::one("a path"),
    "Reads a text file. With `output` it reads JSON, and the outcome is `fail` if that \
     is missing or invalid.",
);
pub(super) static WRITE: Shape = WriteFile::DESCRIPTION
    .shape(Args::one("a path"), "Writes a file, and creates its directories.");
static DELETE: Shape =
    DeleteFile::DESCRIPTION.shape(Args::one("a path"), "Deletes a file, if it exists.");

static GIT: Shape = Shape::new("git", "Runs a git operation.")
    .args(Args::one("an operation"))
    .operations(GIT_OPERATIONS)
    .keys(&[INTO, WHEN, DOC]);

static PR: Shape = Shape::new("pr", "Acts on the pull request of the current branch.")
    .args(Args::one("an operation"))
    .operations(PR_OPERATIONS)
    .keys(&[INTO, WHEN, DOC]);

static ISSUE: Shape = Shape::new("issue", "Acts on an issue in the team's tracker.")
    .args(Args::one("an operation"))
    .operations(ISSUE_OPERATIONS)
    .keys(&[INTO, WHEN, DOC]);
