//! What only a file with `extends` may hold.

use super::{GIVEN, GIVES, HIDES, HIDES_FILES, NAME, ROUTE, ROW, STEPS, WRITES, steps};
use crate::language::syntax::{Args, Group, Key, KeyKind, Layout, Shape};

const DOC: Key = Key::text("doc", "Why the fork does this.");
const ANCHOR_DOC: Key = Key::text("doc", "The `doc` of the line that is meant.");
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

static EDIT: Shape = Shape::new("edit", "Gives an inherited line these keys, and edits inside it.")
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

static WHERE: Shape = Shape::new("where", "Keys that the line to edit has.").open();

static UNSET: Shape =
    Shape::new("unset", "Keys that the edited line loses.").args(Args::at_least(1, "a key"));

static DROP: Shape =
    Shape::new("drop", "Removes an inherited line.").args(ANCHOR).keys(&[ANCHOR_DOC]).open();

const fn insertion(name: &'static str, doc: &'static str) -> Shape {
    Shape::new(name, doc).args(ANCHOR).keys(&[ANCHOR_DOC]).open().groups(&CONTENT)
}

static REPLACE: Shape = insertion("replace", "Puts these in the place of an inherited line.");
static BEFORE: Shape = insertion("before", "Puts these before an inherited line.");
static AFTER: Shape = insertion("after", "Puts these after an inherited line.");

static APPEND: Shape = Shape::new("append", "Adds these at the end of what is edited.")
    .args(Args::at_least(0, "values"))
    .keys(&[super::MORE_PROMPT, super::MORE_TEXT, DOC])
    .groups(&CONTENT);

static PREPEND: Shape = Shape::new("prepend", "Adds these at the start of what is edited.")
    .keys(&[DOC])
    .groups(&CONTENT);

pub(super) static WAIVE: Shape = Shape::new("waive", "Drops an inherited requirement.")
    .args(NAME)
    .keys(&[Key::required("reason", KeyKind::Text, "Why this fork can do without it."), DOC]);
