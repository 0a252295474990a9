//! Checks a settings file against the workflows that can be run here.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use super::recognise::is_part;
use super::{Validated, discover};
use crate::frontends::cli::{Result, Session};
use crate::language::spec::{Files, Workflow};
use crate::language::{bundled, check};
use crate::runtime::settings::{self, WorkflowCatalog};

/// The repository's workflows and the bundled ones, each loaded when it is first needed.
pub(in crate::frontends::cli) struct RunnableWorkflows<'a> {
    cwd: &'a Path,
    workflows: Vec<Candidate>,
}

struct Candidate {
    name: String,
    file: String,
    loaded: OnceCell<Option<Arc<Workflow>>>,
}

impl<'a> RunnableWorkflows<'a> {
    pub fn find(session: &'a Session) -> Result<Self> {
        let mut team = session.team_workflows();
        team.retain(|(_, file)| !is_part(&session.cwd.join(file)));
        let is_free = |name: &str| team.iter().all(|(used, _)| used != name);
        let bundled = bundled::workflow_names().filter_map(bundled::workflow);
        let others = discover::all(session)?.into_iter().chain(bundled);
        let others = others.map(|file| (settings::workflow_name(&file), file));
        let all = others.filter(|(name, _)| is_free(name)).chain(team.iter().cloned());
        let workflows = all.map(|(name, file)| Candidate { name, file, loaded: OnceCell::new() });
        Ok(Self { cwd: &session.cwd, workflows: workflows.collect() })
    }
}

impl WorkflowCatalog for RunnableWorkflows<'_> {
    fn names(&self) -> Vec<String> {
        self.workflows.iter().map(|workflow| workflow.name.clone()).collect()
    }

    fn load(&self, name: Option<&str>) -> Option<Vec<&Workflow>> {
        let named = self.workflows.iter().filter(|it| name.is_none_or(|name| it.name == name));
        let load = |file: &str| check::load_unproved(file, Files::Disk(self.cwd)).ok();
        named.map(|it| it.loaded.get_or_init(|| load(&it.file)).as_deref()).collect()
    }
}

/// There is nothing to report if there is no such file.
pub(super) fn check(session: &Session, path: &Path) -> Result<Option<Validated>> {
    let diagnostics = match session.config(path) {
        Ok(None) => return Ok(None),
        Ok(Some(config)) => config.check(&RunnableWorkflows::find(session)?, &session.root()),
        Err(diagnostics) => diagnostics,
    };
    Ok(Some(Validated { name: session.shown(path), checked: None, diagnostics }))
}

pub(in crate::frontends::cli) fn committed(session: &Session) -> Result<Option<Validated>> {
    check(session, &session.root().join(settings::COMMITTED))
}

/// The committed file, or the personal one.
pub(super) fn is_settings(path: &Path) -> bool {
    path.ends_with(settings::COMMITTED) || path.ends_with(".git/wf/config.kdl")
}
