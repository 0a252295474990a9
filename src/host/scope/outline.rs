//! The folders, submodules and `.gitignore` files of a tree.

use std::cell::RefCell;
use std::collections::hash_map::Entry::{Occupied, Vacant};

use git2::Oid;
use rustc_hash::FxHashMap;

use crate::host::git::{Objects, Repo, RepoPath, Result, TreeEntry, walk};

thread_local! {
    /// By the folder's id, which stands for its contents. From one step to the next, few are new.
    static READ: RefCell<FxHashMap<Oid, Vec<(RepoPath, TreeEntry)>>> = RefCell::default();
}

/// In no particular order.
pub(super) fn outline(repo: &Repo, tree: &str) -> Result<Vec<(RepoPath, TreeEntry)>> {
    let objects = Objects::open(repo)?;
    let is_wanted = |name: &[u8], entry: TreeEntry| {
        entry.is_folder() || entry.is_submodule() || name.ends_with(b".gitignore")
    };
    READ.with_borrow_mut(|read| {
        walk(tree, |folder| {
            Ok(match read.entry(folder) {
                Occupied(known) => known.get().clone(),
                Vacant(place) => place.insert(objects.children(folder, is_wanted)?).clone(),
            })
        })
    })
}
