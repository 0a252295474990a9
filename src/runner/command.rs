//! `run` and `sh`.

use std::path::Path;

use super::context::{Context, Performed};
use super::recovery::DETOUR;
use super::{Result, RunError};
use crate::machine::{CommandCall, Reply, Task};
use crate::process::{Exit, Finished, Job, one_line, tail};
use crate::spec::Fault;
use crate::store::StepFile;

const MOST_CAPTURED_MIB: usize = 16;
/// How many characters of each stream go into `last.message`.
const MESSAGE_TAIL: usize = 4000;

impl Context<'_> {
    pub(super) async fn command(&self, task: &Task, call: &CommandCall) -> Result<Performed> {
        let Some(at) = &call.at else { return Ok(self.run_program(task, call).await.into()) };
        let journal = self.run.dir.join(DETOUR);
        let reply: Result<Reply> =
            match self.repo().tree(at).and_then(|tree| self.repo().run_at(&tree, &journal)) {
                Ok(()) => Ok(self.run_program(task, call).await),
                Err(error) => Err(error.into()),
            };
        let dropped =
            self.repo().come_back(&journal, false).map_err(|cause| self.broke(cause.into()))?;
        let mut performed = Performed::from(reply?);
        if let Some(saved) = dropped {
            let patch = self.run.step_path(task.id, StepFile::Undone);
            std::fs::rename(saved, &patch).map_err(RunError::System)?;
            performed.notes.push(put_back(&patch));
        }
        Ok(performed)
    }

    async fn run_program(&self, task: &Task, call: &CommandCall) -> Reply {
        let mut arguments = call.arguments.iter().map(Into::into);
        let step = [
            ("WF_RUN", Some(&self.run.id)),
            ("WF_STATE", Some(&task.state)),
            ("WF_ITEM", task.item.as_ref()),
        ];
        let step =
            step.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?.clone())));
        let job = Job {
            program: arguments.next().unwrap_or_default(),
            args: arguments.collect(),
            dir: self.repo().root().to_owned(),
            env: step.chain(call.env.iter().cloned()).collect(),
            stdin: call.stdin.clone().map(String::into_bytes),
            timeout: call.timeout,
            idle: None,
            log: Some(self.run.step_path(task.id, StepFile::Output)),
            keep: if call.captured { MOST_CAPTURED_MIB << 20 } else { 64 << 10 },
        };
        let mut on_line = |line: &[u8]| {
            self.progress.action(
                task.id,
                &one_line(&String::from_utf8_lossy(&line[..line.len().min(800)]), 200),
            );
        };
        match self.supervisor.run(job, &mut on_line).await {
            Ok(finished) => reply(call, &finished),
            Err(error) => Reply::fault(Fault::Error, error.to_string()),
        }
    }
}

pub(super) fn put_back(patch: &Path) -> String {
    format!(
        "Files that changed while the command ran were put back. The changes are in {}",
        patch.display()
    )
}

fn reply(call: &CommandCall, Finished { exit, stdout, stderr }: &Finished) -> Reply {
    let tails = [stdout, stderr].map(|stream| tail(&stream.text, MESSAGE_TAIL));
    let message = tails
        .iter()
        .map(|tail| tail.trim_end())
        .filter(|tail| !tail.is_empty())
        .collect::<Vec<_>>()
        .join("\n");
    let code = match *exit {
        Exit::Code(code) => code,
        Exit::Signal(signal) => 128 + signal,
        Exit::TimedOut | Exit::Silent => {
            let limit = humantime::format_duration(call.timeout.unwrap_or_default());
            return Reply::fault(
                Fault::Timeout,
                format!("the command was still running after {limit}\n{message}").trim_end(),
            );
        }
    };
    match call.captured {
        true if stdout.cut || stderr.cut => Reply::fault(
            Fault::Error,
            format!(
                "the command printed more than the {MOST_CAPTURED_MIB} MiB that a result can hold"
            ),
        ),
        true => Reply::exited(code.into(), &stdout.text, &stderr.text, message),
        false => Reply::exited(code.into(), "", "", message),
    }
}
