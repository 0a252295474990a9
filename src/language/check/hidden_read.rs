//! No role is shown a value that it hides.

use std::collections::HashSet;

use super::read_label;
use crate::language::diagnostic::{Code, Problem, Span, Spanned};
use crate::language::expr::{Expr, Template};
use crate::language::spec::{
    AgentStep, BuiltinKind, Call, Each, Role, State, Step, StepKind, Workflow,
};

type Reads = Vec<Spanned<String>>;

pub(super) fn check(workflow: &Workflow, problems: &mut Vec<Problem>) {
    let hidden: Vec<_> = workflow.roles.values().flat_map(|role| &role.hides).collect();
    if hidden.is_empty() {
        return;
    }
    let mut messages = Vec::new();
    for step in workflow.steps() {
        let StepKind::Gate(checks) = &step.kind else { continue };
        let reads = checks.iter().flat_map(|check| &check.message).flat_map(Template::reads);
        let revealing = reads.filter(|read| {
            hidden.iter().any(|name| workflow.reads_through(&read.value, &name.value))
        });
        let result = step.into.as_ref().map(|name| name.value.as_str());
        messages.extend(revealing.map(|read| (result, read)));
    }
    let mut checker =
        Checker { workflow, messages, enclosing: Vec::new(), reported: HashSet::new(), problems };
    checker.check_briefed(&workflow.goal.iter().flat_map(Expr::reads).collect::<Vec<_>>());
    workflow.states.values().for_each(|state| checker.steps(&state.steps));
}

struct Checker<'a> {
    workflow: &'a Workflow,
    /// Where the message of a check reads a hidden value, with the variable that takes its gate's result.
    messages: Vec<(Option<&'a str>, Spanned<String>)>,
    enclosing: Vec<&'a Each>,
    reported: HashSet<Span>,
    problems: &'a mut Vec<Problem>,
}

impl<'a> Checker<'a> {
    fn steps(&mut self, steps: &'a [Step]) {
        for step in steps {
            match &step.kind {
                StepKind::Agent(agent) => self.agent(agent),
                StepKind::Builtin(brief) if brief.kind == BuiltinKind::Brief => {
                    self.check_briefed(&brief.reads())
                }
                StepKind::Ask(ask) if step.changes_brief() => {
                    let shown = ask.about.iter().chain([&ask.question]).flat_map(Template::reads);
                    self.check_briefed(&Vec::from_iter(shown.chain(step.into.clone())));
                }
                StepKind::Call(call) => self.call(call),
                StepKind::Gate(checks) => checks.iter().for_each(|check| self.steps(&check.steps)),
                StepKind::Each(each) => {
                    self.enclosing.push(each);
                    self.steps(&each.steps);
                    self.enclosing.pop();
                }
                _ => {}
            }
        }
    }

    fn agent(&mut self, agent: &'a AgentStep) {
        self.conversation(agent);
        let roles = &self.workflow.roles;
        let fallback = agent.fallback.as_ref().and_then(|name| roles.get(name));
        for first in agent.roles.iter().filter_map(|name| roles.get(name)) {
            // A fallback stands in for the first role: it gets that role's instructions too.
            let readers = std::iter::once(first).chain(fallback);
            let shown = self.shown(agent, readers.clone());
            readers.for_each(|role| self.check_reads(&shown, role, "this is shown to"));
        }
    }

    /// What a step's prompt and the instructions of these roles read.
    fn shown(&self, agent: &AgentStep, roles: impl Iterator<Item = &'a Role>) -> Reads {
        let mut reads = agent.prompt.reads();
        reads.extend(roles.flat_map(Role::shown_reads));
        self.with_messages(reads)
    }

    fn check_briefed(&mut self, reads: &[Spanned<String>]) {
        let reads = self.with_messages(reads.to_vec());
        for role in self.workflow.roles.values() {
            self.check_reads(&reads, role, "the Mission Brief is shown to");
        }
    }

    /// What a callee is given may reach the brief, or its own role of the same name.
    fn call(&mut self, call: &Call) {
        let given: Vec<_> = call.inputs.iter().flat_map(|(_, value)| value.reads()).collect();
        let callees = call.workflow.with_callees();
        if callees.iter().flat_map(|callee| callee.steps()).any(Step::changes_brief) {
            self.check_briefed(&given);
        }
        for (name, role) in &self.workflow.roles {
            if callees.iter().any(|callee| callee.roles.contains_key(name)) {
                self.check_reads(&given, role, "the callee may show this to");
            }
        }
    }

    /// Adds what the messages of checks read, where `last` or a gate's result would pass those on.
    fn with_messages(&self, mut reads: Reads) -> Reads {
        let is_read =
            |name: &str| reads.iter().any(|read| self.workflow.reads_through(&read.value, name));
        let is_passed_on = |result: Option<&str>| is_read("last") || result.is_some_and(is_read);
        let passed_on = self.messages.iter().filter(|(result, _)| is_passed_on(*result));
        let more: Vec<_> = passed_on.map(|(_, read)| read.clone()).collect();
        reads.extend(more);
        reads
    }

    /// A conversation remembers all that its earlier steps were shown.
    fn conversation(&mut self, agent: &'a AgentStep) {
        let workflow = self.workflow;
        let (mut pending, mut seen) = (vec![agent], HashSet::new());
        while let Some(later) = pending.pop() {
            let continued: Vec<_> = later.continues.iter().flat_map(Expr::reads).collect();
            for step in continued.first().into_iter().flat_map(|_| workflow.steps()) {
                let StepKind::Agent(earlier) = &step.kind else { continue };
                let Some(session) = &earlier.session else { continue };
                if continued.iter().any(|read| workflow.reads_through(&read.value, &session.value))
                    && seen.insert(std::ptr::from_ref(step))
                {
                    pending.push(earlier);
                    let roles = earlier.all_roles().filter_map(|name| workflow.roles.get(name));
                    let shown = self.shown(earlier, roles);
                    for role in agent.roles.iter().filter_map(|name| workflow.roles.get(name)) {
                        self.check_reads(&shown, role, "this conversation goes on with");
                    }
                }
            }
        }
    }

    fn check_reads(&mut self, reads: &[Spanned<String>], role: &Role, how: &str) {
        for hidden in &role.hides {
            for read in reads {
                // One place is one mistake, however many roles it is shown to.
                if !self.reveals(&read.value, &hidden.value) || !self.reported.insert(read.span) {
                    continue;
                }
                let message =
                    format!("{how} `{}`, which hides `{}`", role.name.value, hidden.value);
                let problem = Problem::new(Code::HiddenRead, read.span, message)
                    .label(read_label(&read.value, &hidden.value))
                    .related(hidden.span, "hidden here")
                    .help("to release a part on purpose, `set` a variable to it and read that");
                self.problems.push(problem);
            }
        }
    }

    /// Whether `name` holds anything of `hidden`, also by way of the list that an item is from.
    fn reveals(&self, name: &str, hidden: &str) -> bool {
        let mut items: Vec<&str> = Vec::new();
        let holds = |name: &str, items: &[&str]| {
            items.iter().chain([&hidden]).any(|held| self.workflow.reads_through(name, held))
        };
        for queue in self.workflow.states.values().flat_map(State::queues) {
            if queue.list.reads().iter().any(|read| holds(&read.value, &[])) {
                items.push(&queue.var.value);
            }
        }
        for each in &self.enclosing {
            if each.list.reads().iter().any(|read| holds(&read.value, &items)) {
                items.push(&each.item.value);
            }
        }
        holds(name, &items)
    }
}
