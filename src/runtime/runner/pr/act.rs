//! The steps that change a pull request.

use std::time::Duration;

use super::{Step, Tried, Trouble, int, outcome};
use crate::engine::machine::Reply;
use crate::host::forge::{Forge, ForgeError, Head, Listed, Proposal, Pull, State};
use crate::host::git::Published;
use crate::language::expr::Value;
use crate::shared::text::one_line;

/// Gitea keeps 255 characters, and GitHub refuses more than 256.
const LONGEST_TITLE: usize = 250;
/// How long a forge gets to show a push, when a step is about to act on the head.
const CATCH_UP_PAUSES: [Duration; 4] = [
    Duration::from_millis(500),
    Duration::from_secs(1),
    Duration::from_secs(3),
    Duration::from_secs(6),
];
/// How long auto-merge has the first turn.
const AUTO_MERGE_LOOKS: u32 = 30;
const AUTO_MERGE_PAUSE: Duration = Duration::from_secs(1);

impl<F: Forge> Step<'_, F> {
    pub(super) async fn open(&self) -> Tried<Reply> {
        let result = |number, url: &str, made: bool| {
            Value::record([("number", int(number)), ("url", url.into()), ("made", made.into())])
        };
        let refuse = |why: String| Ok(Reply::fail(result(0, "", false), why));
        let Some(ours) = self.published().await? else {
            return refuse("no branch with a commit is checked out".into());
        };
        let found = self.forge.find(&ours.branch).await?;
        // If a crash came just after it was opened, it is found now, and yet it was made.
        let earlier = self.memo(found.iter().map(|pull| pull.number).collect::<Vec<_>>())?;
        let pull = match reusable(found, &ours) {
            Some(pull) => pull,
            None => match self.create(&ours.branch).await {
                Err(Trouble::Forge(ForgeError::Refused(why))) => {
                    match reusable(self.forge.find(&ours.branch).await?, &ours) {
                        Some(pull) => pull,
                        None => return refuse(why),
                    }
                }
                made => made?,
            },
        };
        Ok(Reply::done(result(pull.number, &pull.url, !earlier.contains(&pull.number))))
    }

    async fn create(&self, branch: &str) -> Tried<Listed> {
        let base = match self.operands.text("base").filter(|base| !base.is_empty()) {
            Some(base) => base.to_owned(),
            None => self.context.default_branch(self.remote).await?,
        };
        if base == branch {
            let why = format!("the current branch is `{base}`, which is the one to merge into");
            return Err(ForgeError::Refused(why).into());
        }
        let title = &self.title().ok_or(ForgeError::Refused("the title is empty".into()))?;
        let body = self.body().unwrap_or_default();
        Ok(self.forge.create(&Proposal { branch, base: &base, title, body }).await?)
    }

    pub(super) async fn update(&self) -> Tried<Reply> {
        let (number, title, body) = (self.number()?, self.title(), self.body());
        if title.is_some() || body.is_some() {
            self.forge.update(number, title.as_deref(), body).await?;
        }
        Ok(Reply::done(Value::Null))
    }

    pub(super) async fn auto_merge(&self) -> Tried<Reply> {
        if self.operands.value("enable").and_then(Value::as_bool) != Some(false) {
            let is_on = |pull: &Pull| {
                pull.state == State::Merged || pull.state == State::Open && pull.auto_merge
            };
            let enable =
                async |pull: &Pull| self.forge.enable_auto_merge(pull.number, &pull.head).await;
            return self.with_our_head(is_on, |_| false, enable).await;
        }
        let is_off = |pull: &Pull| pull.state != State::Open || !pull.auto_merge;
        let pull = self.forge.view(self.number()?).await?;
        if is_off(&pull) {
            return Ok(Reply::done(Value::Null));
        }
        self.confirm(self.forge.disable_auto_merge(pull.number).await, is_off).await
    }

    pub(super) async fn merge(&self) -> Tried<Reply> {
        // Gitea squashes twice if it is asked to while its auto-merge is at work.
        let is_at_work = |pull: &Pull| pull.auto_merge;
        let merge = async |pull: &Pull| self.forge.merge(pull.number, &pull.head).await;
        self.with_our_head(|pull| pull.state == State::Merged, is_at_work, merge).await
    }

    pub(super) async fn close(&self) -> Tried<Reply> {
        let number = self.number()?;
        let (mut state, mut closed) = (self.forge.view(number).await?.state, Ok(()));
        if state == State::Open {
            closed = self.forge.close(number).await;
            state = self.forge.view(number).await?.state;
        }
        match state {
            State::Merged => return Ok(outcome("merged", Value::Null, "it is merged already")),
            State::Closed => {}
            State::Open => closed?,
        }
        Ok(Reply::done(Value::Null))
    }

    /// Acts on an open pull request, unless the goal is reached or the head is not the run's.
    /// While the forge is at work on the same goal, it has the first turn.
    async fn with_our_head(
        &self,
        is_reached: impl Fn(&Pull) -> bool,
        is_at_work: impl Fn(&Pull) -> bool,
        act: impl AsyncFnOnce(&Pull) -> Result<(), ForgeError>,
    ) -> Tried<Reply> {
        let mut pauses = CATCH_UP_PAUSES.into_iter();
        let mut turns = 0..AUTO_MERGE_LOOKS;
        let why = loop {
            let (pull, head) = self.look().await?;
            let pause = match head {
                _ if is_reached(&pull) => return Ok(Reply::done(Value::Null)),
                _ if pull.state != State::Open => break "the pull request is closed",
                Head::Ours if is_at_work(&pull) && turns.next().is_some() => AUTO_MERGE_PAUSE,
                Head::Ours => return self.confirm(act(&pull).await, is_reached).await,
                Head::Foreign => break "someone else has pushed to the branch",
                Head::Outdated => match pauses.next() {
                    Some(pause) => pause,
                    None => break "the forge does not show the last push yet",
                },
            };
            tokio::time::sleep(pause).await;
        };
        Ok(Reply::fail(Value::Null, why))
    }

    /// A refusal may mean that someone else was quicker, and an outage that only the reply was lost.
    async fn confirm(
        &self,
        acted: Result<(), ForgeError>,
        is_reached: impl Fn(&Pull) -> bool,
    ) -> Tried<Reply> {
        match acted {
            Ok(()) => {}
            Err(ForgeError::Refused(_) | ForgeError::Outage(_))
                if is_reached(&self.forge.view(self.number()?).await?) => {}
            Err(ForgeError::Refused(why)) => return Ok(Reply::fail(Value::Null, why)),
            Err(error) => return Err(error.into()),
        }
        Ok(Reply::done(Value::Null))
    }

    fn title(&self) -> Option<String> {
        Some(one_line(self.operands.text("title")?, LONGEST_TITLE)).filter(|it| !it.is_empty())
    }

    fn body(&self) -> Option<&str> {
        self.operands.text("template").or(self.operands.text("body"))
    }
}

/// The open one, or else the latest that was finished with the branch's present work.
fn reusable(found: Vec<Listed>, ours: &Published) -> Option<Listed> {
    let fits = |pull: &Listed| pull.state == State::Open || ours.is_at(&pull.head);
    found.into_iter().filter(fits).max_by_key(|pull| (pull.state == State::Open, pull.number))
}
