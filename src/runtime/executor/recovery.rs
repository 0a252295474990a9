//! What a stop in the middle of a step leaves to be dealt with.

use std::path::Path;

use super::{JournalEntry, Workspaces};
use crate::engine::machine::{Action, Task};
use crate::host::scope::Guard;
use crate::host::workspace::Workspace;
use crate::runtime::{Result, StepFile};
use crate::shared::glob::Globs;
use crate::shared::shell::quote_path;
use crate::shared::text::file_list;

/// In a workspace's private folder: the state of the tree before the agents that are at work.
pub(in crate::runtime) const GUARD: &str = "guard";
/// There too: the state of the tree before a command with `at=`.
pub(in crate::runtime) const TEMPORARY_CHECKOUT: &str = "detour";

impl Workspaces<'_> {
    /// Holds agents that were cut off to their write scopes, and brings back the files that were hidden or
    /// switched. It gives what the person is to be told.
    pub fn recover(&self, workspace: &Workspace, after_kill: bool) -> Result<Vec<String>> {
        let (unfinished, mut notes) = (self.journal.history()?.unfinished, Vec::new());
        let items = workspace.items().into_iter().map(|(id, item)| (Some(id), item));
        for (id, workspace) in items.chain([(None, workspace.clone())]) {
            let is_own = |task: &&Task| task.queued.as_ref().map(|item| item.id) == id;
            let tasks: Vec<&Task> = unfinished.iter().filter(is_own).collect();
            // The clone may have moved.
            id.map_or(Ok(()), |_| workspace.connect())?;
            notes.extend(self.recover_from(&tasks, &workspace, after_kill)?);
        }
        workspace.finish_landing()?;
        Ok(notes)
    }

    fn recover_from(
        &self,
        tasks: &[&Task],
        workspace: &Workspace,
        after_kill: bool,
    ) -> Result<Vec<String>> {
        let (repo, mut notes) = (workspace.repo(), Vec::new());
        workspace.agents_ended()?;
        workspace.repair()?;
        workspace.unlock()?;
        let agents = tasks.iter().filter_map(|task| match &task.action {
            Action::Agent(call) => Some((task.id, call)),
            _ => None,
        });
        let task = agents.clone().next().map(|(task, _)| task);
        let first = task.or(tasks.first().map(|it| it.id)).unwrap_or_default();
        let patch = self.journal.folder().step_path(first, StepFile::Undone);
        if let Some(mut guard) = Guard::reopen(repo, &workspace.path(GUARD))? {
            // With no such task, it was another run that was killed in this worktree.
            if let Some(task) = task {
                let scope = Globs::new(agents.flat_map(|(_, call)| call.writes.patterns()));
                let changes = guard.enforce(&scope, &patch)?;
                workspace.note_nested_changes(&changes.nested)?;
                self.journal.record(JournalEntry::Edits(task, changes.edits))?;
                if !changes.out_of_scope.is_empty() {
                    let lead =
                        "The agent step that was cut off had changes outside its write scope";
                    let undone = undone_message(&changes.out_of_scope, repo.root(), &patch);
                    notes.push(format!("{lead}:\n{undone}"));
                }
            }
            guard.end()?;
        }
        if repo.end_temporary_checkout(&workspace.path(TEMPORARY_CHECKOUT), &patch, after_kill)? {
            notes.push(restored_message(&patch));
        }
        Ok(notes)
    }
}

/// Lists the files whose changes were undone, and says where those have gone.
pub(super) fn undone_message(files: &[String], root: &Path, patch: &Path) -> String {
    let mut text = format!("{}\nThose changes were undone.", file_list(files));
    if patch.exists() {
        let (root, patch) = (quote_path(root), quote_path(patch));
        text += &format!(" To bring them back: git -C {root} apply {patch}");
    }
    let moved = patch.with_added_extension("files");
    if moved.exists() {
        text += &format!("\nWhat a patch cannot hold is in {}", moved.display());
    }
    text
}

pub(in crate::runtime) fn restored_message(patch: &Path) -> String {
    let patch = patch.display();
    format!("Files that changed while the command ran were put back. The changes are in {patch}")
}
