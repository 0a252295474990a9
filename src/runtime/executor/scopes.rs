//! Holding agents to their write scopes.

use std::collections::BTreeMap;

use super::recovery::{GUARD, undone_message};
use super::{Executor, JournalEntry};
use crate::engine::machine::{AgentCall, TaskId};
use crate::host::scope::Guard;
use crate::host::workspace::Workspace;
use crate::runtime::{Result, StepFile};

/// The agents that are at work now. They share one tree, and so one guard.
#[derive(Default)]
pub(super) struct ActiveAgents {
    guard: Option<Guard>,
    /// The violations that were found while each was working.
    violations: BTreeMap<TaskId, Violation>,
}

#[derive(Default)]
pub(super) struct Violation {
    pub messages: Vec<String>,
    pub strays: Vec<String>,
}

impl Executor<'_> {
    pub(super) fn enter_scope(
        &self,
        workspace: &Workspace,
        task: TaskId,
        call: &AgentCall,
    ) -> Result<()> {
        let mut agents = self.site.agents.borrow_mut();
        let guard = match agents.guard.take() {
            Some(guard) => guard,
            None => Guard::begin(workspace.repo(), &workspace.path(GUARD))?,
        };
        agents.guard.insert(guard).hide(&call.hidden)?;
        agents.violations.insert(task, Violation::default());
        if !call.writes.is_empty() {
            workspace.agent_begins()?;
        }
        Ok(())
    }

    /// Whether the agent left changes, and the violation that voids its step, if there is one.
    pub(super) fn leave_scope(
        &self,
        workspace: &Workspace,
        task: TaskId,
        call: &AgentCall,
    ) -> Result<(bool, Violation)> {
        let ActiveAgents { guard, violations } = &mut *self.site.agents.borrow_mut();
        if violations.len() <= 1 {
            workspace.agents_ended()?;
        }
        workspace.repair()?;
        let patch = self.run.step_path(task, StepFile::Undone);
        let changes = guard.as_mut().map(|guard| guard.enforce(&call.writes, &patch));
        let changes = changes.transpose()?.unwrap_or_default();
        workspace.note_nested_changes(&changes.nested)?;
        if !changes.out_of_scope.is_empty() {
            // Nothing says which of several agents it was, and the others may have read the change.
            let who = match violations.len() {
                ..=1 => format!("`{}`", call.role),
                _ => "an agent that worked in parallel".into(),
            };
            let undone = undone_message(&changes.out_of_scope, workspace.root(), &patch);
            let message = format!("{who} changed files outside its write scope:\n{undone}");
            for found in violations.values_mut() {
                found.messages.push(message.clone());
                found.strays.extend(changes.out_of_scope.iter().cloned());
            }
        }
        self.record(JournalEntry::Edits(task, changes.edits))?;
        let found = violations.remove(&task).unwrap_or_default();
        guard.take_if(|_| violations.is_empty()).map(Guard::end).transpose()?;
        if let Some(moved) = changes.head_moved {
            self.note(moved + " That was undone, and the files were judged as they stood.")?;
        }
        Ok((!changes.within.is_empty(), found))
    }
}
