//! Getting a run's workspace ready: making it, finding it again, and setting it up.

use std::path::Path;

use super::context::Context;
use super::isolation::Rights;
use super::places::Place;
use super::{Result, RunError, recovery};
use crate::engine::machine::{Action, Event, Task};
use crate::host::delivery::Work;
use crate::host::git::{GitError, OrRefusal};
use crate::host::process::{Exit, Job};
use crate::host::workspace::Workspace;
use crate::runtime::store::{Setup, Status, WriteBatch};
use crate::shared::glob::Globs;
use crate::shared::text::tail;

/// After a worktree, a run often only updates the checkout and ends, and then needs no new copy of it.
pub(super) fn needs_files(task: &Task) -> bool {
    let others =
        ["brief", "nonce", "show", "wait", "git/worktree", "git/cleanup", "git/fast-forward"];
    !matches!(task.action, Action::Builtin(_)) || !others.contains(&task.step.as_str())
}

impl Context<'_> {
    /// Makes the workspace if there is to be one, and runs the `setup` command once in each.
    pub(super) async fn prepare(&self) -> Result<OrRefusal<()>> {
        let _alone = self.preparing.lock().await;
        self.ensure_workspace().await?;
        let script = self.setup.borrow().isolation.setup.clone();
        match (self.workspace(), script) {
            (Some(workspace), Some(script)) if !workspace.is_set_up()? => {
                self.set_up(&workspace, script).await
            }
            _ => Ok(Ok(())),
        }
    }

    pub(super) async fn ensure_workspace(&self) -> Result<()> {
        if !self.is_isolated || self.workspace().is_some() {
            return Ok(());
        }
        let Setup { workspace: unfinished, isolation, has_moved, .. } = self.setup.borrow().clone();
        // In a copy of the clone, that would be the original's.
        unfinished.filter(|_| !has_moved).iter().try_for_each(|root| Workspace::remove(root))?;
        let root = Workspace::fresh_root(&self.places.checkout);
        // The run knows the place first, so that a kill leaves nothing that no one would remove.
        self.change_setup(|setup| setup.workspace = Some(root.clone()))?;
        let (checkout, owner) = (self.places.checkout.clone(), self.places.owner()?);
        let workspace =
            self.with_repo(move |_| Workspace::create(&root, &checkout, &checkout, owner)).await?;
        if let Some(revision) = isolation.base {
            let workspace = workspace.clone();
            self.attending(move |_, git| workspace.start_at(git, &revision)).await?;
        }
        self.begin_work(Place::Own, &workspace)?;
        self.occupied.replace(Some(self.places.occupy(workspace.clone())?));
        self.progress
            .event(&Event::Note { message: format!("Working in {}", workspace.root().display()) });
        workspace.left_out()?.map_or(Ok(()), |warning| self.note(warning))
    }

    pub(super) fn begin_work(&self, place: Place, workspace: &Workspace) -> Result<()> {
        let mirrored = Globs::new(&self.setup.borrow().isolation.mirror);
        let work = Work::begin(&place.work_folder(&self.run.dir), workspace, mirrored)?;
        Ok(work.anchor(&self.places.checkout, &self.run.id)?)
    }

    async fn set_up(&self, workspace: &Workspace, script: String) -> Result<OrRefusal<()>> {
        let (sandbox, _folder) = self.sandbox_in(workspace, Rights::Usual)?;
        let log = self.run.dir.join("setup.log");
        self.progress
            .event(&Event::Note { message: format!("Setting the workspace up: {script}") });
        let job = Job {
            program: "sh".into(),
            args: vec!["-c".into(), format!("exec 2>&1\n{script}").into()],
            dir: workspace.root().to_owned(),
            env: vec![("WF_RUN".into(), self.run.id.clone())],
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
    pub(super) fn return_to_workspace(&self) -> Result<()> {
        let setup = self.setup.borrow().clone();
        let mut workspace = None;
        for place in [Place::Own, Place::Worktree] {
            let found = match (self.places.workspace(place, &setup)?, self.places.work(place)?) {
                (found, None) => found.filter(|_| place == Place::Worktree),
                (Some(found), Some(_)) => Some(found),
                (None, Some(_)) if place.root(&setup).is_none() => None,
                (None, Some(work)) => Some(self.rebuild(place, &work, &setup)?),
            };
            workspace = if place == Place::of(&setup) { found } else { workspace };
        }
        let Some(workspace) = workspace else { return Ok(()) };
        self.occupied.replace(Some(self.places.occupy(workspace.clone())?));
        // `git clean -x` deletes the link. The run works without it, so what took its place may stay.
        _ = setup.active_worktree.map(|active_worktree| active_worktree.worktree.link(&workspace));
        recovery::clear_up(self.run, &workspace, true)?
            .into_iter()
            .try_for_each(|note| self.note(note))
    }

    /// A copy of a clone has the run as it stood at a stop, and gets a workspace of its own for it.
    fn rebuild(&self, place: Place, work: &Work, setup: &Setup) -> Result<Workspace> {
        let is_current =
            work.task == self.run.last_task()? && self.run.status()?.status != Status::Running;
        if !setup.has_moved || !is_current {
            let (id, root) = (self.run.id.clone(), work.workspace.clone());
            return Err(if root.exists() && setup.has_moved {
                RunError::CopiedAtWork(id)
            } else {
                RunError::WorkspaceGone { id, root }
            });
        }
        let (checkout, root) =
            (&self.places.source(place)?, Workspace::fresh_root(&self.places.checkout));
        let workspace = Workspace::create(&root, checkout, checkout, self.places.owner()?)?;
        work.rebuild(&workspace, &place.work_folder(&self.run.dir))?;
        if let Some(active_worktree) =
            setup.active_worktree.as_ref().filter(|_| place == Place::Worktree)
        {
            active_worktree.worktree.link(&workspace)?;
            active_worktree.worktree.share_branch(&workspace)?;
        }
        set_root(&mut self.setup.borrow_mut(), place, &root);
        self.note(format!(
            "This clone is a copy, so the run has a new workspace: {}",
            root.display()
        ))?;
        Ok(workspace)
    }

    pub(super) fn change_setup(&self, change: impl FnOnce(&mut Setup)) -> Result<()> {
        let mut setup = self.setup.borrow_mut();
        change(&mut setup);
        Ok(self.run.commit(WriteBatch { setup: Some(&setup), ..WriteBatch::default() })?)
    }
}

fn set_root(setup: &mut Setup, place: Place, root: &Path) {
    match (place, &mut setup.active_worktree) {
        (Place::Worktree, Some(active_worktree)) => {
            active_worktree.workspace = Some(root.to_owned())
        }
        _ => setup.workspace = Some(root.to_owned()),
    }
}
