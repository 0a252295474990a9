//! Routes that now lead to success round a state that the work had to pass.
//!
//! Conditions are not read, and a way through a question does not count, since a person chose it.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Comparison;
use super::Strictness::Weaker;
use super::outline::quoted;
use crate::language::spec::{State, Step, StepKind, Workflow};

pub(super) fn compare(diff: &mut Comparison<'_>) {
    let (before, after) = (diff.before, diff.after);
    let mut rerouted = Vec::new();
    for (name, new) in &after.states {
        let Some(old) = before.states.get(name) else { continue };
        let outcomes = new.routes.iter().flat_map(|route| &route.outcomes);
        for outcome in outcomes.map(|outcome| outcome.value.as_str()).collect::<BTreeSet<_>>() {
            let (old, new) = (targets(old, outcome), targets(new, outcome));
            if !new.is_subset(&old) {
                rerouted.push((name, outcome, old, new, Vec::new()));
            }
        }
    }
    if rerouted.is_empty() {
        return;
    }
    let (old_routes, new_routes) = (ReverseRoutes::of(before), ReverseRoutes::of(after));
    let was_unattended = old_routes.to_success(None);
    let kept = before.states.iter().filter(|(name, _)| after.states.contains_key(*name));
    for (guard, _) in kept.filter(|(_, state)| checks_work(state)) {
        let (old_free, new_free) =
            (old_routes.to_success(Some(guard)), new_routes.to_success(Some(guard)));
        for (state, _, old, new, skipped) in &mut rerouted {
            // Where the run used to stop, only the state's own verdict can be said to be skipped.
            let applies =
                *state == guard || old.iter().any(|target| was_unattended.contains(target));
            let leads = |targets: &BTreeSet<&str>, free: &HashSet<&str>| {
                targets.iter().any(|it| free.contains(it))
            };
            if applies && !leads(old, &old_free) && leads(new, &new_free) {
                skipped.push(quoted(guard));
            }
        }
    }
    let is_unattended = new_routes.to_success(None);
    for (state, outcome, old, new, skipped) in rerouted {
        let was_stopped =
            !old.is_empty() && !old.iter().any(|target| was_unattended.contains(target));
        let without = if !skipped.is_empty() {
            format!("passing {}", skipped.join(", "))
        } else if was_stopped && new.iter().any(|target| is_unattended.contains(target)) {
            "a person being asked".to_owned()
        } else {
            continue;
        };
        diff.enter("state", state);
        let lead = format!("After {} in ", quoted(outcome));
        let rest = format!("the run can now succeed without {without}");
        diff.note_around(Weaker, None, [lead, rest], String::new());
    }
}

fn targets<'w>(state: &'w State, outcome: &str) -> BTreeSet<&'w str> {
    let routes = state.routes.iter().filter(|route| route.takes(outcome));
    routes.map(|route| route.goto.value.as_str()).collect()
}

fn checks_work(state: &State) -> bool {
    use StepKind::{Agent, Call, Command, Gate};
    let mut steps = state.steps.iter().flat_map(Step::with_inner);
    steps.any(|step| matches!(step.kind, Gate(_) | Agent(_) | Command(_) | Call(_)))
}

/// The routes of a workflow, backwards, without the states that ask.
struct ReverseRoutes<'w> {
    successes: Vec<&'w str>,
    sources: HashMap<&'w str, Vec<&'w str>>,
}

impl<'w> ReverseRoutes<'w> {
    fn of(workflow: &'w Workflow) -> Self {
        let mut routes = ReverseRoutes { successes: Vec::new(), sources: HashMap::new() };
        for (name, state) in &workflow.states {
            let has = |wanted: fn(&Step) -> bool| state.steps.iter().any(wanted);
            if has(|step| matches!(step.kind, StepKind::Ask(_)) && step.when.is_none()) {
                continue;
            }
            if has(|step| matches!(&step.kind, StepKind::End(end) if end.success)) {
                routes.successes.push(name);
            }
            let targets = state.routes.iter().map(|route| &route.goto);
            for target in targets.chain(state.queues().map(|queue| &queue.start)) {
                routes.sources.entry(&target.value).or_default().push(name);
            }
        }
        routes
    }

    /// The states from which success can be reached without entering `avoided`.
    fn to_success(&self, avoided: Option<&str>) -> HashSet<&'w str> {
        let (mut reached, mut pending) = (HashSet::new(), self.successes.clone());
        while let Some(state) = pending.pop() {
            if Some(state) != avoided && reached.insert(state) {
                pending.extend(self.sources.get(state).into_iter().flatten());
            }
        }
        reached
    }
}
