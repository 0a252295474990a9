//! Carrying a stopped run over to a corrected spec.

use super::Machine;
use super::frames::{Cursor, Flow, Frame};
use crate::language::check::Checked;
use crate::language::spec::{Step, StepKind, Workflow};

impl Machine {
    /// The run keeps its state, counts and values. Within the state it keeps its place if the steps
    /// up to there are of the same kinds, and otherwise starts the state again, which it cannot do
    /// while `busy` with a task.
    pub fn reload(&mut self, old: &Checked, new: &Checked, busy: bool) -> Result<(), String> {
        self.phase_variable.clone_from(&new.phase);
        self.flow.reload(old, new, busy)
    }
}

impl Flow {
    pub(super) fn reload(
        &mut self,
        old: &Workflow,
        new: &Workflow,
        busy: bool,
    ) -> Result<(), String> {
        let state = &self.state;
        let (Some(before), Some(after)) = (old.states.get(state), new.states.get(state)) else {
            return Err(format!("the run is in the state `{state}`, which is gone"));
        };
        let is_declared = |name: &str| new.inputs.contains_key(name) || new.vars.contains_key(name);
        self.vars.values.retain(|name, _| is_declared(name));
        for (name, variable) in new.inputs.iter().chain(&new.vars) {
            let misfit = |reason| format!("`{name}` no longer fits its type: {reason}");
            match (self.vars.values.get(name), &variable.default) {
                (Some(value), _) => variable.ty.check(value).map_err(misfit)?,
                (None, Some(default)) if !self.vars.masked.contains(name) => {
                    self.vars.set(name, default.clone())
                }
                (None, None) if new.inputs.contains_key(name) => {
                    return Err(format!("the new input `{name}` needs a default"));
                }
                (None, _) => {}
            }
        }
        let index = self.cursor.index;
        if labels(before.steps.iter().take(index + 1)) != labels(after.steps.iter().take(index + 1))
        {
            if busy {
                return Err(format!(
                    "the run is in the middle of the state `{state}`, whose steps have changed"
                ));
            }
            (self.cursor, self.leaving) = (Cursor::default(), None);
        }
        self.unfinished.retain(|state, (index, _)| {
            let [before, after] = [old, new].map(|it| it.states.get(state)?.steps.get(*index));
            labels(before) == labels(after)
        });
        let kind = |steps| <[Step]>::get(steps, index).map(|step| &step.kind);
        match (&mut self.cursor.frame, kind(&before.steps), kind(&after.steps)) {
            (Some(Frame::Call(callee)), Some(StepKind::Call(old)), Some(StepKind::Call(new))) => {
                callee.reload(&old.workflow, &new.workflow, busy)
            }
            (Some(Frame::Queue(queue)), ..) => queue.reload(old, new),
            _ => Ok(()),
        }
    }
}

fn labels<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Vec<String> {
    steps.into_iter().flat_map(Step::with_inner).map(Step::label).collect()
}
