use super::frames::{Flow, LastStep, StepResult};
use super::scope::Scope;
use super::turn::{StepContext, Turn};
use super::{Branch, Event, PassedOver};
use crate::language::expr::EvalError;
use crate::language::spec::{State, StepKind};

impl Flow {
    /// Takes the first route that matches. If there is none, or it cannot be evaluated, nothing changes.
    pub fn take_route(
        &mut self,
        state: &State,
        ended: &StepResult,
        context: StepContext<'_>,
        turn: &mut Turn,
    ) -> Result<bool, EvalError> {
        let outcome = ended.outcome_name();
        let last = if state.steps.is_empty() {
            self.last.clone()
        } else {
            let (step, message) = (ended.step.clone(), ended.message.clone());
            LastStep { step, outcome: outcome.to_owned(), message, causes: ended.causes.clone() }
        };
        let mut vars = self.vars.clone();
        vars.apply(&ended.if_routed);
        let scope = Scope::new(context, &state.name.value, &last, &mut vars);

        let mut passed_over = Vec::new();
        let routes = state.routes.iter().enumerate();
        for (index, route) in routes.filter(|(_, route)| route.takes(outcome)) {
            let when = route.when.as_ref().map(|when| when.text.value.clone());
            let (to, facts) = (route.goto.value.clone(), scope.facts(route.when.as_ref()));
            if !scope.is_true(route.when.as_ref())? {
                passed_over.push(PassedOver { to, when, facts, used_up: None });
                continue;
            }
            let mut counted = None;
            if let Some(bound) = &route.bound {
                // Named by its target, so that the count outlives most edits to the spec.
                let earlier_alike = state.routes[..index]
                    .iter()
                    .filter(|other| other.bound.is_some() && other.goto.value == route.goto.value);
                let name = format!("route {} to {to}", earlier_alike.count() + 1);
                let (key, max) = scope.bound(&name, bound)?;
                let count = self.counts.get(&key).copied().unwrap_or(0);
                if count >= max {
                    passed_over.push(PassedOver { to, when, facts, used_up: Some(max) });
                    continue;
                }
                counted = Some((key, count + 1, max));
            }
            for step in &route.steps {
                if let (StepKind::Set(set), true) = (&step.kind, scope.is_true(step.when.as_ref())?)
                {
                    let value = scope.eval(&set.to)?;
                    scope.vars.set(&set.var.value, value);
                }
            }
            let branch = Branch::route(context.workflow, state, index);
            context.coverage.branches.borrow_mut().insert(branch);
            turn.record(Event::Route {
                workflow: context.workflow.name.value.clone(),
                from: state.name.value.clone(),
                outcome: outcome.to_owned(),
                to,
                index,
                when,
                facts,
                passed_over,
                count: counted.as_ref().map(|(_, count, max)| (*count, *max)),
            });
            self.counts.extend(counted.map(|(key, count, _)| (key, count)));
            (self.vars, self.last) = (vars, last);
            self.go_to(&route.goto.value, route.resume);
            return Ok(true);
        }
        Ok(false)
    }
}
