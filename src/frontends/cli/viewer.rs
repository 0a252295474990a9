//! A run as it may be shown to whoever asks: the person, or one of its own steps.

use super::{Failure, Result, Session};
use crate::engine::machine::Event;
use crate::runtime::store::{Caller, LoggedEvent, Run, Summary, is_inside_step};

pub(super) struct RunViewer {
    pub run: Run,
    /// Otherwise it gets no value and no message, since any may hold what its role hides.
    pub sees_all: bool,
}

/// The agent step that asks, or `None` for the person. A step reaches no run but its own.
pub(super) fn caller(id: Option<&str>) -> Result<Option<Caller>> {
    match is_inside_step().then(Caller::find).transpose()? {
        Some(caller) if id.is_some_and(|id| id != caller.run.id) => Err(Failure::usage(format!(
            "a step reaches only its own run, `{}`; leave the id out",
            caller.run.id
        ))),
        caller => Ok(caller),
    }
}

impl RunViewer {
    pub fn of(session: &Session, id: Option<&str>) -> Result<Self> {
        Ok(match caller(id) {
            Ok(None) => Self { run: session.open_run(id)?, sees_all: true },
            Ok(Some(caller)) => Self { sees_all: caller.reveal_run()?, run: caller.run },
            // A command step, whose output may go to any role, or a look at another run.
            Err(_) => Self { run: session.open_run(id)?, sees_all: false },
        })
    }

    pub fn summary(&self) -> Result<Summary> {
        let mut summary = self.run.summary()?;
        if !self.sees_all {
            summary.vars.clear();
            summary.value = Default::default();
            summary.waits.clear();
            summary.run_status = summary.run_status.concealed();
        }
        Ok(summary)
    }

    pub fn events(&self) -> Result<Vec<LoggedEvent>> {
        let mut events = self.run.events()?;
        events.retain_mut(|logged| self.sees_all || redact(&mut logged.event));
        Ok(events)
    }
}

/// Leaves only names that stand in the spec, and says whether anything is left.
fn redact(event: &mut Event) -> bool {
    match event {
        Event::State { .. } | Event::Late { .. } => {}
        Event::Route { facts, passed_over, .. } => {
            facts.clear();
            passed_over.clear();
        }
        Event::Started { item, .. } | Event::CallEnded { item, .. } => *item = None,
        Event::Retry { item, reason: text, .. } | Event::Ended { item, message: text, .. } => {
            *item = None;
            text.clear();
        }
        Event::Check { why: text, .. } | Event::Stopped { message: text, .. } => text.clear(),
        Event::Brief { .. }
        | Event::Converge { .. }
        | Event::Row(_)
        | Event::Note { .. }
        | Event::Item { .. } => {
            return false;
        }
    }
    true
}
