//! Recording the work in a workspace, and making a workspace of it again.

use std::path::Path;

use super::{RepoState, RepoWork, SavedWork};
use crate::host::git::{At, Head, Repo, RepoImage, RepoPath, Result, disk, set_alternates};
use crate::host::workspace::{Image, Workspace};
use crate::shared::glob::Globs;

impl SavedWork {
    /// Takes the workspace as it is for what the checkout has.
    pub fn begin(folder: &Path, workspace: &Workspace, mirrored: Globs) -> Result<SavedWork> {
        let mut parts = Vec::new();
        for (prefix, repo) in workspace.repositories()? {
            let base = RepoState { head: repo.read_head()?, tree: repo.snapshot()? };
            let origin = base.head.commit.clone();
            parts.push(RepoWork { prefix, origin, now: base.clone(), start: None, base });
        }
        let (folder, root) = (folder.to_owned(), workspace.root().to_owned());
        let work = SavedWork {
            folder,
            workspace: root,
            task: 0,
            branch: None,
            branch_tip: None,
            others: Vec::new(),
            was_applied: false,
            mirrored,
            parts,
            reports: Vec::new(),
        };
        work.pack(workspace).map(|()| work)
    }

    /// For a branch of its own, all that the checkout's branch lacks is work.
    pub fn rebase_on(&mut self, workspace: &Workspace) -> Result<()> {
        let (repo, head) = (workspace.repo(), workspace.repo().checkout().read_head()?);
        let Some(part) = self.parts.first_mut() else { return Ok(()) };
        let fork =
            head.commit.iter().map(|theirs| repo.git().args(["merge-base", "HEAD", theirs]).line());
        if let Some(commit) = fork.flatten().next() {
            part.base.tree = repo.tree(&commit)?;
            (part.origin, part.start) = (Some(commit.clone()), None);
            part.base.head = Head { commit: Some(commit), ..head };
        }
        Ok(())
    }

    /// `written` are the files that the workflow's own steps have written.
    pub fn save(&mut self, workspace: &Workspace, task: u32, written: &[String]) -> Result<()> {
        let repositories = workspace.repositories()?;
        for part in &mut self.parts {
            if let Some((_, repo)) = repositories.iter().find(|(prefix, _)| *prefix == part.prefix)
            {
                // A step that has deleted `.git` has not undone the history.
                let head = Some(repo.read_head()?).filter(|head| head.commit.is_some());
                let tree = repo.snapshot_after(&part.base.tree)?;
                part.now = RepoState { head: head.unwrap_or_else(|| part.now.head.clone()), tree };
            }
        }
        (self.task, self.reports) = (task, workspace.reports(written, &self.parts[0].now.tree)?);
        self.reports.retain(|name| !self.mirrored.matches(&name.text()));
        self.pack(workspace)
    }

    /// Takes the work to be what an image of its workspace has.
    pub fn follow(&mut self, image: &Image) {
        for part in &mut self.parts {
            let found = image.repos.iter().find(|(prefix, _)| *prefix == part.prefix);
            if let Some((_, RepoImage { head, uncommitted: Some((_, tree)), .. })) = found
                && head.commit.is_some()
            {
                part.now = RepoState { head: head.clone(), tree: tree.clone() };
            }
        }
        self.reports.clone_from(&image.reports);
    }

    /// The objects that a delivery needs, each with the folder of its repository.
    pub fn objects(&self) -> Vec<(RepoPath, String)> {
        let of = |part: &RepoWork| part.tips().map(|id| (part.prefix.clone(), id.into())).collect();
        self.parts.iter().flat_map::<Vec<_>, _>(of).collect()
    }

    /// For a copy of a remote run, whose objects are all in the folder `objects` of that run.
    pub fn borrow_objects(folder: &Path) -> Result<()> {
        set_alternates(&folder.join("objects"), &["../../objects".into()])
    }

    /// For a record from a worker, which knows nothing of what this checkout has had of the work.
    pub fn keep_deliveries(mut self, earlier: SavedWork) -> Result<()> {
        for (part, earlier) in self.parts.iter_mut().zip(earlier.parts) {
            if part.prefix == earlier.prefix && earlier.start.as_ref() == Some(&part.base) {
                (part.base, part.start) = (earlier.base, earlier.start);
            }
        }
        self.was_applied |= earlier.was_applied;
        self.store()
    }

    /// For a workspace that another machine has made again.
    pub fn move_to(mut self, workspace: &Workspace) -> Result<()> {
        self.workspace = workspace.root().to_owned();
        self.store()
    }

    /// Stores the record, with one pack of each part's objects in place of the earlier ones.
    fn pack(&self, workspace: &Workspace) -> Result<()> {
        let folder = self.folder.join("objects/pack");
        std::fs::create_dir_all(&folder).at(&folder)?;
        let earlier = disk::children(&folder, &RepoPath::default())?;
        for (prefix, repo) in workspace.repositories()? {
            let Some(part) = self.parts.iter().find(|part| part.prefix == prefix) else { continue };
            let snapshots = repo.snapshots()?;
            let tips: Vec<&str> = part.tips().chain(snapshots.iter().map(String::as_str)).collect();
            let pack = folder.join(format!("pack-{}.pack", uuid::Uuid::new_v4().simple()));
            repo.write_pack(&tips, part.origin.as_slice(), &pack)?;
            repo.git().args(["index-pack"]).args([&pack]).run()?;
        }
        self.store()?;
        earlier.iter().try_for_each(|(name, _)| disk::remove(&folder.join(name.path())))
    }

    /// Keeps the commit that the work rests on from the checkout's garbage collection.
    pub fn anchor(&self, checkout: &Repo, run: &str) -> Result<()> {
        let origin = self.parts.first().and_then(|part| part.origin.as_deref());
        // A worktree may be ahead of all that the checkout has.
        origin.filter(|commit| checkout.commit_named(commit).is_ok()).map_or(Ok(()), |commit| {
            checkout.set_ref(&format!("refs/wf/{run}/base/{commit}"), commit)
        })
    }

    /// Makes a fresh copy of the checkout what the workspace was, but for its ignored files.
    pub fn rebuild(&self, workspace: &Workspace, folder: &Path) -> Result<SavedWork> {
        let store = self.folder.join("objects/pack");
        let names = disk::children(&store, &RepoPath::default())?;
        let packs = names.into_iter().map(|(name, _)| store.join(name.path()));
        let packs: Vec<_> =
            packs.filter(|path| path.extension().is_some_and(|it| it == "pack")).collect();
        for (prefix, repo) in workspace.repositories()? {
            let Some(part) = self.parts.iter().find(|part| part.prefix == prefix) else { continue };
            packs.iter().try_for_each(|pack| repo.read_pack(pack))?;
            repo.reset_to(&part.now.head)?;
            repo.restore(&part.now.tree, &|_| true, &workspace.path("tmp/rebuilt.patch"))?;
        }
        let root = workspace.root().to_owned();
        let work = SavedWork { folder: folder.to_owned(), workspace: root, ..self.clone() };
        work.pack(workspace).map(|()| work)
    }
}
