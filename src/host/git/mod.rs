//! The repository and its work tree.
//!
//! `git2` only reads objects. The `git` program does all that touches the work tree, the index or
//! a ref, because only it honours filters, sparse checkouts, hooks and signing.

pub(super) mod branch;
pub(super) mod change;
pub(super) mod command;
mod commit;
pub(super) mod diff;
pub(super) mod disk;
mod dotenv;
pub(super) mod error;
mod exclude;
mod fast_forward;
mod fetch;
pub(super) mod files;
pub(super) mod head;
mod hooks;
mod leak;
mod listing;
pub(super) mod merge_text;
pub(super) mod name;
mod nested;
pub(super) mod objects;
mod origin;
pub(super) mod parallel;
pub(super) mod patch;
mod published;
mod push;
pub(super) mod rebase;
mod remote;
mod replaced;
mod repo;
mod resolve;
mod restore;
mod snapshot;
pub(super) mod stage;
pub(super) mod status;
pub(super) mod supervised;

pub(crate) use branch::digest;
pub(crate) use commit::Commit;
pub(crate) use dotenv::env_variables;
pub(crate) use error::GitError;
pub(crate) use leak::Leak;
pub(crate) use listing::unignored_files;
pub(crate) use merge_text::merge_text;
pub(crate) use published::{Published, git_job};
pub(crate) use push::{Allowed, Pushed};
pub(crate) use rebase::Rebased;
pub(crate) use remote::Remote;
pub(crate) use repo::Repo;
pub(crate) use supervised::{NO_PROMPTS, SupervisedGit};

pub(crate) type Result<T> = std::result::Result<T, GitError>;
/// What was asked for, or the reason why the repository's state does not allow it.
pub(crate) type OrRefusal<T> = std::result::Result<T, String>;
