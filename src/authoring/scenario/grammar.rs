//! Every node and key of a scenario file.

use crate::language::syntax::{Args, Group, Key, KeyKind, Layout, Shape};

const fn text(name: &'static str, doc: &'static str) -> Key {
    Key::optional(name, KeyKind::Text, doc)
}

const DOC: Key = text("doc", "A description for readers. It does not change the test.");
const STATE: Key = text("state", "Matches only steps in this state.");
const CHECK: Key = text("check", "Matches only steps in this check of a gate.");
const ITEM: Key = text("item", "Matches only steps for this item of an `each` or a `queue`.");
const CALLEE: Key = text("callee", "Matches only steps of the called workflow with this name.");
const INTO: Key = text("into", "Matches only steps that store their result in this variable.");
const WITH: Key = text(
    "with",
    "Matches only steps whose prompt, command, question or operands contain this text.",
);
const CONTINUES: Key = Key::optional(
    "continues",
    KeyKind::Flag,
    "Matches only agents that continue a session, or with `#false` only those that do not.",
);
const TIMES: Key = text(
    "times",
    "How many matching steps this line applies to, or `always`. The default is 1, and \
     `always` in `defaults`.",
);
const AFTER: Key = text("after", "How many matching steps to skip before this line applies.");
const LABEL: Args = Args::one("a step, such as `agent/author`, `sh` or `git/diff`");
const STATES: Args = Args::at_least(1, "a state");

pub(crate) static FILE: Shape = Shape::new("scenarios", "A file of tests for one workflow.")
    .groups(&[
        Group::new("subject", Layout::Body, &[&SUBJECT]),
        Group::new("defaults", Layout::Body, &[&DEFAULTS]),
        Group::new("fragments", Layout::Named, &[&FRAGMENT]),
        Group::new("changes", Layout::Named, &[&CHANGES]),
        Group::new("scenarios", Layout::Named, &[&SCENARIO]),
    ]);

static SUBJECT: Shape =
    Shape::new("subject", "Names the workflow to test, if it is not the one beside this file.")
        .args(Args::one("a workflow's file"));

static CHANGES: Shape =
    Shape::new("changes", "Says that a scenario of the base is expected to fail on this fork.")
        .args(Args::one("a scenario's name"))
        .keys(&[Key::required("reason", KeyKind::Text, "What the fork does differently.")]);

static DEFAULTS: Shape = Shape::new(
    "defaults",
    "Gives the inputs, results and answers that apply unless a scenario has its own.",
)
.keys(&[DOC])
.groups(&[
    Group::new("inputs", Layout::Body, &[&INPUTS]),
    Group::new("script", Layout::Tagged, &[&STEP, &ANSWER]),
]);

static BODY: [Group; 3] = [
    Group::new("inputs", Layout::Body, &[&INPUTS]),
    Group::new("script", Layout::Tagged, &[&USE, &STEP, &ANSWER]),
    Group::new("expect", Layout::Tagged, &[&PATH, &VISITS, &AVOIDS, &CALLS, &PROMPT, &HOLDS, &END]),
];

static FRAGMENT: Shape =
    Shape::new("fragment", "Declares lines that scenarios can include with `use`.")
        .args(Args::one("a name"))
        .keys(&[DOC])
        .groups(&BODY);

static SCENARIO: Shape = Shape::new(
    "scenario",
    "Declares a test: one run with scripted results, and assertions about it.",
)
.args(Args::one("a name"))
.keys(&[DOC])
.groups(&BODY);

static INPUTS: Shape =
    Shape::new("inputs", "Sets the workflow's inputs, as `NAME=VALUE` keys.").open();

static USE: Shape = Shape::new("use", "Includes the lines of these fragments.")
    .args(Args::at_least(1, "a fragment"));

static STEP: Shape =
    Shape::new("step", "Scripts the result of a matching step, which is not really run.")
        .args(LABEL)
        .keys(&[
            STATE,
            CHECK,
            ITEM,
            CALLEE,
            INTO,
            WITH,
            CONTINUES,
            TIMES,
            AFTER,
            text("outcome", "The step's outcome, or a fault such as `timeout`."),
            Key::optional(
                "result",
                KeyKind::Data,
                "The step's result, as JSON or YAML. It must fit the step's type.",
            ),
            text(
                "computed",
                "An expression that gives the result, or fields that override those of `result`.",
            ),
            text(
                "text",
                "The raw text that an agent answers, a command prints or a file holds. It is not \
                 checked against a type.",
            ),
            text("exit", "A command's exit status."),
            text("message", "The value of `last.message` after the step."),
            Key::optional(
                "strays",
                KeyKind::Data,
                "The value of `last.strays` after a `violation`.",
            ),
            Key::optional(
                "secrets",
                KeyKind::Data,
                "The value of `last.secrets` after a refused commit or push.",
            ),
            text("session", "The id of the agent's session."),
            Key::optional("changed", KeyKind::Flag, "Whether the agent changed any file."),
            Key::optional(
                "resumable",
                KeyKind::Flag,
                "Whether the agent's session can be continued.",
            ),
            Key::optional(
                "finished",
                KeyKind::Flag,
                "Whether the agent finished, rather than failed or was cut off.",
            ),
            DOC,
        ]);

static ANSWER: Shape = Shape::new("answer", "Scripts the user's answer to a question.")
    .args(Args::one("a choice"))
    .keys(&[
        STATE,
        ITEM,
        CALLEE,
        INTO,
        WITH,
        TIMES,
        AFTER,
        text("text", "The text that the user adds to the choice."),
        DOC,
    ]);

static PATH: Shape =
    Shape::new("path", "Asserts that the run enters exactly these states, in this order.")
        .args(STATES);
static VISITS: Shape = Shape::new(
    "visits",
    "Asserts that the run enters these states in this order. Others may come between them.",
)
.args(STATES);
static AVOIDS: Shape =
    Shape::new("avoids", "Asserts that the run enters none of these states.").args(STATES);

static CALLS: Shape =
    Shape::new("calls", "Asserts that a matching step is started.").args(LABEL).keys(&[
        STATE,
        CHECK,
        ITEM,
        CALLEE,
        INTO,
        WITH,
        CONTINUES,
        text("times", "The exact number of matching steps. By default at least one must match."),
        DOC,
    ]);

static PROMPT: Shape = Shape::new(
    "prompt",
    "Asserts something about the prompt or other text that each matching step is given.",
)
.args(LABEL)
.keys(&[
    STATE,
    CHECK,
    ITEM,
    CALLEE,
    INTO,
    WITH,
    CONTINUES,
    text("nth", "Checks only the matching step with this number, counted from 1."),
    text("contains", "Text that the step must be given."),
    text("lacks", "Text that the step must not be given."),
    DOC,
]);

static HOLDS: Shape =
    Shape::new("holds", "Asserts that these conditions are true when the run stops.")
        .args(Args::at_least(1, "an expression"));

static END: Shape = Shape::new(
    "end",
    "Asserts that the run stops with `success`, `failure`, `waiting` or `interrupted`.",
)
.args(Args::one("a status"))
.keys(&[
    text("state", "The state in which the run must stop."),
    text("message", "Text that the run's final message must contain."),
    text("question", "Text that the open question or its details must contain."),
    DOC,
]);
