//! A run's history as a requirement sees it.

use indexmap::IndexMap;

use crate::engine::machine::Event;
use crate::language::spec::DONE;

/// The items of a queue come one after another. Of a queue in which an item has ended the workflow,
/// only that item is left.
pub fn item_by_item(history: &[Event]) -> Vec<Event> {
    let (mut path, mut current) = (Vec::new(), None);
    let mut items: IndexMap<&str, Vec<Event>> = IndexMap::new();
    for event in history {
        match event {
            Event::Item { name, .. } => current = Some(name.as_str()),
            Event::Ended { step, outcome, .. } if step == "queue" && outcome == DONE => {
                path.extend(items.drain(..).flat_map(|(_, events)| events));
                current = None;
            }
            Event::Ended { step, outcome, .. } if step == "queue" && outcome == "end" => {
                items.retain(|name, _| Some(*name) == current);
            }
            _ => current.map_or(&mut path, |it| items.entry(it).or_default()).push(event.clone()),
        }
    }
    path.extend(current.and_then(|name| items.swap_remove(name)).into_iter().flatten());
    path
}
