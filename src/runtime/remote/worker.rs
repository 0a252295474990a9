//! What `wf-temporal` needs of the clone in which it serves.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::home::{Home, worker_folder};
use super::manifest::{Manifest, REPORT};
use super::protocol::task_queue;
use super::session::SESSION;
use super::{RELEASE, Reference};
use crate::host::archive::Archive;
use crate::host::git::{At, disk};
use crate::host::process;
use crate::runtime::lock::Lock;
use crate::runtime::settings::RemoteSettings;
use crate::runtime::{Project, Result, RunError};

pub struct Worker {
    archive: Archive,
    settings: RemoteSettings,
    lock: Option<Lock>,
}

impl Worker {
    /// In the clone of the current folder.
    pub fn here() -> Result<Worker, String> {
        let open = || {
            let project = Project::at(".".as_ref())?;
            let settings = project.require_remote_settings()?;
            Result::<_>::Ok(Worker { archive: project.archive()?, settings, lock: None })
        };
        open().map_err(RunError::describe)
    }

    /// Makes this process the clone's one worker, and gives its name. That lasts as long as its disk.
    pub fn take_office(&mut self) -> Result<String, String> {
        let mut take = || {
            let dir = worker_folder(&self.archive.repo)?;
            self.lock = Lock::try_take(&dir.join("lock")).at(&dir)?;
            if self.lock.is_none() {
                return Err(RunError::Usage("another `wf worker` is at work in this clone".into()));
            }
            // Every run would fail here.
            self.archive.tip("none")?;
            let host = nix::unistd::gethostname().unwrap_or_default();
            let new =
                format!("{}-{:.6}", host.display(), uuid::Uuid::new_v4().simple().to_string());
            let name: String = disk::load(&dir.join("name"))?.unwrap_or(new);
            Ok(disk::save(&dir.join("name"), &name).map(|()| name)?)
        };
        take().map_err(RunError::describe)
    }

    /// As the settings name it.
    pub fn queue(&self) -> &str {
        &self.settings.queue
    }

    pub fn timeout(&self) -> Duration {
        self.settings.timeout
    }

    /// The one for runs of this release.
    pub fn task_queue(&self) -> String {
        task_queue(self.queue(), RELEASE)
    }

    /// It reads a numbered [`Call`](super::Call) from each line, and prints [`Output`](super::Output).
    pub fn session(&self, wf: &Path, name: &str, logins: &[PathBuf]) -> Command {
        let mut command = process::command(wf);
        command.args([SESSION, name]).args(logins).current_dir(self.archive.repo.root());
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        command
    }

    /// The JSON of a report that was too large for the history.
    pub fn stored_report(&self, Reference { run, commit }: &Reference) -> Result<Vec<u8>, String> {
        let read = || {
            let report = self.archive.read(commit, REPORT).or_else(|_| {
                self.archive.lock().and_then(|_alone| self.archive.fetch(Some(run)))?;
                self.archive.read(commit, REPORT)
            });
            report?.ok_or_else(|| RunError::Usage(format!("the commit {commit} has no report")))
        };
        read().map_err(RunError::describe)
    }

    /// Removes this worker's copies of the runs that have ended or moved, unless only they have some work.
    pub fn sweep(&self) -> Result<(), String> {
        let sweep = || {
            let homes = Home::all_idle(&self.archive.repo)?;
            let homes: Vec<_> = homes.into_iter().map(|home| (home.tenant(), home.dir)).collect();
            let tips = self.archive.lock().and_then(|_alone| self.archive.fetch(None))?;
            for (tenant, place) in homes {
                let tip = tenant.as_ref().and_then(|tenant| tips.get(&tenant.run));
                let manifest = tip.map(|tip| Manifest::read(&self.archive, tip)).transpose()?;
                let is_needed = manifest.zip(tenant.as_ref()).is_some_and(|(manifest, tenant)| {
                    manifest.claim.is_some_and(|claim| claim.id == tenant.claim)
                        && (manifest.ended.is_none() || !manifest.unsaved.is_empty())
                });
                // A session may have moved in meanwhile.
                let home = Home::lock_at(&self.archive.repo, place)?.filter(|_| !is_needed);
                let home = home.filter(|home| home.tenant() == tenant);
                let run = tenant.filter(|_| tip.is_some()).map(|tenant| tenant.run);
                let is_spent = |home: &Home| !run.is_some_and(|id| home.has_repositories(&id));
                home.filter(is_spent).map_or(Ok(()), Home::remove)?;
            }
            Result::<_>::Ok(())
        };
        sweep().map_err(RunError::describe)
    }
}
