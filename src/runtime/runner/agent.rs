//! An agent task, over as many calls as usage limits, outages and spending caps make of it.

use std::time::{Duration, SystemTime};

use super::stop::notify;
use super::{Runner, TaskEnd, prompt};
use crate::engine::machine::{AgentCall, Reply, Task};
use crate::runtime::backoff::{BoundAgent, Cooldown, Pause, Wait};
use crate::runtime::executor::{Activity, Assignment, Completion};
use crate::runtime::store::{RunStatus, Status};
use crate::runtime::{Result, RunError};

/// The run's listeners do not hear of a shorter wait.
const NOTIFY_AFTER: Duration = Duration::from_secs(60);

impl Runner<'_> {
    pub(super) async fn agent(&self, task: &Task, call: &AgentCall) -> Result<TaskEnd> {
        // Before a call is counted or its prompt is made, since this may take long, or fail.
        if let Err(message) = self.executor.prepare().await? {
            return Ok(TaskEnd::Done(Reply::Halt { message }, Vec::new()));
        }
        let (run, role) = (self.run, &call.role);
        let mut pause = run.pauses()?.remove(&task.id).unwrap_or_default();
        loop {
            pause.wait = None;
            self.wait_for_allowance(task, Some(&pause)).await?;
            let (caps, cooldowns) = (self.executor.setup.borrow().caps.clone(), run.cooldowns()?);
            let cooldown = |bound: &BoundAgent| cooldowns.get(&bound.agent.to_string());
            let candidates = self.candidates(call)?;
            let Some(first) = candidates.first() else {
                let message = RunError::NoAgent(format!("`{role}`")).to_string();
                return Ok(TaskEnd::Done(Reply::Halt { message }, Vec::new()));
            };
            let cause = cooldown(first).map_or("", |cooldown| &cooldown.reason);
            // Nothing is awaited from here until the call is counted, so no other can slip in.
            let reached = caps.reached(&run.spending()?, self.clock.seconds());
            if !reached.is_empty() {
                run.pause(task.id, &pause)?;
                let held_up = cooldown(first).filter(|it| it.until > SystemTime::now());
                let reasons = reached.into_iter().map(|cap| cap.reason);
                let reasons: Vec<_> = reasons.chain(held_up.map(|it| it.reason.clone())).collect();
                return Ok(TaskEnd::Parked(reasons.join("\n")));
            }
            let now = SystemTime::now();
            let has_tries =
                |it: &&BoundAgent| pause.outages[usize::from(it.is_fallback)] <= caps.outages;
            let free_at = |it: &&BoundAgent| cooldown(it).map_or(now, |it| it.until.max(now));
            let Some(bound) = candidates.iter().filter(has_tries).min_by_key(free_at) else {
                run.pause(task.id, &Pause { outages: [0; 2], ..pause })?;
                // The person's resume is the next try, with no backoff before it.
                candidates.iter().try_for_each(|it| run.clear_cooldown(&it.agent.to_string()))?;
                let why = format!("`{role}` has given up waiting for an outage to end. {cause}");
                return Ok(TaskEnd::Parked(why));
            };
            if let Some(cooldown) = cooldown(bound).filter(|cooldown| cooldown.until > now) {
                self.announce_wait(task, call, cooldown, &mut pause).await?;
                return Ok(TaskEnd::Delayed(cooldown.until));
            }
            if bound.is_fallback && call.continues.is_none() {
                self.executor.note(format!("`{role}` falls back on {}. {cause}", bound.agent))?;
            }
            let context = prompt::context(run, task, call, bound.clone(), pause)?;
            run.begin_call(task, role, bound.is_fallback)?;
            self.report_spending()?;
            let activity = Activity::Agent(call.clone().into(), context.into());
            let completion = self.executor.execute(&Assignment::new(task, activity)).await?;
            self.report_spending()?;
            pause = match completion {
                Completion::Done { reply, notes } => return Ok(TaskEnd::Done(reply, notes)),
                Completion::Postponed(pause) => pause,
            };
            run.pause(task.id, &pause)?;
        }
    }

    /// The role's agent, then its fallback. A conversation goes on only with the one that began it.
    fn candidates(&self, call: &AgentCall) -> Result<Vec<BoundAgent>> {
        let setup = self.executor.setup.borrow();
        let mut candidates = Vec::new();
        for (agents, is_fallback) in [(&setup.agents, false), (&setup.fallbacks, true)] {
            let agent = agents.get(&call.role).cloned();
            candidates.extend(agent.map(|agent| BoundAgent { agent, is_fallback }));
        }
        if let (Some(session), 2) = (&call.continues, candidates.len()) {
            let is_with_fallback = self.run.is_with_fallback(session)?;
            candidates.retain(|bound| bound.is_fallback == is_with_fallback);
        }
        Ok(candidates)
    }

    async fn announce_wait(
        &self,
        task: &Task,
        call: &AgentCall,
        Cooldown { until, reason }: &Cooldown,
        pause: &mut Pause,
    ) -> Result<()> {
        let time = humantime::format_rfc3339_seconds(*until).to_string();
        let wait = Wait { role: call.role.clone(), until: time, reason: reason.clone() };
        let (message, action) = (wait.to_string(), format!("waiting until {}", wait.until));
        pause.wait = Some(wait);
        self.run.pause(task.id, pause)?;
        self.save_clock()?;
        let executor = &self.executor;
        executor.note(message.clone())?;
        executor.progress.action(task.id, &action);
        if *until > SystemTime::now() + NOTIFY_AFTER {
            let (setup, state) = (executor.setup.borrow().clone(), Some(task.state.as_str()));
            let status = RunStatus::new(Status::Running, message);
            notify(self.run, &setup, state, &status, &executor.supervisor, executor.progress).await;
        }
        Ok(())
    }
}
