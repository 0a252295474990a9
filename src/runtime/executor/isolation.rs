//! Which runs are isolated, and the sandbox of each of their steps.

use std::env;

use super::Executor;
use super::relay::Relay;
use crate::host::git::GitError;
use crate::host::sandbox::{self, Sandbox};
use crate::host::workspace::{Access, StepFolder, Workspace};
use crate::language::spec::{StepKind, Workflow};
use crate::runtime::setup::Isolation;
use crate::runtime::{Result, RunError};

/// A workflow with no agent, `queue` or `at=` runs only what the person wrote, on their files as they are.
pub(in crate::runtime) fn is_needed(workflow: &Workflow) -> bool {
    let workflows = workflow.with_callees();
    let mut steps = workflows.iter().flat_map(|workflow| workflow.steps());
    workflow.base.is_some()
        || steps.any(|step| match &step.kind {
            StepKind::Agent(_) | StepKind::Queue(_) => true,
            StepKind::Command(command) => command.at.is_some(),
            _ => false,
        })
}

pub(in crate::runtime) fn check(workflow: &Workflow, isolation: &Isolation) -> Result<()> {
    match sandbox::enforcement() {
        Err(lack) if is_needed(workflow) && !isolation.is_unconfined => {
            Err(RunError::CannotConfine(lack))
        }
        _ => Ok(()),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rights {
    ReadOnly,
    Usual,
    Unconfined,
}

impl Executor<'_> {
    /// There is none for a run that works in place.
    pub(super) fn sandbox(&self, rights: Rights) -> Result<Option<(Sandbox, StepFolder)>> {
        Ok(self.workspace().map(|workspace| self.sandbox_in(&workspace, rights)).transpose()?)
    }

    pub(super) fn sandbox_in(
        &self,
        workspace: &Workspace,
        rights: Rights,
    ) -> Result<(Sandbox, StepFolder), GitError> {
        let Isolation { is_unconfined, may_write, pass_env, closed, .. } =
            &self.setup.borrow().isolation;
        let listed = env::var_os("WF_MAY_WRITE").unwrap_or_default();
        let listed = env::split_paths(&listed).filter_map(|path| std::path::absolute(path).ok());
        let may_write: Vec<_> = may_write.iter().cloned().chain(listed).collect();
        let access = Access {
            is_read_only: rights == Rights::ReadOnly,
            may_write: &may_write,
            pass_env,
            closed,
        };
        let is_confined = self.is_isolated && !is_unconfined && rights != Rights::Unconfined;
        if rights != Rights::ReadOnly {
            workspace.touch_files_after_checkout_build()?;
        }
        let (mut sandbox, folder) = workspace.sandbox(is_confined.then_some(access))?;
        // With the tracker's login, an agent could direct its own run.
        let setup = self.setup.borrow();
        let forges = setup.issue.iter().flat_map(|_| sandbox::TRACKER_VARIABLES).map(String::from);
        sandbox.env.extend(forges.chain(setup.tracker.tokens.clone()).map(|name| (name, None)));
        // So could one that reaches a worker's Temporal server.
        let names = setup.remote.iter().flat_map(|_| env::vars_os());
        let names = names.filter_map(|(name, _)| name.into_string().ok());
        sandbox.env.extend(names.filter(|it| it.starts_with("TEMPORAL_")).map(|name| (name, None)));
        Ok((sandbox, folder))
    }

    /// Where steps reach the run, since they cannot open its store.
    pub(super) fn relay(&self) -> Result<&Relay> {
        if let Some(relay) = self.relay.get() {
            return Ok(relay);
        }
        let relay =
            Relay::start(self.run, self.workspaces.checkout.root()).map_err(RunError::System)?;
        Ok(self.relay.get_or_init(|| relay))
    }
}
