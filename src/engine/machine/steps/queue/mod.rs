//! `queue`: which items start, and which of them may move on.

mod item;

use std::collections::BTreeSet;
use std::task::Poll;

use serde::{Deserialize, Serialize};

use self::item::{Item, Stage};
use super::Progress;
use crate::engine::machine::frames::{Flow, Frame, Outcome, StepResult, Vars};
use crate::engine::machine::scope::Scope;
use crate::engine::machine::turn::Turn;
use crate::engine::machine::{Event, TaskId};
use crate::language::expr::{EvalError, Value};
use crate::language::spec::{DONE, Queue, Workflow};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(in crate::engine::machine) struct QueueFrame {
    /// Those that have started and not ended, oldest first.
    items: Vec<Item>,
    /// The values of all that have started, as JSON.
    started: BTreeSet<String>,
    /// The item that moved last.
    latest: TaskId,
    shared: Vec<String>,
    /// The `end` that an item of a called workflow has come to. The others are closed first.
    #[serde(default)]
    end: Option<Box<StepResult>>,
}

pub(in crate::engine::machine) fn queue(
    queue: &Queue,
    frame: &mut Option<Frame>,
    scope: &mut Scope<'_>,
    turn: &mut Turn,
) -> Progress {
    let Frame::Queue(frame) = frame.get_or_insert_with(|| Frame::Queue(QueueFrame::default()))
    else {
        return Err(EvalError::new("the stored run does not fit its `queue`"));
    };
    frame.shared = scope.context.workflow.shared_vars().map(Into::into).collect();
    let slots = usize::try_from(scope.count(&queue.parallel)?.max(1)).unwrap_or(usize::MAX);
    let mut unevaluated = None;
    loop {
        while let Some(index) = frame.next_to_move(scope.context.workflow, slots, turn) {
            let Some(end) = frame.advance(index, queue, scope, turn) else { continue };
            if !scope.context.nested {
                turn.withdrawn.extend(frame.items.iter().flat_map(|item| item.open.keys()));
                return Ok(Poll::Ready(end));
            }
            // The run goes on, and no task of an item may work beside the caller's.
            turn.record(ended("end"));
            frame.items.iter_mut().for_each(|item| item.abandon(turn));
            frame.end = Some(end.into());
        }
        match frame.start_next(queue, slots, scope, turn) {
            Ok(true) => continue,
            Ok(false) => {}
            Err(error) => unevaluated = Some(error),
        }
        break;
    }
    if frame.items.iter().any(Item::is_working) {
        return Ok(Poll::Pending);
    }
    if let Some(message) = frame.take_stops(scope.context.workflow, turn) {
        return Ok(Poll::Ready(StepResult::new(Outcome::Halt, message)));
    }
    match unevaluated {
        Some(error) => Err(error),
        None if !frame.items.is_empty() => Ok(Poll::Pending),
        None => Ok(Poll::Ready(match frame.end.take() {
            Some(end) => {
                turn.record(ended(DONE));
                *end
            }
            None => StepResult::outcome(DONE, Value::Null),
        })),
    }
}

/// A step that ends its workflow leaves no such event by itself.
fn ended(outcome: &str) -> Event {
    let (step, outcome) = ("queue".to_owned(), outcome.to_owned());
    Event::Ended { task: None, step, item: None, outcome, message: String::new() }
}

impl QueueFrame {
    /// The item that is at work or has stopped the run, else the one with the oldest question.
    pub fn in_hand(&self) -> Option<&Flow> {
        let rank = |item: &&Item| match item.is_asking() {
            false => (false, TaskId::from(item.label.id != self.latest)),
            true => (true, item.open.keys().next().copied().unwrap_or_default()),
        };
        self.items.iter().min_by_key(rank).map(|item| &item.flow)
    }

    pub fn flows(&self) -> impl Iterator<Item = &Flow> {
        self.items.iter().map(|item| &item.flow)
    }

    pub fn share(&self, from: &Vars, to: &mut Vars) {
        for name in &self.shared {
            from.values.get(name).into_iter().for_each(|value| to.set(name, value.clone()));
        }
    }

    pub fn reload(&mut self, old: &Workflow, new: &Workflow) -> Result<(), String> {
        self.items.iter_mut().try_for_each(|it| it.flow.reload(old, new, !it.open.is_empty()))
    }

    /// Why items have stopped, if any has. The next poll tries them again.
    fn take_stops(&mut self, workflow: &Workflow, turn: &mut Turn) -> Option<String> {
        self.turn_to(self.items.iter().position(|item| item.stop.is_some())?, turn);
        let reasons = self.items.iter_mut().filter_map(|item| {
            let stop = item.stop.take()?;
            // Those with a slot may be waiting for it to leave its serial states.
            item.needs_slot = !item.is_in_serial(workflow);
            Some(format!("{}: {}", item.label.name, stop.reason()))
        });
        Some(reasons.collect::<Vec<_>>().join("\n"))
    }

    fn turn_to(&mut self, index: usize, turn: &mut Turn) {
        let Item { label, flow, .. } = &self.items[index];
        if std::mem::replace(&mut self.latest, label.id) != label.id {
            let state = flow.entered.then(|| flow.state.clone());
            turn.record(Event::Item { name: label.name.clone(), state });
        }
    }

    fn slots_taken(&self) -> usize {
        self.items
            .iter()
            .filter(|it| !it.is_asking() && it.stop.is_none() && !it.needs_slot)
            .count()
    }

    fn next_to_move(&self, workflow: &Workflow, slots: usize, turn: &Turn) -> Option<usize> {
        let replied = turn.reply.as_ref().map(|(task, _)| task);
        let has_reply = |item: &Item| replied.is_some_and(|task| item.open.contains_key(task));
        let is_ready = |item: &Item| {
            let is_held = item.is_before_serial(workflow) && self.has_serial_work(workflow, item);
            let has_slot = !item.needs_slot || self.slots_taken() < slots;
            item.open.is_empty() && item.stop.is_none() && !is_held && has_slot
        };
        self.items.iter().position(has_reply).or_else(|| self.items.iter().position(is_ready))
    }

    fn has_serial_work(&self, workflow: &Workflow, except: &Item) -> bool {
        self.items.iter().any(|it| it.label.id != except.label.id && it.is_in_serial(workflow))
    }

    /// Gives the end of the workflow, if the item has come to one.
    fn advance(
        &mut self,
        index: usize,
        queue: &Queue,
        scope: &mut Scope<'_>,
        turn: &mut Turn,
    ) -> Option<StepResult> {
        let must_wait = self.has_serial_work(scope.context.workflow, &self.items[index]);
        self.turn_to(index, turn);
        let mut item = Item { needs_slot: false, ..self.items.remove(index) };
        self.share(scope.vars, &mut item.flow.vars);
        let end = item.poll(queue, must_wait, scope, turn);
        self.share(&item.flow.vars, scope.vars);
        if item.stage != Stage::Closed {
            self.items.insert(index, item);
        }
        end
    }

    /// Says whether there was both room and an item.
    fn start_next(
        &mut self,
        queue: &Queue,
        slots: usize,
        scope: &Scope<'_>,
        turn: &Turn,
    ) -> Result<bool, EvalError> {
        let most = usize::try_from(scope.count(&queue.max)?).unwrap_or(usize::MAX);
        // What halts one item, such as a missing login, would halt the next.
        let mut stops = self.items.iter().flat_map(|item| &item.stop);
        if self.end.is_some()
            || self.slots_taken() >= slots
            || self.started.len() >= most
            || stops.any(|stop| stop.ending == Outcome::Halt)
        {
            return Ok(false);
        }
        let list = scope.eval(&queue.list)?;
        let values = list.as_list().into_iter().flatten();
        let mut values = values.map(|value| (value.to_json().to_string(), value));
        let Some((key, value)) = values.find(|(key, _)| !self.started.contains(key)) else {
            return Ok(false);
        };
        self.items.push(Item::new(queue, value, scope, turn.next_task)?);
        Ok(self.started.insert(key))
    }
}
