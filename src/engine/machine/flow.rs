//! From state to state.

use std::collections::BTreeMap;
use std::task::{Poll, ready};

use super::Event;
use super::frames::{Cursor, Flow, Frame, Outcome, StepResult, Vars};
use super::scope::Scope;
use super::sequence::{self, StateMemory};
use super::turn::{StepContext, Turn};
use crate::language::expr::{EvalError, Value};
use crate::language::spec::{State, Workflow};

impl Flow {
    pub fn new(workflow: &Workflow, given: BTreeMap<String, Value>) -> Self {
        let declared = workflow.inputs.iter().chain(&workflow.vars);
        let defaults =
            declared.filter_map(|(name, variable)| Some((name.clone(), variable.default.clone()?)));
        let vars = Vars { values: defaults.chain(given).collect(), ..Vars::default() };
        let (workflow, state) = (workflow.name.value.clone(), workflow.start.value.clone());
        Self { workflow, state, vars, ..Self::default() }
    }

    /// Goes on until a step must wait, the workflow ends, or a fault finds no route.
    pub fn poll(&mut self, context: StepContext<'_>, turn: &mut Turn) -> Poll<StepResult> {
        self.poll_until(&|_| false, context, turn)
    }

    /// The same, but it also waits before a state that `is_closed`.
    pub fn poll_until(
        &mut self,
        is_closed: &dyn Fn(&State) -> bool,
        context: StepContext<'_>,
        turn: &mut Turn,
    ) -> Poll<StepResult> {
        loop {
            let Some(state) = context.workflow.states.get(&self.state) else {
                let error = EvalError::new(format!("there is no state `{}`", self.state));
                return Poll::Ready(error.into());
            };
            if !self.entered {
                if is_closed(state) {
                    return Poll::Pending;
                }
                if let Err(error) = turn.enter_state() {
                    return Poll::Ready(error.into());
                }
                self.entered = true;
                turn.record(Event::State {
                    workflow: context.workflow.name.value.clone(),
                    state: self.state.clone(),
                    called: context.nested,
                });
            }
            let ended = match self.leaving.take() {
                Some(ended) => ended,
                None => ready!(self.run_steps(state, context, turn)),
            };
            if matches!(ended.ending, Outcome::End { .. } | Outcome::Halt) {
                return Poll::Ready(ended);
            }
            let outcome = ended.outcome_name();
            let error = match self.take_route(state, &ended, context, turn) {
                Ok(true) => continue,
                Ok(false) if ended.is_unfinished() => return Poll::Ready(ended),
                Ok(false) => {
                    EvalError::new(format!("no route of `{}` takes `{outcome}`", self.state))
                }
                Err(error) => error,
            };
            // The steps are finished, so the next try starts at the routes.
            self.leaving = Some(ended);
            return Poll::Ready(error.into());
        }
    }

    fn run_steps(
        &mut self,
        state: &State,
        context: StepContext<'_>,
        turn: &mut Turn,
    ) -> Poll<StepResult> {
        let mut scope = Scope::new(context, &self.state, &self.last, &mut self.vars);
        let Flow { counts, measures, unfinished, .. } = self;
        let mut memory = StateMemory { counts, measures, unfinished };
        sequence::poll(&state.steps, &mut self.cursor, &mut scope, Some(&mut memory), turn)
    }

    /// Where the work is: in an item of a queue, or else here.
    pub fn in_hand(&self) -> &Flow {
        match &self.cursor.frame {
            Some(Frame::Queue(queue)) => queue.in_hand().unwrap_or(self),
            _ => self,
        }
    }

    /// The variables there. An item's copy of a shared one may be old.
    pub fn vars_in_hand(&self) -> Vars {
        let mut vars = self.in_hand().vars.clone();
        if let Some(Frame::Queue(queue)) = &self.cursor.frame {
            queue.share(&self.vars, &mut vars);
        }
        vars
    }

    pub fn go_to(&mut self, next: &str, resume: bool) {
        let Cursor { index, frame } = std::mem::take(&mut self.cursor);
        let left = std::mem::replace(&mut self.state, next.to_owned());
        match frame {
            Some(Frame::Each(items)) => self.unfinished.insert(left, (index, items)),
            _ => self.unfinished.remove(&left),
        };
        if !resume {
            self.unfinished.remove(next);
        }
        self.entered = false;
    }
}
