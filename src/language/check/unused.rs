//! Every declaration is used.

use rustc_hash::FxHashSet;

use crate::language::diagnostic::{Code, Problem, Spanned};
use crate::language::spec::{Namespace, StepKind, Workflow};

pub(super) fn check(workflow: &Workflow, problems: &mut Vec<Problem>) {
    let (mut roles, mut written) = (FxHashSet::default(), FxHashSet::default());
    for step in workflow.steps() {
        written.extend(step.into.iter().map(|name| &name.value));
        match &step.kind {
            StepKind::Agent(agent) => {
                roles.extend(agent.all_roles());
                written.extend(agent.session.iter().map(|name| &name.value));
            }
            StepKind::Set(set) => written.extend([&set.var.value]),
            _ => {}
        }
    }
    let mut report = |kind: &str, name: &Spanned<String>, is_used: bool| {
        if !is_used {
            problems.push(
                Problem::new(
                    Code::Unused,
                    name.span,
                    format!("the {kind} `{}` is never used", name.value),
                )
                .help("use it, or remove it"),
            );
        }
    };
    let is_read = |space: Namespace, name: &Spanned<String>| {
        workflow.mentioned.contains(&(space, name.value.clone()))
    };
    workflow
        .inputs
        .values()
        .for_each(|input| report("input", &input.name, is_read(Namespace::Value, &input.name)));
    // A variable that is only set is still a result of the run.
    workflow.vars.values().for_each(|var| {
        report(
            "variable",
            &var.name,
            is_read(Namespace::Value, &var.name) || written.contains(&var.name.value),
        )
    });
    workflow
        .lets
        .values()
        .for_each(|binding| report("let", &binding.name, is_read(Namespace::Value, &binding.name)));
    workflow
        .types
        .values()
        .for_each(|named| report("type", &named.name, is_read(Namespace::Type, &named.name)));
    workflow
        .tables
        .values()
        .for_each(|table| report("table", &table.name, is_read(Namespace::Table, &table.name)));
    workflow
        .roles
        .values()
        .for_each(|role| report("role", &role.name, roles.contains(&role.name.value)));
}
