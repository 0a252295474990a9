//! The workflows that settings can be for.

use std::cell::OnceCell;
use std::sync::Arc;

use super::{Result, is_part};
use crate::language::spec::{Files, Workflow};
use crate::language::{bundled, check};
use crate::runtime::Project;
use crate::runtime::settings::{self, WorkflowCatalog};

/// The repository's workflows and the bundled ones, each loaded when it is first needed.
pub(in crate::frontends) struct RunnableWorkflows<'a> {
    files: Files<'a>,
    workflows: Vec<Candidate>,
}

struct Candidate {
    name: String,
    file: String,
    loaded: OnceCell<Option<Arc<Workflow>>>,
}

impl<'a> RunnableWorkflows<'a> {
    pub fn find(project: &Project, files: Files<'a>) -> Result<Self> {
        let mut team = project.team_workflows();
        team.retain(|(_, file)| !is_part(&project.cwd.join(file)));
        let is_free = |name: &str| team.iter().all(|(used, _)| used != name);
        let bundled = bundled::workflow_names().filter_map(bundled::workflow);
        let others = super::all(project)?.into_iter().chain(bundled);
        let others = others.map(|file| (settings::workflow_name(&file), file));
        let all = others.filter(|(name, _)| is_free(name)).chain(team.iter().cloned());
        let workflows = all.map(|(name, file)| Candidate { name, file, loaded: OnceCell::new() });
        Ok(Self { files, workflows: workflows.collect() })
    }

    /// What settings call each, and its file.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.workflows.iter().map(|it| (it.name.as_str(), it.file.as_str()))
    }
}

impl WorkflowCatalog for RunnableWorkflows<'_> {
    fn names(&self) -> Vec<String> {
        self.workflows.iter().map(|workflow| workflow.name.clone()).collect()
    }

    fn load(&self, name: Option<&str>) -> Option<Vec<&Workflow>> {
        let named = self.workflows.iter().filter(|it| name.is_none_or(|name| it.name == name));
        let load = |file: &str| check::load_unproved(file, self.files).ok();
        named.map(|it| it.loaded.get_or_init(|| load(&it.file)).as_deref()).collect()
    }
}
