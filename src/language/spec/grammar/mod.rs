//! Every node and key of the language.

mod edits;
mod reuse;
mod steps;

pub(crate) use edits::EDITS;
pub(crate) use steps::STEPS;

use crate::language::syntax::{Args, Group, Key, KeyKind, Layout, Shape};

/// The arguments that `end` may have.
pub(super) const VERDICTS: [&str; 2] = ["success", "failure"];

pub(super) const DOC: Key =
    Key::text("doc", "A description for readers. It does not change what a run does.");
pub(super) const WHEN: Key =
    Key::expr("when", "bool", "A condition. If it is false, the step or check is skipped.");
pub(super) const INTO: Key =
    Key::text("into", "The variable in which the step's result is stored.");
pub(super) const OUTPUT: Key = Key::text(
    "output",
    "The type of the JSON that the step must produce, which becomes its result.",
);
pub(super) const REQUIRED_INTO: Key = Key { required: true, ..INTO };
const NAME: Args = Args::one("a name");
const TYPE: Key =
    Key::required("type", KeyKind::Text, "A type, such as `string`, `list<path>` or `int?`.");
const DEFAULT: Key = Key::optional(
    "default",
    KeyKind::Data,
    "The initial value: plain text, or JSON for a list or a record.",
);
const PER: Key =
    Key::expr("per", "", "Counts towards `max` separately for each value of this expression.");
const RESUME: Key =
    Key::flag("resume", "Makes an `each` step in the next state run only its unfinished items.");
const TIMEOUT: Key = Key::optional(
    "timeout",
    KeyKind::Duration,
    "How long one call may take before it ends in `timeout`. There is no limit by default.",
);
pub(super) const PATTERNS: Key =
    Key::expr("from", "list<string>", "An expression that gives further globs.");
const MORE_PROMPT: Key = Key::optional(
    "prompt",
    KeyKind::TemplateFile,
    "A template file whose text is added to the prompt.",
);
const MORE_TEXT: Key = Key::template("text", "Text that is added to the prompt.");

pub(crate) static FILE: Shape = Shape::new("workflow", "A workflow file.").groups(&[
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

static HEADER: Shape =
    Shape::new("workflow", "The header, which names the workflow.").args(NAME).keys(&[
        Key::required("format", KeyKind::Count, "The version of the language, which is 1."),
        Key::text("start", "The state in which a run starts."),
        Key::text(
            "extends",
            "Makes this file an overlay of a base workflow: a file, `builtin:NAME` or \
             `git+URL#REV:PATH`.",
        ),
        Key::text("phase", "A variable whose value `wf status` shows beside the current state."),
        Key::expr(
            "goal",
            "string",
            "The initial `goal` of the Mission Brief, which is the summary that every agent is \
             given.",
        ),
        Key::expr(
            "base",
            "string",
            "The git revision at which the run's workspace starts. By default the workspace is a \
             copy of the checkout, with its uncommitted changes.",
        ),
        Key::expr(
            "mirror",
            "list<string>",
            "Globs of the files that `write` and `delete` steps also change in the user's \
             checkout.",
        ),
        DOC,
    ]);

static INPUT: Shape =
    Shape::new("input", "Declares a value that the user gives with `--set` or in the settings.")
        .args(NAME)
        .keys(&[TYPE, DEFAULT, DOC]);

static VAR: Shape =
    Shape::new("var", "Declares a variable, which `set` steps can change.").args(NAME).keys(&[
        TYPE,
        DEFAULT,
        Key::text("group", "A group. The variable is reset whenever that group restarts."),
        Key::flag(
            "shared",
            "Makes all items of a queue share the variable. By default each item has its own copy.",
        ),
        DOC,
    ]);

static LET: Shape =
    Shape::new("let", "Names an expression, which is evaluated each time that it is read.")
        .args(NAME)
        .short_key("value")
        .keys(&[
            Key::required("value", KeyKind::Expr(""), "The expression to evaluate."),
            Key { required: false, ..TYPE },
            DOC,
        ]);

static ENUM: Shape = Shape::new("enum", "Declares a type that has only the listed values.")
    .args(Args::at_least(2, "a name and its values"))
    .keys(&[DOC]);

static NAMED_TYPE: Shape =
    Shape::new("type", "Gives a name to a type. It needs either `schema` or `is`.")
        .args(NAME)
        .keys(&[
            Key::text(
                "schema",
                "The JSON Schema file that defines the type, with an optional `#/pointer`.",
            ),
            Key::text("is", "The type that this name stands for."),
            DOC,
        ]);

static ROLE: Shape = Shape::new(
    "role",
    "Declares a job for an agent, with its instructions and permissions. The user \
     chooses which agent does it.",
)
.args(NAME)
.keys(&[
    Key::optional(
        "prompt",
        KeyKind::TemplateFile,
        "The role's instructions, which go into the system prompt of each of its steps.",
    ),
    Key::text("like", "An earlier role, whose keys and lines this role copies."),
    Key::text(
        "tier",
        "A category of roles. The user can choose one agent for all roles of a \
         tier.",
    ),
    TIMEOUT,
    Key::optional(
        "idle",
        KeyKind::Duration,
        "How long the agent may print nothing before the step ends in `timeout`.",
    ),
    Key::count(
        "retries",
        "How many times to try again after `error` or `timeout`, if the agent changed no \
         file. The default is 0.",
    ),
    Key::count(
        "repairs",
        "How many times the agent is asked to correct invalid output. The default is 2.",
    ),
    Key::flag(
        "remembers",
        "Lets a role with `hides-files` still get the lessons of its own steps whose answers \
         were written to a file.",
    ),
    DOC,
])
.groups(&[
    Group::new("writes", Layout::Arguments, &[&WRITES]),
    Group::new("hides", Layout::Arguments, &[&HIDES]),
    Group::new("hides-files", Layout::Arguments, &[&HIDES_FILES]),
    Group::new("also", Layout::Bodies, &[&ALSO]),
]);

static ALSO: Shape =
    Shape::new("also", "Adds a paragraph to the prompt of a role or an `agent` step.").keys(&[
        MORE_PROMPT,
        MORE_TEXT,
        DOC,
    ]);

static WRITES: Shape = Shape::new(
    "writes",
    "Lists the files that the role may change. Any other change is undone, and a role \
     without `writes` is read-only.",
)
.args(Args::at_least(0, "globs"))
.keys(&[PATTERNS, DOC]);

static HIDES: Shape =
    Shape::new("hides", "Lists the values that the role's prompts must not read.")
        .args(Args::at_least(1, "a value's name"))
        .keys(&[DOC]);

static HIDES_FILES: Shape = Shape::new(
    "hides-files",
    "Lists the files that are taken out of the work tree while the role works.",
)
.args(Args::at_least(0, "globs"))
.keys(&[PATTERNS, DOC]);

static TABLE: Shape = Shape::new(
    "table",
    "Declares a decision table, which expressions call like a function. The first row \
     that matches gives the result.",
)
.args(NAME)
.keys(&[DOC])
.groups(&[
    Group::new("given", Layout::Named, &[&GIVEN]),
    Group::new("gives", Layout::Named, &[&GIVES]),
    Group::new("rows", Layout::Bodies, &[&ROW]),
]);

static GIVEN: Shape = Shape::new(
    "given",
    "Declares an input column. A call passes its arguments in the order of these columns.",
)
.args(NAME)
.short_key("type")
.keys(&[TYPE, DOC]);

static GIVES: Shape = Shape::new("gives", "Declares a result column.")
    .args(NAME)
    .short_key("type")
    .keys(&[TYPE, DOC]);

static ROW: Shape = Shape::new(
    "row",
    "Adds a row, with a `COLUMN=VALUE` key for each cell. An input column that is left \
     out matches any value.",
)
.keys(&[DOC])
.open();

static REQUIRE: Shape = Shape::new(
    "require",
    "Declares that every path from `from` to `to` passes `through`. `wf validate` proves \
     it.",
)
.args(NAME)
.keys(&[
    Key::text(
        "from",
        "Where the paths start: a state, several states as `a|b`, or steps such as \
         `agent/author`. The default is the start of the run.",
    ),
    Key::required("to", KeyKind::Text, "The states or steps at which the paths end."),
    Key::required(
        "through",
        KeyKind::Text,
        "The states or steps that each path must pass, with an optional `:OUTCOME`.",
    ),
    Key::expr(
        "when",
        "bool",
        "A condition. A path is exempt if this is false when it reaches `to`.",
    ),
    DOC,
]);

pub(super) static STATE: Shape = Shape::new(
    "state",
    "Declares a state. Its steps run in order until one has an outcome other than \
     `done`, and then a route picks the next state.",
)
.args(NAME)
.keys(&[
    Key::text(
        "before",
        "In an overlay, inserts this state before the named one. Routes to that state lead \
         here first.",
    ),
    Key::text(
        "after",
        "In an overlay, inserts this state after `STATE` or `STATE:OUTCOME`. The default \
         outcome is `done`.",
    ),
    Key::text("group", "Puts this state, and the states that follow it in the file, in a group."),
    Key::text("like", "A pattern, whose steps and routes are added after the state's own."),
    Key::template("focus", "Sets the Mission Brief's `current_focus` when the state is entered."),
    DOC,
])
.groups(&[
    Group::new("args", Layout::Body, &[&reuse::ARGS]),
    Group::new("steps", Layout::Tagged, &STEPS),
    Group::new("routes", Layout::Tagged, &[&ROUTE]),
]);

static ROUTE: Shape = Shape::new(
    "on",
    "Declares a route, which leads to another state on one of these outcomes. The first \
     route that matches is taken.",
)
.args(Args::at_least(1, "an outcome"))
.keys(&[
    Key::required("goto", KeyKind::Text, "The state to go to."),
    Key::expr("when", "bool", "A condition. The route matches only if it is true."),
    Key::count("max", "How many times the route may be taken. After that, later routes are tried."),
    PER,
    RESUME,
    DOC,
])
.groups(&ON_THE_WAY);

static ON_THE_WAY: [Group; 1] = [Group::new("steps", Layout::Tagged, &[&steps::SET])];
