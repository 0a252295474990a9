//! One call of an agent.

use std::fs;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::isolation::Rights;
use super::scopes::Violation;
use super::{Assignment, Completion, Executor, JournalEntry};
use crate::engine::machine::{AgentAnswer, AgentCall, AgentReply, Reply, Session};
use crate::host::agents::{Agent, CallSite, Ending, Request, Tools};
use crate::host::git::GitError;
use crate::language::spec::Fault;
use crate::runtime::backoff::{BoundAgent, CallEnd, Pause};
use crate::runtime::{Result, RunError, StepFile};
use crate::shared::Usage;

/// A vendor's program prints nothing while its agent runs a long test suite.
const DEFAULT_IDLE: Duration = Duration::from_secs(20 * 60);

/// What the run adds to the machine's request, for one call.
#[derive(Debug, Serialize, Deserialize)]
pub(in crate::runtime) struct AgentContext {
    pub bound: BoundAgent,
    /// With this, the agent's tools reach the run.
    pub key: String,
    pub system: String,
    pub prompt: String,
    /// The conversation to go on with, and what it has spent.
    pub continues: Option<String>,
    pub earlier_usage: Option<Usage>,
    /// Whether an earlier call of this task was cut short in the middle of its work.
    pub was_cut_short: bool,
    /// The run's finished calls, if the agent is a replay.
    pub earlier: Vec<CallSite>,
    pub pause: Pause,
}

impl Executor<'_> {
    pub(super) async fn agent(
        &self,
        assignment: &Assignment,
        call: &AgentCall,
        context: &AgentContext,
    ) -> Result<Completion> {
        let (task, mut pause) = (assignment.task, context.pause.clone());
        let workspace = self.workspace().ok_or(RunError::Git(GitError::Stopped))?;
        let rights = match (call.unconfined, call.writes.is_empty()) {
            (true, _) => Rights::Unconfined,
            (false, true) => Rights::ReadOnly,
            (false, false) => Rights::Usual,
        };
        workspace.unshare_matching(&call.hidden)?;
        let (mut sandbox, folder) = self.sandbox_in(&workspace, rights)?;
        let agent =
            context.bound.agent.with_paths(&mut |path| workspace.path_for_step(&mut sandbox, path));
        let is_vendor = !matches!(agent, Agent::Cmd(_) | Agent::Replay(_));
        let program = std::env::current_exe().map_err(RunError::System)?;
        let request = Request {
            run: self.run.id.to_owned(),
            state: assignment.state.clone(),
            role: call.role.clone(),
            item: assignment.item.clone(),
            work_tree: sandbox.visible_path(workspace.root()),
            root: workspace.root().to_owned(),
            checkout: self.workspaces.checkout.root().to_owned(),
            dir: folder.path(),
            persistent_dir: workspace.path("agents"),
            conversations: self.run.conversations(),
            transcript: self.run.step_path(task, StepFile::Transcript(None)),
            sandbox: Some(sandbox),
            tools: Tools { program, store: self.relay()?.address(), key: context.key.clone() },
            servers: self.setup.borrow().servers.get(&call.role).cloned().unwrap_or_default(),
            system: context.system.clone(),
            prompt: context.prompt.clone(),
            schema: call.schema.clone(),
            read_only: call.writes.is_empty(),
            writes: call.writes.clone(),
            timeout: call.timeout,
            idle: call.idle.or(is_vendor.then_some(DEFAULT_IDLE)),
            earlier_usage: context.earlier_usage,
            session: context.continues.clone().unwrap_or_else(|| uuid::Uuid::new_v4().to_string()),
            continues: context.continues.is_some(),
            earlier: context.earlier.clone(),
        };
        self.save_prompt(assignment, context).map_err(RunError::System)?;

        // Without its guard no step may be judged, so a failure here stops the run and is no fault.
        self.enter_scope(&workspace, task, call).map_err(|cause| self.broke(cause))?;
        let on_action = |line: &str| self.progress.action(task, line);
        let answer = agent.call(&request, &self.supervisor, &on_action).await;
        let finished = matches!(answer.ending, Ending::Answered { .. });
        let (name, session) =
            (context.bound.agent.to_string(), answer.session.unwrap_or(request.session));
        let was_turned_away = matches!(
            answer.ending,
            Ending::UsageLimit { .. } | Ending::Outage(_) | Ending::Unusable(_)
        );
        let has_output = answer.usage.is_some_and(|usage| usage.output_tokens > 0);
        let end = CallEnd {
            role: call.role.clone(),
            agent: name.clone(),
            session: session.clone(),
            usage: answer.usage.map(|usage| self.setup.borrow().prices.fill_in(&name, usage)),
            may_have_cost: has_output || !was_turned_away,
            cooldown: pause.cooldown_after(&answer.ending, &context.bound),
        };
        self.record(JournalEntry::CallEnded(task, end))?;
        let scope = self.leave_scope(&workspace, task, call);
        let (changed, Violation { messages, strays }) = scope.map_err(|cause| self.broke(cause))?;
        pause.calls += 1;
        pause.changed |= changed;

        let timeout = |what, limit: Option<Duration>| {
            let limit = humantime::format_duration(limit.unwrap_or_default());
            Err((Fault::Timeout, format!("the agent {what} {limit}")))
        };
        let violation = (!messages.is_empty()).then(|| messages.join("\n"));
        let result = match (violation, answer.ending) {
            (Some(violation), _) => Err((Fault::Violation, violation)),
            (None, Ending::Answered { text, json }) => Ok(AgentAnswer { text, json }),
            (None, Ending::Failed(reason)) => Err((Fault::Error, reason)),
            (None, Ending::TimedOut) => timeout("was still at work after", call.timeout),
            (None, Ending::Silent) => timeout("printed nothing for", request.idle),
            (None, Ending::Unusable(message)) => return Ok(Reply::Halt { message }.into()),
            (None, Ending::UsageLimit { .. } | Ending::Outage(_)) => {
                let has_work = context.was_cut_short && request.continues || changed || has_output;
                pause.conversation = (answer.resumable && has_work).then_some((name, session));
                return Ok(Completion::Postponed(pause));
            }
        };
        let session = Session { id: session, resumable: answer.resumable, finished };
        Ok(Reply::Agent(AgentReply { answer: result, changed: pause.changed, strays, session })
            .into())
    }

    /// The files of the task's earlier call make room first.
    fn save_prompt(&self, assignment: &Assignment, context: &AgentContext) -> std::io::Result<()> {
        let (task, calls) = (assignment.task, context.pause.calls);
        let [latest, earlier] = [None, Some(calls)].map(|call| self.run.call_folder(task, call));
        if calls > 0 && !earlier.exists() {
            fs::rename(&latest, earlier)?;
        }
        fs::create_dir_all(latest)?;
        let text = format!("{}\n\n---\n\n{}", context.system, context.prompt);
        fs::write(self.run.step_path(task, StepFile::Prompt(None)), text)
    }
}
