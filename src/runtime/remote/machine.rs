//! The machine as a run's Temporal workflow holds it. It is pure, so a history replays.

use std::collections::VecDeque;

use super::{Checkpoint, Finished, Position, Replies};
use crate::engine::machine::{Action, Input, Machine, Phase, TaskId};
use crate::language::check::{self, Checked};

pub struct RunMachine {
    workflow: Checked,
    machine: Machine,
    position: Position,
    /// The latest replies, which only the history has if the worker is lost.
    unsaved: VecDeque<Finished>,
}

/// A task that needs a worker. A question needs none.
#[derive(Clone)]
pub struct Step {
    pub task: TaskId,
    pub label: String,
}

impl RunMachine {
    /// With the steps to start.
    pub fn new(checkpoint: Checkpoint) -> Result<(Self, Vec<Step>), String> {
        let Checkpoint { file, files, machine, open, position } = checkpoint;
        let workflow = check::reopen(&file, &files).map_err(|found| found.render(false))?;
        let steps = open.into_iter().map(|(task, label)| Step { task, label }).collect();
        Ok((Self { workflow, machine, position, unsaved: VecDeque::new() }, steps))
    }

    /// Takes the replies that are new, and gives the steps that follow from them.
    pub fn advance(&mut self, Replies { earlier, finished, saved }: Replies) -> Vec<Step> {
        let mut steps: Vec<Step> = Vec::new();
        for done in finished.into_iter().skip(self.position.seen.saturating_sub(earlier)) {
            let input = Input::Reply(done.task, done.reply.clone());
            let tasks = self.machine.transition(&self.workflow, input).tasks.into_iter();
            let tasks = tasks.filter(|task| !matches!(task.action, Action::Ask(_)));
            steps.extend(tasks.map(|task| Step { task: task.id, label: task.step }));
            self.unsaved.push_back(done);
            self.position.seen += 1;
        }
        let most = self.position.seen.saturating_sub(saved);
        self.unsaved.drain(..self.unsaved.len().saturating_sub(most));
        steps
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.machine.phase(), Phase::Ended { .. })
    }

    pub fn position(&self) -> Position {
        self.position.clone()
    }

    pub fn into_unsaved(self) -> Vec<Finished> {
        self.unsaved.into()
    }
}
