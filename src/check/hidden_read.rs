//! No role is shown a value that it hides.

use std::collections::HashSet;

use crate::diagnostic::{Code, Problem, Span, Spanned};
use crate::expr::Expr;
use crate::spec::{AgentStep, Each, Role, Step, StepKind, Workflow};

pub(super) fn check(workflow: &Workflow, problems: &mut Vec<Problem>) {
    let mut walk = Walk { workflow, around: Vec::new(), reported: HashSet::new(), problems };
    workflow.states.values().for_each(|state| walk.steps(&state.steps));
}

struct Walk<'a> {
    workflow: &'a Workflow,
    around: Vec<&'a Each>,
    reported: HashSet<Span>,
    problems: &'a mut Vec<Problem>,
}

impl<'a> Walk<'a> {
    fn steps(&mut self, steps: &'a [Step]) {
        for step in steps {
            match &step.kind {
                StepKind::Agent(agent) => {
                    self.conversation(agent);
                    let role = |name: &String| self.workflow.roles.get(name);
                    let fallback = agent.fallback.as_ref().and_then(role);
                    for first in agent.roles.iter().filter_map(role).collect::<Vec<_>>() {
                        // A fallback stands in for the first role: it gets that role's instructions too.
                        let shown = [
                            agent.prompt.reads(),
                            first.shown_reads(),
                            fallback.map(Role::shown_reads).unwrap_or_default(),
                        ];
                        for role in std::iter::once(first).chain(fallback) {
                            self.reads(&shown.concat(), role, "this is shown to");
                        }
                    }
                }
                StepKind::Builtin(brief) if brief.builtin.label == "brief" => {
                    for role in self.workflow.roles.values() {
                        self.reads(&brief.reads(), role, "the Mission Brief is shown to");
                    }
                }
                StepKind::Gate(checks) => checks.iter().for_each(|check| self.steps(&check.steps)),
                StepKind::Each(each) => {
                    self.around.push(each);
                    self.steps(&each.steps);
                    self.around.pop();
                }
                _ => {}
            }
        }
    }

    /// A conversation remembers all that its earlier steps were shown.
    fn conversation(&mut self, agent: &AgentStep) {
        let workflow = self.workflow;
        let continued = agent.continues.iter().flat_map(Expr::reads).collect::<Vec<_>>();
        for step in continued.first().into_iter().flat_map(|_| workflow.steps()) {
            let StepKind::Agent(earlier) = &step.kind else { continue };
            let Some(session) = &earlier.session else { continue };
            if continued.iter().any(|read| workflow.reads_through(&read.value, &session.value)) {
                let instructions = earlier
                    .all_roles()
                    .filter_map(|name| workflow.roles.get(name))
                    .flat_map(Role::shown_reads);
                let shown: Vec<_> =
                    earlier.prompt.reads().into_iter().chain(instructions).collect();
                for role in agent.roles.iter().filter_map(|name| workflow.roles.get(name)) {
                    self.reads(&shown, role, "this conversation goes on with");
                }
            }
        }
    }

    fn reads(&mut self, reads: &[Spanned<String>], role: &Role, how: &str) {
        for hidden in &role.hides {
            for read in reads {
                // One place is one mistake, however many roles it is shown to.
                if !self.reveals(&read.value, &hidden.value) || !self.reported.insert(read.span) {
                    continue;
                }
                let message =
                    format!("{how} `{}`, which hides `{}`", role.name.value, hidden.value);
                let label = if read.value == hidden.value {
                    "read here".into()
                } else {
                    format!("this reads `{}`", hidden.value)
                };
                let problem = Problem::new(Code::HiddenRead, read.span, message)
                    .label(label)
                    .related(hidden.span, "hidden here");
                self.problems
                    .push(problem.help(
                        "to release a part on purpose, `set` a variable to it and read that",
                    ));
            }
        }
    }

    /// Whether `name` holds anything of `hidden`, also by way of the list that an item is from.
    fn reveals(&self, name: &str, hidden: &str) -> bool {
        let mut items: Vec<&str> = Vec::new();
        let holds = |name: &str, items: &[&str]| {
            items.contains(&name) || self.workflow.reads_through(name, hidden)
        };
        for each in &self.around {
            if each.list.reads().iter().any(|read| holds(&read.value, &items)) {
                items.push(&each.item.value);
            }
        }
        holds(name, &items)
    }
}
