//! Working out a delivery. Nothing here changes the checkout.

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::landing::Landing;
use super::{Delivery, Merge, RepoState, RepoWork, SavedWork, ScratchRepo};
use crate::host::git::{
    At, FileChange, Objects, OrRefusal, Repo, RepoPath, Result, Stage, new_sides, texts,
};
use crate::host::workspace::Workspace;

/// What one repository of the checkout is to become.
pub(super) struct Plan<'a> {
    pub part: &'a RepoWork,
    pub repo: Repo,
    pub view: ScratchRepo,
    pub from: RepoState,
    pub commit: Option<String>,
    pub files: Vec<FileChange>,
    clashes: Vec<RepoPath>,
    /// How the files stood before they were looked at.
    stamps: Vec<(PathBuf, Option<Stamp>)>,
}

type Stamp = (u64, u64, i64, i64);

impl SavedWork {
    /// All of it arrives, or none. Files come from the `workspace` if it is still there, byte for byte.
    pub fn deliver(
        &mut self,
        checkout: &Repo,
        workspace: Option<&Workspace>,
        merge: Merge,
    ) -> Result<Delivery> {
        let lock = checkout.shared_lock()?;
        let lock = fs::File::create(&lock).and_then(|file| file.lock().map(|()| file)).at(&lock)?;
        let mut plans = Vec::new();
        for part in self.parts.iter().filter(|part| part.prefix.is_root() || part.base != part.now)
        {
            let Some(repo) = part.repo_in(checkout) else {
                let name = part.prefix.text();
                return Ok(Delivery::Blocked(format!("{name} is no longer a repository")));
            };
            match self.plan(part, repo, merge)? {
                Ok(plan) => plans.push(plan),
                Err(reason) => return Ok(Delivery::Blocked(reason)),
            }
        }
        let full = |plan: &Plan<'_>| {
            plan.clashes.iter().map(|it| plan.part.prefix.join(it.bytes())).collect::<Vec<_>>()
        };
        let clashes = texts(&plans.iter().flat_map(full).collect::<Vec<_>>());
        if !clashes.is_empty() && merge != Merge::WithMarkers {
            return Ok(Delivery::Clash(clashes));
        }
        let mut landing = Landing::default();
        for plan in &plans {
            let source = workspace.map(|workspace| workspace.repo().on_disk(&plan.part.prefix));
            let mut update = plan.stage(source.as_deref())?;
            if plan.part.prefix.is_root() {
                let source = source.unwrap_or_else(|| self.folder.join(super::IGNORED));
                plan.stage_reports(&self.reports, &source, &mut update)?;
            }
            if let Some(reason) = plan.obstacle(&update)? {
                return Ok(Delivery::Blocked(reason));
            }
            landing.repositories.push(update);
        }
        for plan in &plans {
            plan.receive_commits()?;
            plan.keep_uncommitted(checkout, self.folder.parent().unwrap_or(&self.folder))?;
        }
        for plan in &plans {
            if plan.stamps.iter().any(|(path, was)| stamp(path) != *was)
                || plan.repo.read_head()? != plan.from.head
            {
                let reason = "your checkout changed while wf was looking at it";
                return Ok(Delivery::Blocked(reason.into()));
            }
        }
        let others = plans.first().map(|plan| self.others(plan)).transpose()?.unwrap_or_default();
        let mut delivered = SavedWork { others, ..self.clone() };
        if clashes.is_empty() {
            for part in &mut delivered.parts {
                part.start.get_or_insert(std::mem::replace(&mut part.base, part.now.clone()));
            }
            delivered.reports.clear();
            delivered.was_applied |= merge != Merge::Never;
        }
        landing.run(&delivered, lock)?;
        drop(plans);
        *self = delivered;
        Ok(if clashes.is_empty() { Delivery::Done } else { Delivery::Marked(clashes) })
    }

    fn plan<'a>(
        &self,
        part: &'a RepoWork,
        repo: Repo,
        merge: Merge,
    ) -> Result<OrRefusal<Plan<'a>>> {
        let (view, RepoWork { base, now, .. }) = (self.view(&repo)?, part);
        let work = self.changes(&view.repo, part, &base.tree, &now.tree)?;
        let paths = work.iter().map(|it| repo.on_disk(&it.name));
        let stamps = paths.map(|it| (it.clone(), stamp(&it))).collect();
        let head = repo.read_head()?;
        let must_be_idle = part.has_commits() || merge != Merge::Never;
        if let Some(operation) = repo.operations_under_way().first().filter(|_| must_be_idle) {
            return Ok(Err(format!("`git {operation}` is under way in your checkout")));
        }
        let from = RepoState { tree: view.repo.snapshot_after(&base.tree)?, head };
        let (commit, files, clashes) = (from.head.commit.clone(), Vec::new(), Vec::new());
        let mut plan = Plan { part, repo, view, from, commit, files, clashes, stamps };
        if part.has_commits()
            && let Err(reason) = plan.choose_commit(merge)?
        {
            return Ok(Err(reason));
        }
        if merge == Merge::Never {
            let objects = Objects::open(&plan.view.repo)?;
            for change in work.iter().filter(|change| !change.is_submodule()) {
                match objects.file(&plan.from.tree, &change.name)? {
                    theirs if theirs == change.new => {}
                    theirs if theirs == change.old => plan.files.push(change.clone()),
                    _ => plan.clashes.push(change.name.clone()),
                }
            }
            if let Some(reason) = plan.conflict(&work)? {
                return Ok(Err(reason));
            }
        } else {
            let result = Stage::from_tree(&plan.view.repo, &base.tree)?;
            result.set(new_sides(&work))?;
            let (tree, clashes) =
                plan.view.repo.merge_trees(&base.tree, &plan.from.tree, &result.tree()?)?;
            plan.files = Objects::open(&plan.view.repo)?.changes(&plan.from.tree, &tree)?;
            plan.files.retain(|change| !change.is_submodule());
            plan.clashes.extend(clashes);
        }
        Ok(Ok(plan))
    }

    fn others(&self, plan: &Plan<'_>) -> Result<Vec<String>> {
        let objects = Objects::open(&plan.view.repo)?;
        let mut others =
            self.changes(&plan.view.repo, plan.part, &plan.part.now.tree, &plan.from.tree)?;
        for change in &plan.files {
            if objects.file(&plan.part.now.tree, &change.name)? == change.new {
                others.retain(|other| other.name != change.name);
            }
        }
        Ok(texts(others.iter().map(|change| &change.name)))
    }
}

impl Plan<'_> {
    fn choose_commit(&mut self, merge: Merge) -> Result<OrRefusal<()>> {
        let (repo, RepoWork { base, now, .. }) = (&self.view.repo, self.part);
        let (theirs, Some(tip)) = (&self.from.head, &now.head.commit) else { return Ok(Ok(())) };
        if let Some(leak) = repo.leak_in_commits(&self.part.range())? {
            return Ok(Err(format!("{leak}\nAmend that commit in the run's workspace first.")));
        }
        let is_unmoved = theirs.commit == base.head.commit || theirs.commit == now.head.commit;
        match merge {
            Merge::Never if now.head.branch != base.head.branch => {
                return Ok(Err(format!("the run has moved to {}", now.head)));
            }
            Merge::Never if theirs.branch != base.head.branch => {
                return Ok(Err("your checkout is on another branch now".into()));
            }
            _ if is_unmoved => self.commit = Some(tip.clone()),
            Merge::Never => return Ok(Err("your branch has moved since the run began".into())),
            _ => match repo.replay(&self.part.range(), theirs.commit.as_deref())? {
                Ok(commit) => self.commit = commit,
                Err(clashes) => self.clashes = clashes,
            },
        }
        Ok(Ok(()))
    }

    /// Why what was uncommitted when the run began makes this a matter for the person.
    fn conflict(&self, work: &[FileChange]) -> Result<Option<String>> {
        let (repo, RepoWork { base, now, start, .. }) = (&self.view.repo, self.part);
        let start = start.as_ref().unwrap_or(base);
        let [before, after] = [start, now].map(|it| repo.tree_or_empty(it.head.commit.as_deref()));
        let (objects, after) = (Objects::open(repo)?, after?);
        let (mut dropped, mut outdated) = (Vec::new(), Vec::new());
        let drafts = objects.changes(&before?, &start.tree)?;
        for FileChange { name, old: committed, new: draft } in drafts {
            let file = |tree: &str| objects.file(tree, &name);
            let is_moved = draft.is_none() || work.iter().any(|change| change.new == draft);
            if self.files.iter().any(|it| it.name == name && it.old == draft && it.new == committed)
                && !is_moved
            {
                dropped.push(name.text());
            } else if self.part.has_commits()
                && file(&after)? != committed
                && ![draft, file(&base.tree)?, file(&now.tree)?].contains(&file(&self.from.tree)?)
            {
                outdated.push(name.text());
            }
        }
        Ok(match (dropped.join(", "), outdated.join(", ")) {
            (files, _) if !files.is_empty() => {
                Some(format!("the run has thrown away what you had not committed in {files}"))
            }
            (_, files) if !files.is_empty() => Some(format!(
                "the run has committed a draft of yours that you have changed since, in {files}"
            )),
            _ => None,
        })
    }

    fn keep_uncommitted(&self, checkout: &Repo, run_dir: &Path) -> Result<()> {
        let committed = self.view.repo.tree_or_empty(self.from.head.commit.as_deref())?;
        let objects = Objects::open(&self.view.repo)?;
        for FileChange { name, old, .. } in &self.files {
            if old.is_some_and(|it| it.is_regular()) && objects.file(&committed, name)? != *old {
                checkout.keep_replaced(&self.repo.on_disk(name), run_dir)?;
            }
        }
        Ok(())
    }

    fn receive_commits(&self) -> Result<()> {
        let old = &self.from.head.commit;
        let Some(commit) = self.commit.as_ref().filter(|_| self.commit != *old) else {
            return Ok(());
        };
        self.repo.receive(&self.view.repo, commit, old.as_slice())
    }
}

impl RepoWork {
    /// The run's own commits, for `git rev-list`.
    pub(super) fn range(&self) -> Vec<String> {
        let known = self.base.head.commit.iter().map(|commit| format!("^{commit}"));
        self.now.head.commit.iter().cloned().chain(known).collect()
    }
}

fn stamp(path: &Path) -> Option<Stamp> {
    let stamp = |found: Metadata| (found.ino(), found.len(), found.ctime(), found.ctime_nsec());
    path.symlink_metadata().ok().map(stamp)
}
