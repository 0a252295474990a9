//! The states that a run is in: one for each workflow that is at work, and for each item of a queue.

use super::Machine;
use super::frames::{Cursor, Flow, Frame};

#[derive(Debug, Clone)]
pub(crate) struct Position {
    pub workflow: String,
    pub state: String,
}

impl Machine {
    /// The last is where the work is. `workflow` is the name of the run's own.
    pub fn positions(&self, workflow: &str) -> Vec<Position> {
        self.flow.positions(workflow)
    }
}

impl Flow {
    fn positions(&self, workflow: &str) -> Vec<Position> {
        let inner = self.cursor.positions(workflow);
        let has_items = matches!(self.cursor.frame, Some(Frame::Queue(_))) && !inner.is_empty();
        let own = Position { workflow: workflow.to_owned(), state: self.state.clone() };
        (!has_items).then_some(own).into_iter().chain(inner).collect()
    }
}

impl Cursor {
    fn positions(&self, workflow: &str) -> Vec<Position> {
        let within = |cursor: &Cursor| cursor.positions(workflow);
        match &self.frame {
            Some(Frame::Call(callee)) => callee.positions(&callee.workflow),
            Some(Frame::Queue(queue)) => {
                let flows = queue.flows().chain(queue.in_hand());
                flows.flat_map(|flow| flow.positions(workflow)).collect()
            }
            Some(Frame::Each(each)) => each.cursors().flat_map(within).collect(),
            Some(Frame::Gate(gate)) => gate.cursor.iter().flat_map(within).collect(),
            Some(Frame::Task(_) | Frame::Agent(_)) | None => Vec::new(),
        }
    }
}
