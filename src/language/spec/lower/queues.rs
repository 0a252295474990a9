//! `queue`, and which steps its items may and may not take.

use super::{Lower, spanned};
use crate::language::diagnostic::{Code, Problem};
use crate::language::expr::Type;
use crate::language::spec::{BuiltinKind, Count, Queue, State, Step, StepKind, Workflow};
use crate::language::syntax::{KeyKind, Node};

impl Lower<'_, '_> {
    pub(super) fn queue(&mut self, node: &Node) -> Option<Queue> {
        let var = spanned(node.arg()?);
        let items = self.variable_type(&var).map(Type::list);
        if self.names.vars.get(&var.value).is_some_and(|it| it.is_shared) {
            let message = format!("`{}` is shared, so it cannot hold one item", var.value);
            self.report(Problem::new(Code::Misplaced, var.span, message).help("remove `shared`"));
        }
        let (list, max) = (self.expr_at(node, "in", items.as_ref()), self.count(node, "max", 0));
        Some(Queue {
            var,
            name: self.template_at(node, "name", KeyKind::Template),
            start: self.state_name(node.prop("start")?),
            home: String::new(),
            parallel: self.count(node, "parallel", 1).unwrap_or(Count::Fixed(1)),
            list: list?,
            max: max?,
        })
    }

    pub(super) fn check_queues(&mut self, workflow: &Workflow) {
        for queue in workflow.states.values().flat_map(State::queues) {
            if queue.start.value == queue.home {
                let message = "an item ends at this state, so it cannot start there";
                self.report(Problem::new(Code::InvalidValue, queue.start.span, message));
            }
            let states = workflow.states_of(queue);
            for step in states.iter().flat_map(|name| steps_in(&workflow.states[*name])) {
                let callees = match &step.kind {
                    StepKind::Call(call) => call.workflow.with_callees(),
                    _ => Vec::new(),
                };
                let mut all = callees.into_iter().flat_map(Workflow::steps).chain([step]);
                if let Some(barred) = all.find(|it| is_barred_to_items(it)) {
                    let message = format!("an item of a queue cannot do `{}`", barred.label());
                    let problem = Problem::new(Code::Misplaced, step.span, message)
                        .related(queue.start.span, "items can get there from here");
                    let help = format!("route the item back to `{}`, and do it after", queue.home);
                    self.report(problem.help(help));
                }
            }
        }
        let item_states = workflow.item_states();
        let others =
            workflow.states.iter().filter(|(name, _)| !item_states.contains(name.as_str()));
        for step in others.flat_map(|(_, state)| steps_in(state)).filter(|it| is_for_items(it)) {
            let message = "this works only in the workspace of a queue's item";
            let help = "move it to a state that only items enter";
            self.report(Problem::new(Code::Misplaced, step.span, message).help(help));
        }
    }
}

fn steps_in(state: &State) -> impl Iterator<Item = &Step> {
    state.steps.iter().flat_map(Step::with_inner)
}

fn is_barred_to_items(step: &Step) -> bool {
    use BuiltinKind::{GitCleanup, GitFastForward, GitWorktree};
    matches!(step.kind, StepKind::Queue(_))
        || [GitWorktree, GitCleanup, GitFastForward].into_iter().any(|kind| step.is(kind))
}

fn is_for_items(step: &Step) -> bool {
    matches!(&step.kind, StepKind::Command(command) if command.is_clean)
        || step.is(BuiltinKind::GitCatchUp)
        || step.is(BuiltinKind::GitLand)
}
