//! `run` and `sh`.

use super::isolation::Rights;
use super::recovery::{TEMPORARY_CHECKOUT, restored_message};
use super::{Assignment, Completion, Executor};
use crate::engine::machine::{CommandCall, Reply};
use crate::host::agents::tools::STORE_VARIABLE;
use crate::host::process::{Exit, Finished, Job};
use crate::language::spec::Fault;
use crate::runtime::{Result, StepFile};
use crate::shared::text::{one_line, tail};

const MOST_CAPTURED_MIB: usize = 16;
/// How many characters of each stream go into `last.message`.
const MESSAGE_TAIL: usize = 4000;

impl Executor<'_> {
    pub(super) async fn command(
        &self,
        task: &Assignment,
        call: &CommandCall,
    ) -> Result<Completion> {
        let (Some(at), Some(workspace)) = (&call.at, self.workspace()) else {
            return Ok(self.run_program(task, call).await?.into());
        };
        let (repo, journal) = (workspace.repo(), workspace.path(TEMPORARY_CHECKOUT));
        let begun = repo.tree(at).and_then(|tree| repo.begin_temporary_checkout(&tree, &journal));
        let reply = match begun {
            Ok(()) => self.run_program(task, call).await,
            Err(error) => Err(error.into()),
        };
        let patch = self.run.step_path(task.task, StepFile::Undone);
        let ended = repo.end_temporary_checkout(&journal, &patch, false);
        let has_dropped = ended.map_err(|cause| self.broke(cause))?;
        let notes = Vec::from_iter(has_dropped.then(|| restored_message(&patch)));
        Ok(Completion::Done { reply: reply?, notes })
    }

    pub(super) async fn run_program(&self, task: &Assignment, call: &CommandCall) -> Result<Reply> {
        let rights = if call.unconfined { Rights::Unconfined } else { Rights::Usual };
        let (sandbox, _folder) = self.sandbox(rights)?.unzip();
        let relay = sandbox.as_ref().map(|_| self.relay()).transpose()?;
        let relay = relay.map(|relay| relay.address().to_string_lossy().into_owned());
        let mut arguments = call.arguments.iter().map(Into::into);
        let step = [
            ("WF_RUN", Some(self.run.id)),
            ("WF_STATE", Some(&task.state)),
            ("WF_ITEM", task.item.as_deref()),
            (STORE_VARIABLE, relay.as_deref()),
        ];
        let step = step.into_iter().filter_map(|(name, value)| Some((name.into(), value?.into())));
        let job = Job {
            program: arguments.next().unwrap_or_default(),
            args: arguments.collect(),
            dir: self.repo().root().to_owned(),
            env: step.chain(call.env.iter().cloned()).collect(),
            stdin: call.stdin.clone().map(String::into_bytes),
            timeout: call.timeout,
            idle: None,
            log: Some(self.run.step_path(task.task, StepFile::Output)),
            unlogged: None,
            keep: if call.captured { MOST_CAPTURED_MIB << 20 } else { 64 << 10 },
            sandbox,
        };
        let mut on_line = |line: &[u8]| {
            let start = String::from_utf8_lossy(&line[..line.len().min(800)]);
            self.progress.action(task.task, &one_line(&start, 200));
        };
        let finished = self.supervisor.run(job, &mut on_line).await;
        self.workspace().map_or(Ok(()), |it| it.repair()).map_err(|cause| self.broke(cause))?;
        Ok(match finished {
            Ok(finished) => reply(call, &finished),
            Err(error) => Reply::error(error.to_string()),
        })
    }
}

fn reply(call: &CommandCall, Finished { exit, stdout, stderr }: &Finished) -> Reply {
    let tails = [stdout, stderr].map(|stream| tail(&stream.text, MESSAGE_TAIL));
    let printed = tails.into_iter().filter(|tail| !tail.is_empty());
    let message = printed.collect::<Vec<_>>().join("\n");
    let code = match *exit {
        Exit::Code(code) => code,
        Exit::Signal(signal) => 128 + signal,
        Exit::TimedOut | Exit::Silent => {
            let limit = humantime::format_duration(call.timeout.unwrap_or_default());
            let message = format!("the command was still running after {limit}\n{message}");
            return Reply::fault(Fault::Timeout, message.trim_end());
        }
    };
    match call.captured {
        true if stdout.cut || stderr.cut => Reply::error(format!(
            "the command printed more than the {MOST_CAPTURED_MIB} MiB that a result can hold"
        )),
        true => Reply::exited(code.into(), &stdout.text, &stderr.text, message),
        false => Reply::exited(code.into(), "", "", message),
    }
}
