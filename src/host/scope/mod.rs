//! Holding agents to their write scopes, and keeping files out of their sight.

mod baseline;
mod edits;
mod hiding;
mod ignore_rules;
mod index;
mod outline;
mod temporary_checkout;
mod watch;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub(crate) use self::edits::{Edit, LONGEST_REPORT, is_report, patch};
use self::watch::{RepoChanges, WatchedRepo};
use crate::host::git::{
    At, FileChange, GitError, PatchFile, Repo, RepoPath, Result, disk, move_aside, names, texts,
};
use crate::shared::glob::Globs;

const STATE_FILE: &str = "guard.json";

/// Watches a work tree while agents run in it.
///
/// All that it knows is in its folder before it changes anything, so it survives `kill -9`.
pub(crate) struct Guard {
    repo: Repo,
    dir: PathBuf,
    state: GuardState,
}

#[derive(Serialize, Deserialize)]
struct GuardState {
    /// The work tree, then the repositories in it, outer ones first.
    watches: Vec<WatchedRepo>,
    /// Files that were to be moved away. Those that are in the folder `hidden` are hidden now.
    hidden: BTreeSet<RepoPath>,
}

/// What has happened in the work tree since the guard began.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Changes {
    /// Changed files inside the write scope, sorted.
    pub within: Vec<String>,
    pub edits: Vec<Edit>,
    /// Those of them that lie in a nested repository, named from the outer root.
    pub nested: Vec<FileChange>,
    /// Changed files outside it, sorted.
    pub out_of_scope: Vec<String>,
    /// A sentence, if `HEAD` is on another commit or branch.
    pub head_moved: Option<String>,
}

impl Guard {
    /// Notes the work tree, `HEAD`, the index and the ignore rules in the folder `dir`.
    pub fn begin(repo: &Repo, dir: &Path) -> Result<Guard> {
        let dir = std::path::absolute(dir).at(dir)?;
        if dir.join(STATE_FILE).exists() {
            return Err(GitError::Unfinished(dir));
        }
        let mut watches = Vec::new();
        let mut pending = vec![(RepoPath::default(), repo.clone())];
        while let Some((prefix, repo)) = pending.pop() {
            let watch = WatchedRepo::begin(&repo, prefix, &dir, watches.len())?;
            for name in &watch.baseline.repositories {
                pending.extend(repo.nested(name).map(|it| (watch.prefix.join(name.bytes()), it)));
            }
            watches.push(watch);
        }
        let state = GuardState { watches, hidden: BTreeSet::new() };
        let guard = Guard { repo: repo.clone(), dir, state };
        guard.save()?;
        Ok(guard)
    }

    /// The guard that a killed process left in `dir`, if there is one.
    pub fn reopen(repo: &Repo, dir: &Path) -> Result<Option<Guard>> {
        let dir = std::path::absolute(dir).at(dir)?;
        Ok(disk::load(&dir.join(STATE_FILE))?.map(|state| Guard { repo: repo.clone(), dir, state }))
    }

    /// Sorts what has changed by the scope `writes`, and changes nothing.
    #[cfg(test)]
    pub fn inspect(&self, writes: &Globs) -> Result<Changes> {
        summary(&self.compare(writes)?)
    }

    /// Saves what has changed outside `writes` to `patch` and undoes it. `HEAD` and the index go
    /// back too, so what is left are uncommitted changes inside the scope.
    pub fn enforce(&mut self, writes: &Globs, patch: &Path) -> Result<Changes> {
        let root = self.repo.root();
        let mut cleared = BTreeSet::new();
        // Git sees what a nested repository covered only once it is gone, so look again.
        let all_changes = loop {
            let all_changes = self.compare(writes)?;
            let known = cleared.len();
            for found in &all_changes {
                for name in found.foreign.iter().filter(|it| cleared.insert((*it).clone())) {
                    if disk::stat(root, name).is_some() {
                        move_aside(patch, root, name)?;
                        disk::prune(root, name);
                    }
                }
                if found.lost && cleared.insert(found.watch.prefix.clone()) {
                    found.watch.reattach(root, patch)?;
                }
            }
            if cleared.len() == known {
                break all_changes;
            }
        };
        if all_changes.iter().any(|found| !found.out_of_scope.is_empty()) {
            let file = PatchFile::new(patch)?;
            for RepoChanges { watch, repo, out_of_scope, .. } in &all_changes {
                file.add(repo, &watch.prefix, out_of_scope)?;
            }
            file.keep()?;
        }
        for found in all_changes.iter().filter(|found| !found.lost) {
            let prefix = &found.watch.prefix;
            found
                .restore(&self.dir, &|name| move_aside(patch, root, &prefix.join(name.bytes())))?;
        }
        let mut changes = summary(&all_changes)?;
        changes.out_of_scope.extend(texts(&cleared));
        changes.out_of_scope.sort();
        changes.out_of_scope.dedup();
        Ok(changes)
    }

    /// Brings hidden files back and removes the guard's folder.
    pub fn end(mut self) -> Result<()> {
        self.unhide()?;
        disk::remove(&self.dir.join(STATE_FILE))?;
        disk::remove(&self.dir)
    }

    fn compare(&self, writes: &Globs) -> Result<Vec<RepoChanges<'_>>> {
        let hidden = self.hidden_now();
        let watches = self.state.watches.iter();
        watches.map(|watch| watch.compare(&self.repo, &self.dir, writes, &hidden)).collect()
    }

    /// The watched repositories that are still there.
    fn attached(&self) -> impl Iterator<Item = (&WatchedRepo, &Repo)> {
        let watches = self.state.watches.iter().filter(|watch| !watch.is_lost(&self.repo));
        watches.map(|watch| (watch, watch.repo(&self.repo)))
    }

    fn save(&self) -> Result<()> {
        disk::save(&self.dir.join(STATE_FILE), &self.state)
    }
}

fn summary(all_changes: &[RepoChanges]) -> Result<Changes> {
    let (mut within, mut out_of_scope, mut head_moves) = (Vec::new(), Vec::new(), Vec::new());
    for found in all_changes {
        let prefix = &found.watch.prefix;
        within.extend(names(&found.within).map(|name| prefix.join(name.bytes())));
        out_of_scope.extend(names(&found.out_of_scope).map(|name| prefix.join(name.bytes())));
        out_of_scope.extend(found.foreign.iter().chain(found.lost.then_some(prefix)).cloned());
        head_moves.extend(found.head_moved.as_deref());
    }
    let head_moved = (!head_moves.is_empty()).then(|| head_moves.join(" "));
    let edits = edits::edits(all_changes)?;
    let mut nested = Vec::new();
    for found in all_changes.iter().filter(|found| !found.watch.prefix.is_root()) {
        let full = |change: &FileChange| found.watch.prefix.join(change.name.bytes());
        nested.extend(found.within.iter().map(|it| FileChange { name: full(it), ..*it }));
    }
    Ok(Changes {
        within: texts(&within),
        edits,
        nested,
        out_of_scope: texts(&out_of_scope),
        head_moved,
    })
}
