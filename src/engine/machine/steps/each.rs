use std::collections::BTreeSet;
use std::task::Poll;

use serde::{Deserialize, Serialize};

use super::Progress;
use crate::engine::machine::frames::{Cursor, Frame, Outcome, StepResult, Vars};
use crate::engine::machine::scope::Scope;
use crate::engine::machine::sequence;
use crate::engine::machine::turn::Turn;
use crate::language::expr::{EvalError, Value};
use crate::language::spec::{DONE, Each, Fault};

const MOST_ITEMS: usize = 10_000;
/// An item is named by this many characters of its value, which must fit an environment variable.
const LONGEST_LABEL: usize = 16_000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(in crate::engine::machine) struct EachFrame {
    items: Vec<(Value, Slot)>,
    /// Follows from `items`, and spares each step a look at all of them.
    #[serde(skip)]
    schedule: Option<Schedule>,
}

impl EachFrame {
    /// Of the items that have begun and not ended.
    pub fn cursors(&self) -> impl Iterator<Item = &Cursor> {
        self.items.iter().filter_map(|(_, slot)| match slot {
            Slot::Running(item) | Slot::Waiting(Some(item)) | Slot::Stopped(Some(item), _) => {
                Some(&item.cursor)
            }
            _ => None,
        })
    }
}

#[derive(Debug, Clone, Default)]
struct Schedule {
    running: BTreeSet<usize>,
    /// No item before this one is waiting.
    next: usize,
    is_paused: bool,
}

impl Schedule {
    fn update(&mut self, index: usize, slot: &Slot) {
        match slot {
            Slot::Running(_) => self.running.insert(index),
            _ => self.running.remove(&index),
        };
        // After these the run is about to stop or to try again, and items should keep their order.
        if let Slot::Stopped(_, ended) = slot {
            self.is_paused |=
                matches!(ended.ending, Outcome::Halt | Outcome::Fault(Fault::Interrupted));
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Slot {
    /// With a state if a fault stopped an earlier try.
    Waiting(Option<Box<ItemState>>),
    Running(Box<ItemState>),
    Stopped(Option<Box<ItemState>>, Box<StepResult>),
    Done(Value),
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct ItemState {
    cursor: Cursor,
    vars: Vars,
}

impl EachFrame {
    /// The `earlier` try counts if it had the same list.
    pub fn new(
        each: &Each,
        earlier: Option<&EachFrame>,
        scope: &Scope<'_>,
    ) -> Result<Self, EvalError> {
        let list = scope.eval(&each.list)?;
        let list = list.as_list().unwrap_or_default();
        if list.len() > MOST_ITEMS {
            let message =
                format!("`each` takes {MOST_ITEMS} items, and this list has {}", list.len());
            return Err(EvalError::new(message));
        }
        let earlier = earlier.filter(|earlier| earlier.items.iter().map(|(item, _)| item).eq(list));
        // Other states have run since, so an unfinished item starts over rather than trust its values.
        let slot = |index: usize| match earlier.map(|earlier| &earlier.items[index].1) {
            Some(done @ Slot::Done(_)) => done.clone(),
            _ => Slot::Waiting(None),
        };
        let items = list.iter().enumerate().map(|(index, item)| (item.clone(), slot(index)));
        Ok(Self { items: items.collect(), schedule: None })
    }

    /// The outcome that outranks the others. Every item that is not done waits for another try.
    fn conclude(&mut self) -> StepResult {
        self.schedule = None;
        let mut stopped = Vec::new();
        let mut results = Vec::new();
        for (_, slot) in &mut self.items {
            match slot {
                Slot::Stopped(state, ended) => {
                    stopped.push((
                        ended.ending.clone(),
                        ended.message.clone(),
                        ended.causes.clone(),
                    ));
                    *slot = Slot::Waiting(state.take());
                }
                Slot::Done(value) => results.push(value.clone()),
                Slot::Waiting(_) | Slot::Running(_) => {}
            }
        }
        let rank = |ending: &Outcome| match ending {
            Outcome::Halt => 0,
            Outcome::Fault(Fault::Violation) => 1,
            Outcome::Fault(_) => 2,
            _ => 3,
        };
        match stopped.into_iter().min_by_key(|(ending, ..)| rank(ending)) {
            Some((ending, message, causes)) => {
                StepResult { causes, ..StepResult::new(ending, message) }
            }
            None => StepResult::outcome(DONE, results.into()),
        }
    }
}

pub(in crate::engine::machine) fn each(
    each: &Each,
    frame: &mut Option<Frame>,
    scope: &Scope<'_>,
    turn: &mut Turn,
) -> Progress {
    let Some(Frame::Each(frame)) = frame else {
        return Err(EvalError::new("the stored run does not fit its `each`"));
    };
    let parallel = scope.count(&each.parallel)?.max(1);
    let parallel = usize::try_from(parallel).unwrap_or(usize::MAX);
    let EachFrame { items, schedule } = frame;
    let schedule = schedule.get_or_insert_with(|| {
        let mut schedule = Schedule::default();
        items.iter().enumerate().for_each(|(index, (_, slot))| schedule.update(index, slot));
        schedule
    });
    // Items at work go first, so that the one that ends frees its place in the same turn.
    let (had_reply, mut from) = (turn.reply.is_some(), 0);
    while let Some(&index) = schedule.running.range(from..).next() {
        let (item, slot) = &mut items[index];
        if let Slot::Running(state) = slot {
            *slot = poll_item(each, item, std::mem::take(state), scope, turn);
        }
        schedule.update(index, slot);
        if had_reply && turn.reply.is_none() {
            break;
        }
        from = index + 1;
    }
    while schedule.running.len() < parallel
        && !schedule.is_paused
        && let Some((item, slot)) = items.get_mut(schedule.next)
    {
        if let Slot::Waiting(state) = slot {
            *slot = poll_item(each, item, state.take().unwrap_or_default(), scope, turn);
            schedule.update(schedule.next, slot);
        }
        schedule.next += 1;
    }
    Ok(if schedule.running.is_empty() { Poll::Ready(frame.conclude()) } else { Poll::Pending })
}

fn poll_item(
    each: &Each,
    item: &Value,
    mut state: Box<ItemState>,
    scope: &Scope<'_>,
    turn: &mut Turn,
) -> Slot {
    state.vars.set(&each.item.value, item.clone());
    let label: String =
        item.to_string().chars().filter(|c| *c != '\0').take(LONGEST_LABEL).collect();
    let mut scope = scope.of_item(&label, &mut state.vars);
    match sequence::poll(&each.steps, &mut state.cursor, &mut scope, None, turn) {
        Poll::Pending => Slot::Running(state),
        Poll::Ready(ended) if ended.is_done() => Slot::Done(ended.value),
        Poll::Ready(ended) => {
            Slot::Stopped(ended.is_unfinished().then_some(state), Box::new(ended))
        }
    }
}
