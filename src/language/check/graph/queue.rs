//! `queue`. As with `each`, its items are followed one after another. What they may do to one
//! another is to change a shared variable, at any step that takes time.

use indexmap::IndexSet;

use super::build::{Builder, Context, Exits};
use super::{Edge, EdgeKind, Lane, NodeId};
use crate::language::check::logic::CellId;
use crate::language::expr::Template;
use crate::language::spec::{DONE, Queue};

impl<'w> Builder<'w, '_> {
    /// Where an item ends the workflow is added to `ends`.
    pub fn queue(&mut self, at: NodeId, queue: &'w Queue, ends: &mut Exits<'w>) -> Exits<'w> {
        let (outer, region) = (self.context, self.graph.regions);
        self.context =
            Context { region, faults: [false; 4], resumed: false, is_queued: true, ..outer };
        self.graph.regions += 1;

        let (first_edge, shared) = (self.graph.edges.len(), self.shared_cells());
        let given = shared.iter().copied().chain([self.cell(&queue.var.value)]).collect();
        let first = self.then(at, |edge| (edge.lane, edge.sets) = (Lane::IntoItems, given));
        self.read(first, || queue.name.iter().flat_map(Template::reads).collect());
        let (over, states) = (self.node(), outer.frame.workflow.states_of(queue));
        let (start, home) = ((first, &*queue.start.value), Some((over, &*queue.home)));
        let ended = self.states(start, |name| states.contains(name), home);
        let written = self.graph.edges[first_edge..].iter().flat_map(Edge::writes);
        let written: IndexSet<CellId> = written.collect();
        self.logic.bdds.spend(written.len());
        let between = self.then(over, |edge| {
            (edge.lane, edge.sets) = (Lane::AmongItems, written.into_iter().collect())
        });
        self.link(between, first).lane = Lane::AmongItems;
        self.context = outer;

        let mut leave = |from: NodeId| {
            let exit = self.then(from, |edge| edge.lane = Lane::AmongItems);
            let past = self.link(at, exit);
            (past.lane, past.kind) = (Lane::PastItems, EdgeKind::Queued(queue, region));
            past.sets.clone_from(&shared);
            exit
        };
        ends.extend(ended.into_iter().map(|(node, outcome)| (leave(node), outcome)));
        let done = leave(between);
        // The list may be empty.
        self.link(at, done).lane = Lane::AmongItems;
        vec![(done, DONE)]
    }

    /// What other items may change while this one waits.
    pub fn shared_cells(&mut self) -> Vec<CellId> {
        let Context { frame, is_queued, .. } = self.context;
        let names = is_queued.then(|| frame.workflow.shared_vars()).into_iter().flatten();
        names.map(|name| self.cell(name)).collect()
    }
}
