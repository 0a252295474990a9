//! The most agent calls that can happen between two answers of a person.
//!
//! A stay in a loop is cut at the bounds that hold there. Each piece that ends at a bound happens at
//! most `max` times, and costs at most the longest path to that bound in what is left of the loop.

mod formula;
mod quantities;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

pub(crate) use self::formula::Formula;
use self::quantities::Quantities;
use super::analysis::Analysis;
use super::graph::{Component, EdgeId, EdgeKind, Graph, NodeId, ROOT};
use super::logic::Bdds;
use crate::language::spec::{Step, StepKind};

/// How deep loops may nest in one another.
const MAX_NESTING: usize = 64;

/// For a workflow whose loops are proved to end. There is none if it is too large to work out.
pub(super) fn most_calls(analysis: &mut Analysis<'_>) -> Option<Formula> {
    let Analysis { graph, logic, route_reach, .. } = analysis;
    let quantities = Quantities { instances: &graph.instances, terms_seen: 0, open: Vec::new() };
    let regions = vec![Formula::default(); graph.regions];
    let mut cost = Cost { graph, quantities, work: &mut logic.bdds, regions };
    let mut by_region = vec![Vec::new(); graph.regions];
    for edge in graph.unattended_edges(route_reach) {
        by_region[graph.nodes[graph.edges[edge].from].region].push(edge);
    }
    // Regions are numbered from the outside in.
    for (region, edges) in by_region.iter().enumerate().rev() {
        cost.regions[region] =
            cost.longest(edges, 0)?.values().fold(Formula::default(), Formula::max);
    }
    Some(cost.regions.swap_remove(ROOT))
}

struct Cost<'a, 'w> {
    graph: &'a Graph<'w>,
    quantities: Quantities<'a, 'w>,
    work: &'a mut Bdds,
    /// The cost of one item, for each `each` and `queue`.
    regions: Vec<Formula>,
}

impl Cost<'_, '_> {
    /// For each node, the cost of the dearest path along these edges that ends there.
    fn longest(&mut self, edges: &[EdgeId], nesting: usize) -> Option<FxHashMap<NodeId, Formula>> {
        (nesting < MAX_NESTING).then_some(())?;
        let mut costs = FxHashMap::default();
        for Component { nodes, inner, entering } in &self.graph.components(edges) {
            let mut before = Formula::default();
            for edge in entering {
                before = before.max(&self.through(*edge, &costs)?);
            }
            // A loop with no bound only polls, and starts no agent.
            let (bounded, rest) = self.graph.split_at_bounds(inner);
            let within = if bounded.is_empty() {
                FxHashMap::default()
            } else {
                self.longest(&rest, nesting + 1)?
            };
            let mut pieces: BTreeMap<usize, Formula> = BTreeMap::new();
            for edge in bounded {
                let piece = pieces.entry(self.graph.edges[edge].counter?).or_default();
                *piece = self.through(edge, &within)?.max(piece);
            }
            for (counter, piece) in pieces {
                let counter = &self.graph.counters[counter];
                let rounds = self.quantities.count(counter.instance, &counter.bound.max);
                before = before.plus(&rounds.times(&piece));
            }
            self.work.spend(nodes.len() * (1 + before.size())).then_some(())?;
            for node in nodes {
                costs.insert(*node, within.get(node).cloned().unwrap_or_default().plus(&before));
            }
        }
        Some(costs)
    }

    /// The cost of getting to an edge and taking it.
    fn through(&mut self, edge: EdgeId, costs: &FxHashMap<NodeId, Formula>) -> Option<Formula> {
        let edge = &self.graph.edges[edge];
        let own = match edge.kind {
            EdgeKind::EnterStep(Step { kind: StepKind::Agent(agent), .. }) => {
                self.quantities.calls(edge.instance, agent)
            }
            EdgeKind::Items(each, region, _) if self.regions[region].size() > 0 => {
                self.quantities.length(edge.instance, &each.list.root).times(&self.regions[region])
            }
            EdgeKind::Queued(queue, region) => {
                self.quantities.count(edge.instance, &queue.max).times(&self.regions[region])
            }
            _ => Formula::default(),
        };
        let sum = own.plus(costs.get(&edge.from).unwrap_or(&Formula::default()));
        self.work.spend(sum.size()).then_some(sum)
    }
}
