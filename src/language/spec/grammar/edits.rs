//! What only a file with `extends` may hold.

use super::{GIVEN, GIVES, HIDES, HIDES_FILES, NAME, ROUTE, ROW, STEPS, WRITES, steps};
use crate::language::syntax::{Args, Group, Key, KeyKind, Layout, Shape};

const DOC: Key = Key::text("doc", "A description for readers. It does not change what a run does.");
const ANCHOR_DOC: Key = Key::text("doc", "Matches only a line of the base that has this `doc`.");
const ANCHOR: Args = Args::at_least(1, "the start of a line of the base, such as `check \"NAME\"`");

pub(crate) static EDITS: [&Shape; 5] = [&EDIT, &DROP, &REPLACE, &BEFORE, &AFTER];

/// What an edit may put in, under the keys that YAML has for it elsewhere.
static CONTENT: [Group; 13] = [
    Group::new("steps", Layout::Tagged, &STEPS),
    Group::new("checks", Layout::Tagged, &[&steps::CHECK]),
    Group::new("routes", Layout::Tagged, &[&ROUTE]),
    Group::new("given", Layout::Named, &[&GIVEN]),
    Group::new("gives", Layout::Named, &[&GIVES]),
    Group::new("rows", Layout::Bodies, &[&ROW]),
    Group::new("choices", Layout::Named, &[&steps::CHOICE]),
    Group::new("with", Layout::Named, &[&steps::WITH]),
    Group::new("env", Layout::Body, &[&steps::ENV]),
    Group::new("writes", Layout::Arguments, &[&WRITES]),
    Group::new("hides", Layout::Arguments, &[&HIDES]),
    Group::new("hides-files", Layout::Arguments, &[&HIDES_FILES]),
    Group::new("also", Layout::Bodies, &[&super::ALSO]),
];

static EDIT: Shape = Shape::new(
    "edit",
    "Changes a line of the base. Any keys are set on that line, and edits in the braces \
     apply inside it.",
)
.args(ANCHOR)
.open()
.groups(&[
    Group::new("where", Layout::Body, &[&WHERE]),
    Group::new("unset", Layout::Arguments, &[&UNSET]),
    Group::new(
        "edits",
        Layout::Tagged,
        &[&EDIT, &DROP, &REPLACE, &BEFORE, &AFTER, &APPEND, &PREPEND],
    ),
]);

static WHERE: Shape =
    Shape::new("where", "Narrows an `edit` to the line that has these keys and values.").open();

static UNSET: Shape = Shape::new("unset", "Removes these keys from the edited line.")
    .args(Args::at_least(1, "a key"));

static DROP: Shape = Shape::new(
    "drop",
    "Removes a line of the base, with all that it holds. Any keys narrow which line is \
     meant.",
)
.args(ANCHOR)
.keys(&[ANCHOR_DOC])
.open();

const fn insertion(name: &'static str, doc: &'static str) -> Shape {
    Shape::new(name, doc).args(ANCHOR).keys(&[ANCHOR_DOC]).open().groups(&CONTENT)
}

static REPLACE: Shape = insertion(
    "replace",
    "Replaces a line of the base with the lines in the braces. Any keys narrow which \
     line is meant.",
);
static BEFORE: Shape = insertion(
    "before",
    "Inserts the lines in the braces before a line of the base. Any keys narrow which \
     line is meant.",
);
static AFTER: Shape = insertion(
    "after",
    "Inserts the lines in the braces after a line of the base. Any keys narrow which \
     line is meant.",
);

static APPEND: Shape =
    Shape::new("append", "Adds lines, values or prompt text at the end of the edited line.")
        .args(Args::at_least(0, "values"))
        .keys(&[super::MORE_PROMPT, super::MORE_TEXT, DOC])
        .groups(&CONTENT);

static PREPEND: Shape =
    Shape::new("prepend", "Adds the lines in the braces before the edited line's own.")
        .keys(&[DOC])
        .groups(&CONTENT);

pub(super) static WAIVE: Shape =
    Shape::new("waive", "Removes a requirement of the base.").args(NAME).keys(&[
        Key::required("reason", KeyKind::Text, "Why this fork does not need the requirement."),
        DOC,
    ]);
