//! The agents' work that no commit of the repository can hold.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;

use walkdir::WalkDir;

use super::Workspace;
use super::agent_work::AgentWork;
use super::needed::{Change, may_be_source};
use crate::host::git::{GitStatus, RepoPath, Result, disk, texts};

const CACHES: [&str; 2] = ["node_modules", "__pycache__"];
const CACHE_MARKS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];

impl Workspace {
    /// What agents have changed in nested repositories, and the ignored files that they have
    /// written and that the change since the snapshot `since` needs. Sorted.
    pub fn uncommittable(&self, since: &str) -> Result<Vec<String>> {
        let (since, work) = (self.repo.tree(since)?, self.record()?.agent_work);
        let (mut uncommitted, mut ignored) = (BTreeSet::new(), Vec::new());
        for (prefix, repo) in self.repositories()? {
            let status =
                GitStatus::take(repo.git(), &["--ignored=matching", "--ignore-submodules=all"])?;
            uncommitted.extend(status.differing().map(|name| prefix.join(name.bytes())));
            for entry in status.ignored.iter().map(|name| prefix.join(name.bytes())) {
                let files = self.new_sources(&entry, &work);
                ignored.extend((!files.is_empty()).then_some((entry, files)));
            }
        }
        let counts = |name: &&RepoPath| {
            uncommitted.contains(*name) && !name.folders().any(|folder| self.is_cache(&folder))
        };
        let mut found: Vec<RepoPath> = work.nested_files().filter(counts).cloned().collect();
        if !ignored.is_empty() {
            let change = Change::between(&self.repo, &since, &self.repo.snapshot()?)?;
            for (entry, files) in ignored {
                found.extend(change.needs(&entry, files));
            }
        }
        Ok(texts(&found))
    }

    /// The ignored files that agents have made, and that the work may need.
    pub(super) fn ignored_sources(&self) -> Result<Vec<RepoPath>> {
        let (work, mut found) = (self.record()?.agent_work, Vec::new());
        for (prefix, repo) in self.repositories()? {
            let status =
                GitStatus::take(repo.git(), &["--ignored=matching", "--ignore-submodules=all"])?;
            let entries = status.ignored.iter().map(|name| prefix.join(name.bytes()));
            found.extend(entries.flat_map(|entry| self.new_sources(&entry, &work)));
        }
        Ok(found)
    }

    /// The files at or below an ignored `entry` that an agent has made, and that do not look like a tool's.
    fn new_sources(&self, entry: &RepoPath, work: &AgentWork) -> Vec<RepoPath> {
        if entry.folders().any(|folder| self.is_cache(&folder)) {
            return Vec::new();
        }
        let name = |found: &walkdir::DirEntry| {
            RepoPath::of_path(found.path().strip_prefix(self.root()).unwrap_or(found.path()))
        };
        let walk = WalkDir::new(self.repo.on_disk(entry)).follow_root_links(false).into_iter();
        let walk = walk.filter_entry(|it| !it.file_type().is_dir() || !self.is_cache(&name(it)));
        let files = walk.flatten().filter(|it| it.file_type().is_file());
        let written =
            files.filter(|it| it.path().symlink_metadata().is_ok_and(|it| work.wrote(&it)));
        let is_new = |name: &RepoPath| disk::stat(self.checkout().root(), name).is_none();
        let is_source = |name: &RepoPath| {
            let mut start = Vec::new();
            let read = File::open(self.repo.on_disk(name))
                .and_then(|it| it.take(8000).read_to_end(&mut start));
            read.is_ok() && may_be_source(name, &start)
        };
        written.map(|it| name(&it)).filter(is_new).filter(is_source).collect()
    }

    /// The mark of a folder that is shared with the checkout lies there.
    fn is_cache(&self, folder: &RepoPath) -> bool {
        let has = |mark| {
            [&self.repo, self.checkout()]
                .iter()
                .any(|repo| repo.on_disk(&folder.join(mark)).exists())
        };
        folder.is_called(".git")
            || CACHES.iter().any(|name| folder.is_called(name))
            || CACHE_MARKS.into_iter().any(has)
    }
}
