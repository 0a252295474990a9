//! The row of each node: below those that lead to it, and below every node of an earlier group.

use super::Diagram;

/// Nodes take the even rows, which leaves the odd ones to labels.
pub(super) fn ranks(diagram: &Diagram) -> Vec<usize> {
    let count = diagram.nodes.len();
    let mut next = vec![Vec::new(); count];
    let mut is_entered = vec![false; count];
    for edge in &diagram.edges {
        is_entered[edge.to] = true;
        if diagram.nodes[edge.from].group == diagram.nodes[edge.to].group {
            next[edge.from].push(edge.to);
        }
    }
    let (mut ranks, mut seen, mut floor) = (vec![0; count], vec![false; count], 0);
    for group in 0..diagram.groups.len().max(1) {
        let mut finished = Vec::new();
        for (at, _) in diagram.members(group) {
            visit(at, &next, &mut seen, &mut finished);
        }
        // An edge to a node that is already placed closes a loop, and points upwards.
        let mut placed = vec![false; count];
        finished.iter().for_each(|at| ranks[*at] = floor);
        for &at in finished.iter().rev() {
            placed[at] = true;
            floor = floor.max(ranks[at] + 2);
            for &to in next[at].iter().filter(|to| !placed[**to]) {
                ranks[to] = ranks[to].max(ranks[at] + 2);
            }
        }
        for &at in finished.iter().filter(|at| !is_entered[**at]) {
            ranks[at] = next[at].iter().map(|to| ranks[*to] - 2).min().unwrap_or(ranks[at]);
        }
    }
    ranks
}

fn visit(at: usize, next: &[Vec<usize>], seen: &mut [bool], finished: &mut Vec<usize>) {
    if !std::mem::replace(&mut seen[at], true) {
        next[at].iter().for_each(|to| visit(*to, next, seen, finished));
        finished.push(at);
    }
}
