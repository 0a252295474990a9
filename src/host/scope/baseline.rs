use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::ignore_rules::IgnoreRules;
use super::outline::outline;
use crate::host::git::{
    At, FileChange, GitStatus, Head, Objects, Repo, RepoPath, Result, Stage, disk, in_parallel,
    records,
};

/// A work tree at one moment, with all that is needed to tell later what has changed.
///
/// It has an index and ignore rules of its own, so nothing done to the real ones affects it.
#[derive(Serialize, Deserialize)]
pub(super) struct Baseline {
    pub tree: String,
    pub head: Head,
    pub rules: IgnoreRules,
    /// Submodules that are checked out, and other nested repositories.
    pub repositories: BTreeSet<RepoPath>,
    /// Submodules that are not checked out. Git does not look into their folders.
    vacant: Vec<RepoPath>,
    /// Those of them that have a folder. In a sparse checkout, some do not.
    placeholders: Vec<RepoPath>,
    folders: BTreeSet<RepoPath>,
    /// What git did not record: ignored files and folders, and names that it refuses.
    unrecorded: BTreeSet<RepoPath>,
    real_modes: bool,
    sparse: bool,
}

/// How a work tree differs from its baseline.
pub(super) struct Drift {
    pub changes: Vec<FileChange>,
    /// New things that no patch can hold, such as nested repositories.
    pub foreign: BTreeSet<RepoPath>,
    pub head: Head,
}

impl Baseline {
    /// Looks at the work tree, and writes the index that describes it to `index`.
    pub fn take(repo: &Repo, index: &Path) -> Result<Baseline> {
        let real_modes = has_modes(repo)?;
        let stage = Stage::copy_of(repo, &repo.index_file())?.for_baseline(real_modes);
        let (status, sparse) = stage.add_all_changes(&["--ignored=matching"])?;
        let tree = stage.tree_after(&status)?;
        repo.keep_originals(&tree, status.differing())?;
        disk::make_parent(index)?;
        let entries = outline(repo, &tree)?;
        let names = entries.iter().map(|(name, _)| name).chain(&status.ignored);
        let mut baseline = Baseline {
            rules: IgnoreRules::copy(repo, names)?,
            tree,
            head: status.head,
            repositories: status.repositories.into_iter().collect(),
            vacant: Vec::new(),
            placeholders: Vec::new(),
            folders: BTreeSet::new(),
            unrecorded: status.ignored.into_iter().collect(),
            real_modes,
            sparse,
        };
        for (name, entry) in entries {
            if entry.is_folder() {
                baseline.folders.insert(name);
            } else if entry.is_submodule() && has_git(repo, &name) {
                baseline.repositories.insert(name);
            } else if entry.is_submodule() {
                if disk::is_folder(repo.root(), &name) {
                    baseline.placeholders.push(name.clone());
                }
                baseline.vacant.push(name);
            }
        }
        let (unseen, copied) = in_parallel(
            || baseline.unreported_by_git(repo),
            || disk::copy_index(&stage.file(), index),
        );
        copied?;
        baseline.unrecorded.extend(unseen?);
        baseline.unrecorded.extend(status.untracked.iter().filter_map(RepoPath::reserved_part));
        Ok(baseline)
    }

    /// Compares the work tree with the baseline. Files in `also` count even if they are ignored.
    pub fn drift(&self, repo: &Repo, index: &Path, also: &BTreeSet<RepoPath>) -> Result<Drift> {
        // Only in a sparse checkout is the index written to.
        let stage =
            if self.sparse { Stage::copy_of(repo, index)? } else { Stage::read_only(repo, index)? };
        let stage = stage.for_baseline(self.real_modes);
        if self.sparse {
            stage.clear_skip_bits(&stage.skip_bits()?)?;
        }
        let options = ["--ignored=matching", "--ignore-submodules=all"];
        let (status, unseen) =
            in_parallel(|| GitStatus::take(stage.git(), &options), || self.unreported_by_git(repo));
        let mut status = status?;
        self.apply_old_rules(&stage, &mut status)?;

        let installs: Vec<RepoPath> =
            status.untracked.iter().filter_map(|name| self.install_marked_by(repo, name)).collect();
        let mut foreign: BTreeSet<RepoPath> = unseen?.into_iter().collect();
        foreign.extend(status.untracked.iter().filter_map(RepoPath::reserved_part));
        let replaced = status.changed.iter().filter(|name| has_git(repo, name));
        for folder in status.repositories.iter().chain(replaced) {
            if !self.repositories.contains(folder) {
                let whole = self.is_new(folder);
                foreign.insert(if whole { folder.clone() } else { folder.join(".git") });
            }
        }
        // A nested repository that lost its `.git` is not a set of new files.
        let elsewhere = |name: &RepoPath| {
            installs.iter().any(|install| name.is_within(install))
                || name.folders().any(|folder| self.repositories.contains(&folder))
        };
        foreign.retain(|name| !self.unrecorded.contains(name) && !elsewhere(name));

        let mut touched = status.changed;
        let recordable = |name: &RepoPath| name.reserved_part().is_none() && !elsewhere(name);
        touched.extend(status.untracked.into_iter().filter(recordable));
        touched.extend(also.iter().filter(|name| disk::is_file(repo.root(), name)).cloned());
        let changes = if touched.is_empty() { Vec::new() } else { self.changes(stage, &touched)? };
        Ok(Drift { changes, foreign, head: status.head })
    }

    /// How the `touched` files differ. They go into an index of their own, since writing a large one
    /// is slow. A sparse checkout needs the `whole`, for the attributes files that it lacks on disk.
    fn changes(&self, whole: Stage, touched: &[RepoPath]) -> Result<Vec<FileChange>> {
        let repo = whole.repo;
        let (stage, before) = if self.sparse {
            (whole, self.tree.clone())
        } else {
            let (objects, mut entries) = (Objects::open(repo)?, Vec::new());
            for name in touched {
                let entry = objects.file(&self.tree, name)?;
                entries.extend(entry.map(|entry| (name, Some(entry))));
            }
            let stage = Stage::empty(repo)?.for_baseline(self.real_modes);
            stage.set(entries.into_iter())?;
            let before = stage.tree()?;
            (stage, before)
        };
        stage.record(touched)?;
        Objects::open(repo)?.changes(&before, &stage.tree()?)
    }

    /// Brings back the empty folders of submodules, without which git calls them deleted.
    pub fn restore_placeholders(&self, repo: &Repo) -> Result<()> {
        let free = |name: &&RepoPath| disk::obstacle(repo.root(), &name.join(".git")).is_none();
        let mut paths = self.placeholders.iter().filter(free).map(|name| repo.on_disk(name));
        paths.try_for_each(|path| fs::create_dir_all(&path).at(&path))
    }

    /// Makes the survey's untracked lists what they would be under the baseline's ignore rules.
    fn apply_old_rules(&self, stage: &Stage, status: &mut GitStatus) -> Result<()> {
        let repo = stage.repo;
        let ignored_now = std::mem::take(&mut status.ignored);
        let newly_ignored: Vec<&RepoPath> =
            ignored_now.iter().filter(|name| !self.unrecorded.contains(name)).collect();
        let ignored = self.rules.ignored(repo, &newly_ignored)?;
        let (folders, files): (Vec<&RepoPath>, Vec<&RepoPath>) = newly_ignored
            .into_iter()
            .filter(|name| !ignored.contains(name))
            .partition(|name| disk::is_folder(repo.root(), name));
        status.untracked.extend(files.into_iter().cloned());
        // `ls-files` takes paths only as arguments.
        for batch in folders.chunks(100) {
            let git = stage.git().args(["ls-files", "--others", "-z", "--"]);
            let listing = git.args(batch.iter().map(|name| name.path())).run()?;
            records(&listing).for_each(|name| status.add_untracked(name));
        }
        let new: Vec<&RepoPath> = status.untracked.iter().chain(&status.repositories).collect();
        let ignored = self.rules.ignored(repo, &new)?;
        let counts = |name: &RepoPath| !ignored.contains(name) && !self.unrecorded.contains(name);
        status.untracked.retain(counts);
        status.repositories.retain(counts);
        Ok(())
    }

    /// What `git status` never mentions: a `.git` in a folder that has recorded files, and the
    /// contents of submodules that are not checked out.
    fn unreported_by_git(&self, repo: &Repo) -> Result<Vec<RepoPath>> {
        let nested = self.folders.iter().filter(|folder| has_git(repo, folder));
        let mut found: Vec<RepoPath> = nested.map(|folder| folder.join(".git")).collect();
        for folder in &self.vacant {
            match disk::stat(repo.root(), folder) {
                Some(there) if there.is_dir() => {
                    found.extend(disk::children(repo.root(), folder)?.into_iter().map(|it| it.0));
                }
                Some(_) => found.push(folder.clone()),
                None => {}
            }
        }
        Ok(found)
    }

    /// The new folder that ignores all of itself with the file `rules`, if it is hidden or marked as
    /// a tool's, as caches, virtual environments and husky's hooks are.
    fn install_marked_by(&self, repo: &Repo, rules: &RepoPath) -> Option<RepoPath> {
        let folder = rules.folders().next().filter(|_| rules.is_called(".gitignore"))?;
        let has =
            |name: &RepoPath| disk::stat(repo.root(), name).is_some_and(|found| found.is_file());
        let is_hidden = folder.path().iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
        let is_marked = ["CACHEDIR.TAG", "pyvenv.cfg"].iter().any(|mark| has(&folder.join(mark)));
        (has(rules) && (is_hidden || is_marked)).then_some(())?;
        let rules = fs::read_to_string(repo.on_disk(rules)).ok()?;
        (rules.lines().any(|rule| rule.trim() == "*") && self.is_new(&folder)).then_some(folder)
    }

    /// Whether the baseline had nothing in `folder`, not even ignored files.
    fn is_new(&self, folder: &RepoPath) -> bool {
        !self.folders.contains(folder)
            && !self.unrecorded.iter().chain(&self.repositories).any(|it| it.is_within(folder))
    }
}

fn has_git(repo: &Repo, folder: &RepoPath) -> bool {
    disk::stat(repo.root(), &folder.join(".git")).is_some()
}

/// Whether the file system keeps executable bits.
fn has_modes(repo: &Repo) -> Result<bool> {
    let probe = tempfile::NamedTempFile::new_in(repo.git_dir()).at(repo.git_dir())?;
    let file = probe.as_file();
    Ok([0o700, 0o600].into_iter().all(|mode| {
        file.set_permissions(Permissions::from_mode(mode)).is_ok()
            && file.metadata().is_ok_and(|found| found.permissions().mode() & 0o700 == mode)
    }))
}
