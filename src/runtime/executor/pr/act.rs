//! The steps that change a pull request.

use std::time::Duration;

use super::{PrContext, PrError, Result, int, pull_number};
use crate::engine::machine::{Replies, Reply};
use crate::host::forge::{
    self, CheckState, Forge, ForgeError, HeadOwner, Proposal, Pull, PullSummary, State,
};
use crate::host::git::Repo;
use crate::host::porcelain::Published;
use crate::host::secrets::SECRETS;
use crate::language::spec::builtin::*;
use crate::runtime::RunError;
use crate::shared::text::{cut_after, one_line};

/// Gitea keeps 255 characters, and GitHub refuses more than 256.
const LONGEST_TITLE: usize = 250;
/// How long a forge gets to show a push, when a step is about to act on the head.
const CATCH_UP_MILLIS: [u64; 4] = [500, 1000, 3000, 6000];
/// How long auto-merge has the first turn.
const AUTO_MERGE_LOOKS: u32 = 30;
const AUTO_MERGE_PAUSE: Duration = Duration::from_secs(1);

impl PrContext<'_> {
    pub async fn open(&self, step: &PrOpen) -> Result<Reply> {
        let refuse = |why: String| Ok(step.fail(OpenResult::default(), why));
        let Some(ours) = self.published().await? else {
            return refuse("no branch with a commit is checked out".into());
        };
        let found = self.forge.list(&ours.branch).await?;
        // If a crash came just after it was opened, it is found now, and yet it was made.
        let numbers: Vec<u64> = found.iter().map(|pull| pull.number).collect();
        let earlier = self.executor.memo(self.task, numbers)?;
        let pull = match reusable(found, &ours) {
            Some(pull) => pull,
            None => match self.create(step, &ours.branch).await {
                Err(PrError::Forge(ForgeError::Refused(why))) => {
                    match reusable(self.forge.list(&ours.branch).await?, &ours) {
                        Some(pull) => pull,
                        None => return refuse(why),
                    }
                }
                made => made?,
            },
        };
        self.add_labels(pull.number, step.labels.as_deref().unwrap_or_default()).await?;
        let made = !earlier.contains(&pull.number);
        Ok(step.done(OpenResult { number: int(pull.number), url: pull.url, made }))
    }

    async fn create(&self, step: &PrOpen, branch: &str) -> Result<PullSummary> {
        let remote = self.remote.clone();
        let default_branch = move |repo: &Repo, git: &_| repo.client(git, &remote).default_branch();
        let base = match step.base.clone().filter(|base| !base.is_empty()) {
            Some(base) => base,
            None => self.executor.with_supervised_git(default_branch).await?,
        };
        if base == branch {
            let why = format!("the current branch is `{base}`, which is the one to merge into");
            return Err(ForgeError::Refused(why).into());
        }
        let title =
            &self.title(&step.title).ok_or(ForgeError::Refused("the title is empty".into()))?;
        let body = step.template.as_deref().or(step.body.as_deref()).unwrap_or_default();
        let body = &self.fitting(body)?;
        let is_draft = step.draft == Some(true);
        Ok(self.forge.create(&Proposal { branch, base: &base, title, body, is_draft }).await?)
    }

    fn title(&self, text: &str) -> Option<String> {
        let text = self.executor.outward(&one_line(text, usize::MAX));
        Some(one_line(&text, LONGEST_TITLE)).filter(|title| !title.is_empty())
    }

    /// As much of `body` as the forge takes. The whole is then kept in the run's folder.
    fn fitting(&self, body: &str) -> Result<String> {
        let setup = self.executor.setup.borrow().clone();
        // It comes first, where no markup that an agent has left open can hide it.
        let closing = setup.issue.map(|issue| issue.closing_line(&setup.tracker) + "\n\n");
        let body = &(closing.unwrap_or_default() + &self.executor.outward(body));
        let most = self.forge.longest_body().filter(|most| body.chars().count() > *most);
        let Some(most) = most else { return Ok(body.into()) };
        let (run, name) = (&self.executor.run, format!("pull-request-{}.md", self.task.task));
        let file = run.dir.join(&name);
        std::fs::write(&file, SECRETS.mask(body).as_bytes()).map_err(RunError::System)?;
        let path = file.display();
        self.executor.note(format!("The description is cut to fit. The whole is in {path}"))?;
        let mark = format!(
            "\n\n… This is cut to fit. The whole text is `{name}` in the folder of the run `{}`.",
            run.id
        );
        Ok(cut_after(body, most.saturating_sub(mark.chars().count()), &mark))
    }

    /// The pull request is there by now, and no label is worth losing it for.
    async fn add_labels(&self, number: u64, labels: &[String]) -> Result<()> {
        for label in labels.iter().map(|label| label.trim()).filter(|label| !label.is_empty()) {
            if let Err(why) = self.forge.add_label(number, label).await {
                let label = one_line(label, 100);
                self.executor
                    .note(format!("The label `{label}` was not added to #{number}: {why}"))?;
            }
        }
        Ok(())
    }

    pub async fn update(&self, step: &PrUpdate) -> Result<Reply> {
        let (number, title) =
            (pull_number(step.number)?, step.title.as_deref().and_then(|it| self.title(it)));
        let body = step.template.as_deref().or(step.body.as_deref());
        let body = body.map(|body| self.fitting(body)).transpose()?;
        if title.is_some() || body.is_some() {
            self.forge.update(number, title.as_deref(), body.as_deref()).await?;
        }
        Ok(step.done(()))
    }

    pub async fn auto_merge(&self, step: &PrAutoMerge) -> Result<Reply> {
        let number = pull_number(step.number)?;
        if step.enable != Some(false) {
            let is_on = |pull: &Pull| {
                pull.state == State::Merged || pull.state == State::Open && pull.auto_merge
            };
            let enable = async |pull: &Pull| {
                // A forge would wait only for the checks that are required.
                if !pull.has_merge_queue {
                    refuse_if_checks_are(CheckState::Failed, "checks failed", pull)?;
                    refuse_if_checks_are(CheckState::Pending, "checks are pending", pull)?;
                }
                self.forge.enable_auto_merge(pull.number, &pull.head).await
            };
            return self.with_our_head(step, number, is_on, |_| false, enable).await;
        }
        let is_off = |pull: &Pull| pull.state != State::Open || !pull.auto_merge;
        if is_off(&self.forge.view(number).await?) {
            return Ok(step.done(()));
        }
        self.confirm(step, number, self.forge.disable_auto_merge(number).await, is_off).await
    }

    pub async fn merge(&self, step: &PrMerge) -> Result<Reply> {
        // Gitea squashes twice if it is asked to while its auto-merge is at work.
        let is_at_work = |pull: &Pull| pull.auto_merge;
        let merge = async |pull: &Pull| {
            // A forge that knows all its checks runs them as part of the merge.
            if !pull.checks_complete {
                refuse_if_checks_are(CheckState::Pending, "checks are pending", pull)?;
            }
            self.forge.merge(pull.number, &pull.head).await
        };
        let is_merged = |pull: &Pull| pull.state == State::Merged;
        self.with_our_head(step, pull_number(step.number)?, is_merged, is_at_work, merge).await
    }

    pub async fn close(&self, step: &PrClose) -> Result<Reply> {
        let number = pull_number(step.number)?;
        let (mut state, mut closed) = (self.forge.view(number).await?.state, Ok(()));
        if state == State::Open {
            closed = self.forge.close(number).await;
            state = self.forge.view(number).await?.state;
        }
        match state {
            State::Merged => return Ok(step.end("merged", (), "it is merged already")),
            State::Closed => {}
            State::Open => closed?,
        }
        Ok(step.done(()))
    }

    /// Acts on an open pull request, unless the goal is reached or the head is not the run's.
    /// While the forge is at work on the same goal, it has the first turn.
    async fn with_our_head(
        &self,
        step: &impl Replies<Output = ()>,
        number: u64,
        is_reached: impl Fn(&Pull) -> bool,
        is_at_work: impl Fn(&Pull) -> bool,
        act: impl AsyncFnOnce(&Pull) -> forge::Result<()>,
    ) -> Result<Reply> {
        let mut pauses = CATCH_UP_MILLIS.into_iter().map(Duration::from_millis);
        let mut turns = 0..AUTO_MERGE_LOOKS;
        let why = loop {
            let (pull, head) = self.look(number).await?;
            let pause = match head {
                _ if is_reached(&pull) => return Ok(step.done(())),
                _ if pull.state != State::Open => break "the pull request is closed",
                HeadOwner::Ours if is_at_work(&pull) && turns.next().is_some() => AUTO_MERGE_PAUSE,
                HeadOwner::Ours => {
                    return self.confirm(step, number, act(&pull).await, is_reached).await;
                }
                HeadOwner::Foreign => break "someone else has pushed to the branch",
                HeadOwner::Outdated => match pauses.next() {
                    Some(pause) => pause,
                    None => break "the forge does not show the last push yet",
                },
            };
            tokio::time::sleep(pause).await;
        };
        Ok(step.fail((), why))
    }

    /// A refusal may mean that someone else was quicker, and an outage that only the reply was lost.
    async fn confirm(
        &self,
        step: &impl Replies<Output = ()>,
        number: u64,
        acted: forge::Result<()>,
        is_reached: impl Fn(&Pull) -> bool,
    ) -> Result<Reply> {
        match acted {
            Ok(()) => {}
            Err(ForgeError::Refused(_) | ForgeError::Outage(_))
                if is_reached(&self.forge.view(number).await?) => {}
            Err(ForgeError::Refused(why)) => return Ok(step.fail((), why)),
            Err(error) => return Err(error.into()),
        }
        Ok(step.done(()))
    }
}

fn refuse_if_checks_are(state: CheckState, why: &str, pull: &Pull) -> forge::Result<()> {
    match pull.check_names(state) {
        Some(names) => Err(ForgeError::Refused(format!("{why}: {names}"))),
        None => Ok(()),
    }
}

/// The open one, or else the latest that was finished with the branch's present work.
fn reusable(found: Vec<PullSummary>, ours: &Published) -> Option<PullSummary> {
    let fits = |pull: &PullSummary| pull.state == State::Open || ours.is_at(&pull.head);
    found.into_iter().filter(fits).max_by_key(|pull| (pull.state == State::Open, pull.number))
}
