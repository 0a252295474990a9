//! The steps and states of a workflow and its callees, as a scenario names them.

use crate::engine::machine::Origin;
use crate::language::spec::{Step, StepKind, Workflow};

pub(crate) struct Catalog<'w> {
    pub workflow: &'w Workflow,
    /// The steps that hand out work.
    pub entries: Vec<CatalogEntry<'w>>,
    /// A callee's are `CALLEE/STATE`.
    pub states: Vec<String>,
}

#[derive(Clone, Copy)]
pub(crate) struct CatalogEntry<'w> {
    pub workflow: &'w Workflow,
    pub state: &'w str,
    pub check: Option<&'w str>,
    pub step: &'w Step,
}

impl<'w> Catalog<'w> {
    pub fn new(workflow: &'w Workflow) -> Self {
        let mut catalog = Self { workflow, entries: Vec::new(), states: Vec::new() };
        for workflow in workflow.with_callees() {
            for (name, state) in &workflow.states {
                catalog.states.push(catalog.state_name(&workflow.name.value, name));
                for step in &state.steps {
                    catalog.add(CatalogEntry { workflow, state: name, check: None, step });
                }
            }
        }
        catalog
    }

    fn add(&mut self, entry: CatalogEntry<'w>) {
        match &entry.step.kind {
            StepKind::Gate(checks) => {
                for check in checks {
                    for step in &check.steps {
                        self.add(CatalogEntry { check: Some(&check.name.value), step, ..entry });
                    }
                }
            }
            StepKind::Each(each) => {
                each.steps.iter().for_each(|step| self.add(CatalogEntry { step, ..entry }))
            }
            StepKind::Agent(_) | StepKind::Command(_) | StepKind::Ask(_) | StepKind::Builtin(_) => {
                self.entries.push(entry)
            }
            StepKind::Queue(_)
            | StepKind::Converge(_)
            | StepKind::Call(_)
            | StepKind::End(_)
            | StepKind::Set(_) => {}
        }
    }

    pub fn state_name(&self, workflow: &str, state: &str) -> String {
        let is_root = workflow == self.workflow.name.value;
        if is_root { state.to_owned() } else { format!("{workflow}/{state}") }
    }

    pub fn find(&self, origin: Origin, state: &str) -> Option<CatalogEntry<'w>> {
        let mut entries = self.entries.iter().copied();
        entries.find(|entry| Origin::of(entry.step) == origin && entry.state == state)
    }
}

impl<'w> CatalogEntry<'w> {
    /// The labels that its tasks may have.
    pub fn labels(&self) -> Vec<String> {
        let StepKind::Agent(agent) = &self.step.kind else { return vec![self.step.label()] };
        agent.all_roles().map(|role| format!("agent/{role}")).collect()
    }

    pub fn variable(&self) -> Option<&'w str> {
        self.step.into.as_ref().map(|name| name.value.as_str())
    }
}
