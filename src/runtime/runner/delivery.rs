//! What becomes of a run's work when the run stops, and `wf apply`.

use super::stop::{end_processes, status_batch};
use crate::engine::machine::Event;
use crate::host::delivery::{Delivery, Merge, SavedWork};
use crate::host::git::Repo;
use crate::host::secrets::SECRETS;
use crate::host::workspace::{UNFINISHED, Workspace};
use crate::runtime::executor::{Location, Workspaces};
use crate::runtime::setup::Setup;
use crate::runtime::store::{Run, RunStatus, Status, WriteBatch};
use crate::runtime::{Result, RunError};
use crate::shared::text::file_list;

const NOT_DELIVERED: &str = "The work was not delivered";

#[derive(Default)]
pub(crate) struct Applied {
    /// There is none if the checkout had all the work.
    pub delivery: Option<Delivery>,
    /// Says what else was saved from the workspace.
    pub rescue: Option<String>,
    /// Says where the work of each unfinished item is, which was not applied.
    pub unfinished: Vec<String>,
}

impl Applied {
    pub fn is_delivered(&self) -> bool {
        matches!(self.delivery, None | Some(Delivery::Done))
    }

    /// For the person, who starts `wf` as `program`.
    pub fn describe(&self, id: &str, program: &str) -> String {
        let listed =
            |files: &[String]| files.iter().map(|file| format!("\n- {file}")).collect::<String>();
        let mut message = match &self.delivery {
            None => format!("The run `{id}` has no work that your checkout lacks."),
            Some(Delivery::Done) => format!("The work of `{id}` is in your checkout."),
            Some(Delivery::Marked(files)) => format!(
                "The work of `{id}` is in your checkout, but these files clash:{}\n\nResolve them, with your side first between the markers. \
                 The run keeps its copy of the work until:\n  {program} gc {id} --discard",
                listed(files)
            ),
            Some(Delivery::Clash(files)) => format!(
                "Nothing was changed, since the work of `{id}` clashes with yours in:{}\n\nTo get it with conflict markers:\n  {program} apply {id} --markers",
                listed(files)
            ),
            Some(Delivery::Blocked(reason)) => format!("Nothing was changed: {reason}"),
        };
        message.extend(self.rescue.iter().map(|rescue| format!("\n{rescue}")));
        message.extend(self.unfinished.iter().map(|it| format!("\n{it} It was not applied.")));
        message
    }
}

impl Workspaces<'_> {
    /// Saves the work, delivers it after a success, and then stores how the run stands.
    pub(super) fn stop(
        &self,
        run: &Run,
        setup: &mut Setup,
        mut run_status: RunStatus,
        worked: Option<f64>,
    ) -> Result<()> {
        let saved = [Location::Worktree, Location::Own].map(|location| self.save(location, setup));
        // It is only for reading, so no stop fails for want of it.
        if let Some((work, workspace)) = saved.iter().flatten().flatten().next()
            && let Ok(patch) = work.patch(workspace.repo())
        {
            _ = std::fs::write(run.folder().whole_diff(), SECRETS.mask(&patch));
        }
        let (mut work, mut unfinished) = (None, Vec::new());
        for saved in saved {
            match saved {
                Ok(saved) => {
                    if let Some((_, workspace)) =
                        saved.as_ref().filter(|_| run_status.status.is_final())
                    {
                        workspace.close_items(&run.id)?;
                        unfinished.extend(workspace.kept()?);
                    }
                    work = saved;
                }
                // The workspace still has it all.
                Err(cause) if run_status.status != Status::Success => {
                    run_status.message +=
                        &format!("\n\nThe work could not be copied to the run's folder: {cause}");
                    work = None;
                }
                Err(cause) => return Err(cause),
            }
        }
        if setup.remote.is_some() {
            unfinished.extend(self.hand_over(setup, run_status.status.is_final())?);
            work = None;
        }
        // The person can look at the commits so far, and take them.
        if let Some((work, _)) = &mut work
            && (run_status.status == Status::Waiting || work.branch.is_some())
        {
            work.put_on_branch(&self.checkout, &format!("wf/{}", run.id))?;
            setup.branch.clone_from(&work.branch);
        }
        let mut remarks = vec![unfinished.join("\n")];
        if let Some((work, workspace)) = work.as_mut().filter(|_| run_status.status.is_final()) {
            SavedWork::share_named_snapshots(workspace, &run.id, &run_status.message)?;
            let is_success = run_status.status == Status::Success;
            remarks.extend(is_success.then(|| self.deliver(work, workspace)).transpose()?);
            remarks.extend(self.note_where_work_is(setup, work, Some(workspace))?);
        }
        for remark in remarks.iter().filter(|remark| !remark.is_empty()) {
            run_status.message = [run_status.message.trim_end(), remark].join("\n\n").trim().into();
        }
        run.commit(WriteBatch { worked, ..status_batch(setup, &run_status) })?;
        if run_status.status.is_final() { self.release(setup) } else { Ok(()) }
    }

    /// Puts a remote run's commits on the branches that its worker pushes. Gives what the person is to be told.
    fn hand_over(&self, setup: &mut Setup, has_ended: bool) -> Result<Option<String>> {
        let location = Location::of(setup);
        let Some(mut work) = self.work(location)? else { return Ok(None) };
        work.put_on_branch(&self.checkout, &format!("wf/{}", self.journal.folder().id))?;
        setup.branch.clone_from(&work.branch);
        let workspace = self.workspace(location, setup)?.filter(|_| has_ended);
        let Some(workspace) = workspace else { return Ok(None) };
        if work.is_empty(&self.checkout)? {
            location.clear(setup);
        }
        let is_partial = work.branch.is_some() && !work.is_safe(&self.checkout)?;
        let rest = "The branch lacks the run's uncommitted changes or reports. `wf apply` brings those too.";
        let remarks =
            is_partial.then(|| rest.to_owned()).into_iter().chain(self.rescue_refs(&workspace)?);
        Ok(remarks.reduce(|all, remark| format!("{all}\n{remark}")))
    }

    /// Gives what the closing message must add.
    fn deliver(&self, work: &mut SavedWork, workspace: &Workspace) -> Result<String> {
        SavedWork::share_new_refs(workspace)?;
        work.reopen_if_undone(&self.checkout)?;
        let delivery = match work.is_empty(&self.checkout)? {
            true => Delivery::Done,
            false => work.deliver(&self.checkout, Some(workspace), Merge::Never)?,
        };
        if matches!(delivery, Delivery::Done) {
            work.drop_branch(&self.checkout)?;
        }
        let reason = match delivery {
            Delivery::Done if work.others.is_empty() => return Ok(String::new()),
            Delivery::Done => {
                return Ok(format!(
                    "The work is in your checkout. The run's checks and reviews cover the tree in its workspace, \
                     which did not have what has changed since in these files:\n{}",
                    file_list(&work.others)
                ));
            }
            Delivery::Blocked(reason) => reason,
            Delivery::Clash(files) | Delivery::Marked(files) => {
                format!("you have changed files that the run changed too:\n{}", file_list(&files))
            }
        };
        let id = self.journal.folder().id;
        work.put_on_branch(&self.checkout, &format!("wf/{id}"))?;
        let location = match &work.branch {
            Some(branch) => format!("It is on the branch {branch}"),
            None => format!("It is in {}", workspace.root().display()),
        };
        Ok(format!(
            "{NOT_DELIVERED}: {reason}\n{location}, and `wf apply {id}` merges it into your checkout. \
             The run's checks and reviews cover that work, and not the merge."
        ))
    }

    /// For a run that has ended. Gives what the person is to be told.
    fn note_where_work_is(
        &self,
        setup: &mut Setup,
        work: &SavedWork,
        workspace: Option<&Workspace>,
    ) -> Result<Option<String>> {
        setup.branch = work.branch.clone();
        if !work.is_safe(&self.checkout)? {
            return Ok(None);
        }
        setup.workspace = None;
        workspace.map_or(Ok(None), |workspace| self.rescue_refs(workspace))
    }
}

/// Merges a stopped run's work into a checkout, by default its own.
pub(crate) fn apply(run: &Run, into: Option<Repo>, with_markers: bool) -> Result<Applied> {
    let is_at_work = run.folder().is_mirror() && run.is_live();
    let _lock =
        run.lock()?.filter(|_| !is_at_work).ok_or_else(|| RunError::Busy(run.id.clone()))?;
    let mut setup = run.setup()?;
    let workspaces = match into {
        Some(checkout) => Workspaces { journal: run, checkout },
        None => Workspaces::of(run, &setup)?,
    };
    let location = Location::of(&setup);
    run.learn_secrets()?;
    end_processes(run, &setup);
    let locked =
        workspaces.workspace(location, &setup)?.map(|it| workspaces.lock(it)).transpose()?;
    let workspace = locked.as_ref().map(|it| &it.workspace);
    workspace.map(|it| workspaces.recover(it, true)).transpose()?;
    workspaces.save(location, &setup)?;
    let mut run_status = run.status()?;
    let unfinished = run_status.message.lines().filter(|line| line.starts_with(UNFINISHED));
    let mut applied =
        Applied { unfinished: unfinished.map(Into::into).collect(), ..Applied::default() };
    if let Some(reason) = run.unsaved()? {
        // Whoever has given that work up still gets what was saved before it.
        if run_status.status != Status::Cancelled {
            return Ok(Applied { delivery: Some(Delivery::Blocked(reason)), ..applied });
        }
        applied.unfinished.push(reason);
    }
    let Some(mut work) = workspaces.work(location)? else { return Ok(applied) };
    work.reopen_if_undone(&workspaces.checkout)?;
    let merge = if with_markers { Merge::WithMarkers } else { Merge::UnlessClashing };
    applied.delivery = match work.is_empty(&workspaces.checkout)? {
        true => None,
        false => Some(work.deliver(&workspaces.checkout, workspace, merge)?),
    };
    if applied.is_delivered() && location == Location::Own && run_status.status.is_final() {
        work.drop_branch(&workspaces.checkout)?;
        applied.rescue = workspaces.note_where_work_is(&mut setup, &work, workspace)?;
        let end = run_status.message.rfind(NOT_DELIVERED).unwrap_or(run_status.message.len());
        run_status.message = run_status.message[..end].trim_end().into();
        let events = &[Event::Note { message: "The work was applied to the checkout.".into() }];
        run.commit(WriteBatch { events, ..status_batch(&setup, &run_status) })?;
        workspaces.release(&setup)?;
    }
    Ok(applied)
}
