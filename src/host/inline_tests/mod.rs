//! Telling tests from the code that they share a file with, so that one can be reverted without the other.

mod blocks;
mod revert;
pub(super) mod splice;
