//! Where a run can get to, and with which values.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Edge, EdgeId, EdgeKind, Graph, NodeId, START};
use crate::language::check::logic::{Bdd, Logic};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::language::check) enum Precision {
    /// From the conditions of routes and `when`s alone. Only this calls something dead, so that a
    /// route for a case that cannot happen today is no error.
    Routes,
    /// Also from the checks that passed, and from what was `set`. This proves the rest.
    Full,
}

/// In which order searches visit the nodes. They reach the same values either way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::language::check) enum Order {
    /// Through the whole graph before going round any loop, so that a node has few visits.
    Sweeps,
    /// By how many states lead there, so that the first visit has the path to show a person.
    FewestStates,
}

/// The result of a search. Its visits are in the graph's [`Order`].
#[derive(Default)]
pub(in crate::language::check) struct Reachability {
    reached: FxHashMap<NodeId, (Bdd, Vec<usize>)>,
    taken: FxHashSet<EdgeId>,
    pub(super) visits: Vec<Visit>,
}

/// A node, reached with values that it had not been reached with before.
pub(super) struct Visit {
    pub values: Bdd,
    /// The earlier visits and the edges that led here, or nothing for a start.
    pub predecessors: Vec<(usize, EdgeId)>,
}

impl Graph<'_> {
    /// Ranks the nodes in reverse postorder, in which only an edge that closes a loop leads back.
    pub fn search_in_sweeps(&mut self) {
        let mut successors: Vec<_> = self.nodes.iter().map(|node| node.outgoing.iter()).collect();
        let (mut ranks, mut rank) = (vec![0; self.nodes.len()], self.nodes.len());
        let (mut seen, mut stack) = (FxHashSet::from_iter([START]), vec![START]);
        while let Some(&node) = stack.last() {
            match successors[node].next_back().map(|edge| self.edges[*edge].to) {
                Some(next) => stack.extend(seen.insert(next).then_some(next)),
                None => {
                    (ranks[node], rank) = (rank, rank - 1);
                    stack.pop();
                }
            }
        }
        self.ranks = Some(ranks);
    }

    pub fn search(
        &self,
        logic: &mut Logic<'_>,
        precision: Precision,
        starts: impl IntoIterator<Item = (NodeId, Bdd)>,
        follows: impl Fn(&Edge<'_>) -> bool,
    ) -> Reachability {
        let mut reach = Reachability::default();
        // Nodes are numbered in the order of their state's steps, so branches meet before going on.
        let rank = |node: NodeId| self.ranks.as_ref().map_or(node, |ranks| ranks[node]);
        let starts_round = |edge: &Edge<'_>| match self.ranks {
            Some(_) => rank(edge.to) <= rank(edge.from),
            None => matches!(edge.kind, EdgeKind::EnterState(_)),
        };
        let mut pending: BTreeMap<(usize, usize, NodeId), Visit> = BTreeMap::new();
        pending.extend(starts.into_iter().map(|(node, values)| {
            ((0, rank(node), node), Visit { values, predecessors: Vec::new() })
        }));
        while let Some(((round, _, node), mut visit)) =
            pending.pop_first().filter(|_| logic.bdds.spend(1))
        {
            let (known, visits) = reach.reached.entry(node).or_insert((Bdd::FALSE, Vec::new()));
            visit.values = logic.bdds.without(visit.values, *known);
            if !visit.values.is_possible() {
                continue;
            }
            *known = logic.bdds.or(*known, visit.values);
            visits.push(reach.visits.len());
            for id in self.nodes[node].outgoing.iter().filter(|id| follows(&self.edges[**id])) {
                let edge = &self.edges[*id];
                let values = self.forward(logic, edge, visit.values, precision);
                if values.is_possible() {
                    reach.taken.insert(*id);
                    let round = round + usize::from(starts_round(edge));
                    let next = pending
                        .entry((round, rank(edge.to), edge.to))
                        .or_insert(Visit { values: Bdd::FALSE, predecessors: Vec::new() });
                    next.values = logic.bdds.or(next.values, values);
                    next.predecessors.push((reach.visits.len(), *id));
                }
            }
            reach.visits.push(visit);
        }
        reach
    }

    /// The values after an edge, given those before it.
    pub fn forward(
        &self,
        logic: &mut Logic,
        edge: &Edge,
        values: Bdd,
        precision: Precision,
    ) -> Bdd {
        let ignored = edge.inferred && precision == Precision::Routes;
        let (guard, after) =
            if ignored { (Bdd::TRUE, Bdd::TRUE) } else { (edge.guard, edge.after) };
        let (before, live) = (&self.nodes[edge.from].live, &self.nodes[edge.to].live);
        let values = logic.bdds.and(values, guard);
        if edge.writes().next().is_none() && before.len() == live.len() {
            return values;
        }
        let values = logic.forget(values, |_, subject| edge.overwrites(subject));
        let values = logic.bdds.and(values, after);
        logic.forget(values, |subject, _| live.binary_search(&subject).is_err())
    }
}

impl Reachability {
    pub fn values_at(&self, node: NodeId) -> Bdd {
        self.reached.get(&node).map_or(Bdd::FALSE, |(values, _)| *values)
    }

    pub fn has_taken(&self, edge: EdgeId) -> bool {
        self.taken.contains(&edge)
    }

    /// The earliest visit of a node at which a condition can hold.
    pub fn first_visit(&self, logic: &mut Logic, node: NodeId, condition: Bdd) -> Option<usize> {
        let mut visits = self.reached.get(&node)?.1.iter().copied();
        visits.find(|visit| logic.bdds.and(self.visits[*visit].values, condition).is_possible())
    }
}
