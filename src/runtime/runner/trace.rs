//! Spans for a run's states and steps. They hold names from the spec, and never a value.

use tracing::{Span, debug, info_span};

use crate::engine::machine::{Event, Task};

/// The state whose steps are being handed out.
#[derive(Default)]
pub(super) struct Spans(Option<(String, Span)>);

impl Spans {
    pub fn step(&mut self, task: &Task) -> Span {
        if !tracing::span_enabled!(tracing::Level::INFO) {
            return Span::none();
        }
        self.0.take_if(|(state, _)| *state != task.state);
        let enter = || (task.state.clone(), info_span!("state", name = task.state));
        let (_, state) = &*self.0.get_or_insert_with(enter);
        info_span!(parent: state, "step", name = task.step, task = task.id)
    }
}

pub(super) fn stored(events: &[Event]) {
    for event in events {
        match event {
            Event::Ended { step, outcome, .. } => debug!(step, outcome, "ended"),
            Event::Retry { step, .. } => debug!(step, "tried again"),
            Event::Check { name, passed, .. } => debug!(name, passed, "checked"),
            Event::Route { from, outcome, to, .. } => debug!(from, outcome, to, "routed"),
            _ => {}
        }
    }
}
