//! The loops in a set of edges, and which bounds count in each.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{EdgeId, Graph, Lane, NodeId, Reachability};

/// A strongly connected component of a set of edges.
pub(in crate::language::check) struct Component {
    pub nodes: Vec<NodeId>,
    /// The edges within it.
    pub inner: Vec<EdgeId>,
    pub entering: Vec<EdgeId>,
}

impl Graph<'_> {
    /// The edges that a run can take with nobody there, going past each `each` in one stride.
    pub fn unattended_edges(&self, reach: &Reachability) -> Vec<EdgeId> {
        let is_possible = |id: &EdgeId| {
            let edge = &self.edges[*id];
            match edge.lane {
                Lane::Main => reach.has_taken(*id),
                Lane::PastItems => reach.values_at(edge.to).is_possible(),
                Lane::IntoItems | Lane::AmongItems => false,
            }
        };
        let possible = (0..self.edges.len()).filter(is_possible);
        possible.filter(|id| !self.edges[*id].waits_for_person()).collect()
    }

    /// Splits a loop's edges into those with a bound that the loop cannot reset, and the rest.
    pub fn split_at_bounds(&self, edges: &[EdgeId]) -> (Vec<EdgeId>, Vec<EdgeId>) {
        let written: FxHashSet<_> =
            edges.iter().flat_map(|edge| self.edges[*edge].writes()).collect();
        let holds =
            |counter: usize| !self.counters[counter].per.iter().any(|cell| written.contains(cell));
        edges.iter().partition(|edge| self.edges[**edge].counter.is_some_and(holds))
    }

    fn outgoing_among(&self, edges: &[EdgeId]) -> FxHashMap<NodeId, Vec<EdgeId>> {
        let mut outgoing: FxHashMap<NodeId, Vec<EdgeId>> = FxHashMap::default();
        for edge in edges {
            outgoing.entry(self.edges[*edge].from).or_default().push(*edge);
        }
        outgoing
    }

    /// In topological order, by Kosaraju's algorithm without recursion.
    pub fn components(&self, edges: &[EdgeId]) -> Vec<Component> {
        let mut outgoing = self.outgoing_among(edges);
        let (mut seen, mut finished) = (FxHashSet::default(), Vec::new());
        for root in edges.iter().map(|edge| self.edges[*edge].from) {
            let mut stack = Vec::from_iter(seen.insert(root).then_some(root));
            while let Some(node) = stack.last() {
                match outgoing.get_mut(node).and_then(Vec::pop).map(|edge| self.edges[edge].to) {
                    Some(next) => stack.extend(seen.insert(next).then_some(next)),
                    None => finished.extend(stack.pop()),
                }
            }
        }
        let among: FxHashSet<EdgeId> = edges.iter().copied().collect();
        let (mut found, mut component_of) = (Vec::new(), FxHashMap::default());
        for root in finished.into_iter().rev() {
            let index = found.len();
            if *component_of.entry(root).or_insert(index) != index {
                continue;
            }
            let (mut nodes, mut inner, mut entering, mut next) =
                (vec![root], Vec::new(), Vec::new(), 0);
            while let Some(node) = nodes.get(next).copied() {
                for edge in self.nodes[node].incoming.iter().filter(|edge| among.contains(edge)) {
                    let from = self.edges[*edge].from;
                    let component = component_of.entry(from).or_insert_with(|| {
                        nodes.push(from);
                        index
                    });
                    if *component == index { inner.push(*edge) } else { entering.push(*edge) }
                }
                next += 1;
            }
            inner.sort_unstable();
            found.push(Component { nodes, inner, entering });
        }
        found
    }

    /// A short round trip within one loop that takes each of `waypoints` in turn.
    pub fn cycle_through(&self, edges: &[EdgeId], waypoints: &[EdgeId]) -> Vec<EdgeId> {
        let outgoing = self.outgoing_among(edges);
        let mut cycle = Vec::new();
        for (waypoint, next) in waypoints.iter().zip(waypoints.iter().cycle().skip(1)) {
            let (from, goal) = (self.edges[*waypoint].to, self.edges[*next].from);
            let mut came_by = FxHashMap::from_iter([(from, None)]);
            let mut pending = VecDeque::from([from]);
            while let Some(node) = pending.pop_front().filter(|node| *node != goal) {
                for edge in outgoing.get(&node).into_iter().flatten() {
                    came_by.entry(self.edges[*edge].to).or_insert_with(|| {
                        pending.push_back(self.edges[*edge].to);
                        Some(*edge)
                    });
                }
            }
            let by = |node: NodeId| came_by.get(&node).copied().flatten();
            let leg: Vec<EdgeId> =
                std::iter::successors(by(goal), |edge| by(self.edges[*edge].from)).collect();
            cycle.push(*waypoint);
            cycle.extend(leg.into_iter().rev());
        }
        cycle
    }
}
