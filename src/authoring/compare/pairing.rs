//! Which item of one list became which of the other.

use std::hash::Hash;

use indexmap::IndexMap;
use similar::{Algorithm, DiffTag, capture_diff_slices};

pub(super) enum Pair<'a, T> {
    Both(&'a T, &'a T),
    Removed(&'a T),
    Added(&'a T),
    /// It stands elsewhere, and is otherwise the same.
    Moved(&'a T),
}

impl<'a, T> Pair<'a, T> {
    pub fn both(self) -> Option<(&'a T, &'a T)> {
        if let Pair::Both(old, new) = self { Some((old, new)) } else { None }
    }
}

/// For lists whose order means nothing. Items that share a key pair up in turn.
pub(super) fn by_key<'a, T, K: Hash + Eq>(
    old: &'a [T],
    new: &'a [T],
    key: impl Fn(&T) -> K,
) -> Vec<Pair<'a, T>> {
    let mut unpaired: IndexMap<K, Vec<&T>> = IndexMap::new();
    for item in new {
        unpaired.entry(key(item)).or_default().insert(0, item);
    }
    let pair = |item| match unpaired.get_mut(&key(item)).and_then(Vec::pop) {
        Some(partner) => Pair::Both(item, partner),
        None => Pair::Removed(item),
    };
    let mut pairs: Vec<_> = old.iter().map(pair).collect();
    pairs.extend(unpaired.into_values().flat_map(|rest| rest.into_iter().rev()).map(Pair::Added));
    pairs
}

/// For lists whose order counts. Items that stay as they are, and where they are, are left out.
pub(super) fn in_order<'a, T: Ord + Hash, K: Hash + Eq>(
    old: &'a [T],
    new: &'a [T],
    key: impl Fn(&T) -> K,
) -> Vec<Pair<'a, T>> {
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for change in capture_diff_slices(Algorithm::Myers, old, new) {
        if change.tag() != DiffTag::Equal {
            removed.extend(&old[change.old_range()]);
            added.extend(&new[change.new_range()]);
        }
    }
    let mut pairs = Vec::new();
    removed.retain(|item| match added.iter().position(|other| other == item) {
        Some(place) => {
            pairs.push(Pair::Moved(added.remove(place)));
            false
        }
        None => true,
    });
    pairs.extend(by_key(&removed, &added, |item| key(item)).into_iter().map(|pair| match pair {
        Pair::Both(old, new) => Pair::Both(*old, *new),
        Pair::Removed(item) => Pair::Removed(*item),
        Pair::Added(item) | Pair::Moved(item) => Pair::Added(*item),
    }));
    pairs
}
