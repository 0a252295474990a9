//! Looking after a run: cancelling it, resuming it, and saying how it stands.

use std::process::Stdio;
use std::time::{Duration, SystemTime};

use super::conversation::STATUS;
use super::poll::Poll;
use super::record::{Order, Record, Withdrawal};
use super::texts;
use crate::host::forge::{self, AnyForge, Forge, State};
use crate::host::tracker::Issue;
use crate::runtime::background::{self, SubmitError};
use crate::runtime::runner::BY_CTRL_C;
use crate::runtime::store::{Run, Status, StoreError, today};
use crate::runtime::{Request, Result, Resume, RunError};

const LONGEST_PAUSE: Duration = Duration::from_secs(60 * 60);

/// What is to become of an interrupted run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Recovery {
    Now,
    Later,
    ByPerson,
    /// Only someone at the service's machine can raise a cap.
    AtCap,
}

impl Poll<'_> {
    /// Says whether the run has ended, and the issue has been told.
    pub(super) async fn supervise(
        &self,
        record: &mut Record,
        issue: Option<&Issue>,
    ) -> Result<bool> {
        let Some(order) = &mut record.order else { return Ok(false) };
        let is_deleted = order.withdrawal == Some(Withdrawal::Deleted);
        let run = match self.runs.open(order.run.as_deref()) {
            Err(error) if error.is_damage() || matches!(error, StoreError::Unknown { .. }) => {
                if !is_deleted {
                    self.say(order, issue, STATUS, &texts::lost(order)).await?;
                }
                return Ok(true);
            }
            run => run?,
        };
        run.learn_secrets()?;
        if run.folder().is_mirror() {
            // A local run reports for itself.
            let (day, setup) = (today(), run.setup()?);
            self.service.store.put_spending(&day, setup.identity(), run.spending_on(&day)?)?;
        }
        if let Some(issue) = issue {
            // While it was gone, another service may have started on the issue.
            order.forget_deleted_status(issue);
            order.withdrawal =
                order.withdrawal.or(self.is_taken(order, issue).then_some(Withdrawal::Taken));
        }
        if order.withdrawal.is_some() && !run.status()?.status.is_final() {
            self.cancel(order, &run).await?;
        }
        if is_deleted {
            return Ok(true);
        }
        if let Some(issue) = issue {
            self.remove_repeats(order, issue).await?;
            record.is_stale |= !self.listen(order, &run, issue).await?;
        }
        if self.recovery(order, &run)? == Some(Recovery::Now) {
            order.resumes += 1;
            self.log(order, &format!("the run `{}` was interrupted, and is resumed.", run.id));
            // A resume that kills the service must count too.
            self.save(record)?;
            self.resume(&run)
                .map_err(|why| RunError::Usage(format!("its run cannot be resumed: {why}")))?;
        }
        let Some(order) = &mut record.order else { return Ok(false) };
        let (run_status, recovery) = (run.present_status()?, self.recovery(order, &run)?);
        self.is_busy.update(|it| it || matches!(recovery, Some(Recovery::Now | Recovery::Later)));
        self.ask(order, &run, &run_status, issue).await?;
        self.say(order, issue, STATUS, &texts::status(order, &run, &run_status, recovery)?).await?;
        if run_status.status.is_final() {
            self.log(order, &format!("the run `{}` has ended ({}).", run.id, run_status.status));
        }
        Ok(run_status.status.is_final())
    }

    /// A run that cannot be read may be at work.
    pub(super) fn is_working(&self, record: &Record) -> bool {
        let is_idle = |run: Run| !run.is_live() || run.awaited().is_ok_and(|what| what.is_some());
        let order = record.order.as_ref().filter(|order| order.has_started);
        order.is_some_and(|order| !self.runs.open(order.run.as_deref()).is_ok_and(is_idle))
    }

    /// Unless the issue was closed because the work is done.
    async fn cancel(&self, order: &mut Order, run: &Run) -> Result<()> {
        let mut is_done =
            order.withdrawal == Some(Withdrawal::Closed) && run.has_closed_its_issue()?;
        let mut pull = None;
        if let Some((number, _)) = run.pull_request()?.filter(|_| !is_done) {
            let (context, remote) = (self.service.context(), self.service.repo.remote(None)?);
            let choice = forge::choose(context, &remote, None).await?;
            let forge = AnyForge::open(context, choice, &remote.url).await?;
            is_done = forge.view(number).await?.state == State::Merged;
            pull = Some((forge, number));
        }
        if is_done {
            order.withdrawal = None;
            return Ok(());
        }
        let cancelled = self.submit(&Request::Cancel { id: Some(run.id.clone()) });
        // The forge would otherwise merge what has been called off.
        if let Some((forge, number)) = pull
            && forge.view(number).await?.auto_merge
        {
            forge.disable_auto_merge(number).await?;
        }
        match cancelled {
            Err(why) if !run.status()?.status.is_final() => {
                Err(RunError::Usage(format!("its run cannot be cancelled: {why}")))
            }
            _ => Ok(()),
        }
    }

    /// There is none unless the run is interrupted.
    pub(super) fn recovery(&self, order: &Order, run: &Run) -> Result<Option<Recovery>> {
        let run_status = run.present_status()?;
        if run_status.status != Status::Interrupted || run.is_live() {
            return Ok(None);
        }
        let was_killed = run.status()?.status == Status::Running;
        let caps = run.setup()?.caps.reached(&run.spending()?, run.worked_seconds()?);
        // An outage or a rate limit needs time, and a kill does not.
        let pause = self.rules.watch.poll.saturating_mul(4u32.saturating_pow(order.resumes));
        let since = humantime::parse_rfc3339(&run.updated()?).unwrap_or(SystemTime::UNIX_EPOCH);
        Ok(Some(match was_killed {
            false if !caps.is_empty() && !run.pauses()?.is_empty() => Recovery::AtCap,
            _ if order.resumes >= self.rules.watch.resumes => Recovery::ByPerson,
            true => Recovery::Now,
            // Before the first step, the machine's set-up is at fault.
            _ if run_status.message == BY_CTRL_C || run.last_task()? == 0 => Recovery::ByPerson,
            _ if since + pause.min(LONGEST_PAUSE) > SystemTime::now() => Recovery::Later,
            _ => Recovery::Now,
        }))
    }

    pub(super) fn resume(&self, run: &Run) -> Result<(), String> {
        self.submit(&Request::Resume(Resume { id: Some(run.id.clone()), ..Resume::default() }))
    }

    /// In a process of its own, so that the run outlives the service.
    pub(super) fn submit(&self, request: &Request) -> Result<(), String> {
        match background::submit(request, self.service.repo.root(), &[], Stdio::null()) {
            Ok(_) => Ok(()),
            Err(SubmitError::Refused(refusal)) => Err(refusal.error),
            Err(error) => Err(error.to_string()),
        }
    }
}
