//! What becomes of a run's work when the run stops, and `wf apply`.

use super::agent::list;
use super::places::{Place, Places};
use super::{Result, RunError, recovery};
use crate::engine::machine::Event;
use crate::host::delivery::{Delivery, Merge, Work};
use crate::host::git::Repo;
use crate::host::workspace::Workspace;
use crate::runtime::store::{Run, RunStatus, Setup, Status, WriteBatch};

const NOT_DELIVERED: &str = "The work was not delivered";

#[derive(Default)]
pub(crate) struct Applied {
    /// There is none if the checkout had all the work.
    pub delivery: Option<Delivery>,
    /// Says what else was saved from the workspace.
    pub rescue: Option<String>,
}

impl Places<'_> {
    /// Saves the work, delivers it after a success, and then stores how the run stands.
    pub(super) fn stop(
        &self,
        setup: &mut Setup,
        mut run_status: RunStatus,
        worked: Option<f64>,
    ) -> Result<()> {
        let saved = [Place::Worktree, Place::Own].map(|place| self.save(place, setup));
        let mut work = None;
        for saved in saved {
            match saved {
                Ok(saved) => work = saved,
                // The workspace still has it all.
                Err(cause) if run_status.status != Status::Success => {
                    run_status.message +=
                        &format!("\n\nThe work could not be copied to the run's folder: {cause}");
                    work = None;
                }
                Err(cause) => return Err(cause),
            }
        }
        if let Some((work, workspace)) = work.as_mut().filter(|_| run_status.status.is_final()) {
            Work::share_named_snapshots(workspace, &self.run.id, &run_status.message)?;
            let is_success = run_status.status == Status::Success;
            let delivery = is_success.then(|| self.deliver(work, workspace)).transpose()?;
            let rescue = self.note_whereabouts(setup, work, Some(workspace))?;
            for remark in delivery.into_iter().chain(rescue) {
                run_status.message =
                    [run_status.message.trim_end(), &remark].join("\n\n").trim().into();
            }
        }
        self.run.commit(WriteBatch {
            setup: Some(setup),
            run_status: Some(&run_status),
            worked,
            ..WriteBatch::default()
        })?;
        if run_status.status.is_final() { self.release(setup) } else { Ok(()) }
    }

    pub(super) fn save(&self, place: Place, setup: &Setup) -> Result<Option<(Work, Workspace)>> {
        let (Some(mut work), Some(workspace)) = (self.work(place)?, self.workspace(place, setup)?)
        else {
            return Ok(None);
        };
        workspace.connect()?;
        if let Some(active_worktree) =
            setup.active_worktree.as_ref().filter(|_| place == Place::Worktree)
        {
            work.rebase_on(&workspace)?;
            active_worktree.worktree.share_branch(&workspace)?;
        }
        work.save(&workspace, self.run.last_task()?, &self.run.written_files()?)?;
        workspace.set_owner(self.owner()?)?;
        Ok(Some((work, workspace)))
    }

    /// Gives what the closing message must add.
    fn deliver(&self, work: &mut Work, workspace: &Workspace) -> Result<String> {
        Work::share_new_refs(workspace)?;
        work.take_back_undone(&self.checkout)?;
        let delivery = match work.is_empty(&self.checkout)? {
            true => Delivery::Done,
            false => work.deliver(&self.checkout, Some(workspace), Merge::Never)?,
        };
        let reason = match delivery {
            Delivery::Done if work.others.is_empty() => return Ok(String::new()),
            Delivery::Done => {
                return Ok(format!(
                    "The work is in your checkout. The run's checks and reviews cover the tree in its workspace, \
                     which did not have what has changed since in these files:\n{}",
                    list(&work.others)
                ));
            }
            Delivery::Blocked(reason) => reason,
            Delivery::Clash(files) | Delivery::Marked(files) => {
                format!("you have changed files that the run changed too:\n{}", list(&files))
            }
        };
        let id = &self.run.id;
        work.put_on_branch(&self.checkout, &format!("wf/{id}"))?;
        let place = match &work.branch {
            Some(branch) => format!("It is on the branch {branch}"),
            None => format!("It is in {}", workspace.root().display()),
        };
        Ok(format!(
            "{NOT_DELIVERED}: {reason}\n{place}, and `wf apply {id}` merges it into your checkout. \
             The run's checks and reviews cover that work, and not the merge."
        ))
    }

    /// For a run that has ended. Gives what the person is to be told.
    fn note_whereabouts(
        &self,
        setup: &mut Setup,
        work: &Work,
        workspace: Option<&Workspace>,
    ) -> Result<Option<String>> {
        setup.branch = work.branch.clone();
        if !work.is_safe(&self.checkout)? {
            return Ok(None);
        }
        setup.workspace = None;
        workspace.map_or(Ok(None), |workspace| self.rescue_refs(workspace))
    }

    pub(super) fn rescue_refs(&self, workspace: &Workspace) -> Result<Option<String>> {
        let saved = Work::rescue_refs(workspace, &self.run.id)?;
        Ok((!saved.is_empty()).then(|| {
            format!(
                "The workspace had other branches or stashes, which you now have as:\n{}",
                list(&saved)
            )
        }))
    }

    /// Removes the run's own workspace once the run no longer names it.
    pub(super) fn release(&self, setup: &Setup) -> Result<()> {
        if setup.workspace.is_some() {
            return Ok(());
        }
        let work = self.work(Place::Own)?;
        let is_kept = work.as_ref().is_some_and(|work| work.branch.is_some() || work.was_applied);
        if !is_kept && setup.active_worktree.is_none() {
            self.checkout.forget_anchors(&self.run.id)?;
        }
        let Some(work) = work else { return Ok(()) };
        if Workspace::open(&work.workspace, &self.checkout).is_none()
            || self.own(Place::Own, &work.workspace)?.is_some()
        {
            Workspace::remove(&work.workspace)?;
        }
        if !is_kept {
            work.discard()?;
        }
        Ok(())
    }
}

/// Merges a stopped run's work into a checkout, by default its own.
pub(crate) fn apply(run: &Run, into: Option<Repo>, with_markers: bool) -> Result<Applied> {
    let _lock = run.lock()?.ok_or_else(|| RunError::Busy(run.id.clone()))?;
    let mut setup = run.setup()?;
    let places =
        into.map_or_else(|| Places::of(run, &setup), |checkout| Ok(Places { run, checkout }))?;
    let place = Place::of(&setup);
    run.learn_secrets()?;
    recovery::end_processes(run, &setup);
    let occupied = places.workspace(place, &setup)?.map(|it| places.occupy(it)).transpose()?;
    let workspace = occupied.as_ref().map(|it| &it.workspace);
    workspace.map(|it| recovery::clear_up(run, it, true)).transpose()?;
    places.save(place, &setup)?;
    let Some(mut work) = places.work(place)? else { return Ok(Applied::default()) };
    work.take_back_undone(&places.checkout)?;
    let merge = if with_markers { Merge::WithMarkers } else { Merge::UnlessClashing };
    let delivery = match work.is_empty(&places.checkout)? {
        true => None,
        false => Some(work.deliver(&places.checkout, workspace, merge)?),
    };
    let (mut run_status, mut rescue) = (run.status()?, None);
    if matches!(delivery, None | Some(Delivery::Done))
        && place == Place::Own
        && run_status.status.is_final()
    {
        work.drop_branch(&places.checkout)?;
        rescue = places.note_whereabouts(&mut setup, &work, workspace)?;
        let end = run_status.message.rfind(NOT_DELIVERED).unwrap_or(run_status.message.len());
        run_status.message = run_status.message[..end].trim_end().into();
        let events = &[Event::Note { message: "The work was applied to the checkout.".into() }];
        run.commit(WriteBatch {
            setup: Some(&setup),
            run_status: Some(&run_status),
            events,
            ..WriteBatch::default()
        })?;
        places.release(&setup)?;
    }
    Ok(Applied { delivery, rescue })
}
