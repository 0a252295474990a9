//! Where each slot stands in its row. Slots that share a column move as one, which keeps lines straight.

use std::cmp::Reverse;

use super::layout::Slot;

const GAP: f64 = 16.0;
const ROUNDS: usize = 300;

/// Two columns that stand side by side in some row, and the least distance between them.
struct Neighbours {
    left: usize,
    right: usize,
    distance: f64,
}

/// The first `nodes` slots are boxes, and the others belong to edges. Columns end in the rows
/// `breaks`, so that a wide group does not widen the others.
pub(super) fn place(rows: &[Vec<usize>], slots: &mut [Slot], nodes: usize, breaks: &[usize]) {
    let column = columns(rows, slots, nodes, breaks);
    let pairs = rows.iter().flat_map(|row| row.windows(2)).map(|pair| Neighbours {
        left: column[pair[0]],
        right: column[pair[1]],
        distance: (slots[pair[0]].width + slots[pair[1]].width) / 2.0 + GAP,
    });
    let pairs = left_to_right(pairs.collect(), slots.len());
    let mut links = Vec::new();
    for (at, slot) in slots.iter().enumerate() {
        let others = slot.links.iter().flatten().filter(|other| column[**other] != column[at]);
        links.extend(others.map(|other| (column[at], column[*other])));
    }
    let mut xs = vec![0.0; slots.len()];
    for _ in 0..ROUNDS {
        // A weak pull to the middle keeps the picture narrow.
        let mut pulls: Vec<(f64, f64)> = xs.iter().map(|x| (*x, 1.3)).collect();
        for (own, other) in &links {
            pulls[*own] = (pulls[*own].0 + xs[*other], pulls[*own].1 + 1.0);
        }
        // Pushing to the right leaves no overlap, as does pushing to the left, and so does their mean.
        let mut rightwards: Vec<f64> = pulls.iter().map(|(sum, count)| sum / count).collect();
        let mut leftwards = rightwards.clone();
        for it in &pairs {
            rightwards[it.right] = rightwards[it.right].max(rightwards[it.left] + it.distance);
        }
        for it in pairs.iter().rev() {
            leftwards[it.left] = leftwards[it.left].min(leftwards[it.right] - it.distance);
        }
        xs = rightwards.iter().zip(leftwards).map(|(right, left)| (right + left) / 2.0).collect();
    }
    slots.iter_mut().zip(column).for_each(|(slot, column)| slot.x = xs[column]);
}

/// For each slot, the topmost of its column. Columns never cross, and long lines have first choice.
fn columns(rows: &[Vec<usize>], slots: &[Slot], nodes: usize, breaks: &[usize]) -> Vec<usize> {
    let mut positions = vec![0; slots.len()];
    rows.iter().flat_map(|row| row.iter().enumerate()).for_each(|(at, slot)| positions[*slot] = at);
    let mut column: Vec<usize> = (0..slots.len()).collect();
    for (_, row) in rows.iter().enumerate().filter(|(at, _)| !breaks.contains(at)) {
        let is_free = |at: usize, side: usize| at >= nodes || slots[at].links[side].len() == 1;
        let below = |upper: usize| slots[upper].links[1].iter().map(move |lower| (upper, *lower));
        let mut links: Vec<_> = row.iter().copied().flat_map(below).collect();
        links.retain(|(upper, lower)| is_free(*upper, 1) && is_free(*lower, 0));
        links.sort_by_key(|(upper, lower)| {
            Reverse((*upper >= nodes && *lower >= nodes, Reverse(slots[column[*upper]].row)))
        });
        let mut taken: Vec<(usize, usize)> = Vec::new();
        for (upper, lower) in links {
            let (top, bottom) = (positions[upper], positions[lower]);
            if taken.iter().all(|it| it.0 < top && it.1 < bottom || it.0 > top && it.1 > bottom) {
                taken.push((top, bottom));
                column[lower] = column[upper];
            }
        }
    }
    column
}

/// An order in which a column has been pushed by all on its left before it pushes any.
fn left_to_right(pairs: Vec<Neighbours>, columns: usize) -> Vec<Neighbours> {
    let mut by_left: Vec<Vec<Neighbours>> = (0..columns).map(|_| Vec::new()).collect();
    let mut waiting = vec![0; columns];
    for pair in pairs {
        waiting[pair.right] += 1;
        by_left[pair.left].push(pair);
    }
    let mut ready: Vec<usize> = (0..columns).filter(|at| waiting[*at] == 0).collect();
    let mut ordered = Vec::new();
    while let Some(left) = ready.pop() {
        for pair in by_left[left].drain(..) {
            waiting[pair.right] -= 1;
            ready.extend((waiting[pair.right] == 0).then_some(pair.right));
            ordered.push(pair);
        }
    }
    ordered
}
