//! The local forge's check: one command, in a fresh clone of a pull request's head.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::broken;
use super::repository::Repository;
use crate::host::forge::{ForgeError, Result};
use crate::host::process::{Exit, Job};
use crate::host::sandbox::state_folder;
use crate::host::workspace::StepFolder;
use crate::shared::text::tail;

const MOST_OUTPUT: usize = 4000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct CheckResult {
    pub head: String,
    pub command: String,
    pub passed: bool,
    pub output: String,
}

/// `None` if `time` ran out first.
pub(super) async fn run(
    repository: &Repository<'_>,
    command: &str,
    head: &str,
    time: Option<Duration>,
) -> Result<Option<CheckResult>> {
    let context = repository.context;
    let (mut sandbox, folder) =
        (context.sandbox)().map_err(|cause| ForgeError::Broken(cause.to_string()))?.unzip();
    let parent = folder.as_ref().map_or_else(std::env::temp_dir, StepFolder::path);
    let clone = tempfile::Builder::new().prefix("wf-check-").tempdir_in(&parent);
    let clone = clone.map_err(|cause| broken(&parent, cause))?;
    repository.check_out(head, clone.path()).await?;
    if let Some(rules) = sandbox.as_mut().and_then(|sandbox| sandbox.rules.as_mut()) {
        // The check is of the clone, and has no business in the workspace.
        rules.writable.retain(|path| !path.starts_with(state_folder()) || *path == parent);
    }
    // One stream keeps the output in order. A hook's variables would aim git at the work tree.
    let script = r#"unset $(git rev-parse --local-env-vars); exec sh -c "$0" 2>&1"#;
    let job = Job {
        dir: clone.path().into(),
        timeout: time,
        sandbox,
        ..context.job("sh", ["-c", script, command])
    };
    let finished = match context.run(job).await {
        Err(ForgeError::Outage(_)) => return Ok(None),
        finished => finished?,
    };
    let output = tail(&finished.stdout.text, MOST_OUTPUT);
    Ok(Some(CheckResult {
        head: head.into(),
        command: command.into(),
        passed: finished.exit == Exit::Code(0),
        output: format!("`{command}` {}.\n\n{output}", finished.exit).trim_end().into(),
    }))
}
