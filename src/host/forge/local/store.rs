//! The local forge's pull requests: one JSON file each, in the remote's git directory.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::sleep;

use super::broken;
use super::check::CheckResult;
use crate::host::forge::{Check, CheckState, ForgeError, Proposal, Result, State};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct PullRecord {
    pub state: State,
    pub title: String,
    pub body: String,
    pub branch: String,
    pub base: String,
    pub head: String,
    #[serde(default)]
    pub draft: bool,
    #[serde(default)]
    pub labels: BTreeSet<String>,
    /// The check's last result.
    pub checked: Option<CheckResult>,
    /// Each head that was squashed, and its new commit. Noted before the base moves.
    pub squashes: Vec<(String, String)>,
}

impl PullRecord {
    pub fn new(proposal: &Proposal<'_>, head: &str) -> PullRecord {
        PullRecord {
            state: State::Open,
            title: proposal.title.into(),
            body: proposal.body.into(),
            branch: proposal.branch.into(),
            base: proposal.base.into(),
            head: head.into(),
            draft: proposal.is_draft,
            labels: BTreeSet::new(),
            checked: None,
            squashes: Vec::new(),
        }
    }

    /// What is known of `command` on the present head.
    pub fn check(&self, command: &str) -> Check {
        let checked = self.checked.as_ref();
        let (state, summary) =
            match checked.filter(|it| it.head == self.head && it.command == command) {
                Some(it) if it.passed => (CheckState::Passed, it.output.clone()),
                Some(it) => (CheckState::Failed, it.output.clone()),
                None => (CheckState::Pending, "it has not run on this head".into()),
            };
        Check { name: "check".into(), url: String::new(), summary, state }
    }
}

/// Holds the forge's lock, which the system drops when its holder dies.
pub(super) struct PullStore {
    folder: PathBuf,
    _lock: File,
}

impl PullStore {
    pub async fn lock(folder: PathBuf) -> Result<PullStore> {
        let lock = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join("lock")));
        let lock = lock.map_err(|cause| broken(&folder, cause))?;
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(PullStore { folder, _lock: lock }),
                Err(TryLockError::WouldBlock) => sleep(Duration::from_millis(20)).await,
                Err(TryLockError::Error(cause)) => return Err(broken(&folder, cause)),
            }
        }
    }

    pub fn numbers(&self) -> Result<Vec<u64>> {
        let entries = fs::read_dir(&self.folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let number =
            |entry: &fs::DirEntry| entry.file_name().to_str()?.strip_suffix(".json")?.parse().ok();
        let entries = entries.map_err(|cause| broken(&self.folder, cause))?;
        Ok(entries.iter().filter_map(number).collect())
    }

    pub fn read(&self, number: u64) -> Result<PullRecord> {
        let path = self.path(number);
        let text = fs::read_to_string(&path).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => {
                ForgeError::Broken(format!("there is no pull request #{number}"))
            }
            _ => broken(&path, cause),
        })?;
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|cause| broken(&path, cause))
    }

    /// The file is replaced whole or not at all.
    pub fn write(&self, number: u64, record: &PullRecord) -> Result<()> {
        let (draft, path) = (self.folder.join("draft"), self.path(number));
        let write = || {
            let mut file = File::create(&draft)?;
            file.write_all(&serde_json::to_vec_pretty(record)?)?;
            file.sync_all()?;
            fs::rename(&draft, &path)
        };
        write().map_err(|cause| broken(&path, cause))
    }

    pub fn url(&self, number: u64) -> String {
        format!("file://{}", self.path(number).display())
    }

    fn path(&self, number: u64) -> PathBuf {
        self.folder.join(format!("{number}.json"))
    }
}
