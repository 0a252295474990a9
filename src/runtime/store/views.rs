//! Reading one run.

use super::{Placement, Reference, Result, Run, RunStatus, Status, StoreError, Summary};
use crate::engine::machine::Task;
use crate::language::spec::Pinned;

impl Run {
    pub fn files(&self) -> Result<Pinned> {
        self.get("files")
    }

    /// As it was stored, which for a killed run is still `running`.
    pub fn status(&self) -> Result<RunStatus> {
        let mut stored = self.get("standing")?;
        super::format_1::upgrade_status(&mut stored);
        let mut run_status: RunStatus = serde_json::from_value(stored)?;
        // Earlier releases stored only the first.
        if run_status.questions.is_empty() {
            run_status.questions.extend(run_status.question.clone());
        }
        Ok(run_status)
    }

    /// The same, but a killed run is interrupted.
    pub fn present_status(&self) -> Result<RunStatus> {
        self.status_given(self.is_live())
    }

    /// Looking before and after tells a dead run from one that has just ended or just begun.
    fn status_given(&self, was_live: bool) -> Result<RunStatus> {
        let stored = self.status()?;
        Ok(match stored.status == Status::Running && !was_live && !self.is_live() {
            true => RunStatus::new(Status::Interrupted, "wf was stopped before the run had ended."),
            false => stored,
        })
    }

    /// `consequence` ends the sentence of the refusal.
    pub fn refuse_if_ended(&self, consequence: &str) -> Result<()> {
        let status = self.status()?.status;
        if status.is_final() {
            return Err(StoreError::Refused(format!(
                "the run `{}` has already ended ({status}), so {consequence}",
                self.id
            )));
        }
        Ok(())
    }

    pub fn summary(&self) -> Result<Summary> {
        let was_live = self.is_live();
        let snapshot = self.db.unchecked_transaction()?;
        let (setup, machine) = (self.setup()?, self.machine()?);
        let run_status = self.status_given(was_live)?;
        let (spending, worked_seconds) = (self.spending()?, self.worked_seconds()?);
        let pauses = if run_status.status.is_final() { Default::default() } else { self.pauses()? };
        let is_parked = matches!(run_status.status, Status::Interrupted | Status::Waiting)
            && !pauses.is_empty();
        let reached = setup.caps.reached(&spending, worked_seconds).into_iter();
        let asked_in = run_status.question.as_ref().and_then(|open| open.work_tree.as_deref());
        // The branch of a remote run's worktree is only on its worker.
        let worktree = setup.active_worktree.clone().filter(|_| setup.remote.is_none());
        let unsaved = self.unsaved()?;
        let summary = Summary {
            work_tree: asked_in.unwrap_or(setup.work_tree()).to_owned(),
            own_work_tree: setup.work_tree().to_owned(),
            raise_with: reached.filter(|_| is_parked).map(|cap| cap.flag).collect(),
            waits: pauses.into_values().filter_map(|pause| pause.wait).collect(),
            caps: setup.caps,
            spending,
            worked_seconds,
            id: self.id.clone(),
            positions: machine.positions(&setup.workflow),
            workflow: setup.workflow,
            state: machine.state().to_owned(),
            phase: machine.phase_label(),
            run_status,
            started: setup.started,
            updated: self.updated()?,
            checkout: setup.checkout,
            branch: worktree.map(|active| active.worktree.branch).or(setup.branch),
            remote: setup.remote.map(|it| Placement {
                queue: it.run.queue,
                worker: it.worker,
                unsaved,
            }),
            issue: setup.issue.map(|issue| Reference { id: issue.id, url: issue.url }),
            pull_request: self
                .pull_request()?
                .map(|(id, url)| Reference { id: id.to_string(), url }),
            value: machine.result(),
            vars: machine.values(),
            brief: self.brief()?,
        };
        snapshot.finish()?;
        Ok(summary)
    }

    /// The tasks that have no result yet, oldest first.
    pub fn unfinished_tasks(&self) -> Result<Vec<Task>> {
        let sql = "SELECT task FROM tasks WHERE ended IS NULL ORDER BY id";
        self.rows(sql, |row| super::format_1::read_task(&row.get::<_, String>(0)?))
    }

    /// The paths that `write` steps have been given, and those at which diffs were saved.
    pub fn written_files(&self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT task ->> iif(step = 'write', '$.action.builtin.path', '$.action.builtin.save') AS path
            FROM tasks WHERE step IN ('write', 'git/diff') AND path IS NOT NULL";
        self.rows(sql, |row| Ok(row.get(0)?))
    }
}
