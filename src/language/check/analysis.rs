//! What the proofs about paths share: the graph, and where a run can get to.

use super::graph::{self, EdgeKind, Graph, Order, Precision, ROOT, Reachability, START};
use super::logic::{Bdd, Frame, Logic};
use super::requirement_broken;
use crate::language::spec::{State, Workflow};

pub(super) struct Analysis<'w> {
    pub workflow: &'w Workflow,
    pub frame: Frame<'w>,
    pub logic: Logic<'w>,
    pub graph: Graph<'w>,
    /// By [`Precision::Routes`].
    pub route_reach: Reachability,
    /// By [`Precision::Full`].
    pub full_reach: Reachability,
}

impl<'w> Analysis<'w> {
    pub fn new(workflow: &'w Workflow, order: Order) -> Self {
        let mut logic = Logic::default();
        let (mut graph, frame) = graph::build(workflow, &mut logic);
        if order == Order::Sweeps {
            graph.search_in_sweeps();
        }
        let tests = requirement_broken::tests(frame, &graph, &mut logic);
        graph.find_live_subjects(&mut logic, &tests);
        let [route_reach, full_reach] = [Precision::Routes, Precision::Full].map(|precision| {
            graph.search(&mut logic, precision, [(START, Bdd::TRUE)], |edge| edge.is_real())
        });
        Self { workflow, frame, logic, graph, route_reach, full_reach }
    }

    /// The workflow's own states, each with the node inside it, if a run can get there.
    pub fn states(&self) -> impl Iterator<Item = (&'w State, Option<graph::NodeId>)> {
        self.graph.edges.iter().enumerate().filter_map(|(id, edge)| match edge.kind {
            EdgeKind::EnterState(state) if edge.instance == ROOT => {
                Some((state, self.route_reach.has_taken(id).then_some(edge.to)))
            }
            _ => None,
        })
    }
}
