//! What lets a workflow say a thing once.

use super::steps::{self, AT, CLEAN, ENV, EVAL, EXPECT, STDIN, TRUST, UNCONFINED};
use super::{DOC, NAME, OUTPUT, ROUTE, STEPS, TIMEOUT, VAR};
use crate::language::syntax::{Args, Group, Key, Layout, Shape};

pub(super) static IMPORT: Shape = Shape::new("import", "Takes in the lines of these files.")
    .args(Args::at_least(1, "a file"))
    .keys(&[DOC]);

pub(super) static COMMAND: Shape =
    Shape::new("command", "Keys for each `sh` or `run` step that is `like` it.")
        .args(NAME)
        .keys(&[EVAL, EXPECT, STDIN, OUTPUT, TIMEOUT, AT, CLEAN, TRUST, UNCONFINED, DOC])
        .groups(&[Group::new("env", Layout::Body, &[&ENV])]);

pub(super) static PATTERN: Shape =
    Shape::new("pattern", "Steps and routes for each state that is `like` it.")
        .args(NAME)
        .keys(&[DOC])
        .groups(&[
            Group::new("params", Layout::Named, &[&PARAM]),
            Group::new("steps", Layout::Tagged, &STEPS),
            Group::new("routes", Layout::Tagged, &[&ROUTE]),
        ]);

static PARAM: Shape = Shape::new("param", "A text that `$NAME` stands for in the pattern.")
    .args(NAME)
    .keys(&[Key::text("default", "The text, if a state gives none."), DOC]);

pub(super) static ARGS: Shape =
    Shape::new("args", "The texts for the parameters of the state's pattern.").open();

pub(super) static GROUP: Shape = Shape::new("group", "What the states of a group share.")
    .args(NAME)
    .keys(&[
        Key::text("start", "Each route to this state starts its variables and counts afresh."),
        Key::text("within", "The group that this one is a part of."),
        Key::flag("serial", "One item of a queue works in its states at a time."),
        DOC,
    ])
    .groups(&[
        Group::new("vars", Layout::Named, &[&VAR]),
        Group::new("keep", Layout::Body, &[&KEEP]),
        Group::new("choices", Layout::Named, &[&steps::CHOICE]),
        Group::new("routes", Layout::Tagged, &[&ROUTE]),
    ]);

static KEEP: Shape =
    Shape::new("keep", "Steps that run before each step at which the run may wait or end.")
        .keys(&[DOC])
        .groups(&[Group::new(
            "steps",
            Layout::Tagged,
            &[&steps::SET, &steps::BRIEF, &steps::WRITE],
        )]);
