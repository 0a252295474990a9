//! An agent task, over as many calls as usage limits, outages and caps make of it.

use std::time::{Duration, SystemTime};

use super::context::{Context, Performed};
use super::stop::notify;
use super::{Result, RunError};
use crate::engine::machine::{AgentCall, Event, Reply, Task};
use crate::host::agents::{Agent, Ending};
use crate::host::secrets::SECRETS;
use crate::runtime::store::{Cooldown, Pause, RunStatus, Status, Wait, WriteBatch};
use crate::shared::text::one_line;

const LONGEST_BACKOFF: Duration = Duration::from_secs(30 * 60);
/// No vendor's limit lasts longer than a week, so a later reset is tried before it is believed.
const LONGEST_WAIT: Duration = Duration::from_secs(8 * 24 * 60 * 60);
/// Timers stand still while a laptop sleeps, so the wall clock is read this often.
const LONGEST_SLEEP: Duration = Duration::from_secs(10);
/// The run's listeners do not hear of a shorter wait.
const WORTH_TELLING: Duration = Duration::from_secs(60);

pub(super) enum Progressed {
    Done(Box<Performed>),
    /// The task stays open, for a resume to take up. The text says why.
    Parked(String),
}

/// Who makes a call.
pub(super) struct BoundAgent {
    pub agent: Agent,
    pub is_fallback: bool,
}

impl Context<'_> {
    pub(super) async fn agent(&self, task: &Task, call: &AgentCall) -> Result<Progressed> {
        let mut pause = self.run.pauses()?.remove(&task.id).unwrap_or_default();
        let done = |performed: Performed| Ok(Progressed::Done(Box::new(performed)));
        loop {
            pause.wait = None;
            let (caps, cooldowns) = (self.setup.borrow().caps.clone(), self.run.cooldowns()?);
            let cooldown = |player: &BoundAgent| cooldowns.get(&player.agent.to_string());
            let mut players = self.players(call)?;
            let Some(first) = players.first() else {
                let message = RunError::NoAgent(format!("`{}`", call.role)).to_string();
                return done(Reply::Halt { message }.into());
            };
            let trouble =
                cooldown(first).map(|cooldown| cooldown.reason.clone()).unwrap_or_default();
            // Nothing is awaited from here until the call is counted, so no other can slip in.
            let reached = caps.reached(&self.run.spending()?, self.clock.seconds());
            if !reached.is_empty() {
                self.run.pause(task.id, &pause)?;
                let reasons: Vec<String> = reached.into_iter().map(|cap| cap.reason).collect();
                return Ok(Progressed::Parked(reasons.join("\n")));
            }
            players.retain(|it| pause.outages[usize::from(it.is_fallback)] <= caps.outages);
            let now = SystemTime::now();
            let free_at = |player: &BoundAgent| {
                cooldown(player).map_or(now, |cooldown| cooldown.until.max(now))
            };
            let Some(player) = players.iter().min_by_key(|player| free_at(player)) else {
                self.run.pause(task.id, &Pause { outages: [0; 2], ..pause })?;
                // The person's resume is the next try, with no backoff before it.
                let mut tried = self.players(call)?.into_iter();
                tried.try_for_each(|player| self.run.clear_cooldown(&player.agent.to_string()))?;
                let role = &call.role;
                return Ok(Progressed::Parked(format!(
                    "`{role}` has given up waiting for an outage to end. {trouble}"
                )));
            };
            if let Some(cooldown) = cooldown(player).filter(|cooldown| cooldown.until > now) {
                self.wait_out(task, call, cooldown, &mut pause).await?;
                continue;
            }
            if player.is_fallback && call.continues.is_none() {
                self.note(format!("`{}` falls back on {}. {trouble}", call.role, player.agent))?;
            }
            match self.call_agent(task, call, player, &mut pause).await? {
                Some(performed) => return done(performed),
                None => self.run.pause(task.id, &pause)?,
            }
        }
    }

    /// The role's agent, then its fallback. A conversation goes on only with the one that began it.
    fn players(&self, call: &AgentCall) -> Result<Vec<BoundAgent>> {
        let setup = self.setup.borrow();
        let both = [(&setup.agents, false), (&setup.fallbacks, true)].into_iter();
        let mut players: Vec<BoundAgent> = both
            .filter_map(|(agents, is_fallback)| {
                Some(BoundAgent { agent: agents.get(&call.role)?.clone(), is_fallback })
            })
            .collect();
        if let (Some(session), 2) = (&call.continues, players.len()) {
            let is_with_fallback = self.run.is_with_fallback(session)?;
            players.retain(|player| player.is_fallback == is_with_fallback);
        }
        Ok(players)
    }

    async fn wait_out(
        &self,
        task: &Task,
        call: &AgentCall,
        Cooldown { until, reason }: &Cooldown,
        pause: &mut Pause,
    ) -> Result<()> {
        let wait = Wait {
            role: call.role.clone(),
            until: humantime::format_rfc3339_seconds(*until).to_string(),
            reason: reason.clone(),
        };
        let (message, action) = (wait.to_string(), format!("waiting until {}", wait.until));
        pause.wait = Some(wait);
        self.run.pause(task.id, pause)?;
        self.note(message.clone())?;
        self.progress.action(task.id, &action);
        if *until > SystemTime::now() + WORTH_TELLING {
            let (setup, run_status) =
                (self.setup.borrow().clone(), RunStatus::new(Status::Running, message));
            notify(
                self.run,
                &setup,
                Some(&task.state),
                &run_status,
                &self.supervisor,
                self.progress,
            )
            .await;
        }
        let sleep = async {
            while let Ok(left) = until.duration_since(SystemTime::now()) {
                tokio::time::sleep(left.min(LONGEST_SLEEP)).await;
            }
        };
        self.clock.resting(sleep).await;
        Ok(())
    }

    pub(super) fn note(&self, message: String) -> Result<()> {
        let events = &[Event::Note { message }];
        let worked = Some(self.clock.seconds());
        self.run.commit(WriteBatch { events, worked, ..WriteBatch::default() })?;
        self.progress.events(events);
        Ok(())
    }
}

/// How long to leave an agent alone, if this ending is no fault of the step's.
pub(super) fn hold_after(
    ending: &Ending,
    player: &BoundAgent,
    pause: &mut Pause,
) -> Option<Cooldown> {
    let now = SystemTime::now();
    let backoff =
        |tries: u32| now + Duration::from_secs(4u64.saturating_pow(tries)).min(LONGEST_BACKOFF);
    let outages = &mut pause.outages[usize::from(player.is_fallback)];
    let (until, what, reason) = match ending {
        Ending::UsageLimit { reset, reason } => {
            let reset = reset.filter(|reset| *reset > now);
            let reset = reset.map(|reset| reset.clamp(backoff(0), now + LONGEST_WAIT));
            (reset.unwrap_or(backoff(pause.calls)), "is at its usage limit", reason)
        }
        Ending::Outage(reason) => {
            *outages += 1;
            (backoff(*outages - 1), "has an outage", reason)
        }
        _ => return None,
    };
    let reason = one_line(&SECRETS.mask(reason), 300);
    Some(Cooldown { until, reason: format!("{} {what}: {reason}", player.agent) })
}
