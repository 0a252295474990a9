//! The repository and its work tree.
//!
//! `git2` only reads objects. The `git` program does all that touches the work tree, the index or
//! a ref, because only it honours filters, sparse checkouts, hooks and signing.

mod attendant;
mod baseline;
mod beside;
mod blend;
mod blocks;
mod branch;
mod change;
mod command;
mod commit;
mod delivery;
mod detour;
mod diff;
mod disk;
mod dotenv;
mod error;
mod exclude;
mod fast_forward;
mod fetch;
mod files;
mod guard;
mod head;
mod hooks;
mod ignore_rules;
mod leak;
mod listing;
mod merge_text;
mod name;
mod nested;
mod objects;
mod origin;
mod outline;
mod patch;
mod published;
mod push;
mod rebase;
mod remote;
mod replaced;
mod repo;
mod resolve;
mod restore;
mod snapshot;
mod stage;
mod status;
#[cfg(test)]
mod tests;
mod undone;
mod workspace;
mod worktree;

pub(crate) use attendant::{Attendant, NO_PROMPTS};
pub(crate) use branch::digest;
pub(crate) use commit::Commit;
pub(crate) use delivery::{Delivery, LANDER, Merge, Work, land};
pub(crate) use dotenv::env_variables;
pub(crate) use error::GitError;
pub(crate) use guard::{Changes, Edit, Guard, is_report};
pub(crate) use leak::Leak;
pub(crate) use listing::unignored_files;
pub(crate) use merge_text::merge_text;
pub(crate) use published::{Published, git_job};
pub(crate) use push::{Allowed, Pushed};
pub(crate) use rebase::Rebased;
pub(crate) use remote::Remote;
pub(crate) use repo::Repo;
pub(crate) use workspace::{Access, Owner, StepFolder, Workspace};
pub(crate) use worktree::Worktree;

type Result<T> = std::result::Result<T, GitError>;
/// What was asked for, or the reason why the repository's state does not allow it.
pub(crate) type Verdict<T> = std::result::Result<T, String>;
