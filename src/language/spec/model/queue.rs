use indexmap::IndexSet;

use super::{Count, State, StepKind, Workflow};
use crate::language::diagnostic::Spanned;
use crate::language::expr::{Expr, Template};

#[derive(Debug, Clone)]
pub(crate) struct Queue {
    /// Holds an item's value, for that item.
    pub var: Spanned<String>,
    pub list: Expr,
    pub name: Option<Template>,
    pub start: Spanned<String>,
    /// The state in which the step stands. An item ends when a route leads there.
    pub home: String,
    pub max: Count,
    pub parallel: Count,
}

impl State {
    pub fn queues(&self) -> impl Iterator<Item = &Queue> {
        self.steps.iter().filter_map(|step| match &step.kind {
            StepKind::Queue(queue) => Some(&**queue),
            _ => None,
        })
    }
}

impl Workflow {
    /// The states that routes can take an item of this queue to.
    pub fn states_of(&self, queue: &Queue) -> IndexSet<&str> {
        self.routed_from(&queue.start.value, Some(&queue.home))
    }

    /// The states that only the items of queues enter.
    pub fn item_states(&self) -> IndexSet<&str> {
        let queues = self.states.values().flat_map(State::queues);
        let mut states: IndexSet<&str> = queues.flat_map(|queue| self.states_of(queue)).collect();
        if !states.is_empty() {
            let own = self.routed_from(&self.start.value, None);
            states.retain(|state| !own.contains(state));
        }
        states
    }

    pub fn shared_vars(&self) -> impl Iterator<Item = &str> {
        self.vars.iter().filter(|(_, it)| it.is_shared).map(|(name, _)| name.as_str())
    }

    fn routed_from(&self, start: &str, until: Option<&str>) -> IndexSet<&str> {
        let (mut found, mut pending) = (IndexSet::new(), vec![start]);
        while let Some(name) = pending.pop() {
            if let Some((name, state)) = self.states.get_key_value(name)
                && until != Some(name)
                && found.insert(name.as_str())
            {
                pending.extend(state.routes.iter().map(|route| route.goto.value.as_str()));
            }
        }
        found
    }
}
