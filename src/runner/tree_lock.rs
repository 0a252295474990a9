//! One run at a time in a work tree.

use std::fs;
use std::time::Duration;

use super::recovery::{bring_files_back, put_aside, put_tree_back};
use super::{Progress, Result, RunError};
use crate::git::Repo;
use crate::machine::Event;
use crate::spec::Workflow;
use crate::store::{Lock, Store};

/// Takes the work tree for the run `id`. If its last holder was killed, what that run had put aside
/// comes back first, so that this one starts from the person's real files.
pub(super) fn take(repo: &Repo, id: &str, progress: &dyn Progress) -> Result<Lock> {
    let path = repo.git_dir().join("wf-work-tree.lock");
    let lock = Lock::try_take(&path)?;
    let holder = fs::read_to_string(&path).unwrap_or_default();
    let lock = lock
        .ok_or_else(|| RunError::TreeBusy { run: holder.clone(), tree: repo.root().to_owned() })?;
    let store = Store::new(repo.common_dir());
    let message = match store.open(Some(&holder)).and_then(|run| Ok((run.setup()?, run))) {
        // A run that has moved on left nothing here, and may be alive.
        Ok((setup, _)) if setup.work_tree != repo.root() => None,
        // Its own resume has dealt with the rest.
        Ok((_, earlier)) if holder == id => bring_files_back(&earlier, repo)?,
        Ok((setup, earlier)) => put_tree_back(&earlier, &setup, repo)?,
        // Only its database said which work tree the files belong in.
        Err(error) if error.is_damage() => put_aside(&store.folder(&holder)?).map(|aside| {
            format!(
                "The run `{holder}` is damaged, and was stopped in a step. Files that are missing from the work tree may be in {}",
                aside.display()
            )
        }),
        _ => None,
    };
    if let Some(message) = message {
        progress.event(&Event::Note { message });
    }
    fs::write(&path, id).map_err(RunError::System)?;
    Ok(lock)
}

/// Like [`take`], but waits while another run has it, or until `go_on` objects.
pub(super) async fn wait_for(
    repo: &Repo,
    id: &str,
    progress: &dyn Progress,
    go_on: impl Fn() -> Result<()>,
) -> Result<Lock> {
    let mut awaited = None;
    loop {
        match take(repo, id, progress) {
            Err(RunError::TreeBusy { run, tree }) if awaited.as_ref() != Some(&run) => {
                let message =
                    format!("Waiting for the run `{run}`, which is at work in {}.", tree.display());
                progress.event(&Event::Note { message });
                awaited = Some(run);
            }
            Err(RunError::TreeBusy { .. }) => {}
            taken => return taken,
        }
        go_on()?;
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

/// Runs that move into worktrees only pass through the tree that they share, so they take turns.
pub(super) fn takes_turns(workflow: &Workflow) -> bool {
    super::launch::has_step(workflow, "git/worktree")
}
