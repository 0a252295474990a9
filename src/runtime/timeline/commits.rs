//! A run's steps, divided by the commit that they led to.

use std::collections::BTreeMap;

use super::step::result_value;
use crate::engine::machine::{Action, TaskId};
use crate::host::git::LoggedCommit;
use crate::language::expr::Value;
use crate::language::spec::{Builtin, BuiltinKind, DONE};
use crate::runtime::StepFile;
use crate::runtime::store::{Run, StepRecord, StoreError};

/// The steps that led to one commit, or those of one queue's item, or of the run, that led to none.
#[derive(Default)]
pub(crate) struct Work {
    pub commit: Option<Commit>,
    /// Oldest first.
    pub steps: Vec<StepRecord>,
}

pub(crate) struct Commit {
    pub task: TaskId,
    /// As it was made, with what hooks did to its message.
    pub made: LoggedCommit,
    /// What the workflow has to say to whoever reviews it.
    pub report: Option<String>,
    /// It is an item's, and has not become part of the run's own work.
    pub is_unlanded: bool,
}

impl Work {
    /// The name of its queue's item.
    pub fn item(&self) -> Option<&str> {
        Some(&self.steps.first()?.queued.as_ref()?.name)
    }

    pub fn has_agents(&self) -> bool {
        self.steps.iter().any(StepRecord::is_agent)
    }

    pub fn has(&self, task: TaskId) -> bool {
        self.step(task).is_some()
    }

    pub fn step(&self, task: TaskId) -> Option<&StepRecord> {
        self.steps.get(self.steps.binary_search_by_key(&task, |step| step.task).ok()?)
    }
}

impl Commit {
    pub fn subject(&self) -> &str {
        self.made.message.lines().next().unwrap_or_default()
    }

    fn read(run: &Run, step: &StepRecord) -> Result<Option<Self>, StoreError> {
        let (task, result) = (step.task, result_value(run, step)?);
        let Action::Builtin(Builtin::GitCommit(given)) = run.task(task)?.action else {
            return Ok(None);
        };
        let copy = run.open_step_file(task, StepFile::Commit)?.map(std::io::BufReader::new);
        let made = copy.and_then(|file| serde_json::from_reader(file).ok()).unwrap_or_else(|| {
            let id = result.field("id").map(Value::to_string).unwrap_or_default();
            LoggedCommit { id, message: given.message.trim().into(), ..LoggedCommit::default() }
        });
        let commit = Self { task, made, report: given.report, is_unlanded: step.queued.is_some() };
        Ok(is_set(&result, "made").then_some(commit))
    }
}

/// The commits in their order, and then the rest.
pub(crate) fn work_by_commit(run: &Run) -> Result<Vec<Work>, StoreError> {
    // For the run and for each item: its commits so far, and then what has followed them.
    let mut lines = BTreeMap::<Option<TaskId>, (Vec<Work>, Work)>::new();
    for step in run.steps()? {
        let (made, open) = lines.entry(step.queued.as_ref().map(|item| item.id)).or_default();
        match BuiltinKind::find(&step.step) {
            Some(BuiltinKind::GitCommit) => open.commit = Commit::read(run, &step)?,
            Some(BuiltinKind::GitLand) if step.outcome.as_deref() == Some(DONE) => {
                made.iter_mut()
                    .flat_map(|work| &mut work.commit)
                    .for_each(|it| it.is_unlanded = false);
            }
            // That makes uncommitted changes of the item's commits.
            Some(BuiltinKind::GitCatchUp) if is_set(&result_value(run, &step)?, "moved") => {
                let undone =
                    made.extract_if(.., |work| work.commit.iter().any(|it| it.is_unlanded));
                open.steps.splice(0..0, undone.flat_map(|work| work.steps));
            }
            // What follows a commit is about that commit, until an agent takes up the work again.
            _ if step.is_agent() && !open.has_agents() => {
                made.last_mut().into_iter().for_each(|last| last.steps.append(&mut open.steps));
            }
            _ => {}
        }
        open.steps.push(step);
        if open.commit.is_some() {
            made.push(std::mem::take(open));
        }
    }
    let mut all = Vec::new();
    for (mut made, rest) in lines.into_values() {
        let only_tidies = rest.steps.iter().all(|step| step.rounds.is_empty());
        match made.last_mut() {
            Some(last) if only_tidies => last.steps.extend(rest.steps),
            _ if !rest.steps.is_empty() => made.push(rest),
            _ => {}
        }
        all.append(&mut made);
    }
    all.sort_by_key(|work| {
        (work.commit.as_ref().map_or(TaskId::MAX, |it| it.task), work.item().is_none())
    });
    Ok(all)
}

fn is_set(result: &Value, flag: &str) -> bool {
    result.field(flag) == Some(&Value::Bool(true))
}
