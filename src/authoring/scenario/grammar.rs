//! Every node and key of a scenario file.

use crate::language::syntax::{Args, Group, Key, KeyKind, Layout, Shape};

const fn text(name: &'static str, doc: &'static str) -> Key {
    Key::optional(name, KeyKind::Text, doc)
}

const DOC: Key = text("doc", "What this is for.");
const STATE: Key = text("state", "Only steps in this state.");
const CHECK: Key = text("check", "Only steps in this check.");
const ITEM: Key = text("item", "Only steps for this item of an `each`.");
const CALLEE: Key = text("callee", "Only steps of the called workflow with this name.");
const INTO: Key = text("into", "Only steps whose result goes into this variable.");
const WITH: Key = text("with", "Only steps whose prompt, command or operands hold this text.");
const CONTINUES: Key = Key::optional(
    "continues",
    KeyKind::Flag,
    "Only agents that go on with a session, or that do not.",
);
const TIMES: Key = text("times", "How many steps get this result, or `always`.");
const AFTER: Key = text("after", "How many matching steps go by first.");
const LABEL: Args = Args::one("a step, such as `agent/author`, `sh` or `git/diff`");
const STATES: Args = Args::at_least(1, "a state");

pub(crate) static FILE: Shape = Shape::new("scenarios", "Tests of one workflow.").groups(&[
    Group::new("subject", Layout::Body, &[&SUBJECT]),
    Group::new("defaults", Layout::Body, &[&DEFAULTS]),
    Group::new("fragments", Layout::Named, &[&FRAGMENT]),
    Group::new("changes", Layout::Named, &[&CHANGES]),
    Group::new("scenarios", Layout::Named, &[&SCENARIO]),
]);

static SUBJECT: Shape =
    Shape::new("subject", "The workflow that is tested.").args(Args::one("a workflow's file"));

static CHANGES: Shape =
    Shape::new("changes", "A scenario of the base that the fork means to change.")
        .args(Args::one("a scenario's name"))
        .keys(&[Key::required("reason", KeyKind::Text, "What the fork does otherwise.")]);

static DEFAULTS: Shape =
    Shape::new("defaults", "What every scenario falls back on.").keys(&[DOC]).groups(&[
        Group::new("inputs", Layout::Body, &[&INPUTS]),
        Group::new("script", Layout::Tagged, &[&STEP, &ANSWER]),
    ]);

static BODY: [Group; 3] = [
    Group::new("inputs", Layout::Body, &[&INPUTS]),
    Group::new("script", Layout::Tagged, &[&USE, &STEP, &ANSWER]),
    Group::new("expect", Layout::Tagged, &[&PATH, &VISITS, &AVOIDS, &CALLS, &PROMPT, &HOLDS, &END]),
];

static FRAGMENT: Shape = Shape::new("fragment", "Lines that scenarios share.")
    .args(Args::one("a name"))
    .keys(&[DOC])
    .groups(&BODY);

static SCENARIO: Shape = Shape::new("scenario", "One run, and what must be true of it.")
    .args(Args::one("a name"))
    .keys(&[DOC])
    .groups(&BODY);

static INPUTS: Shape = Shape::new("inputs", "The workflow's inputs, by name.").open();

static USE: Shape = Shape::new("use", "Stands for the lines of these fragments.")
    .args(Args::at_least(1, "a fragment"));

static STEP: Shape = Shape::new("step", "A scripted result.").args(LABEL).keys(&[
    STATE,
    CHECK,
    ITEM,
    CALLEE,
    INTO,
    WITH,
    CONTINUES,
    TIMES,
    AFTER,
    text("outcome", "The step's outcome, or a fault."),
    Key::optional("result", KeyKind::Data, "The step's result, checked against its type."),
    text("computed", "An expression that gives the result, or fields to lay over `result`."),
    text("text", "What an agent says, a command prints or a file holds, unchecked."),
    text("exit", "A command's exit code."),
    text("message", "What becomes `last.message`."),
    Key::optional("strays", KeyKind::Data, "What becomes `last.strays`."),
    Key::optional("secrets", KeyKind::Data, "What becomes `last.secrets`."),
    text("session", "The id of the agent's session."),
    Key::optional("changed", KeyKind::Flag, "Whether the agent left changes."),
    Key::optional("resumable", KeyKind::Flag, "Whether the agent's session can go on."),
    Key::optional("finished", KeyKind::Flag, "Whether the agent came to an end by itself."),
    DOC,
]);

static ANSWER: Shape =
    Shape::new("answer", "A person's answer.").args(Args::one("a choice")).keys(&[
        STATE,
        ITEM,
        CALLEE,
        INTO,
        WITH,
        TIMES,
        AFTER,
        text("text", "What the person adds."),
        DOC,
    ]);

static PATH: Shape = Shape::new("path", "Every state that is entered, in order.").args(STATES);
static VISITS: Shape = Shape::new("visits", "States that are entered in this order.").args(STATES);
static AVOIDS: Shape = Shape::new("avoids", "States that are never entered.").args(STATES);

static CALLS: Shape = Shape::new("calls", "Steps that are started.").args(LABEL).keys(&[
    STATE,
    CHECK,
    ITEM,
    CALLEE,
    INTO,
    WITH,
    CONTINUES,
    text("times", "Exactly how many."),
    DOC,
]);

static PROMPT: Shape = Shape::new("prompt", "What steps are given.").args(LABEL).keys(&[
    STATE,
    CHECK,
    ITEM,
    CALLEE,
    INTO,
    WITH,
    CONTINUES,
    text("nth", "Only this one of the matching steps, from 1."),
    text("contains", "Text that must be there."),
    text("lacks", "Text that must not be there."),
    DOC,
]);

static HOLDS: Shape = Shape::new("holds", "Conditions that are true at the end.")
    .args(Args::at_least(1, "an expression"));

static END: Shape = Shape::new("end", "How the run stops.").args(Args::one("a status")).keys(&[
    text("state", "The state that it stops in."),
    text("message", "Text that its message holds."),
    text("question", "Text that its open question holds."),
    DOC,
]);
