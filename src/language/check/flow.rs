//! What the proofs about paths share: the graph, and where a run can get to.

use super::graph::{self, Graph, Mark, Order, ROOT, Reach, Reasoning, START};
use super::logic::{Bdd, Frame, Logic};
use super::requirement_broken;
use crate::language::spec::{State, Workflow};

pub(super) struct Flow<'w> {
    pub workflow: &'w Workflow,
    pub frame: Frame<'w>,
    pub logic: Logic<'w>,
    pub graph: Graph<'w>,
    /// By [`Reasoning::Routes`].
    pub plausible: Reach,
    /// By [`Reasoning::Full`].
    pub possible: Reach,
}

impl<'w> Flow<'w> {
    pub fn new(workflow: &'w Workflow, order: Order) -> Self {
        let mut logic = Logic::new();
        let (mut graph, frame) = graph::build(workflow, &mut logic);
        if order == Order::Sweeps {
            graph.search_in_sweeps();
        }
        let tests = requirement_broken::tests(frame, &graph, &mut logic);
        graph.find_live_subjects(&mut logic, &tests);
        let [plausible, possible] = [Reasoning::Routes, Reasoning::Full].map(|reasoning| {
            graph.search(&mut logic, reasoning, [(START, Bdd::TRUE)], |edge| edge.is_real())
        });
        Self { workflow, frame, logic, graph, plausible, possible }
    }

    /// The workflow's own states, each with the node inside it, if a run can get there.
    pub fn states(&self) -> impl Iterator<Item = (&'w State, Option<graph::NodeId>)> {
        self.graph.edges.iter().enumerate().filter_map(|(id, edge)| match edge.mark {
            Mark::EnterState(state) if edge.instance == ROOT => {
                Some((state, self.plausible.has_taken(id).then_some(edge.to)))
            }
            _ => None,
        })
    }
}
