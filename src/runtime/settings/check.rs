//! Whether settings fit the workflows that they are for.

use std::collections::BTreeSet;
use std::path::Path;

use super::read::SettingLine;
use super::{Config, Key, ResolvedSettings, Setting};
use crate::language::diagnostic::{Alternatives, Code, Diagnostics, Problem};
use crate::language::expr::MAX_PROBLEMS;
use crate::language::spec::Workflow;
use crate::shared::suggest::suggestion;

/// The workflows that settings can be for.
pub(crate) trait WorkflowCatalog {
    fn names(&self) -> Vec<String>;
    /// Those of this name, or all. If one of them does not load, there is no telling.
    fn load(&self, name: Option<&str>) -> Option<Vec<&Workflow>>;
}

pub(crate) struct Mismatch {
    pub(super) code: Code,
    pub message: String,
    alternatives: Option<Box<Alternatives>>,
}

impl Mismatch {
    pub(super) fn new(code: Code, message: String) -> Self {
        Self { code, message, alternatives: None }
    }
}

impl From<String> for Mismatch {
    fn from(message: String) -> Self {
        Self::new(Code::InvalidValue, message)
    }
}

/// With those of the workflows that it calls, each once.
pub(crate) fn roles_of(workflow: &Workflow) -> Vec<&str> {
    let mut seen = BTreeSet::new();
    let roles = workflow.with_callees().into_iter().flat_map(|it| it.roles.keys());
    roles.map(String::as_str).filter(|role| seen.insert(*role)).collect()
}

/// The tiers of those roles, each once.
pub(crate) fn tiers_of(workflow: &Workflow) -> Vec<&str> {
    let roles = workflow.with_callees().into_iter().flat_map(|it| it.roles.values());
    Vec::from_iter(roles.filter_map(|role| role.tier.as_deref()).collect::<BTreeSet<_>>())
}

impl Setting {
    /// One of the workflows must have its role, tier or input, and its value must do for each that has.
    pub fn check(&self, workflows: &[&Workflow], root: &Path) -> Result<(), Mismatch> {
        self.check_name(workflows)?;
        ResolvedSettings::default().apply(self, workflows, root)
    }

    pub(super) fn check_name(&self, workflows: &[&Workflow]) -> Result<(), Mismatch> {
        let all = workflows.iter();
        let (kind, name, known): (_, _, BTreeSet<&str>) = match &self.key {
            Key::Role(name) | Key::Fallback(name) | Key::Mcp(name, _) => {
                ("role", name, all.flat_map(|it| roles_of(it)).collect())
            }
            Key::Tier(name) => ("tier", name, all.flat_map(|it| tiers_of(it)).collect()),
            Key::Input(name) => {
                ("input", name, all.flat_map(|it| it.inputs.keys()).map(String::as_str).collect())
            }
            _ => return Ok(()),
        };
        if known.contains(name.as_str()) {
            return Ok(());
        }
        let prefix = match &self.workflow {
            Some(workflow) => format!("the workflow `{workflow}` has no"),
            None => "no workflow has the".to_owned(),
        };
        let message = format!("{prefix} {kind} `{name}`; {}", suggestion(name, &known));
        let alternatives = Some(Alternatives::new(kind, name, known).into());
        Err(Mismatch { code: Code::UnknownName, message, alternatives })
    }
}

impl SettingLine {
    pub(super) fn problem(&self, Mismatch { code, message, alternatives }: Mismatch) -> Problem {
        let span = if code == Code::UnknownName { self.name } else { self.value };
        Problem { alternatives, ..Problem::new(code, span, message) }
    }
}

impl Config {
    /// Every mistake that some run would meet, and every setting that no run would take.
    pub fn check(&self, catalog: &impl WorkflowCatalog, root: &Path) -> Diagnostics {
        let names = catalog.names();
        let unknown = self.blocks.iter().filter(|block| !names.contains(&block.value));
        let unknown =
            unknown.map(|it| Problem::unknown_name("workflow", &it.value, it.span, &names));
        let mismatches = self.entries.iter().filter_map(|entry| {
            let workflows = match &entry.setting {
                Setting { key, .. } if !key.names_a_declaration() => Vec::new(),
                Setting { workflow: Some(name), .. } if !names.contains(name) => return None,
                Setting { workflow, .. } => catalog.load(workflow.as_deref())?,
            };
            Some(entry.problem(entry.setting.check(&workflows, root).err()?))
        });
        let rules =
            self.watch.iter().flat_map(|watch| &watch.rules).flat_map(|it| it.check(catalog));
        self.diagnostics(unknown.chain(mismatches).chain(rules).take(MAX_PROBLEMS).collect())
    }
}
