use std::task::Poll;

use serde::{Deserialize, Serialize};

use super::Progress;
use crate::engine::machine::frames::{Cursor, Ended, Ending, Frame, Vars};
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
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Slot {
    /// With a place if a fault stopped an earlier try there.
    Waiting(Option<Box<Place>>),
    Running(Box<Place>),
    Stopped(Option<Box<Place>>, Box<Ended>),
    Done(Value),
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Place {
    cursor: Cursor,
    vars: Vars,
}

impl EachFrame {
    /// `kept` is an earlier try, which counts if it had the same list.
    pub fn new(
        each: &Each,
        kept: Option<&EachFrame>,
        scope: &Scope<'_>,
    ) -> Result<Self, EvalError> {
        let list = scope.eval(&each.list)?;
        let list = list.as_list().unwrap_or_default();
        if list.len() > MOST_ITEMS {
            return Err(EvalError::new(format!(
                "`each` takes {MOST_ITEMS} items, and this list has {}",
                list.len()
            )));
        }
        let kept = kept.filter(|kept| kept.items.iter().map(|(item, _)| item).eq(list));
        // Other states have run since, so an unfinished item starts over rather than trust its values.
        let slot = |index: usize| match kept.map(|kept| &kept.items[index].1) {
            Some(done @ Slot::Done(_)) => done.clone(),
            _ => Slot::Waiting(None),
        };
        Ok(Self {
            items: list
                .iter()
                .enumerate()
                .map(|(index, item)| (item.clone(), slot(index)))
                .collect(),
        })
    }

    /// The outcome that outranks the others. Every item that is not done waits for another try.
    fn conclude(&mut self) -> Ended {
        let mut stopped = Vec::new();
        let mut results = Vec::new();
        for (_, slot) in &mut self.items {
            match slot {
                Slot::Stopped(place, ended) => {
                    stopped.push((ended.ending.clone(), std::mem::take(&mut ended.message)));
                    *slot = Slot::Waiting(place.take());
                }
                Slot::Done(value) => results.push(value.clone()),
                Slot::Waiting(_) | Slot::Running(_) => {}
            }
        }
        let rank = |ending: &Ending| match ending {
            Ending::Halt => 0,
            Ending::Fault(Fault::Violation) => 1,
            Ending::Fault(_) => 2,
            _ => 3,
        };
        match stopped.into_iter().min_by_key(|(ending, _)| rank(ending)) {
            Some((ending, message)) => Ended::new(ending, message),
            None => Ended::outcome(DONE, results.into()),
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
    let most = scope.count(&each.parallel)?.max(1);
    let (mut running, mut paused) = (0, false);
    // Items at work go first, so that the one that ends frees its place in the same turn.
    for starting in [false, true] {
        for (item, slot) in &mut frame.items {
            match slot {
                Slot::Running(place) if !starting => {
                    *slot = poll_item(each, item, std::mem::take(place), scope, turn)
                }
                Slot::Waiting(place) if starting && running < most && !paused => {
                    *slot = poll_item(each, item, place.take().unwrap_or_default(), scope, turn);
                }
                _ if starting => continue,
                _ => {}
            }
            running += u32::from(matches!(slot, Slot::Running(_)));
            // After these the run is about to stop or to try again, and items should keep their order.
            paused |= matches!(slot, Slot::Stopped(_, ended) if matches!(ended.ending, Ending::Halt | Ending::Fault(Fault::Interrupted)));
        }
    }
    Ok(if running > 0 { Poll::Pending } else { Poll::Ready(frame.conclude()) })
}

fn poll_item(
    each: &Each,
    item: &Value,
    mut place: Box<Place>,
    scope: &Scope<'_>,
    turn: &mut Turn,
) -> Slot {
    place.vars.set(&each.item.value, item.clone());
    let label: String =
        item.to_string().chars().filter(|c| *c != '\0').take(LONGEST_LABEL).collect();
    match sequence::poll(
        &each.steps,
        &mut place.cursor,
        &mut scope.of_item(&label, &mut place.vars),
        None,
        turn,
    ) {
        Poll::Pending => Slot::Running(place),
        Poll::Ready(ended) if ended.is_done() => Slot::Done(ended.value),
        Poll::Ready(ended) => {
            Slot::Stopped(ended.is_unfinished().then_some(place), Box::new(ended))
        }
    }
}
