//! Works out from a spec which values each agent step and question has to do with.
//!
//! A name stands for that value in every workflow of the run, which can only hide more.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};

use super::Visibility;
use crate::engine::machine::{Action, Origin, Task, TaskId};
use crate::language::diagnostic::Spanned;
use crate::language::expr::{Expr, Template};
use crate::language::spec::{BuiltinKind, Step, StepKind, Workflow};

/// Stands for the files that `write` steps make. No value can have this name.
const FILES: &str = "<files>";

type Names = BTreeSet<String>;

#[derive(Default)]
pub(crate) struct DataFlow {
    /// From a value to those that are made of it.
    derived: Links,
    /// From a value to those that reading it shows. A `set` is not here: it releases on purpose.
    shows: Links,
    steps: HashMap<Origin, StepFlow>,
    /// By role.
    hides: HashMap<String, Names>,
    /// The roles without `remembers`.
    forgetful: Names,
}

#[derive(Default)]
struct StepFlow {
    reads: Names,
    results: Names,
    roles: Names,
    fallback: Option<String>,
}

#[derive(Default)]
struct Links(HashMap<String, Names>);

impl DataFlow {
    fn of(workflow: &Workflow) -> Self {
        let mut data_flow = Self::default();
        for workflow in workflow.with_callees() {
            for (name, binding) in &workflow.lets {
                data_flow.alias(name, &binding.reads);
            }
            for (name, role) in &workflow.roles {
                data_flow.hides.entry(name.clone()).or_default().extend(names(role.hides.clone()));
                data_flow.forgetful.extend((!role.remembers).then(|| name.clone()));
            }
            let returned = Names::from([returned_by(workflow)]);
            for state in workflow.states.values() {
                let on_routes = state.routes.iter().flat_map(|route| &route.steps);
                for step in state.steps.iter().chain(on_routes) {
                    data_flow.step(workflow, step, &returned);
                }
            }
        }
        data_flow
    }

    /// Only agent steps and questions have words to look into.
    pub fn visibilities(
        workflow: &Workflow,
        tasks: &[Task],
        origins: &[Origin],
    ) -> Vec<(TaskId, Visibility)> {
        let data_flow = LazyCell::new(|| Self::of(workflow));
        let has_words = |task: &Task| matches!(task.action, Action::Agent(_) | Action::Ask(_));
        let with_words = tasks.iter().zip(origins).filter(|(task, _)| has_words(task));
        with_words
            .filter_map(|(task, origin)| Some((task.id, data_flow.visibility(task, origin)?)))
            .collect()
    }

    fn visibility(&self, task: &Task, origin: &Origin) -> Option<Visibility> {
        let flow = self.steps.get(origin)?;
        let mut values = self.derived.reach(&flow.results);
        let mut is_filed = values.remove(FILES);
        let mut visibility = Visibility::default();
        if let Action::Agent(call) = &task.action {
            values.extend(self.shows.reach(&flow.reads));
            let is_fallback = flow.fallback.as_ref() == Some(&call.role);
            let roles = flow.roles.iter().filter(|_| is_fallback).chain([&call.role]);
            visibility.hides =
                roles.filter_map(|role| self.hides.get(role)).flatten().cloned().collect();
            visibility.role.clone_from(&call.role);
            if is_filed && !self.forgetful.contains(&call.role) {
                (visibility.exposure.filed_by, is_filed) = ([call.role.clone()].into(), false);
            }
            visibility.hidden_files = call.hidden.clone();
            visibility.exposure.kept_from = Some(call.hidden.patterns().iter().cloned().collect());
            visibility.exposure.writes = call.writes.patterns().iter().cloned().collect();
        }
        (visibility.exposure.values, visibility.exposure.is_filed) = (values, is_filed);
        Some(visibility)
    }

    /// `enclosing` holds the variables that take the results of the steps that enclose this one.
    fn step(&mut self, workflow: &Workflow, step: &Step, enclosing: &Names) {
        let into = names(step.into.clone());
        let results = enclosing | &into;
        let reads = names(step.own_reads(workflow));
        match &step.kind {
            StepKind::Agent(_) | StepKind::Ask(_) => {
                let flow = self.steps.entry(Origin::of(step)).or_default();
                flow.reads.extend(reads);
                flow.results.extend(results);
                if let StepKind::Agent(agent) = &step.kind {
                    flow.roles.extend(agent.roles.iter().cloned());
                    flow.fallback.clone_from(&agent.fallback);
                }
            }
            StepKind::Set(set) => self.derived.add(&reads, results.iter().chain([&set.var.value])),
            StepKind::Queue(queue) => self.derived.add(&reads, [&queue.var.value]),
            StepKind::End(_) => self.derived.add(&reads, &results),
            StepKind::Builtin(_) if step.is(BuiltinKind::WriteFile) => {
                self.derived.add(&reads, [&FILES.to_owned()]);
            }
            StepKind::Each(each) => {
                self.alias(&each.item.value, &reads);
                each.steps.iter().for_each(|inner| self.step(workflow, inner, &results));
            }
            StepKind::Gate(checks) => {
                let messages = checks.iter().flat_map(|check| &check.message);
                let told = names(messages.flat_map(Template::reads));
                self.shows.add(into.iter().chain([&"last".to_owned()]), &told);
                let inner = checks.iter().flat_map(|check| &check.steps);
                inner.for_each(|inner| self.step(workflow, inner, &results));
            }
            StepKind::Call(call) => {
                for (input, value) in &call.inputs {
                    self.alias(input, &names(Expr::reads(value)));
                }
                self.derived.add([&returned_by(&call.workflow)], &results);
            }
            StepKind::Command(_) | StepKind::Builtin(_) | StepKind::Converge(_) => {}
        }
    }

    /// `name` is another way to read `sources`.
    fn alias(&mut self, name: &String, sources: &Names) {
        self.derived.add(sources, [name]);
        self.shows.add([name], sources);
    }
}

impl Links {
    fn add<'a>(
        &mut self,
        from: impl IntoIterator<Item = &'a String>,
        to: impl IntoIterator<Item = &'a String> + Clone,
    ) {
        for name in from {
            self.0.entry(name.clone()).or_default().extend(to.clone().into_iter().cloned());
        }
    }

    /// These names, and all that they lead to.
    fn reach(&self, from: &Names) -> Names {
        let (mut found, mut pending) = (Names::new(), Vec::from_iter(from));
        while let Some(name) = pending.pop() {
            if found.insert(name.clone()) {
                pending.extend(self.0.get(name).into_iter().flatten());
            }
        }
        found
    }
}

/// Stands for what a workflow gives its callers.
fn returned_by(workflow: &Workflow) -> String {
    format!("<call {}>", workflow.name.value)
}

fn names(reads: impl IntoIterator<Item = Spanned<String>>) -> Names {
    reads.into_iter().map(|read| read.value).collect()
}
