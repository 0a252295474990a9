//! The machine that `wf` runs on, and the services that it reaches. It never knows workflows or the store.

pub(crate) mod agents;
pub(crate) mod archive;
pub(crate) mod delivery;
pub(crate) mod forge;
pub(crate) mod git;
mod http;
pub(crate) mod inline_tests;
pub(crate) mod notify;
pub(crate) mod porcelain;
pub(crate) mod process;
pub(crate) mod sandbox;
pub(crate) mod scope;
pub(crate) mod secrets;
pub(crate) mod tracker;
pub(crate) mod workspace;
pub(crate) mod worktree;

#[cfg(test)]
mod tests;
