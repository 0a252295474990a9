//! Running the programs that a forge is reached through.

use std::error::Error;
use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use super::{ForgeError, Result};
use crate::host::process::{Exit, Finished, Job, Supervisor};
use crate::host::sandbox::Sandbox;
use crate::host::workspace::StepFolder;

const TIMEOUT: Duration = Duration::from_secs(120);
const MOST_OUTPUT: usize = 16 << 20;

type Confined = std::result::Result<Option<(Sandbox, StepFolder)>, Box<dyn Error>>;

/// Where a backend works from.
#[derive(Clone, Copy)]
pub(crate) struct ForgeContext<'a> {
    pub supervisor: &'a Supervisor,
    /// The root of the checkout.
    pub dir: &'a Path,
    /// Makes a sandbox for a command that runs an agent's code, if the run has one.
    pub sandbox: &'a dyn Fn() -> Confined,
}

impl<'a> ForgeContext<'a> {
    /// For work that runs no agent's code.
    pub fn unconfined(supervisor: &'a Supervisor, dir: &'a Path) -> Self {
        Self { supervisor, dir, sandbox: &|| Ok(None) }
    }

    /// A job in the work tree, with a time limit. Change its fields as needed.
    pub fn job(&self, program: &str, args: impl IntoIterator<Item = impl Into<OsString>>) -> Job {
        Job {
            program: program.into(),
            args: args.into_iter().map(Into::into).collect(),
            dir: self.dir.to_owned(),
            timeout: Some(TIMEOUT),
            keep: MOST_OUTPUT,
            ..Job::default()
        }
    }

    /// Runs a job, whatever its exit code. Running out of time is an outage.
    pub async fn run(&self, job: Job) -> Result<Finished> {
        let program = job.program.to_string_lossy().into_owned();
        match self.supervisor.run(job, &mut |_| ()).await {
            Ok(Finished { exit: Exit::TimedOut, .. }) => {
                Err(ForgeError::Outage(format!("`{program}` gave no answer in time")))
            }
            Ok(finished) => Ok(finished),
            Err(error) => Err(ForgeError::Broken(error.to_string())),
        }
    }

    /// A setting of the work tree's repository, unless it is unset or empty.
    pub(super) async fn setting(&self, key: &str) -> Result<Option<String>> {
        let found = self.run(self.job("git", ["config", "--get", key])).await?;
        Ok(Some(found.stdout.text.trim().to_owned()).filter(|value| !value.is_empty()))
    }
}
