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

pub(crate) use self::edits::{Edit, LONGEST_REPORT, is_report};
use self::watch::{RepoChanges, Watch};
use crate::host::git::{
    At, GitError, Name, PatchFile, Repo, Result, disk, move_beside, names, texts,
};
use crate::shared::glob::Globs;

const NOTE: &str = "guard.json";

/// Watches a work tree while agents run in it.
///
/// All that it knows is in its folder before it changes anything, so it survives `kill -9`.
pub(crate) struct Guard {
    repo: Repo,
    dir: PathBuf,
    note: Note,
}

#[derive(Serialize, Deserialize)]
struct Note {
    /// The work tree, then the repositories in it, outer ones first.
    watches: Vec<Watch>,
    /// Files that were to be moved away. Those that are in the vault are hidden now.
    hidden: BTreeSet<Name>,
}

/// What has happened in the work tree since the guard began.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Changes {
    /// Changed files inside the write scope, sorted.
    pub within: Vec<String>,
    pub edits: Vec<Edit>,
    /// Changed files outside it, sorted.
    pub strays: Vec<String>,
    /// A sentence, if `HEAD` is on another commit or branch.
    pub head_moved: Option<String>,
}

impl Guard {
    /// Notes the work tree, `HEAD`, the index and the ignore rules in the folder `dir`.
    pub(crate) fn begin(repo: &Repo, dir: &Path) -> Result<Guard> {
        let dir = std::path::absolute(dir).at(dir)?;
        if dir.join(NOTE).exists() {
            return Err(GitError::Unfinished(dir));
        }
        let mut watches = Vec::new();
        let mut pending = vec![(Name::default(), repo.clone())];
        while let Some((prefix, repo)) = pending.pop() {
            let watch = Watch::begin(&repo, prefix, &dir, watches.len())?;
            for name in &watch.baseline.repositories {
                pending.extend(repo.nested(name).map(|it| (watch.prefix.join(name.bytes()), it)));
            }
            watches.push(watch);
        }
        let note = Note { watches, hidden: BTreeSet::new() };
        let guard = Guard { repo: repo.clone(), dir, note };
        guard.save()?;
        Ok(guard)
    }

    /// The guard that a killed process left in `dir`, if there is one.
    pub(crate) fn reopen(repo: &Repo, dir: &Path) -> Result<Option<Guard>> {
        let dir = std::path::absolute(dir).at(dir)?;
        Ok(disk::load(&dir.join(NOTE))?.map(|note| Guard { repo: repo.clone(), dir, note }))
    }

    /// Sorts what has changed by the scope `writes`, and changes nothing.
    #[cfg(test)]
    pub(crate) fn inspect(&self, writes: &Globs) -> Result<Changes> {
        summary(&self.judge(writes)?)
    }

    /// Saves what has changed outside `writes` to `patch` and undoes it. `HEAD` and the index go
    /// back too, so what is left are uncommitted changes inside the scope.
    pub(crate) fn enforce(&mut self, writes: &Globs, patch: &Path) -> Result<Changes> {
        let root = self.repo.root();
        let mut cleared = BTreeSet::new();
        // Git sees what a nested repository covered only once it is gone, so look again.
        let verdicts = loop {
            let verdicts = self.judge(writes)?;
            let known = cleared.len();
            for verdict in &verdicts {
                for name in verdict.foreign.iter().filter(|it| cleared.insert((*it).clone())) {
                    if disk::stat(root, name).is_some() {
                        move_beside(patch, root, name)?;
                        disk::prune(root, name);
                    }
                }
                if verdict.lost && cleared.insert(verdict.watch.prefix.clone()) {
                    verdict.watch.reattach(root, patch)?;
                }
            }
            if cleared.len() == known {
                break verdicts;
            }
        };
        if verdicts.iter().any(|verdict| !verdict.strays.is_empty()) {
            let file = PatchFile::new(patch)?;
            for RepoChanges { watch, repo, strays, .. } in &verdicts {
                file.add(repo, &watch.prefix, strays)?;
            }
            file.keep()?;
        }
        for verdict in verdicts.iter().filter(|verdict| !verdict.lost) {
            let prefix = &verdict.watch.prefix;
            verdict.put_back(&self.dir, &|name| {
                move_beside(patch, root, &prefix.join(name.bytes()))
            })?;
        }
        let mut changes = summary(&verdicts)?;
        changes.strays.extend(texts(&cleared));
        changes.strays.sort();
        changes.strays.dedup();
        Ok(changes)
    }

    /// Brings hidden files back and removes the guard's folder.
    pub(crate) fn end(mut self) -> Result<()> {
        self.unhide()?;
        disk::remove(&self.dir.join(NOTE))?;
        disk::remove(&self.dir)
    }

    fn judge(&self, writes: &Globs) -> Result<Vec<RepoChanges<'_>>> {
        let hidden = self.hidden_now();
        let watches = self.note.watches.iter();
        watches.map(|watch| watch.judge(&self.repo, &self.dir, writes, &hidden)).collect()
    }

    /// The watched repositories that are still there.
    fn attached(&self) -> impl Iterator<Item = (&Watch, &Repo)> {
        let watches = self.note.watches.iter().filter(|watch| !watch.is_lost(&self.repo));
        watches.map(|watch| (watch, watch.repo(&self.repo)))
    }

    fn save(&self) -> Result<()> {
        disk::save(&self.dir.join(NOTE), &self.note)
    }
}

fn summary(verdicts: &[RepoChanges]) -> Result<Changes> {
    let (mut within, mut strays, mut moves) = (Vec::new(), Vec::new(), Vec::new());
    for verdict in verdicts {
        let prefix = &verdict.watch.prefix;
        within.extend(names(&verdict.within).map(|name| prefix.join(name.bytes())));
        strays.extend(names(&verdict.strays).map(|name| prefix.join(name.bytes())));
        strays.extend(verdict.foreign.iter().chain(verdict.lost.then_some(prefix)).cloned());
        moves.extend(verdict.head_moved.as_deref());
    }
    let head_moved = (!moves.is_empty()).then(|| moves.join(" "));
    let edits = edits::edits(verdicts)?;
    Ok(Changes { within: texts(&within), edits, strays: texts(&strays), head_moved })
}
