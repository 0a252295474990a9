//! The repository and its work tree.
//!
//! `git2` only reads objects. The `git` program does all that touches the work tree, the index or
//! a ref, because only it honours filters, sparse checkouts, hooks and signing.

mod attendant;
mod baseline;
mod blend;
mod blocks;
mod branch;
mod change;
mod command;
mod commit;
mod detour;
mod diff;
mod disk;
mod error;
mod fetch;
mod files;
mod guard;
mod head;
mod ignore_rules;
mod listing;
mod name;
mod objects;
mod patch;
mod remote;
mod repo;
mod resolve;
mod restore;
mod snapshot;
mod stage;
mod status;
#[cfg(test)]
mod tests;
mod undone;

pub(crate) use attendant::Attendant;
pub(crate) use commit::Commit;
pub(crate) use error::GitError;
pub(crate) use guard::{Changes, Guard};
pub(crate) use listing::unignored_files;
pub(crate) use remote::Remote;
pub(crate) use repo::Repo;

type Result<T> = std::result::Result<T, GitError>;
