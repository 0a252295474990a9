//! A run's events as visits of states, with each step in one piece and each decision explained.

mod commits;
mod reasons;
mod status;
mod step;

use std::collections::HashMap;

pub(crate) use self::commits::{Commit, Work, work_by_commit};
pub(crate) use self::reasons::{Sentence, brief_change, reasons, same_rows};
pub(crate) use self::status::{FailedCheck, StepStatus, Verdict};
pub(crate) use self::step::{Step, format_duration, result, title};
use crate::engine::machine::{Event, Lookup, TaskId};
use crate::language::spec::DONE;
use crate::runtime::store::{LoggedEvent, Run, StoreError};

/// What happened in one state of the run's own workflow, and in those that it called.
#[derive(Default)]
pub(crate) struct Visit {
    /// Its state and its time. There are none for what comes before the first of these events.
    pub entered: Option<(String, String)>,
    /// The item of a queue that made the visit.
    pub item: Option<String>,
    pub seq: i64,
    pub entries: Vec<Entry>,
}

pub(crate) enum Entry {
    Step(Box<Step>),
    Event(Box<LoggedEvent>),
    /// With the latest of its own steps that printed or answered anything.
    Check(Box<LoggedEvent>, Option<TaskId>),
    /// Rows that were given again for the same values.
    SameRows(Vec<Lookup>),
}

pub(crate) fn visits(run: &Run, events: Vec<LoggedEvent>) -> Result<Vec<Visit>, StoreError> {
    let (mut visits, mut visit) = (Vec::<Visit>::new(), Visit::default());
    let mut positions: HashMap<TaskId, (usize, usize)> = HashMap::new();
    let mut item = None;
    // With the visit that last had each.
    let mut rows: HashMap<Lookup, i64> = HashMap::new();
    let mut outputs: HashMap<(Option<String>, String), TaskId> = HashMap::new();
    for logged in events {
        match &logged.event {
            Event::Item { name, .. } => item = Some(name.clone()),
            Event::Ended { step, outcome, .. } if step == "queue" && outcome == DONE => item = None,
            _ => {}
        }
        match &logged.event {
            Event::Item { state: None, .. } => {}
            Event::State { state, called: false, .. } | Event::Item { state: Some(state), .. } => {
                let entered = Some((state.clone(), logged.time));
                let next =
                    Visit { entered, item: item.clone(), seq: logged.seq, entries: Vec::new() };
                visits.push(std::mem::replace(&mut visit, next));
            }
            Event::Started { task, check, .. } => {
                positions.insert(*task, (visits.len(), visit.entries.len()));
                let step = Step::read(run, *task)?.map(|it| Step { check: check.clone(), ..it });
                visit.entries.extend(step.map(|step| Entry::Step(Box::new(step))));
            }
            Event::Ended { task: Some(task), message, .. }
            | Event::Retry { task: Some(task), reason: message, .. } => {
                let entry = positions.get(task).and_then(|(earlier, at)| {
                    visits.get_mut(*earlier).unwrap_or(&mut visit).entries.get_mut(*at)
                });
                if let Some(Entry::Step(step)) = entry {
                    step.message.clone_from(message);
                    let has_output = step.record.is_agent() || step.record.is_command();
                    let check = step.check.clone().filter(|_| has_output);
                    outputs.extend(check.map(|check| ((item.clone(), check), *task)));
                }
            }
            Event::Check { name, .. } => {
                let output = outputs.remove(&(item.clone(), name.clone()));
                visit.entries.push(Entry::Check(Box::new(logged), output));
            }
            Event::CallEnded { .. } => {}
            // Their checks, counts and items have spoken for them.
            Event::Ended { step, .. }
                if ["gate", "converge", "each", "queue"].contains(&step.as_str()) => {}
            Event::Row(row) => match rows.insert(row.clone(), visit.seq) {
                None => visit.entries.push(Entry::Event(Box::new(logged))),
                Some(seq) if seq == visit.seq => {}
                Some(_) => visit.repeat(row),
            },
            _ => visit.entries.push(Entry::Event(Box::new(logged))),
        }
    }
    visits.push(visit);
    visits.retain(|visit| visit.entered.is_some() || !visit.entries.is_empty());
    Ok(visits)
}

impl Visit {
    fn repeat(&mut self, row: &Lookup) {
        match self.entries.last_mut() {
            Some(Entry::SameRows(rows)) => {
                if rows.iter().all(|it| (&it.table, it.row) != (&row.table, row.row)) {
                    rows.push(row.clone());
                }
            }
            _ => self.entries.push(Entry::SameRows(vec![row.clone()])),
        }
    }
}
