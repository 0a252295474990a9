//! What a stop in the middle of a step leaves to be dealt with.

use std::path::{Path, PathBuf};

use super::Result;
use super::agent::list;
use super::context::Context;
use super::keep_or_undo::{Answered, Decision, KeepOrUndo};
use crate::git::{Edit, Guard, Repo};
use crate::glob::Globs;
use crate::machine::{Action, AgentReply, Reply, Session, Task};
use crate::spec::Fault;
use crate::store::{OpenQuestion, Run, Setup, Status, StepFile};

/// In the run's folder: the state of the tree before the agents that are at work.
pub(super) const GUARD: &str = "guard";
/// In the run's folder: the state of the tree before a command with `at=`.
pub(super) const DETOUR: &str = "detour";

/// Ends what a killed run left going, and then calls [`bring_files_back`].
pub(super) fn put_tree_back(run: &Run, setup: &Setup, repo: &Repo) -> Result<Option<String>> {
    end_processes(run, setup);
    super::tampering::refuse_unsettled(run)?;
    bring_files_back(run, repo)
}

/// For those that a killed run had hidden or switched. There is a message if that overwrote anything.
pub(super) fn bring_files_back(run: &Run, repo: &Repo) -> Result<Option<String>> {
    unhide(run, repo)?;
    let patch = repo.come_back(&run.dir.join(DETOUR), true)?;
    Ok(patch.map(|patch| format!("The run `{}` had switched some files, which are now back. Later edits to them are in {}", run.id, patch.display())))
}

pub(super) fn end_processes(run: &Run, setup: &Setup) {
    if run.standing().is_ok_and(|standing| standing.status == Status::Running) {
        crate::process::sweep(&setup.tag);
    }
}

/// Where a step that never ended has left files, in the run's folder `dir`.
pub(super) fn put_aside(dir: &Path) -> Option<PathBuf> {
    let mut folders = [GUARD, DETOUR].into_iter().map(|name| dir.join(name));
    folders.find(|folder| folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()))
}

pub(super) fn unhide(run: &Run, repo: &Repo) -> Result<()> {
    Guard::reopen(repo, &run.dir.join(GUARD))?.map(|mut guard| guard.unhide()).transpose()?;
    Ok(())
}

/// For a run that is cancelled: what an unfinished agent step has changed stays, and is its round.
pub(super) fn give_up_guard(run: &Run, repo: &Repo) -> Result<()> {
    let Some(guard) = Guard::reopen(repo, &run.dir.join(GUARD))? else { return Ok(()) };
    let tasks = run.unfinished_tasks()?;
    let task = tasks.iter().find(|task| matches!(task.action, Action::Agent(_)));
    // A tree that git cannot read must not keep the run from ending.
    if let (Some(task), Ok(edits)) = (task, all_edits(&guard)) {
        run.keep_edits(task.id, &edits)?;
    }
    Ok(guard.end()?)
}

fn all_edits(guard: &Guard) -> Result<Vec<Edit>> {
    Ok(guard.inspect(&Globs::new(["**"]))?.edits)
}

/// What an interrupted agent step turns out to have left.
pub(super) enum Leftovers {
    Settled {
        note: Option<String>,
    },
    /// Changes that may be the agent's or the person's.
    Unclear(OpenQuestion),
}

impl Context<'_> {
    pub(super) fn leftovers(&self, tasks: &[Task], answered: Answered<'_>) -> Result<Leftovers> {
        let Some(mut guard) = Guard::reopen(&self.repo(), &self.run.dir.join(GUARD))? else {
            return Ok(Leftovers::Settled { note: None });
        };
        let agents = tasks.iter().filter_map(|task| {
            if let Action::Agent(call) = &task.action { Some((task.id, call)) } else { None }
        });
        let task = agents.clone().next().map_or(0, |(task, _)| task);
        let writes = Globs::new(agents.flat_map(|(_, call)| call.writes.patterns()));
        let mut changes = guard.inspect(&writes)?;
        let mut note = None;
        if !changes.strays.is_empty() || changes.head_moved.is_some() {
            let details =
                [list(&changes.strays), changes.head_moved.clone().unwrap_or_default()].join("\n");
            let question = KeepOrUndo {
                text: "An agent step was interrupted, and there are changes outside its write scope. They may be the agent's or yours. What should become of them?",
                details: details.trim(),
                if_kept: "Leave them as they are.",
                if_undone: "Save them as a patch, and undo them.",
            };
            note = Some(match question.decide(self.run, answered)? {
                Decision::Keep => {
                    changes.edits = all_edits(&guard)?;
                    format!("The person kept these changes:\n{}", question.details)
                }
                Decision::Undo => {
                    self.run.keep_round(task, &changes.edits)?;
                    let patch = self.run.step_path(task, StepFile::Undone);
                    guard.enforce(&writes, &patch)?;
                    self.undone(&patch)
                }
                Decision::Open(question) => {
                    self.run.keep_round(task, &all_edits(&guard)?)?;
                    return Ok(Leftovers::Unclear(question));
                }
            });
        }
        self.run.keep_edits(task, &changes.edits)?;
        guard.end()?;
        Ok(Leftovers::Settled { note })
    }
}

/// The reply to a task that was at work when `wf` stopped, unless it is safe to do again.
pub(super) fn interrupted(task: &Task) -> Option<Reply> {
    let message = "wf was stopped during this step".to_owned();
    match task.action {
        Action::Agent(_) => Some(Reply::Agent(AgentReply {
            answer: Err((Fault::Interrupted, message)),
            // It may have, and that rules out a silent second try.
            changed: true,
            session: Session::default(),
        })),
        Action::Command(_) => Some(Reply::fault(Fault::Interrupted, message)),
        Action::Ask(_) | Action::Builtin(_) => None,
    }
}
