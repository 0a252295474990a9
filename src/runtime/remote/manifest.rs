//! The table of contents of a saved run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::engine::machine::TaskId;
use crate::host::archive::{Archive, Push};
use crate::host::git::{RepoImage, RepoPath};
use crate::host::workspace::Image;
use crate::runtime::executor::Location;
use crate::runtime::store::Status;
use crate::runtime::{Result, RunError};

pub(super) const MANIFEST: &str = "manifest.json";
/// The folder of the database's parts. One large file would be refused by some git hosts.
pub(super) const DATABASE: &str = "database";
pub(super) const PACKS: &str = "objects/pack";
/// The latest report that was too large for the history.
pub(super) const REPORT: &str = "report.json";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Manifest {
    pub key: String,
    /// The commit that the run began at. The packs have what is newer.
    pub start: String,
    pub claim: Option<Claim>,
    /// There is none while the run can go on.
    pub ended: Option<Status>,
    pub checkout: RepoImage,
    /// By the folder that has their ignored files.
    pub workspaces: BTreeMap<String, Image>,
    /// Why each of these has work that its image lacks.
    pub unsaved: BTreeMap<String, String>,
    /// The tips that were pushed, by name.
    pub branches: BTreeMap<String, String>,
    /// Whether the run's own branch has all its work.
    pub is_on_branch: bool,
}

/// A worker's hold on the run.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Claim {
    /// The worker's copy of the run has the same.
    pub id: String,
    pub epoch: u64,
    pub worker: String,
}

pub(super) fn item_name(location: Location, id: TaskId) -> String {
    format!("{}/items/{id}", location.name())
}

impl Manifest {
    pub fn read(archive: &Archive, commit: &str) -> Result<Manifest> {
        let missing = || RunError::Usage(format!("the commit {commit} is no saved run"));
        Ok(serde_json::from_slice(&archive.read(commit, MANIFEST)?.ok_or_else(missing)?)?)
    }

    /// Makes this the manifest of the run `id`, whose latest save is `tip`, and gives the new save.
    pub fn push(&self, archive: &Archive, id: &str, tip: &str) -> Result<String> {
        let edits = [(RepoPath::new(MANIFEST), Some(serde_json::to_vec(self)?.into()))];
        let commit = archive.commit(Some(tip), &[], &edits.into())?;
        match archive.push(id, Some(tip), &commit, &[])? {
            Push::Done => Ok(commit),
            _ => Err(RunError::Overtaken(id.into())),
        }
    }

    pub fn items_of(&self, location: Location) -> impl Iterator<Item = TaskId> {
        let names = self.workspaces.keys().chain(self.unsaved.keys());
        names.filter_map(move |name| {
            let id = name.rsplit('/').next()?.parse().ok()?;
            (*name == item_name(location, id)).then_some(id)
        })
    }

    /// Why no other worker can take the run over.
    pub fn why_pinned(&self) -> Option<String> {
        let (claim, reason) = self.claim.as_ref().zip(self.unsaved.values().next())?;
        let worker = &claim.worker;
        Some(format!("Its latest work is only on the worker {worker}, and is not saved. {reason}"))
    }
}
