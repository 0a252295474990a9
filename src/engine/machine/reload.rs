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
    fn reload(&mut self, old: &Workflow, new: &Workflow, busy: bool) -> Result<(), String> {
        let (Some(before), Some(after)) =
            (old.states.get(&self.state), new.states.get(&self.state))
        else {
            return Err(format!("the run is in the state `{}`, which is gone", self.state));
        };
        self.vars
            .values
            .retain(|name, _| new.inputs.contains_key(name) || new.vars.contains_key(name));
        for (name, variable) in new.inputs.iter().chain(&new.vars) {
            match (self.vars.values.get(name), &variable.default) {
                (Some(value), _) => variable
                    .ty
                    .check(value)
                    .map_err(|reason| format!("`{name}` no longer fits its type: {reason}"))?,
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
        let kinds = |steps: &[Step]| {
            steps
                .iter()
                .take(index + 1)
                .flat_map(Step::with_inner)
                .map(Step::label)
                .collect::<Vec<_>>()
        };
        if kinds(&before.steps) != kinds(&after.steps) {
            if busy {
                return Err(format!(
                    "the run is in the middle of the state `{}`, whose steps have changed",
                    self.state
                ));
            }
            (self.cursor, self.leaving) = (Cursor::default(), None);
        }
        self.unfinished.retain(|state, (index, _)| {
            let kinds = |workflow: &Workflow| {
                let step = workflow.states.get(state)?.steps.get(*index)?;
                Some(step.with_inner().into_iter().map(Step::label).collect::<Vec<_>>())
            };
            kinds(old) == kinds(new)
        });
        let kind = |steps| <[Step]>::get(steps, index).map(|step| &step.kind);
        match (&mut self.cursor.frame, kind(&before.steps), kind(&after.steps)) {
            (Some(Frame::Call(callee)), Some(StepKind::Call(old)), Some(StepKind::Call(new))) => {
                callee.reload(&old.workflow, &new.workflow, busy)
            }
            _ => Ok(()),
        }
    }
}
