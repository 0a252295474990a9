//! Saving a run to the git remote. Each save sends only what has changed since the last.

mod workspaces;

use std::collections::BTreeMap;
use std::time::{Duration, Instant, SystemTime};

use walkdir::WalkDir;

pub(super) use self::workspaces::{Site, Survey};
use super::manifest::{MANIFEST, Manifest};
use super::mirror::database_part;
use crate::engine::machine::Event;
use crate::host::archive::{Archive, BranchUpdate, Edits, Push};
use crate::host::git::{RepoPath, disk};
use crate::host::secrets::SECRETS;
use crate::runtime::store::{Run, STARTED, WriteBatch};
use crate::runtime::{Result, RunError};

const DATABASE_PART: usize = 128 << 10;
/// GitHub refuses a file of 100 MiB.
const LARGEST_LOG: u64 = 64 << 20;

pub(super) struct Saver<'a> {
    run: &'a Run,
    archive: Archive,
    pub manifest: Manifest,
    /// The latest save. There is none before the first.
    pub tip: Option<String>,
    pending: Edits,
    /// What has been saved of the run's folder: each file's size and time, and the database.
    stamps: BTreeMap<RepoPath, (u64, Option<SystemTime>)>,
    database: Vec<u8>,
    large_files: Vec<String>,
    /// When that was, and when the store had last changed then.
    saved: (Instant, String),
}

impl<'a> Saver<'a> {
    pub fn new(run: &'a Run, archive: Archive, manifest: Manifest, tip: Option<String>) -> Self {
        let (pending, stamps, database, large_files) = Default::default();
        let saved = (Instant::now(), String::new());
        Self { run, archive, manifest, tip, pending, stamps, database, large_files, saved }
    }

    pub fn put(&mut self, name: &str, bytes: Vec<u8>) {
        self.pending.insert(RepoPath::new(name), Some(bytes.into()));
    }

    /// How long ago the run was saved, if its store has changed since.
    pub fn lag(&self) -> Result<Option<Duration>> {
        Ok((self.run.updated()? != self.saved.1).then(|| self.saved.0.elapsed()))
    }

    /// Whether nobody else has saved the run since.
    pub fn is_latest(&self) -> Result<bool> {
        Ok(self.archive.tip(&self.run.id)? == self.tip)
    }

    /// On a worker, where all of Git LFS's files are the run's.
    pub fn save_with_large_files(&mut self) -> Result<()> {
        self.archive.push_large_files(&mut self.large_files)?;
        self.save()
    }

    /// After a failure, it can be tried again.
    pub fn save(&mut self) -> Result<()> {
        self.run.set_unsaved(self.manifest.why_pinned())?;
        let mut branches = self.new_branches();
        loop {
            let (updated, status) = (self.run.updated()?, self.run.status()?.status);
            self.manifest.ended = status.is_final().then_some(status);
            let mut manifest = self.manifest.clone();
            manifest.branches.extend(branches.iter().map(|it| (it.name.clone(), it.to.clone())));
            self.put(MANIFEST, serde_json::to_vec(&manifest)?);
            self.add_files()?;
            self.add_database()?;
            // The commits that the run begins with may not have been pushed.
            let first = self.tip.is_none().then(|| self.run.setup()).transpose()?;
            let first =
                first.map(|it| it.isolation.base.into_iter().chain([manifest.start.clone()]));
            let also: Vec<String> = first.into_iter().flatten().collect();
            let commit = self.archive.commit(self.tip.as_deref(), &also, &self.pending)?;
            match self.archive.push(&self.run.id, self.tip.as_deref(), &commit, &branches)? {
                Push::Done => {
                    (self.tip, self.manifest) = (Some(commit), manifest);
                    (self.pending, self.saved) = (Edits::new(), (Instant::now(), updated));
                    return Ok(());
                }
                Push::Overtaken => return Err(RunError::Overtaken(self.run.id.clone())),
                Push::BranchRefused(reason) => {
                    self.give_up(std::mem::take(&mut branches), &reason)?
                }
            }
        }
    }

    /// The run's own, which the checkout has had and the remote has not.
    fn new_branches(&self) -> Vec<BranchUpdate> {
        let own = format!("wf/{}", self.run.id);
        let update = |(name, tip): (&String, &String)| {
            let name = name.strip_prefix("refs/heads/")?;
            let from = self.manifest.branches.get(name).cloned();
            let is_own =
                name.strip_prefix(&own).is_some_and(|it| it.is_empty() || it.starts_with('-'));
            (is_own && from.as_ref() != Some(tip)).then(|| BranchUpdate {
                name: name.into(),
                from,
                to: tip.clone(),
            })
        };
        self.manifest.checkout.refs.iter().filter_map(update).collect()
    }

    /// Someone may have pushed to such a branch, or the remote may have rules against it.
    fn give_up(&mut self, branches: Vec<BranchUpdate>, reason: &str) -> Result<()> {
        let names: Vec<&str> = branches.iter().map(|it| it.name.as_str()).collect();
        let message = format!(
            "The git remote has refused {}, so take the work with `wf apply {}`:\n{reason}",
            names.join(" and "),
            self.run.id
        );
        let (mut setup, mut run_status) = (self.run.setup()?, self.run.status()?);
        setup.branch = None;
        run_status.message = [run_status.message.trim_end(), &message].join("\n\n").trim().into();
        self.manifest.is_on_branch = false;
        self.manifest.branches.extend(branches.into_iter().map(|it| (it.name, it.to)));
        Ok(self.run.commit(WriteBatch {
            setup: Some(&setup),
            run_status: run_status.status.is_final().then_some(&SECRETS.mask_within(run_status)?),
            events: &[Event::Note { message }],
            ..WriteBatch::default()
        })?)
    }

    /// What the views of a run read.
    fn add_files(&mut self) -> Result<()> {
        let dir = &self.run.dir;
        for top in ["tasks", "changes.diff", "setup.log", STARTED] {
            // Whole folders of an agent's stray files are put aside there.
            let is_kept = |it: &walkdir::DirEntry| it.path().extension() != Some("files".as_ref());
            for entry in WalkDir::new(dir.join(top)).into_iter().filter_entry(is_kept).flatten() {
                let (Ok(found), Ok(name)) = (entry.metadata(), entry.path().strip_prefix(dir))
                else {
                    continue;
                };
                let (name, stamp) = (RepoPath::of_path(name), (found.len(), found.modified().ok()));
                if !found.is_file()
                    || stamp.0 > LARGEST_LOG
                    || self.stamps.get(&name) == Some(&stamp)
                {
                    continue;
                }
                let bytes = disk::read(entry.path())?.unwrap_or_default();
                self.pending
                    .insert(name.clone(), Some(SECRETS.mask_bytes(&bytes).into_owned().into()));
                self.stamps.insert(name, stamp);
            }
        }
        Ok(())
    }

    fn add_database(&mut self) -> Result<()> {
        let (now, before) = (self.run.database()?, std::mem::take(&mut self.database));
        let mut earlier = before.chunks(DATABASE_PART);
        for (number, part) in now.chunks(DATABASE_PART).enumerate() {
            if earlier.next() != Some(part) {
                self.put(&database_part(number), part.to_vec());
            }
        }
        self.database = now;
        Ok(())
    }
}
