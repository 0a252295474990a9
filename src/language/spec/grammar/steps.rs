use super::{DOC, INTO, NAME, OUTPUT, PER, RESUME, TIMEOUT, WHEN};
use crate::language::spec::builtin::*;
use crate::language::syntax::{Args, Group, Key, KeyKind, Layout, Shape};

const MESSAGE: Key = Key::template("message", "What to tell the reader.");
pub(super) const EXPECT: Key = Key::optional(
    "expect",
    KeyKind::OneOf(&["success", "fail", "any"]),
    "Which exit codes count as `done`.",
);
pub(super) const STDIN: Key = Key::template("stdin", "The command's standard input.");
pub(super) const AT: Key =
    Key::expr("at", "string", "The snapshot that the work tree is for this command.");
pub(super) const CLEAN: Key =
    Key::flag("clean", "In a queue's item, run in a fresh copy of the run's workspace, at `at`.");
pub(super) const TRUST: Key = Key::text("trust", "Why a command that came from an agent may run.");
pub(super) const UNCONFINED: Key =
    Key::text("unconfined", "Why this step must run without confinement.");
pub(super) const EVAL: Key = Key::expr("eval", "string", "An expression that gives the script.");
const LIKE: Key = Key::text("like", "The `command` whose keys this step takes.");

pub(crate) static STEPS: [&Shape; 22] = [
    &AGENT, &RUN, &SH, &GATE, &ASK, &EACH, &QUEUE, &CONVERGE, &CALL, &END, &SET, &BRIEF, &WAIT,
    &NONCE, &SHOW, &FILES, &READ, &WRITE, &DELETE, &GIT, &PR, &ISSUE,
];

static AGENT: Shape = Shape::new("agent", "Has an agent play this role.")
    .args(Args::optional("a role"))
    .keys(&[
        Key::expr("role", "", "An expression whose enum value names the role."),
        Key::optional("prompt", KeyKind::TemplateFile, "The file that holds the task."),
        Key::template("text", "The task."),
        OUTPUT,
        Key::text("fallback", "The role that takes over when the retries are used up."),
        Key::text("session", "The variable that takes the conversation."),
        Key::expr("continues", "{id: string, resumable: bool}?", "A conversation to go on with."),
        UNCONFINED,
        INTO,
        WHEN,
        DOC,
    ])
    .groups(&[Group::new("also", Layout::Bodies, &[&super::ALSO])]);

static RUN: Shape = Shape::new("run", "Runs a program with these arguments.")
    .args(Args::at_least(1, "a program"))
    .keys(&[LIKE, EXPECT, STDIN, OUTPUT, TIMEOUT, AT, CLEAN, TRUST, UNCONFINED, INTO, WHEN, DOC])
    .groups(&[Group::new("env", Layout::Body, &[&ENV])]);

static SH: Shape = Shape::new("sh", "Runs a shell script, which is never a template.")
    .args(Args::optional("a script"))
    .keys(&[
        LIKE, EVAL, EXPECT, STDIN, OUTPUT, TIMEOUT, AT, CLEAN, TRUST, UNCONFINED, INTO, WHEN, DOC,
    ])
    .groups(&[Group::new("env", Layout::Body, &[&ENV])]);

pub(super) static ENV: Shape =
    Shape::new("env", "Environment variables, whose values are templates.").open();

static GATE: Shape = Shape::new("gate", "Runs every check, and fails if any does.")
    .keys(&[INTO, WHEN, DOC])
    .groups(&[Group::new("checks", Layout::Tagged, &[&CHECK])]);

pub(super) static CHECK: Shape = Shape::new("check", "What must hold.")
    .args(NAME)
    .keys(&[Key::expr("that", "bool", "The condition, read after the steps."), MESSAGE, WHEN, DOC])
    .groups(&[Group::new("steps", Layout::Tagged, &STEPS)]);

static ASK: Shape = Shape::new("ask", "Asks the person this question.")
    .args(Args::one("a question"))
    .keys(&[
        Key::template("about", "Names what is shown, such as a revision and its digest."),
        Key::optional("details", KeyKind::TemplateFile, "What to show with the question."),
        INTO,
        WHEN,
        DOC,
    ])
    .groups(&[Group::new("choices", Layout::Named, &[&CHOICE])]);

pub(super) static CHOICE: Shape = Shape::new("choice", "An answer, which becomes the outcome.")
    .args(NAME)
    .keys(&[
        Key::text("goto", "The next state."),
        Key::flag("needs-text", "The person must say more than the choice."),
        Key::flag(
            "confirm",
            "The web page asks before it takes this. It does so for `stop` by default.",
        ),
        Key::optional(
            "record",
            KeyKind::OneOf(&["decisions", "clarifications", "none"]),
            "The field of the Mission Brief that gets the answer. With `goto` it is `decisions`.",
        ),
        RESUME,
        DOC,
    ])
    .groups(&super::ON_THE_WAY);

static EACH: Shape = Shape::new("each", "Runs steps for every item, under this name.")
    .args(NAME)
    .keys(&[
        Key::required("in", KeyKind::Expr(""), "The list."),
        Key::count("parallel", "How many items run at once."),
        INTO,
        WHEN,
        DOC,
    ])
    .groups(&[Group::new("steps", Layout::Tagged, &STEPS)]);

static QUEUE: Shape =
    Shape::new("queue", "Takes each item through states, in a workspace of its own.")
        .args(Args::one("a variable"))
        .keys(&[
            Key::required("in", KeyKind::Expr(""), "The items that may start now."),
            Key::required("start", KeyKind::Text, "The state at which an item starts."),
            Key::required("max", KeyKind::Count, "How many items may start."),
            Key::count("parallel", "How many items are worked on at once."),
            Key::template("name", "What an item is called, by default its value."),
            WHEN,
            DOC,
        ]);

static CONVERGE: Shape =
    Shape::new("converge", "Says whether a measure is still shrinking.").keys(&[
        Key::required("measure", KeyKind::Expr("int"), "What should reach 0."),
        Key::required("max", KeyKind::Count, "How often to answer `continue`."),
        Key::expr("baseline", "int", "What the measure must be below, in place of the last one."),
        PER,
        WHEN,
        DOC,
    ]);

static CALL: Shape = Shape::new("call", "Runs the workflow in this file.")
    .args(Args::one("a file"))
    .keys(&[INTO, WHEN, DOC])
    .groups(&[Group::new("with", Layout::Named, &[&WITH])]);

pub(super) static WITH: Shape = Shape::new("with", "An input of the callee.")
    .args(NAME)
    .short_key("value")
    .keys(&[Key::required("value", KeyKind::Expr(""), "The input's value."), DOC]);

static END: Shape = Shape::new("end", "Ends the workflow in `success` or `failure`.")
    .args(Args::one("`success` or `failure`"))
    .keys(&[
        MESSAGE,
        Key::expr("value", "", "What a caller receives."),
        Key::text("outcome", "The outcome that a caller sees."),
        WHEN,
        DOC,
    ]);

pub(super) static SET: Shape = Shape::new("set", "Changes this variable.")
    .args(Args::one("a variable"))
    .short_key("to")
    .keys(&[Key::required("to", KeyKind::Expr(""), "The new value."), WHEN, DOC]);

pub(super) static BRIEF: Shape = Brief::DESCRIPTION.shape(Args::NONE, "Updates the Mission Brief.");
static WAIT: Shape = Wait::DESCRIPTION.shape(Args::one("a duration"), "Waits this long.");
static NONCE: Shape =
    Nonce::DESCRIPTION.shape(Args::NONE, "Makes a text that no one could have known before.");
static SHOW: Shape =
    Show::DESCRIPTION.shape(Args::one("a text"), "Shows the person this text, and goes on.");
static FILES: Shape =
    ListFiles::DESCRIPTION.shape(Args::at_least(0, "globs"), "Lists the files that match.");
static READ: Shape = ReadFile::DESCRIPTION.shape(Args::one("a path"), "Reads this file.");
pub(super) static WRITE: Shape =
    WriteFile::DESCRIPTION.shape(Args::one("a path"), "Writes this file.");
static DELETE: Shape = DeleteFile::DESCRIPTION.shape(Args::one("a path"), "Deletes this file.");

static GIT: Shape = Shape::new("git", "A git operation.")
    .args(Args::one("an operation"))
    .operations(GIT_OPERATIONS)
    .keys(&[INTO, WHEN, DOC]);

static PR: Shape = Shape::new("pr", "An operation on the current branch's pull request.")
    .args(Args::one("an operation"))
    .operations(PR_OPERATIONS)
    .keys(&[INTO, WHEN, DOC]);

static ISSUE: Shape = Shape::new("issue", "An operation on an issue in the team's tracker.")
    .args(Args::one("an operation"))
    .operations(ISSUE_OPERATIONS)
    .keys(&[INTO, WHEN, DOC]);
