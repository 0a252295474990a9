//! Which steps a line of a scenario is about.

use std::collections::BTreeSet;

use super::catalog::{Catalog, CatalogEntry};
use super::playback::Call;
use crate::engine::machine::Action;
use crate::language::diagnostic::{Alternatives, Code, Problem, Span, Text};
use crate::language::spec::StepKind;
use crate::language::syntax::Node;

/// The keys that the workflow alone can answer, and what each names.
const PLACES: [(&str, &str); 4] =
    [("callee", "workflow"), ("state", "state"), ("check", "check"), ("into", "variable")];

#[derive(Clone, Copy)]
pub(super) struct Matcher<'n>(pub &'n Node);

impl<'n> Matcher<'n> {
    fn label(&self) -> (&'n str, Span) {
        match self.0.arg().filter(|_| self.0.kind() != "answer") {
            Some(label) => (label.as_str(), label.span),
            None => ("ask", self.0.name.span),
        }
    }

    fn key(&self, name: &str) -> Option<&'n str> {
        self.0.prop(name).map(Text::as_str)
    }

    /// `agent` and `agent/*` take every role, and `a|b` takes either.
    fn takes(pattern: &str, label: &str) -> bool {
        pattern == label || label.split('/').next() == Some(pattern.trim_end_matches("/*"))
    }

    pub fn matches(&self, call: &Call<'_>) -> bool {
        let found = |key: &str| match key {
            "check" => call.check.as_deref(),
            _ => place(&call.entry, key),
        };
        let continues =
            matches!(&call.task.action, Action::Agent(agent) if agent.continues.is_some());
        // A list or a record is named by any part of its JSON.
        let is_item = |wanted: &str| match call.task.item.as_deref() {
            Some(item) if item.starts_with(['{', '[']) => item.contains(wanted),
            item => item == Some(wanted),
        };
        let is_item = |wanted: &str| {
            is_item(wanted) || call.task.queued.as_ref().is_some_and(|it| it.name == wanted)
        };
        let is_at = |key| self.key(key).is_none_or(|wanted| found(key) == Some(wanted));
        self.label().0.split('|').any(|pattern| Self::takes(pattern, &call.task.step))
            && PLACES.iter().all(|(key, _)| is_at(key))
            && self.key("item").is_none_or(is_item)
            && self.key("continues").is_none_or(|_| self.0.flag("continues") == continues)
            && self.key("with").is_none_or(|text| call.request().contains(text))
    }

    /// Refuses a line that no step could match, since it would assert nothing.
    pub fn check(&self, catalog: &Catalog<'_>, problems: &mut Vec<Problem>) {
        let (label, span) = self.label();
        let has = |entry: &CatalogEntry<'_>, pattern: &str| {
            entry.labels().iter().any(|label| Self::takes(pattern, label))
        };
        let mut left: Vec<&CatalogEntry<'_>> = Vec::new();
        for pattern in label.split('|') {
            let before = left.len();
            left.extend(catalog.entries.iter().filter(|entry| has(entry, pattern)));
            if left.len() == before {
                let known =
                    BTreeSet::from_iter(catalog.entries.iter().flat_map(CatalogEntry::labels));
                let kind = "step that does work as";
                return problems.push(Problem::unknown_name(kind, pattern, span, known));
            }
        }
        for (key, kind) in PLACES {
            let Some(wanted) = self.0.prop(key) else { continue };
            // A callee's steps are in the check that holds the `call`.
            let open = |entry: &CatalogEntry<'_>| {
                key == "check"
                    && entry.check.is_none()
                    && !std::ptr::eq(entry.workflow, catalog.workflow)
            };
            let known: BTreeSet<&str> = left.iter().filter_map(|entry| place(entry, key)).collect();
            left.retain(|entry| {
                place(entry, key) == Some(wanted.as_str())
                    || open(entry) && has_check(catalog, wanted.as_str())
            });
            if left.is_empty() {
                let message = format!("no `{label}` step here has the {kind} `{}`", wanted.value);
                let problem = Problem::new(Code::UnknownName, wanted.span, message);
                return problems.push(problem.suggest(Alternatives::new(
                    kind,
                    wanted.as_str(),
                    known,
                )));
            }
        }
    }
}

fn has_check(catalog: &Catalog<'_>, name: &str) -> bool {
    let workflows = catalog.workflow.with_callees();
    workflows.iter().flat_map(|workflow| workflow.steps()).any(|step| {
        matches!(&step.kind, StepKind::Gate(checks) if checks.iter().any(|check| check.name.value == name))
    })
}

fn place<'w>(entry: &CatalogEntry<'w>, key: &str) -> Option<&'w str> {
    match key {
        "callee" => Some(&entry.workflow.name.value),
        "state" => Some(entry.state),
        "check" => entry.check,
        _ => entry.variable(),
    }
}
