//! Noting what has changed in a run's workspaces, for the next save.

use std::collections::BTreeSet;

use super::Saver;
use crate::engine::machine::{Event, TaskId};
use crate::host::delivery::{IGNORED, RECORD};
use crate::host::git::{OrRefusal, PackFiles, RepoImage, RepoPath};
use crate::host::secrets::SECRETS;
use crate::host::workspace::{Image, Workspace};
use crate::runtime::Result;
use crate::runtime::executor::recovery::{GUARD, TEMPORARY_CHECKOUT};
use crate::runtime::executor::{Location, Workspaces};
use crate::runtime::remote::manifest::{PACKS, item_name};
use crate::runtime::setup::Setup;
use crate::runtime::store::{Status, WriteBatch};

const CHECKOUT: &str = "checkout";

/// The workspace of this item of a queue, or else the run's own.
pub(in crate::runtime::remote) type Site = Option<TaskId>;

/// Where something may have changed. No step is at work there.
pub(in crate::runtime::remote) struct Survey<'a> {
    pub covers: &'a dyn Fn(Site) -> bool,
    pub after_agent: bool,
    /// Only built-in steps change the branches of the checkout.
    pub after_builtin: bool,
}

impl Survey<'_> {
    pub const ALL: Survey<'static> =
        Survey { covers: &|_| true, after_agent: true, after_builtin: true };
}

impl Saver<'_> {
    /// Says whether anything has changed.
    pub fn capture(&mut self, setup: &Setup, survey: &Survey<'_>) -> Result<bool> {
        let before = self.manifest.clone();
        let workspaces = Workspaces { journal: self.run, checkout: self.archive.repo.clone() };
        for location in [Location::Own, Location::Worktree] {
            let (folder, workspace) = (location.name(), workspaces.workspace(location, setup)?);
            let items = workspace.as_ref().map(Workspace::items).unwrap_or_default();
            let mut sites: BTreeSet<Site> = items.iter().map(|(id, _)| Some(*id)).collect();
            sites.extend(before.items_of(location).map(Some).chain([None]));
            // Opening an item may have made its parent.
            let is_new = !items.is_empty() && !before.workspaces.contains_key(folder);
            sites.retain(|site| (survey.covers)(*site) || site.is_none() && is_new);
            for site in sites {
                let name = site.map_or(folder.into(), |id| item_name(location, id));
                let item = items.iter().find(|(id, _)| Some(*id) == site).map(|(_, item)| item);
                let Some(found) = site.map_or(workspace.as_ref(), |_| item) else {
                    self.forget(&name);
                    continue;
                };
                let work = site.is_none().then_some((&workspaces, location));
                let taken = self.take_image(&name, found, work, survey);
                self.note_outcome(&name, taken)?;
            }
        }
        if survey.after_builtin {
            let taken = self.take_checkout();
            self.note_outcome(CHECKOUT, taken)?;
        }
        Ok(self.manifest != before)
    }

    fn take_image(
        &mut self,
        name: &str,
        workspace: &Workspace,
        work: Option<(&Workspaces<'_>, Location)>,
        survey: &Survey<'_>,
    ) -> Result<OrRefusal<()>> {
        // Until the run is resumed, files may be hidden, or be those of another commit.
        if [GUARD, TEMPORARY_CHECKOUT].iter().any(|name| workspace.path(name).exists()) {
            return Ok(Err("A step was cut off there.".into()));
        }
        let (saved, written) = (&self.manifest.workspaces, self.run.written_files()?);
        let earlier = saved.get(name);
        let mut image = Image::of(workspace, &written, earlier.filter(|_| !survey.after_agent))?;
        let mut work = work.map(|(all, location)| all.work(location)).transpose()?.flatten();
        if let Some(work) = &mut work {
            // A stop has made the record itself, and with more care.
            if self.run.status()?.status == Status::Running || work.task != self.run.last_task()? {
                work.follow(&image);
            }
            image.keep(work.objects());
        }
        let has_same_files = earlier.is_some_and(|earlier| earlier.has_same_ignored_files(&image));
        if earlier != Some(&image) {
            match image.pack(
                workspace,
                &saved.values().collect::<Vec<_>>(),
                &self.manifest.start,
            )? {
                Ok(files) => self.add_packs(files),
                Err(reason) => return Ok(Err(reason)),
            }
        }
        if !has_same_files {
            let folder = RepoPath::new(name).join(IGNORED);
            self.pending.retain(|name, _| !name.is_within(&folder));
            let files = image.ignored_files(workspace)?.into_iter();
            self.pending.extend(files.map(|(name, file)| (folder.join(name.bytes()), Some(file))));
            self.pending.insert(folder, None);
        }
        if let Some(work) = work {
            self.put(&format!("{name}/{RECORD}"), serde_json::to_vec(&work)?);
        }
        self.manifest.workspaces.insert(name.into(), image);
        Ok(Ok(()))
    }

    fn take_checkout(&mut self) -> Result<OrRefusal<()>> {
        let (repo, remote, manifest) =
            (&self.archive.repo, self.archive.upstream(), &self.manifest);
        let tips = repo.tips(&["refs/heads", "refs/remotes"])?;
        let own = tips.iter().filter_map(|(tip, name)| {
            let tracking = (tip.clone(), remote.tracking(name.strip_prefix("refs/heads/")?));
            let is_known = manifest.checkout.refs.contains_key(name);
            (is_known || !tips.contains(&tracking)).then(|| (name.clone(), tip.clone()))
        });
        let mut image =
            RepoImage { head: repo.read_head()?, refs: own.collect(), ..RepoImage::default() };
        if image != manifest.checkout {
            let mut known = manifest.checkout.tips();
            known.extend(manifest.workspaces.values().flat_map(Image::tips));
            known.insert(manifest.start.clone());
            match image.pack(repo, &known)? {
                Ok(files) => self.add_packs(files),
                Err(leak) => return Ok(Err(leak)),
            }
            self.manifest.checkout = image;
        }
        let kept = self.archive.repo.kept_refs(&self.run.id)?;
        Ok(kept.first().map_or(Ok(()), |name| Err(format!("The work at {name} holds a secret."))))
    }

    fn add_packs(&mut self, files: PackFiles) {
        files.into_iter().for_each(|(name, bytes)| self.put(&format!("{PACKS}/{name}"), bytes));
    }

    fn forget(&mut self, name: &str) {
        self.manifest.unsaved.remove(name);
        if self.manifest.workspaces.remove(name).is_some() {
            let folder = RepoPath::new(name);
            self.pending.retain(|name, _| !name.is_within(&folder));
            self.pending.insert(folder, None);
        }
    }

    /// The run goes on without the save, since a later step may mend what stands in its way.
    fn note_outcome(&mut self, name: &str, taken: Result<OrRefusal<()>>) -> Result<()> {
        let Err(reason) = taken.unwrap_or_else(|error| Err(format!("{error}"))) else {
            self.manifest.unsaved.remove(name);
            return Ok(());
        };
        let reason = SECRETS.mask(&reason);
        if self.manifest.unsaved.insert(name.into(), reason.clone()).is_some() {
            return Ok(());
        }
        let message =
            format!("The workspace is not saved for now, so the run cannot move. {reason}");
        Ok(self
            .run
            .commit(WriteBatch { events: &[Event::Note { message }], ..WriteBatch::default() })?)
    }
}
