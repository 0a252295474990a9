//! What was proved about a workflow, in words.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::Checked;
use super::analysis::Analysis;
use super::cost::{self, Formula};
use super::graph::Order;
use crate::language::expr::Value;
use crate::language::spec::{Bound, Program, StepKind, Workflow};
use crate::shared::suggest::one_of;

#[derive(Debug, Default, Serialize)]
pub(crate) struct Proof {
    workflow: String,
    file: String,
    states: usize,
    routes: usize,
    tables: Vec<String>,
    bounds: Vec<String>,
    requirements: Vec<String>,
    hidden: Vec<String>,
    trusted_commands: Vec<String>,
    /// There is none if it is too large to work out.
    most_agent_calls: Option<String>,
    most_agent_calls_with_defaults: Option<u128>,
}

impl Checked {
    /// The most agent calls between two answers of a person.
    pub fn most_agent_calls(&self) -> Option<Formula> {
        cost::most_calls(&mut Analysis::new(self, Order::Sweeps))
    }

    /// The value of a quantity in that formula, where the inputs decide it.
    pub fn quantity(&self, name: &str, inputs: &BTreeMap<String, Value>) -> Option<u128> {
        let input = |name: &str| inputs.get(name).or(self.inputs.get(name)?.default.as_ref());
        match name.strip_prefix("size(").and_then(|rest| rest.strip_suffix(')')) {
            Some(list) => Some(input(list)?.as_list()?.len() as u128),
            None => Some(input(name)?.as_int()?.max(0).unsigned_abs().into()),
        }
    }

    pub fn proof(&self) -> Proof {
        let calls = self.most_agent_calls();
        let default = |name: &str| self.quantity(name, &BTreeMap::new());
        let mut proof = Proof {
            workflow: self.name.value.clone(),
            file: self.file.clone(),
            most_agent_calls_with_defaults: calls.as_ref().and_then(|calls| calls.value(default)),
            most_agent_calls: calls.map(|calls| calls.to_string()),
            ..Proof::default()
        };
        proof.add(self, "");
        for callee in self.with_callees().into_iter().skip(1) {
            proof.add(callee, &format!("{}: ", callee.name.value));
        }
        proof
    }
}

impl Proof {
    fn add(&mut self, workflow: &Workflow, prefix: &str) {
        let times = |bound: &Bound| {
            let per = bound.per.as_ref().map(|per| match bound.group() {
                Some(group) => format!(" for each start of the group {group}"),
                None => format!(" for each `{}`", per.root),
            });
            format!("at most {} times{}", bound.max, per.unwrap_or_default())
        };
        self.states += workflow.states.len();
        self.tables.extend(workflow.tables.keys().map(|name| format!("{prefix}{name}")));
        for rule in &workflow.requirements {
            self.requirements.push(format!("{prefix}{}: {rule}", rule.name.value));
        }
        for (name, role) in workflow.roles.iter().filter(|(_, role)| !role.hides.is_empty()) {
            let hidden = one_of(role.hides.iter().map(|name| &name.value));
            self.hidden.push(format!("{prefix}{name} is never shown {hidden}"));
        }
        for (name, state) in &workflow.states {
            self.routes += state.routes.len();
            for route in &state.routes {
                let words =
                    |bound| format!("{prefix}{name} → {} {}", route.goto.value, times(bound));
                self.bounds.extend(route.bound.as_ref().map(words));
            }
            for step in state.steps.iter().flat_map(|step| step.with_inner()) {
                match &step.kind {
                    StepKind::Converge(converge) => {
                        let times = times(&converge.bound);
                        self.bounds.push(format!("{prefix}{name} continues {times}"));
                    }
                    StepKind::Command(command) if let Some(reason) = &command.trust => {
                        let (text, reason) = (command_text(&command.program), &reason.value);
                        self.trusted_commands
                            .push(format!("{prefix}{name} runs `{text}`: {reason}"));
                    }
                    _ => {}
                }
            }
        }
    }

    /// Each claim, with the facts that it rests on.
    pub fn claims(&self) -> Vec<(String, Vec<String>)> {
        let complete = |name| format!("the table {name} has no gap and no dead row");
        let termination =
            "Termination. Every cycle passes a bound, waits for a person, or only polls.";
        let paths = if self.requirements.is_empty() { "There are none." } else { "On every path:" };
        let coverage = "Coverage. Every outcome is routed, no route or state is dead, and every state can reach an end.";
        let marked = if self.trusted_commands.is_empty() { "." } else { ", except where marked:" };
        let commands = format!("Commands. No text from an agent becomes a command{marked}");
        vec![
            (termination.into(), self.bounds.clone()),
            (format!("Requirements. {paths}"), self.requirements.clone()),
            (coverage.into(), self.tables.iter().map(complete).collect()),
            ("Data. Every variable is set before it is read.".into(), self.hidden.clone()),
            (commands, self.trusted_commands.clone()),
        ]
    }

    pub fn cost(&self) -> String {
        let most = match (&self.most_agent_calls, self.most_agent_calls_with_defaults) {
            (None, _) => "finite, but too large a formula to work out".to_owned(),
            (Some(formula), Some(number)) if *formula != number.to_string() => {
                format!("{formula}\n  which is {number} with the default inputs")
            }
            (Some(formula), _) => formula.clone(),
        };
        format!(
            "Cost. The most agent calls between two answers of a person, with every retry and repair:\n  {most}"
        )
    }
}

fn command_text(program: &Program) -> String {
    match program {
        Program::Eval(script) => script.root.to_string(),
        Program::Script(script) => script.value.clone(),
        Program::Arguments(words) => {
            Vec::from_iter(words.iter().map(|it| it.text.as_str())).join(" ")
        }
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Proof { workflow, file, states, routes, .. } = self;
        writeln!(f, "{workflow} ({file}): {states} states, {routes} routes")?;
        for (claim, lines) in self.claims() {
            writeln!(f, "\n{claim}")?;
            lines.iter().try_for_each(|line| writeln!(f, "  - {line}"))?;
        }
        write!(f, "\n{}", self.cost())
    }
}
