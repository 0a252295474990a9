//! The steps that look at a pull request, once or until something happens.

use std::time::{Duration, SystemTime};

use super::{Step, Tried, Trouble, int, outcome};
use crate::engine::machine::Reply;
use crate::host::forge::{
    CheckState, Forge, ForgeError, Head, Pull, Review, State, WaitDecision, WaitPolicy,
};
use crate::host::git::{GitError, Published};
use crate::language::expr::Value;
use crate::runtime::runner::RunError;

const POLL: Duration = Duration::from_secs(5);
const GRACE: Duration = Duration::from_secs(60);

impl<F: Forge> Step<'_, F> {
    pub(super) async fn find(&self) -> Tried<Reply> {
        let found = match self.published().await? {
            Some(ours) => self.forge.find(&ours.branch).await?,
            None => Vec::new(),
        };
        let best = found.iter().max_by_key(|pull| (pull.state == State::Open, pull.number));
        let (number, url) = best.map_or((0, ""), |pull| (pull.number, &pull.url));
        let finished = best.map(|pull| pull.state).filter(|state| *state != State::Open);
        let result = Value::record([("number", int(number)), ("url", url.into())]);
        Ok(outcome(finished.map_or("done", State::name), result, ""))
    }

    pub(super) async fn status(&self) -> Tried<Reply> {
        let pull = self.forge.view(self.number()?).await?;
        let name = if pull.state == State::Open { "done" } else { pull.state.name() };
        Ok(outcome(name, result(&pull), ""))
    }

    pub(super) async fn wait(&self) -> Tried<Reply> {
        let patience = WaitPolicy {
            poll: self.duration("poll")?.unwrap_or(POLL),
            grace: self.duration("grace")?.unwrap_or(GRACE),
            limit: self.duration("limit")?,
            until_finished: self.operands.text("until") == Some("finished"),
        };
        let mut seen = Pull { number: self.number()?, ..Pull::default() };
        let began = self.memo(SystemTime::now())?;
        let waited = || began.elapsed().unwrap_or_default();
        loop {
            let look = async {
                self.forge.settle(seen.number, patience.left(waited())).await?;
                // What a slow reply shows may be older than the grace.
                Ok((waited(), self.look().await?))
            };
            let why = match look.await {
                Ok((asked_at, (pull, head))) => {
                    seen = pull;
                    match patience.judge(&seen, head, asked_at) {
                        WaitDecision::Over(name, why) => {
                            return Ok(outcome(name, result(&seen), why));
                        }
                        WaitDecision::Waiting(why) => why,
                    }
                }
                Err(
                    outage @ (Trouble::Forge(ForgeError::Outage(_))
                    | Trouble::Run(RunError::Git(
                        GitError::Failed { .. } | GitError::Stalled { .. },
                    ))),
                ) => outage.to_string(),
                Err(trouble) => return Err(trouble),
            };
            let Some(pause) = patience.pause(waited()) else {
                return Ok(outcome("stalled", result(&seen), why));
            };
            self.context.progress.action(self.task.id, &format!("#{}: {why}", seen.number));
            tokio::time::sleep(pause).await;
        }
    }

    pub(super) async fn look(&self) -> Tried<(Pull, Head)> {
        let pull = self.forge.view(self.number()?).await?;
        let ours = self.published().await?;
        let Some(ours) = ours.filter(|it| pull.state == State::Open && !it.ends_at(&pull.head))
        else {
            return Ok((pull, Head::Ours));
        };
        // Of another branch's pull request the run has pushed nothing, so any head will do.
        if self.forge.find(&ours.branch).await?.iter().all(|it| it.number != pull.number) {
            return Ok((pull, Head::Ours));
        }
        let (remote, shown) = (self.remote.clone(), pull.head.clone());
        let head = self.context.attending(move |repo, git| {
            Ok(match repo.remote_tip(git, &remote, &ours.branch)? {
                Some(tip) if !repo.has_sent(&remote, &ours, &tip)? => Head::Foreign,
                Some(tip) if tip == shown => Head::Ours,
                _ => Head::Outdated,
            })
        });
        Ok((pull, head.await?))
    }

    pub(super) async fn published(&self) -> Tried<Option<Published>> {
        let remote = self.remote.clone();
        Ok(self.context.with_repo(move |repo| repo.published(&remote)).await?)
    }

    fn duration(&self, key: &str) -> Tried<Option<Duration>> {
        let parse = |text| {
            humantime::parse_duration(text).map_err(|_| {
                ForgeError::Broken(format!("`{key}` is `{text}`, which is no duration like `90s`"))
            })
        };
        Ok(self.operands.text(key).filter(|text| !text.is_empty()).map(parse).transpose()?)
    }
}

fn result(pull: &Pull) -> Value {
    let texts = |fields: [(&str, &String); 3]| {
        Value::record(fields.map(|(name, text)| (name, text.as_str().into())))
    };
    let failed = pull
        .checks_that_are(CheckState::Failed)
        .map(|it| texts([("name", &it.name), ("url", &it.url), ("summary", &it.summary)]));
    let comments = pull.comments.iter();
    let comments =
        comments.map(|it| texts([("author", &it.author), ("path", &it.path), ("body", &it.body)]));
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
    Value::record([
        ("number", int(pull.number)),
        ("url", pull.url.as_str().into()),
        ("state", pull.state.name().into()),
        ("head", pull.head.as_str().into()),
        ("checks", checks.into()),
        ("review", review.into()),
        ("auto_merge", pull.auto_merge.into()),
        ("failed", failed.collect::<Vec<_>>().into()),
        ("comments", comments.collect::<Vec<_>>().into()),
    ])
}
