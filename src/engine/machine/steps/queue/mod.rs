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
    let mut unevaluated = None;
    loop {
        while let Some(index) = frame.next_to_move(scope.context.workflow, turn) {
            if let Some(end) = frame.advance(index, queue, scope, turn) {
                turn.withdrawn.extend(frame.items.iter().flat_map(|item| item.open.keys()));
                return Ok(Poll::Ready(end));
            }
        }
        match frame.start_next(queue, scope, turn) {
            Ok(true) => continue,
            Ok(false) => {}
            Err(error) => unevaluated = Some(error),
        }
        break;
    }
    if frame.items.iter().any(Item::is_working) {
        return Ok(Poll::Pending);
    }
    // The next poll tries these items again.
    let stopped = frame.items.iter_mut().filter_map(|it| Some((it.stop.take()?, &it.label)));
    let stopped: Vec<_> = stopped.collect();
    if let Some((_, first)) = stopped.first() {
        frame.latest = first.id;
        let reasons = stopped.iter().map(|(stop, it)| format!("{}: {}", it.name, stop.reason()));
        let message = reasons.collect::<Vec<_>>().join("\n");
        return Ok(Poll::Ready(StepResult::new(Outcome::Halt, message)));
    }
    match unevaluated {
        Some(error) => Err(error),
        None if frame.items.is_empty() => Ok(Poll::Ready(StepResult::outcome(DONE, Value::Null))),
        None => Ok(Poll::Pending),
    }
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

    pub fn share(&self, from: &Vars, to: &mut Vars) {
        for name in &self.shared {
            from.values.get(name).into_iter().for_each(|value| to.set(name, value.clone()));
        }
    }

    pub fn reload(&mut self, old: &Workflow, new: &Workflow) -> Result<(), String> {
        self.items.iter_mut().try_for_each(|it| it.flow.reload(old, new, !it.open.is_empty()))
    }

    fn next_to_move(&self, workflow: &Workflow, turn: &Turn) -> Option<usize> {
        let replied = turn.reply.as_ref().map(|(task, _)| task);
        let has_reply = |item: &Item| replied.is_some_and(|task| item.open.contains_key(task));
        let is_ready = |item: &Item| {
            let is_held = item.is_before_serial(workflow) && self.has_serial_work(workflow, item);
            item.open.is_empty() && item.stop.is_none() && !is_held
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
        let mut item = self.items.remove(index);
        if std::mem::replace(&mut self.latest, item.label.id) != item.label.id {
            let state = item.flow.entered.then(|| item.flow.state.clone());
            turn.record(Event::Item { name: item.label.name.clone(), state });
        }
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
        scope: &Scope<'_>,
        turn: &Turn,
    ) -> Result<bool, EvalError> {
        let is_full = |count: usize, most: u32| usize::try_from(most).is_ok_and(|it| count >= it);
        let busy = self.items.iter().filter(|it| !it.is_asking() && it.stop.is_none()).count();
        // What halts one item, such as a missing login, would halt the next.
        let mut stops = self.items.iter().flat_map(|item| &item.stop);
        if is_full(busy, scope.count(&queue.parallel)?.max(1))
            || is_full(self.started.len(), scope.count(&queue.max)?)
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
