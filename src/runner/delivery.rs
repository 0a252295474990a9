//! What becomes of a run's work when the run stops, and `wf apply`.

use super::agent::list;
use super::places::{Place, Places};
use super::{Result, RunError, recovery};
use crate::git::{Delivery, Merge, Work, Workspace};
use crate::machine::Event;
use crate::store::{Change, Run, Setup, Standing, Status};

pub(crate) enum Applied {
    Nothing,
    Done,
    /// With conflict markers in these files.
    Marked(Vec<String>),
    Clash(Vec<String>),
    Blocked(String),
}

impl Places<'_> {
    /// Saves the work, delivers it after a success, and then stores how the run stands.
    pub(super) fn stop(
        &self,
        setup: &mut Setup,
        mut standing: Standing,
        worked: Option<f64>,
    ) -> Result<()> {
        let saved = [Place::Worktree, Place::Own].map(|place| self.save(place, setup));
        let mut work = None;
        for saved in saved {
            match saved {
                Ok(saved) => work = saved,
                // The workspace still has it all.
                Err(cause) if standing.status != Status::Success => {
                    standing.message +=
                        &format!("\n\nThe work could not be copied to the run's folder: {cause}");
                    work = None;
                }
                Err(cause) => return Err(cause),
            }
        }
        if let Some((work, workspace)) = work.as_mut().filter(|_| standing.status.is_final()) {
            Work::share_named_snapshots(workspace, &self.run.id, &standing.message)?;
            if standing.status == Status::Success {
                let remark = self.deliver(work, workspace)?;
                standing.message =
                    [standing.message.trim_end(), &remark].join("\n\n").trim().to_owned();
            }
            self.note_whereabouts(setup, work)?;
        }
        self.run.commit(Change {
            setup: Some(setup),
            standing: Some(&standing),
            worked,
            ..Change::default()
        })?;
        if standing.status.is_final() { self.release(setup) } else { Ok(()) }
    }

    pub(super) fn save(&self, place: Place, setup: &Setup) -> Result<Option<(Work, Workspace)>> {
        let (Some(mut work), Some(workspace)) = (self.work(place)?, self.workspace(place, setup)?)
        else {
            return Ok(None);
        };
        workspace.connect()?;
        if let Some(visit) = setup.visit.as_ref().filter(|_| place == Place::Worktree) {
            work.rebase_on(&workspace)?;
            visit.worktree.share_branch(&workspace)?;
        }
        work.save(&workspace, self.run.last_task()?, &self.run.written_files()?)?;
        workspace.set_owner(self.owner()?)?;
        Ok(Some((work, workspace)))
    }

    /// Gives what the closing message must add.
    fn deliver(&self, work: &mut Work, workspace: &Workspace) -> Result<String> {
        Work::share_new_refs(workspace)?;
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
            Some(branch) => format!("Its commits are on the branch {branch}"),
            None => format!("It is in {}", workspace.root().display()),
        };
        Ok(format!(
            "The work was not delivered: {reason}\n{place}, and `wf apply {id}` merges it into your checkout. \
             The run's checks and reviews cover that work without your later changes."
        ))
    }

    /// For a run that has ended.
    fn note_whereabouts(&self, setup: &mut Setup, work: &Work) -> Result<()> {
        setup.branch = work.branch.clone();
        if work.is_empty(&self.checkout)? || work.is_on_branch(&self.checkout)? {
            setup.workspace = None;
        }
        Ok(())
    }

    /// Removes the run's own workspace once the run no longer names it.
    pub(super) fn release(&self, setup: &Setup) -> Result<()> {
        if setup.workspace.is_some() {
            return Ok(());
        }
        if setup.branch.is_none() && setup.visit.is_none() {
            self.checkout.forget_anchors(&self.run.id)?;
        }
        let Some(work) = self.work(Place::Own)? else { return Ok(()) };
        if Workspace::open(&work.workspace, &self.checkout).is_none()
            || self.own(Place::Own, &work.workspace)?.is_some()
        {
            Workspace::remove(&work.workspace)?;
        }
        if work.branch.is_none() {
            work.discard()?;
        }
        Ok(())
    }
}

/// Merges a stopped run's work into its checkout.
pub(crate) fn apply(run: &Run, with_markers: bool) -> Result<Applied> {
    let _lock = run.lock()?.ok_or_else(|| RunError::Busy(run.id.clone()))?;
    let mut setup = run.setup()?;
    let (places, place) = (Places::of(run, &setup)?, Place::of(&setup));
    run.learn_secrets()?;
    recovery::end_processes(run, &setup);
    let occupied = places.workspace(place, &setup)?.map(|it| places.occupy(it)).transpose()?;
    let workspace = occupied.as_ref().map(|it| &it.workspace);
    workspace.map(|it| recovery::clear_up(run, it, true)).transpose()?;
    places.save(place, &setup)?;
    let Some(mut work) = places.work(place)? else { return Ok(Applied::Nothing) };
    let merge = if with_markers { Merge::WithMarkers } else { Merge::UnlessClashing };
    let applied = match work.is_empty(&places.checkout)? {
        true => Applied::Nothing,
        false => match work.deliver(&places.checkout, workspace, merge)? {
            Delivery::Done => Applied::Done,
            Delivery::Marked(files) => return Ok(Applied::Marked(files)),
            Delivery::Clash(files) => return Ok(Applied::Clash(files)),
            Delivery::Blocked(reason) => return Ok(Applied::Blocked(reason)),
        },
    };
    if place == Place::Own && run.standing()?.status.is_final() {
        work.drop_branch(&places.checkout)?;
        places.note_whereabouts(&mut setup, &work)?;
        let events = &[Event::Note { message: "The work was applied to the checkout.".into() }];
        run.commit(Change { setup: Some(&setup), events, ..Change::default() })?;
        places.release(&setup)?;
    }
    Ok(applied)
}
