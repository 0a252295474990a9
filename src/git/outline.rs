//! The folders, submodules and `.gitignore` files of a tree.

use std::cell::RefCell;
use std::collections::hash_map::Entry::{Occupied, Vacant};

use git2::Oid;
use rustc_hash::FxHashMap;

use super::change::Entry;
use super::name::Name;
use super::objects::Objects;
use super::{Repo, Result};

thread_local! {
    /// By the folder's id, which stands for its contents. From one step to the next, few are new.
    static READ: RefCell<FxHashMap<Oid, Vec<(Name, Entry)>>> = RefCell::default();
}

/// In no particular order.
pub(super) fn outline(repo: &Repo, tree: &str) -> Result<Vec<(Name, Entry)>> {
    let objects = Objects::open(repo)?;
    let is_wanted = |name: &[u8], entry: Entry| {
        entry.is_folder() || entry.is_submodule() || name.ends_with(b".gitignore")
    };
    let (mut all, mut pending) = (Vec::new(), vec![(Name::default(), Oid::from_str(tree)?)]);
    READ.with_borrow_mut(|read| {
        while let Some((folder, id)) = pending.pop() {
            let children = match read.entry(id) {
                Occupied(known) => known.into_mut(),
                Vacant(place) => place.insert(objects.children(id, is_wanted)?),
            };
            for (name, entry) in children {
                let name = folder.join(name.bytes());
                pending.extend(entry.is_folder().then(|| (name.clone(), entry.id)));
                all.push((name, *entry));
            }
        }
        Ok(all)
    })
}
