//! Getting a run's workspace ready: making it, finding it again, and setting it up.

use super::isolation::Rights;
use super::{Executor, JournalEntry, Location};
use crate::host::delivery::SavedWork;
use crate::host::git::{GitError, OrRefusal};
use crate::host::process::{Exit, Job};
use crate::host::workspace::Workspace;
use crate::runtime::setup::Setup;
use crate::runtime::{Result, RunError};
use crate::shared::glob::Globs;
use crate::shared::text::tail;

impl Executor<'_> {
    /// Makes the workspace if there is to be one, and runs the `setup` command once in each.
    pub async fn prepare(&self) -> Result<OrRefusal<()>> {
        let _alone = self.site.preparing.lock().await;
        self.ensure_workspace().await?;
        let script = self.setup.borrow().isolation.setup.clone();
        match (self.workspace(), script) {
            (Some(workspace), Some(script)) if !workspace.is_set_up()? => {
                self.set_up(&workspace, script).await
            }
            _ => Ok(Ok(())),
        }
    }

    pub async fn ensure_workspace(&self) -> Result<()> {
        if !self.is_isolated || self.workspace().is_some() {
            return Ok(());
        }
        let Setup { workspace: unfinished, isolation, has_moved, .. } = self.setup.borrow().clone();
        // In a copy of the clone, that would be the original's.
        unfinished.filter(|_| !has_moved).iter().try_for_each(|root| Workspace::remove(root))?;
        let root = Workspace::fresh_root(&self.workspaces.checkout);
        // The run knows the place first, so that a kill leaves nothing that no one would remove.
        self.change_setup(|setup| setup.workspace = Some(root.clone()))?;
        let (checkout, owner) = (self.workspaces.checkout.clone(), self.workspaces.owner()?);
        let workspace =
            self.with_repo(move |_| Workspace::create(&root, &checkout, &checkout, owner)).await?;
        if let Some(revision) = isolation.base {
            let workspace = workspace.clone();
            self.with_supervised_git(move |_, git| workspace.start_at(git, &revision)).await?;
        }
        self.begin_work(Location::Own, &workspace)?;
        self.site.current.replace(Some(self.workspaces.lock(workspace.clone())?));
        self.progress.note(format!("Working in {}", workspace.root().display()));
        workspace.left_out_warning()?.map_or(Ok(()), |warning| self.note(warning))
    }

    pub(super) fn begin_work(&self, location: Location, workspace: &Workspace) -> Result<()> {
        let mirrored = Globs::new(&self.setup.borrow().isolation.mirror);
        let work = SavedWork::begin(&location.work_folder(self.run.dir), workspace, mirrored)?;
        Ok(work.anchor(&self.workspaces.checkout, self.run.id)?)
    }

    async fn set_up(&self, workspace: &Workspace, script: String) -> Result<OrRefusal<()>> {
        let (sandbox, _folder) = self.sandbox_in(workspace, Rights::Usual)?;
        let log = self.run.dir.join("setup.log");
        self.progress.note(format!("Setting the workspace up: {script}"));
        let job = Job {
            program: "sh".into(),
            args: vec!["-c".into(), format!("exec 2>&1\n{script}").into()],
            dir: workspace.root().to_owned(),
            env: vec![("WF_RUN".into(), self.run.id.to_owned())],
            log: Some(log.clone()),
            keep: 64 << 10,
            sandbox: Some(sandbox),
            ..Job::default()
        };
        let finished = self.supervisor.run(job, &mut |_| {}).await.map_err(GitError::from)?;
        workspace.repair()?;
        if finished.exit == Exit::Code(0) {
            return Ok(Ok(workspace.mark_set_up()?));
        }
        let output = tail(&(finished.stdout.text + &finished.stderr.text), 4000);
        Ok(Err(format!(
            "The `setup` command {}. A resume runs it again, as the settings have it then. Its output is in {}\n{output}",
            finished.exit,
            log.display()
        )))
    }

    /// Goes back into the workspace of a run that has stopped, and clears up after any step that was cut off.
    pub fn return_to_workspace(&self) -> Result<()> {
        let setup = self.setup.borrow().clone();
        let mut workspace = None;
        for location in [Location::Own, Location::Worktree] {
            let found = self.workspaces.workspace(location, &setup)?;
            let found = match (found, self.workspaces.work(location)?) {
                (found, None) => found.filter(|_| location == Location::Worktree),
                (Some(found), Some(_)) => Some(found),
                (None, Some(_)) if location.root(&setup).is_none() => None,
                (None, Some(work)) => Some(self.rebuild(location, &work, &setup)?),
            };
            workspace = if location == Location::of(&setup) { found } else { workspace };
        }
        let Some(workspace) = workspace else { return Ok(()) };
        self.site.current.replace(Some(self.workspaces.lock(workspace.clone())?));
        // `git clean -x` deletes the link. The run works without it, so what took its place may stay.
        _ = setup.active_worktree.map(|it| it.worktree.link(&workspace));
        self.workspaces.recover(&workspace, true)?.into_iter().try_for_each(|note| self.note(note))
    }

    /// A copy of a clone has the run as it stood at a stop, and gets a workspace of its own for it.
    fn rebuild(&self, location: Location, work: &SavedWork, setup: &Setup) -> Result<Workspace> {
        let history = self.workspaces.journal.history()?;
        if !setup.has_moved || work.task != history.last_task || history.is_running {
            let (id, root) = (self.run.id.to_owned(), work.workspace.clone());
            if root.exists() && setup.has_moved {
                return Err(RunError::CopiedAtWork(id));
            }
            return Err(RunError::WorkspaceGone { id, root });
        }
        let checkout = &self.workspaces.source(location)?;
        let root = Workspace::fresh_root(&self.workspaces.checkout);
        let workspace = Workspace::create(&root, checkout, checkout, self.workspaces.owner()?)?;
        work.rebuild(&workspace, &location.work_folder(self.run.dir))?;
        if let Some(original) = Workspace::open(&work.workspace, checkout)
            && original.owner()?.task == work.task
        {
            workspace.adopt_items(&original)?;
        }
        if let Some(worktree) = location.worktree(setup) {
            worktree.link(&workspace)?;
            worktree.share_branch(&workspace)?;
        }
        location.set_root(&mut self.setup.borrow_mut(), &root);
        let root = root.display();
        self.note(format!("This clone is a copy, so the run has a new workspace: {root}"))?;
        Ok(workspace)
    }

    pub(super) fn change_setup(&self, change: impl FnOnce(&mut Setup)) -> Result<()> {
        let mut setup = self.setup.borrow_mut();
        change(&mut setup);
        self.record(JournalEntry::Setup(setup.clone().into()))
    }
}
