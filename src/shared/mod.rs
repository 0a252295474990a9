//! Small types and functions that every part may use.

pub(crate) mod files;
pub(crate) mod glob;
pub(crate) mod json;
pub(crate) mod markdown;
pub(crate) mod shell;
pub(crate) mod suggest;
pub(crate) mod text;
mod usage;

pub(crate) use usage::Usage;

pub(crate) const BRIEF_FIELDS: [&str; 7] =
    ["goal", "done", "open", "clarifications", "user_constraints", "decisions", "current_focus"];
