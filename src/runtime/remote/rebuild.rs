//! Making a saved run's clone, store and workspaces on a worker.

use super::home::Home;
use super::manifest::{Manifest, PACKS, item_name};
use super::mirror::unpack;
use crate::host::archive::Archive;
use crate::host::delivery::IGNORED;
use crate::host::git::{Repo, disk};
use crate::host::workspace::Workspace;
use crate::runtime::Result;
use crate::runtime::executor::{Location, Workspaces};
use crate::runtime::store::{Run, WriteBatch};

/// `source` is the worker's own clone, which has the commit `tip` of the run `id`.
pub(super) fn rebuild(
    source: &Archive,
    home: &Home,
    id: &str,
    tip: &str,
    manifest: &Manifest,
) -> Result<()> {
    home.clear()?;
    let archive = {
        let _alone = source.lock()?;
        source.fetch_branches()?;
        source.clone_for(id, &home.root)?
    };
    let (checkout, dir) = (&archive.repo, home.store().place(id));
    unpack(&archive, None, tip, &dir)?;
    checkout.add_packs(&dir.join(PACKS))?;
    manifest.checkout.restore(checkout)?;
    checkout.complete_clone(&source.repo)?;
    let mut pending = checkout.submodules()?;
    while let Some((_, nested)) = pending.pop() {
        pending.extend(nested.submodules()?);
        nested.add_packs(&dir.join(PACKS))?;
    }
    let run = home.store().open(Some(id))?;
    run.forget_last_worker()?;
    rebuild_workspaces(&run, checkout, manifest)
}

fn rebuild_workspaces(run: &Run, checkout: &Repo, manifest: &Manifest) -> Result<()> {
    let (workspaces, mut setup) =
        (Workspaces { journal: run, checkout: checkout.clone() }, run.setup()?);
    for location in [Location::Own, Location::Worktree] {
        // The save may have come in the middle of a step that makes or removes one.
        let image = manifest.workspaces.get(location.name());
        let image = image.filter(|_| location.root(&setup).is_some());
        let (Some(image), Some(work)) = (image, workspaces.work(location)?) else {
            disk::remove(&location.work_folder(&run.dir))?;
            location.clear(&mut setup);
            continue;
        };
        let root = Workspace::fresh_root(checkout);
        let workspace = Workspace::create(&root, checkout, checkout, workspaces.owner()?)?;
        image.restore(&workspace, &run.dir.join(location.name()).join(IGNORED))?;
        for id in manifest.items_of(location) {
            let (name, item) = (item_name(location, id), workspace.open_item(id, "")?);
            let ignored = run.dir.join(&name).join(IGNORED);
            manifest.workspaces.get(&name).map_or(Ok(()), |it| it.restore(&item, &ignored))?;
        }
        work.move_to(&workspace)?;
        location.set_root(&mut setup, &root);
        location.worktree(&setup).map_or(Ok(()), |worktree| worktree.link(&workspace))?;
    }
    Ok(run.commit(WriteBatch { setup: Some(&setup), ..WriteBatch::default() })?)
}
