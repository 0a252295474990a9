//! Every node and key of the language.

mod edits;
mod reuse;
mod steps;

pub(crate) use edits::EDITS;
pub(crate) use steps::STEPS;

use crate::language::syntax::{Args, Group, Key, KeyKind, Layout, Shape};

/// The arguments that `end` may have.
pub(super) const VERDICTS: [&str; 2] = ["success", "failure"];

pub(super) const DOC: Key = Key::text("doc", "What this is for.");
pub(super) const WHEN: Key = Key::expr("when", "bool", "Skipped if this is false.");
pub(super) const INTO: Key = Key::text("into", "The variable that takes the result.");
pub(super) const OUTPUT: Key = Key::text("output", "The type of the JSON that is expected.");
pub(super) const REQUIRED_INTO: Key = Key { required: true, ..INTO };
const NAME: Args = Args::one("a name");
const TYPE: Key =
    Key::required("type", KeyKind::Text, "A type, such as `string`, `list<path>` or `int?`.");
const DEFAULT: Key =
    Key::optional("default", KeyKind::Data, "The first value, read as `--set` is.");
const PER: Key = Key::expr("per", "", "Each value of this expression has its own count.");
const RESUME: Key =
    Key::flag("resume", "An `each` in the next state runs only its unfinished items.");
const TIMEOUT: Key =
    Key::optional("timeout", KeyKind::Duration, "How long one call may take, such as `10m`.");
pub(super) const PATTERNS: Key =
    Key::expr("from", "list<string>", "An expression that gives more patterns.");
const MORE_PROMPT: Key =
    Key::optional("prompt", KeyKind::TemplateFile, "The file that holds more of the prompt.");
const MORE_TEXT: Key = Key::template("text", "More of the prompt.");

pub(crate) static FILE: Shape = Shape::new("workflow", "A workflow.").groups(&[
    Group::new("workflow", Layout::Header, &[&HEADER]),
    Group::new("imports", Layout::Arguments, &[&reuse::IMPORT]),
    Group::new("inputs", Layout::Named, &[&INPUT]),
    Group::new("vars", Layout::Named, &[&VAR]),
    Group::new("lets", Layout::Named, &[&LET]),
    Group::new("enums", Layout::Named, &[&ENUM]),
    Group::new("types", Layout::Named, &[&NAMED_TYPE]),
    Group::new("roles", Layout::Named, &[&ROLE]),
    Group::new("tables", Layout::Named, &[&TABLE]),
    Group::new("requires", Layout::Named, &[&REQUIRE]),
    Group::new("commands", Layout::Named, &[&reuse::COMMAND]),
    Group::new("patterns", Layout::Named, &[&reuse::PATTERN]),
    Group::new("groups", Layout::Named, &[&reuse::GROUP]),
    Group::new("states", Layout::Named, &[&STATE]),
    Group::new("waives", Layout::Named, &[&edits::WAIVE]),
    Group::new("edits", Layout::Tagged, &EDITS),
]);

static HEADER: Shape = Shape::new("workflow", "The workflow's name.").args(NAME).keys(&[
    Key::required("format", KeyKind::Count, "The version of the language, which is 1."),
    Key::text("start", "The first state."),
    Key::text(
        "extends",
        "The workflow that this one changes: a file, `builtin:NAME` or `git+URL#REV:PATH`.",
    ),
    Key::text("phase", "The variable whose value tells the person where the run stands."),
    Key::expr("goal", "string", "The first `goal` of the Mission Brief."),
    Key::expr("base", "string", "The revision at which the run's workspace starts."),
    Key::expr(
        "mirror",
        "list<string>",
        "Globs of the files that `write` steps also write to the person's checkout.",
    ),
    DOC,
]);

static INPUT: Shape =
    Shape::new("input", "A value that the user sets.").args(NAME).keys(&[TYPE, DEFAULT, DOC]);

static VAR: Shape = Shape::new("var", "A value that `set` changes.").args(NAME).keys(&[
    TYPE,
    DEFAULT,
    Key::text("group", "The group with which it starts afresh."),
    Key::flag("shared", "The items of a queue share it, where each would have a copy."),
    DOC,
]);

static LET: Shape =
    Shape::new("let", "A value that is computed when read.").args(NAME).short_key("value").keys(&[
        Key::required("value", KeyKind::Expr(""), "The expression."),
        Key { required: false, ..TYPE },
        DOC,
    ]);

static ENUM: Shape = Shape::new("enum", "A type with these values.")
    .args(Args::at_least(2, "a name and its values"))
    .keys(&[DOC]);

static NAMED_TYPE: Shape = Shape::new("type", "A named type.").args(NAME).keys(&[
    Key::text("schema", "A JSON Schema file, with an optional `#/pointer`."),
    Key::text("is", "The type that this name stands for."),
    DOC,
]);

static ROLE: Shape = Shape::new("role", "A part that an agent plays.")
    .args(NAME)
    .keys(&[
        Key::optional(
            "prompt",
            KeyKind::TemplateFile,
            "Standing instructions, for the system prompt.",
        ),
        Key::text("like", "The earlier role that this one starts as a copy of."),
        Key::text("tier", "A kind of role, to which settings can bind an agent."),
        TIMEOUT,
        Key::optional(
            "idle",
            KeyKind::Duration,
            "How long the agent may print nothing before that is a `timeout`.",
        ),
        Key::count(
            "retries",
            "Further tries after `error` or `timeout`, while the tree is unchanged.",
        ),
        Key::count("repairs", "How often invalid output goes back to the agent."),
        Key::flag("remembers", "Its own earlier steps are not hidden for being written to a file."),
        DOC,
    ])
    .groups(&[
        Group::new("writes", Layout::Arguments, &[&WRITES]),
        Group::new("hides", Layout::Arguments, &[&HIDES]),
        Group::new("hides-files", Layout::Arguments, &[&HIDES_FILES]),
        Group::new("also", Layout::Bodies, &[&ALSO]),
    ]);

static ALSO: Shape =
    Shape::new("also", "A further paragraph of the prompt.").keys(&[MORE_PROMPT, MORE_TEXT, DOC]);

static WRITES: Shape = Shape::new("writes", "What the role may change.")
    .args(Args::at_least(0, "globs"))
    .keys(&[PATTERNS, DOC]);

static HIDES: Shape = Shape::new("hides", "Values that the role's prompts cannot read.")
    .args(Args::at_least(1, "a value's name"))
    .keys(&[DOC]);

static HIDES_FILES: Shape =
    Shape::new("hides-files", "Files that are out of the work tree while the role works.")
        .args(Args::at_least(0, "globs"))
        .keys(&[PATTERNS, DOC]);

static TABLE: Shape = Shape::new("table", "A decision table. The first matching row wins.")
    .args(NAME)
    .keys(&[DOC])
    .groups(&[
        Group::new("given", Layout::Named, &[&GIVEN]),
        Group::new("gives", Layout::Named, &[&GIVES]),
        Group::new("rows", Layout::Bodies, &[&ROW]),
    ]);

static GIVEN: Shape = Shape::new("given", "A column that the caller fills.")
    .args(NAME)
    .short_key("type")
    .keys(&[TYPE, DOC]);

static GIVES: Shape =
    Shape::new("gives", "A column of the result.").args(NAME).short_key("type").keys(&[TYPE, DOC]);

static ROW: Shape =
    Shape::new("row", "Cells by column. An omitted given matches anything.").keys(&[DOC]).open();

static REQUIRE: Shape = Shape::new("require", "A rule about paths.").args(NAME).keys(&[
    Key::text("from", "Where the paths start: a state, `a|b`, or steps such as `agent/author`."),
    Key::required("to", KeyKind::Text, "Where the paths end."),
    Key::required("through", KeyKind::Text, "What they must pass, with an optional `:OUTCOME`."),
    Key::expr("when", "bool", "Paths on which this is false at `to` are exempt."),
    DOC,
]);

pub(super) static STATE: Shape =
    Shape::new("state", "Steps, and the routes that their outcome takes.")
        .args(NAME)
        .keys(&[
            Key::text("before", "In a fork, the state whose ways in lead here first."),
            Key::text("after", "In a fork, the `STATE[:OUTCOME]` that leads here."),
            Key::text("group", "The group of the states from here on in this file."),
            Key::text("like", "The pattern that gives it steps and routes."),
            Key::template("focus", "What the Mission Brief says is being worked on."),
            DOC,
        ])
        .groups(&[
            Group::new("args", Layout::Body, &[&reuse::ARGS]),
            Group::new("steps", Layout::Tagged, &STEPS),
            Group::new("routes", Layout::Tagged, &[&ROUTE]),
        ]);

static ROUTE: Shape = Shape::new("on", "The outcomes that this route takes.")
    .args(Args::at_least(1, "an outcome"))
    .keys(&[
        Key::required("goto", KeyKind::Text, "The next state."),
        Key::expr("when", "bool", "The route matches only if this is true."),
        Key::count("max", "The route matches this many times."),
        PER,
        RESUME,
        DOC,
    ])
    .groups(&ON_THE_WAY);

static ON_THE_WAY: [Group; 1] = [Group::new("steps", Layout::Tagged, &[&steps::SET])];
