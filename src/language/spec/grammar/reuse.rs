//! What lets a workflow say a thing once.

use super::steps::{self, AT, CLEAN, ENV, EVAL, EXPECT, STDIN, TRUST, UNCONFINED};
use super::{DOC, NAME, OUTPUT, ROUTE, STEPS, TIMEOUT, VAR};
use crate::language::syntax::{Args, Group, Key, Layout, Shape};

pub(super) static IMPORT: Shape =
    Shape::new("import", "Includes the declarations of other files at this place.")
        .args(Args::at_least(1, "a file"))
        .keys(&[DOC]);

pub(super) static COMMAND: Shape =
    Shape::new("command", "Declares keys that `sh` and `run` steps can reuse with `like`.")
        .args(NAME)
        .keys(&[EVAL, EXPECT, STDIN, OUTPUT, TIMEOUT, AT, CLEAN, TRUST, UNCONFINED, DOC])
        .groups(&[Group::new("env", Layout::Body, &[&ENV])]);

pub(super) static PATTERN: Shape =
    Shape::new("pattern", "Declares steps and routes that states can reuse with `like`.")
        .args(NAME)
        .keys(&[DOC])
        .groups(&[
            Group::new("params", Layout::Named, &[&PARAM]),
            Group::new("steps", Layout::Tagged, &STEPS),
            Group::new("routes", Layout::Tagged, &[&ROUTE]),
        ]);

static PARAM: Shape =
    Shape::new("param", "Declares a parameter. Its value replaces `$NAME` in the pattern.")
        .args(NAME)
        .keys(&[Key::text("default", "The value for a state that gives none."), DOC]);

pub(super) static ARGS: Shape = Shape::new(
    "args",
    "Gives values to the parameters of the state's pattern, as `NAME=VALUE` keys.",
)
.open();

pub(super) static GROUP: Shape = Shape::new(
    "group",
    "Declares the variables, routes and choices that the states of a group share.",
)
.args(NAME)
.keys(&[
    Key::text(
        "start",
        "A state. Each route to it restarts the group, which resets the group's variables \
         and loop counts.",
    ),
    Key::text("within", "An outer group, to which this group's states and variables belong too."),
    Key::flag("serial", "Lets only one item of a queue work in the group's states at a time."),
    DOC,
])
.groups(&[
    Group::new("vars", Layout::Named, &[&VAR]),
    Group::new("keep", Layout::Body, &[&KEEP]),
    Group::new("choices", Layout::Named, &[&steps::CHOICE]),
    Group::new("routes", Layout::Tagged, &[&ROUTE]),
]);

static KEEP: Shape = Shape::new(
    "keep",
    "Keeps a file, a variable or the Mission Brief up to date. Its steps run before each \
     step at which the run may wait or end.",
)
.keys(&[DOC])
.groups(&[Group::new("steps", Layout::Tagged, &[&steps::SET, &steps::BRIEF, &steps::WRITE])]);
