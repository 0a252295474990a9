//! The steps that look at a pull request, once or until something happens.

use std::time::{Duration, SystemTime};

use super::conflict::Doubt;
use super::{PrContext, PrError, Result, int, pull_number};
use crate::engine::machine::{Replies, Reply};
use crate::host::forge::{
    CheckState, Forge, ForgeError, HeadOwner, Mergeable, Pull, Review, State, WaitDecision,
    WaitGoal, WaitPolicy, add_job_logs,
};
use crate::host::git::GitError;
use crate::host::porcelain::Published;
use crate::language::spec::DONE;
use crate::language::spec::builtin::*;
use crate::runtime::RunError;
use crate::runtime::executor::JournalEntry;

const POLL: Duration = Duration::from_secs(5);
const GRACE: Duration = Duration::from_secs(60);

impl PrContext<'_> {
    pub async fn find(&self, step: &PrFind) -> Result<Reply> {
        let found = match self.published().await? {
            Some(ours) => self.forge.find(&ours.branch).await?,
            None => Vec::new(),
        };
        let best = found.iter().max_by_key(|pull| (pull.state == State::Open, pull.number));
        let (number, url) = best.map_or((0, ""), |pull| (pull.number, &pull.url));
        let finished = best.map(|pull| pull.state).filter(|state| *state != State::Open);
        let result = FindResult { number: int(number), url: url.into() };
        Ok(step.end(finished.map_or(DONE, State::name), result, ""))
    }

    pub async fn status(&self, step: &PrStatus) -> Result<Reply> {
        let pull = self.forge.view(pull_number(step.number)?).await?;
        let name = if pull.state == State::Open { DONE } else { pull.state.name() };
        Ok(step.end(name, result(&pull), ""))
    }

    pub async fn wait(&self, step: &PrWait) -> Result<Reply> {
        let policy = WaitPolicy {
            poll: duration("poll", &step.poll)?.unwrap_or(POLL),
            grace: duration("grace", &step.grace)?.unwrap_or(GRACE),
            limit: duration("limit", &step.limit)?,
            goal: match step.until {
                Some(Until::Checks) => WaitGoal::Checks,
                Some(Until::Ready) | None => WaitGoal::Ready,
                Some(Until::Finished) => WaitGoal::Finished,
            },
        };
        let mut seen = Pull { number: pull_number(step.number)?, ..Pull::default() };
        let began = self.executor.memo(self.task, SystemTime::now())?;
        let waited = || began.elapsed().unwrap_or_default();
        let mut doubt = Doubt::default();
        // CI starts no sooner than the forge sees the push, and neither does the grace.
        let mut unshown_for = Duration::ZERO;
        let awaits = |what| self.executor.record(JournalEntry::Awaits(self.task.task, what));
        loop {
            let look = async {
                self.forge.settle(seen.number, policy.left(waited())).await?;
                // What a slow reply shows may be older than the grace.
                Ok((waited(), self.look(seen.number).await?))
            };
            let why = match look.await {
                Ok((asked_at, (pull, head))) => {
                    seen = pull;
                    if self.has_unreported_conflict(&seen, &mut doubt).await {
                        seen.mergeable = Mergeable::Conflict;
                    }
                    if head == HeadOwner::Outdated {
                        unshown_for = asked_at;
                    }
                    match policy.decide(&seen, head, asked_at.saturating_sub(unshown_for)) {
                        WaitDecision::Over(name, why) => {
                            if name == "failed" {
                                add_job_logs(&self.forge, &mut seen).await?;
                            }
                            return Ok(step.end(name, result(&seen), why));
                        }
                        WaitDecision::Waiting(why) => awaits(None).map(|()| why)?,
                        WaitDecision::ForPerson(why) => {
                            awaits(Some(format!("the pull request needs a person: {why}")))
                                .map(|()| why)?
                        }
                    }
                }
                Err(PrError::Forge(outage @ ForgeError::Outage(_))) => outage.to_string(),
                Err(PrError::Run(RunError::Git(error))) if is_transient(&error) => {
                    error.to_string()
                }
                Err(error) => return Err(error),
            };
            let Some(pause) = policy.pause(waited()) else {
                return Ok(step.end("stalled", result(&seen), why));
            };
            self.executor.progress.action(self.task.task, &format!("#{}: {why}", seen.number));
            tokio::time::sleep(pause).await;
        }
    }

    pub(super) async fn look(&self, number: u64) -> Result<(Pull, HeadOwner)> {
        let pull = self.forge.view(number).await?;
        let ours = self.published().await?;
        let Some(ours) = ours.filter(|it| pull.state == State::Open && !it.ends_at(&pull.head))
        else {
            return Ok((pull, HeadOwner::Ours));
        };
        // Of another branch's pull request the run has pushed nothing, so any head will do.
        if self.forge.list(&ours.branch).await?.iter().all(|it| it.number != pull.number) {
            return Ok((pull, HeadOwner::Ours));
        }
        let (remote, shown) = (self.remote.clone(), pull.head.clone());
        let head = self.executor.with_supervised_git(move |repo, git| {
            Ok(match repo.client(git, &remote).refs(Some(&ours.branch))?.tip {
                Some(tip) if !repo.is_own_push(&remote, &ours, &tip)? => HeadOwner::Foreign,
                Some(tip) if tip == shown => HeadOwner::Ours,
                _ => HeadOwner::Outdated,
            })
        });
        Ok((pull, head.await?))
    }

    pub(super) async fn published(&self) -> Result<Option<Published>> {
        let remote = self.remote.clone();
        Ok(self.executor.with_repo(move |repo| repo.published(&remote)).await?)
    }
}

fn is_transient(error: &GitError) -> bool {
    matches!(error, GitError::Failed { .. } | GitError::Stalled { .. })
}

fn duration(key: &str, text: &Option<String>) -> Result<Option<Duration>> {
    let parse = |text| {
        humantime::parse_duration(text).map_err(|_| {
            ForgeError::Broken(format!("`{key}` is `{text}`, which is no duration like `90s`"))
        })
    };
    Ok(text.as_deref().filter(|text| !text.is_empty()).map(parse).transpose()?)
}

fn result(pull: &Pull) -> PullResult {
    let failed = pull.checks_that_are(CheckState::Failed).cloned();
    let failed = failed.map(|it| FailedCheck { name: it.name, url: it.url, summary: it.summary });
    let comments = pull.comments.iter().cloned();
    let comments =
        comments.map(|it| ReviewComment { author: it.author, path: it.path, body: it.body });
    let checks = match pull.check_state() {
        None => "none",
        Some(CheckState::Passed) => "passed",
        Some(CheckState::Pending) => "pending",
        Some(CheckState::Failed) => "failed",
    };
    let review = match pull.review {
        Review::None => "none",
        Review::Required => "required",
        Review::Approved => "approved",
        Review::Changes => "changes",
    };
    PullResult {
        number: int(pull.number),
        url: pull.url.clone(),
        state: pull.state.name().into(),
        head: pull.head.clone(),
        checks: checks.into(),
        review: review.into(),
        auto_merge: pull.auto_merge,
        failed: failed.collect(),
        comments: comments.collect(),
    }
}
