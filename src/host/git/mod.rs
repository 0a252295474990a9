//! Git's plumbing: a repository, its objects, its index and its work tree.
//!
//! `git2` only reads objects. The `git` program does all that touches the work tree, the index or
//! a ref, because only it honours filters, sparse checkouts, hooks and signing.

mod branch;
mod change;
mod command;
mod committed;
mod diff;
pub(crate) mod disk;
mod dotenv;
mod download;
mod error;
mod exclude;
mod files;
mod head;
mod hooks;
mod image;
mod leak;
mod log;
mod merge_text;
mod merge_trees;
mod nested;
mod objects;
mod origin;
mod originals;
mod pack;
mod parallel;
mod patch;
mod path;
mod private;
mod remote;
mod replaced;
mod repo;
mod rescue;
mod resolve;
mod restore;
mod snapshot;
mod stage;
mod staged;
mod status;
mod worktrees;

pub(crate) use self::{
    branch::digest, command::git_job, committed::CommittedFile, dotenv::env_variables,
    download::Download, error::At, error::GitError, files::unignored_files, head::Head,
    image::PackFiles, image::RepoImage, image::SavedFile, leak::Leak, log::LoggedCommit,
    merge_text::merge_text, path::RepoPath, remote::Remote, repo::Repo, staged::Staged,
};
pub(super) use self::{
    branch::pushed_ref,
    change::{FileChange, TreeEntry, names, new_sides, old_sides, split_for_undo},
    command::{Git, NO_PROMPTS, line},
    diff::{describe, heading, is_binary},
    files::plain_name,
    head::OPERATIONS,
    objects::{Objects, set_alternates, walk},
    parallel::in_parallel,
    patch::{PatchFile, move_aside},
    path::{is_dot_git, listing, records, texts},
    private::{NestedRepo, WorkspaceInfo},
    stage::{Stage, set_entries, update_index},
    status::GitStatus,
};

pub(crate) type Result<T> = std::result::Result<T, GitError>;
/// What was asked for, or the reason why the repository's state does not allow it.
pub(crate) type OrRefusal<T> = std::result::Result<T, String>;
