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
    let mut report = |kind: &str, name: &Spanned<String>| {
        let message = format!("the {kind} `{}` is never used", name.value);
        problems.push(Problem::new(Code::Unused, name.span, message).help("use it, or remove it"));
    };
    // A variable that is only set is still a result of the run.
    let unwritten = workflow.vars.values().filter(|var| !written.contains(&var.name.value));
    let declared: [(_, _, Vec<_>); 5] = [
        ("input", Namespace::Value, workflow.inputs.values().map(|it| &it.name).collect()),
        ("variable", Namespace::Value, unwritten.map(|it| &it.name).collect()),
        ("let", Namespace::Value, workflow.lets.values().map(|it| &it.name).collect()),
        ("type", Namespace::Type, workflow.types.values().map(|it| &it.name).collect()),
        ("table", Namespace::Table, workflow.tables.values().map(|it| &it.name).collect()),
    ];
    for (kind, space, names) in declared {
        let is_read = |name: &str| workflow.mentioned.contains(&(space, name.to_owned()));
        names.into_iter().filter(|name| !is_read(&name.value)).for_each(|name| report(kind, name));
    }
    for role in workflow.roles.values().filter(|role| !roles.contains(&role.name.value)) {
        report("role", &role.name);
    }
}
