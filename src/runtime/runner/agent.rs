//! One call of an agent, inside the guard that enforces its role.

use std::collections::BTreeMap;
use std::time::Duration;

use super::backoff::{BoundAgent, hold_after};
use super::context::{Context, Performed};
use super::isolation::Rights;
use super::recovery::{GUARD, undone};
use super::{Result, RunError};
use crate::engine::machine::{AgentAnswer, AgentCall, AgentReply, Reply, Session, Task, TaskId};
use crate::host::agents::{Agent, Ending, Request, Tools};
use crate::host::git::GitError;
use crate::host::scope::{Changes, Guard};
use crate::host::workspace::Workspace;
use crate::language::spec::Fault;
use crate::runtime::store::{CallEnd, Pause, StepFile};
use crate::shared::text::one_line;

/// A vendor's program prints nothing while its agent runs a long test suite.
const DEFAULT_IDLE: Duration = Duration::from_secs(20 * 60);
const CUT_SHORT: &str = "\n\n# An earlier try\n\nAn earlier try at this was cut short. What it \
                         did in the files still stands, so look at that and go on from there.\n";

/// The agents that are at work now. They share one tree, and so one guard.
#[derive(Default)]
pub(super) struct Team {
    guard: Option<Guard>,
    /// With the violation that was found while each was working, if any.
    working: BTreeMap<TaskId, Option<String>>,
}

impl Context<'_> {
    /// There is nothing to reply if a usage limit or an outage has put the call off.
    pub(super) async fn call_agent(
        &self,
        task: &Task,
        call: &AgentCall,
        player: &BoundAgent,
        pause: &mut Pause,
    ) -> Result<Option<Performed>> {
        let (agent, name) = (&player.agent, player.agent.to_string());
        let dir = self.run.call_folder(task.id, None);
        let aside = self.run.call_folder(task.id, Some(pause.calls));
        if pause.calls > 0 && !aside.exists() {
            std::fs::rename(&dir, aside).map_err(RunError::System)?;
        }
        std::fs::create_dir_all(&dir).map_err(RunError::System)?;
        let begun = pause.conversation.take().filter(|(with, _)| *with == name);
        let begun = begun.map(|(_, session)| session);
        let cut_short = if begun.is_some() || pause.changed { CUT_SHORT } else { "" };
        let continues = begun.or(call.continues.clone());
        let (key, agent_context) = self.run.begin_agent_step(task.id, call.continues.as_deref())?;
        let program = std::env::current_exe().map_err(RunError::System)?;
        let system = [
            Some(call.system_prompt(&self.run.brief()?)),
            agent_context.lessons(),
            Some(Agent::tool_guide(Some(agent), task.nested)),
        ];
        let is_vendor = !matches!(agent, Agent::Cmd(_) | Agent::Replay(_));
        let workspace = self.workspace().ok_or(RunError::Git(GitError::Stopped))?;
        let rights = match (call.unconfined, call.writes.is_empty()) {
            (true, _) => Rights::Unconfined,
            (false, true) => Rights::ReadOnly,
            (false, false) => Rights::Usual,
        };
        workspace.unshare_matching(&call.hidden)?;
        let (mut sandbox, folder) = self.sandbox_in(&workspace, rights)?;
        let agent = &agent.with_paths(&mut |path| workspace.reach(&mut sandbox, path));
        let request = Request {
            run: self.run.id.clone(),
            state: task.state.clone(),
            role: call.role.clone(),
            item: task.item.clone(),
            work_tree: sandbox.seen(workspace.root()),
            root: workspace.root().to_owned(),
            checkout: self.places.checkout.root().to_owned(),
            dir: folder.path(),
            lasting: workspace.path("agents"),
            conversations: self.run.conversations(),
            transcript: self.run.step_path(task.id, StepFile::Transcript(None)),
            sandbox: Some(sandbox),
            tools: Tools { program, store: self.relay()?.address(), key },
            system: system.into_iter().flatten().collect::<Vec<_>>().join("\n\n"),
            prompt: agent_context.with_comments(&call.prompt) + cut_short,
            schema: call.schema.clone(),
            read_only: call.writes.is_empty(),
            timeout: call.timeout,
            idle: call.idle.or(is_vendor.then_some(DEFAULT_IDLE)),
            spent: continues.as_ref().map(|it| self.run.session_usage(it)).transpose()?.flatten(),
            session: continues.clone().unwrap_or_else(|| uuid::Uuid::new_v4().to_string()),
            continues: continues.is_some(),
            earlier: if agent.is_replay() {
                self.run.agent_calls(player.is_fallback)?
            } else {
                Vec::new()
            },
        };

        std::fs::write(
            self.run.step_path(task.id, StepFile::Prompt(None)),
            format!("{}\n\n---\n\n{}", request.system, request.prompt),
        )
        .map_err(RunError::System)?;

        // Without its guard no step may be judged, so a failure here stops the run and is no fault.
        self.join_team(&workspace, task.id, call).map_err(|cause| self.broke(cause))?;
        let id = self.run.begin_call(task, &call.role, player.is_fallback)?;
        let answer = agent
            .call(&request, &self.supervisor, &|line| self.progress.action(task.id, line))
            .await;
        let finished = matches!(answer.ending, Ending::Answered { .. });
        let session = answer.session.unwrap_or(request.session);
        let (usage, cooldown) = (answer.usage, hold_after(&answer.ending, player, pause));
        let (agent, cooldown) = (name.clone(), cooldown.as_ref());
        let end = CallEnd { id, agent, session: &session, usage, answered: finished, cooldown };
        self.run.end_call(task, &call.role, end)?;
        let (changes, violation) =
            self.leave_team(&workspace, task.id, call).map_err(|cause| self.broke(cause))?;
        pause.calls += 1;
        pause.changed |= !changes.within.is_empty();
        if let Some(moved) = changes.head_moved {
            self.note(format!(
                "{moved} That was undone, and the files were judged as they stood."
            ))?;
        }

        let result = match (violation, answer.ending) {
            (Some(violation), _) => Err((Fault::Violation, violation)),
            (None, Ending::Answered { text, json }) => Ok(AgentAnswer { text, json }),
            (None, Ending::Failed(reason)) => Err((Fault::Error, reason)),
            (None, Ending::TimedOut) => {
                let limit = humantime::format_duration(call.timeout.unwrap_or_default());
                Err((Fault::Timeout, format!("the agent was still at work after {limit}")))
            }
            (None, Ending::Silent) => {
                let limit = humantime::format_duration(request.idle.unwrap_or_default());
                Err((Fault::Timeout, format!("the agent printed nothing for {limit}")))
            }
            (None, Ending::Unusable(message)) => return Ok(Some(Reply::Halt { message }.into())),
            (None, Ending::UsageLimit { .. } | Ending::Outage(_)) => {
                let has_work = !cut_short.is_empty() && request.continues
                    || !changes.within.is_empty()
                    || usage.is_some_and(|usage| usage.output_tokens > 0);
                pause.conversation = (answer.resumable && has_work).then_some((name, session));
                return Ok(None);
            }
        };
        let session = Session { id: session, resumable: answer.resumable, finished };
        Ok(Some(
            Reply::Agent(AgentReply { answer: result, changed: pause.changed, session }).into(),
        ))
    }

    pub(super) fn broke(&self, cause: RunError) -> RunError {
        match cause {
            RunError::Broke { .. } => cause,
            _ => RunError::Broke { id: self.run.id.clone(), cause: Box::new(cause) },
        }
    }

    fn join_team(&self, workspace: &Workspace, task: TaskId, call: &AgentCall) -> Result<()> {
        let mut team = self.team.borrow_mut();
        let guard = match team.guard.take() {
            Some(guard) => guard,
            None => Guard::begin(workspace.repo(), &workspace.path(GUARD))?,
        };
        team.guard.insert(guard).hide(&call.hidden)?;
        team.working.insert(task, None);
        Ok(())
    }

    /// What the agent changed, and the violation that voids its step, if there is one.
    fn leave_team(
        &self,
        workspace: &Workspace,
        task: TaskId,
        call: &AgentCall,
    ) -> Result<(Changes, Option<String>)> {
        let Team { guard, working } = &mut *self.team.borrow_mut();
        workspace.repair()?;
        let patch = self.run.step_path(task, StepFile::Undone);
        let changes = guard
            .as_mut()
            .map(|guard| guard.enforce(&call.writes, &patch))
            .transpose()?
            .unwrap_or_default();
        if !changes.strays.is_empty() {
            // Nothing says which of several agents it was, and the others may have read the change.
            let who = if working.len() > 1 {
                "an agent that worked in parallel".into()
            } else {
                format!("`{}`", call.role)
            };
            let message = format!(
                "{who} changed files outside its write scope:\n{}\n{}",
                list(&changes.strays),
                undone(workspace.root(), &patch)
            );
            working.values_mut().for_each(|violation| add_to(violation, &message));
        }
        self.run.save_edits(task, &changes.edits)?;
        let violation = working.remove(&task).flatten();
        guard.take_if(|_| working.is_empty()).map(Guard::end).transpose()?;
        Ok((changes, violation))
    }
}

fn add_to(violation: &mut Option<String>, message: &str) {
    *violation = Some(violation.take().map_or(message.into(), |earlier| earlier + "\n" + message));
}

/// File names as a Markdown list of bounded length.
pub(super) fn list(files: &[String]) -> String {
    const MOST: usize = 50;
    let shown = |file: &String| {
        if file.contains(char::is_control) { format!("{file:?}") } else { one_line(file, 300) }
    };
    let mut lines: Vec<String> =
        files.iter().take(MOST).map(|file| format!("- {}", shown(file))).collect();
    if files.len() > MOST {
        lines.push(format!("- …and {} more", files.len() - MOST));
    }
    lines.join("\n")
}
