//! Telling tests from the code that they share a file with, so that one can be reverted without the other.

mod blocks;
mod revert;
pub(super) mod splice;

/// The blocks that stay as they are while the rest of their file is undone.
#[derive(Clone, Copy)]
pub(crate) struct Keep<'a> {
    /// Matches the first line of such a block.
    pub pattern: &'a regex::Regex,
    pub unmatched: Unmatched,
}

/// What becomes of a block that comes with the undone file, and that no kept block replaces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unmatched {
    /// Earlier code may need it, as it needs the line that declares one of its modules.
    Kept,
    Dropped,
}
