//! The `let`s and tables that decide when a requirement applies, and what its states check.

use std::collections::BTreeSet;

use crate::language::expr::{Expr, TermKind};
use crate::language::spec::{Requirement, Step, StepKind, Target, Workflow};

/// Each as its kind and its name.
pub(super) fn of<'w>(base: &'w Workflow, rule: &'w Requirement) -> Vec<(&'static str, &'w str)> {
    let states = rule.through.iter().filter_map(|place| match &place.target {
        Target::State(name) => base.states.get(name),
        Target::Steps { .. } => None,
    });
    let mut conditions: Vec<&Expr> = rule.when.iter().collect();
    let mut operands = Vec::new();
    for step in states.flat_map(|state| &state.steps).flat_map(Step::with_inner) {
        conditions.extend(&step.when);
        match &step.kind {
            StepKind::Gate(checks) => {
                conditions.extend(checks.iter().flat_map(|it| it.when.iter().chain(&it.that)));
            }
            StepKind::Command(_) | StepKind::Each(_) => operands.extend(step.own_reads(base)),
            _ => {}
        }
    }
    let deciding = lets(base, conditions.iter().flat_map(|it| it.reads()).map(|it| it.value));
    conditions.extend(deciding.iter().map(|name| &base.lets[*name].value));
    let used = lets(base, operands.into_iter().map(|it| it.value));
    let mut found: Vec<_> = deciding.union(&used).map(|name| ("let", *name)).collect();
    for condition in conditions {
        condition.root.walk(&mut |term| {
            if let TermKind::Table(name, _) = &term.kind {
                found.push(("table", name.value.as_str()));
            }
        });
    }
    found
}

/// The `let`s among these names, and those that they read.
fn lets(base: &Workflow, names: impl Iterator<Item = String>) -> BTreeSet<&str> {
    let names: BTreeSet<String> = names.collect();
    let further = names.iter().filter_map(|name| base.lets.get(name)).flat_map(|it| &it.reads);
    let known = names.iter().chain(further).filter_map(|name| base.lets.get_key_value(name));
    known.map(|(name, _)| name.as_str()).collect()
}
