use super::RunFolder;
use crate::engine::machine::{Event, TaskId};
use crate::language::diagnostic::Diagnostics;

/// Whoever watches a run as it goes. Nothing is stored by telling it.
pub(crate) trait Progress {
    /// Of a workflow that can run all the same.
    fn warnings(&self, warnings: &Diagnostics);
    /// Nothing can refuse the run any more, and others see it as running.
    fn under_way(&self, run: RunFolder<'_>);
    /// All that has followed from one input.
    fn events(&self, events: &[Event]);
    /// What the agent or command of a task is doing now.
    fn action(&self, task: TaskId, line: &str);
    fn finished(&self, task: TaskId);

    /// Whether nobody watches once the run is under way.
    fn is_detached(&self) -> bool {
        false
    }

    fn note(&self, message: String) {
        self.events(&[Event::Note { message }]);
    }
}

/// For when nobody watches.
pub(crate) struct Silent;

impl Progress for Silent {
    fn warnings(&self, _: &Diagnostics) {}
    fn under_way(&self, _: RunFolder<'_>) {}
    fn events(&self, _: &[Event]) {}
    fn action(&self, _: TaskId, _: &str) {}
    fn finished(&self, _: TaskId) {}
}
