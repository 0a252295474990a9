//! The forge of a remote on this disk. It has no server: each run does its work, under one lock.

mod check;
mod repository;
mod store;

use std::path::Path;
use std::time::Duration;

use self::repository::Repository;
use self::store::{PullRecord, PullStore};
use super::error::refuse;
use super::{
    CheckState, Forge, ForgeContext, ForgeError, Mergeable, Proposal, Pull, PullSummary, Result,
    State,
};

/// The base's tip and the tree that a merge would give, or what stands in the way.
type MergePlan = std::result::Result<(String, String), Mergeable>;

pub(crate) struct Local<'a> {
    repository: Repository<'a>,
    /// The command that a head must pass.
    check: Option<String>,
}

impl<'a> Local<'a> {
    pub async fn open(context: ForgeContext<'a>, folder: &Path) -> Result<Self> {
        let repository = Repository::open(context, folder).await?;
        Ok(Local { repository, check: context.setting("wf.check").await? })
    }

    async fn store(&self) -> Result<PullStore> {
        PullStore::lock(self.repository.git_dir.join("wf-pulls")).await
    }

    /// A pull request, brought up to date with the branches. They decide, so a merge that was cut
    /// short just after it moved the base is found here.
    async fn current(&self, store: &PullStore, number: u64) -> Result<PullRecord> {
        let stored = store.read(number)?;
        if stored.state != State::Open {
            return Ok(stored);
        }
        let mut record = stored.clone();
        let base = self.repository.tip(&record.base).await?;
        let tip = self.repository.tip(&record.branch).await?;
        let is_in_base = async |commit: &str| match &base {
            Some(base) => self.repository.contains(base, commit).await,
            None => Ok(false),
        };
        for (head, squash) in &stored.squashes {
            if is_in_base(squash).await? {
                (record.head, record.state) = (head.clone(), State::Merged);
            }
        }
        if record.state == State::Open {
            record.head = tip.clone().unwrap_or(record.head);
            if is_in_base(&record.head).await? {
                record.state = State::Merged;
            } else if base.is_none() || tip.is_none() {
                record.state = State::Closed;
            }
        }
        if record != stored {
            store.write(number, &record)?;
        }
        Ok(record)
    }

    async fn change(&self, number: u64, change: impl FnOnce(&mut PullRecord)) -> Result<()> {
        let store = self.store().await?;
        let mut record = self.current(&store, number).await?;
        change(&mut record);
        store.write(number, &record)
    }

    async fn plan(&self, record: &PullRecord) -> Result<MergePlan> {
        let base = self.existing(&record.base).await?;
        let Some(tree) = self.repository.merged_tree(&base, &record.head).await? else {
            return Ok(Err(Mergeable::Conflict));
        };
        if record.draft {
            return Ok(Err(Mergeable::Blocked("it is a draft".into())));
        }
        // The check vouches for the head, and not for its merge with a newer base.
        if self.check.is_some() && !self.repository.contains(&record.head, &base).await? {
            return Ok(Err(Mergeable::Behind));
        }
        Ok(Ok((base, tree)))
    }

    async fn existing(&self, branch: &str) -> Result<String> {
        let missing =
            || ForgeError::Refused(format!("the remote has no branch `{branch}`; push it"));
        self.repository.tip(branch).await?.ok_or_else(missing)
    }

    async fn listed(&self, store: &PullStore, branch: &str) -> Result<Vec<PullSummary>> {
        let mut found = Vec::new();
        for number in store.numbers()? {
            if store.read(number)?.branch == branch {
                let PullRecord { state, head, .. } = self.current(store, number).await?;
                found.push(PullSummary { number, url: store.url(number), state, head });
            }
        }
        Ok(found)
    }
}

impl Forge for Local<'_> {
    async fn list(&self, branch: &str) -> Result<Vec<PullSummary>> {
        self.listed(&self.store().await?, branch).await
    }

    async fn create(&self, proposal: &Proposal<'_>) -> Result<PullSummary> {
        let Proposal { branch, base, .. } = *proposal;
        let store = self.store().await?;
        if self.listed(&store, branch).await?.iter().any(|pull| pull.state == State::Open) {
            return refuse(format!("`{branch}` has an open pull request"));
        }
        let head = self.existing(branch).await?;
        if self.repository.contains(&self.existing(base).await?, &head).await? {
            return refuse(format!("`{branch}` has no commit that `{base}` lacks"));
        }
        let number = store.numbers()?.into_iter().max().unwrap_or_default().saturating_add(1);
        store.write(number, &PullRecord::new(proposal, &head))?;
        Ok(PullSummary { number, url: store.url(number), state: State::Open, head })
    }

    async fn update(&self, number: u64, title: Option<&str>, body: Option<&str>) -> Result<()> {
        self.change(number, |record| {
            record.title = title.unwrap_or(&record.title).into();
            record.body = body.unwrap_or(&record.body).into();
        })
        .await
    }

    async fn add_label(&self, number: u64, label: &str) -> Result<()> {
        self.change(number, |record| _ = record.labels.insert(label.into())).await
    }

    async fn settle(&self, number: u64, time: Option<Duration>) -> Result<()> {
        let Some(command) = &self.check else { return Ok(()) };
        // The lock is free while the check runs.
        let record = self.current(&self.store().await?, number).await?;
        if record.state != State::Open || record.check(command).state == CheckState::Passed {
            return Ok(());
        }
        let checked = check::run(&self.repository, command, &record.head, time).await?;
        self.change(number, |record| record.checked = checked).await
    }

    async fn view(&self, number: u64) -> Result<Pull> {
        let store = self.store().await?;
        let record = self.current(&store, number).await?;
        let obstacle = match record.state {
            State::Open => self.plan(&record).await?.err(),
            _ => None,
        };
        Ok(Pull {
            number,
            url: store.url(number),
            state: record.state,
            checks: self.check.iter().map(|command| record.check(command)).collect(),
            checks_complete: true,
            mergeable: obstacle.unwrap_or_default(),
            head: record.head,
            ..Pull::default()
        })
    }

    async fn enable_auto_merge(&self, _: u64, _: &str) -> Result<()> {
        refuse("the local forge has no auto-merge")
    }

    async fn disable_auto_merge(&self, _: u64) -> Result<()> {
        Ok(())
    }

    async fn merge(&self, number: u64, head: &str) -> Result<()> {
        self.settle(number, None).await?;
        let store = self.store().await?;
        let mut record = self.current(&store, number).await?;
        if record.state != State::Open || record.head != head {
            return refuse("the pull request has changed meanwhile");
        }
        let check = self.check.as_ref().map(|command| record.check(command));
        if let Some(check) = check.filter(|check| check.state != CheckState::Passed) {
            return refuse(format!("the check has not passed: {}", check.summary));
        }
        let (base, tree) = match self.plan(&record).await? {
            Ok(plan) => plan,
            Err(Mergeable::Conflict) => return refuse("it conflicts with its base"),
            Err(Mergeable::Blocked(why)) => return refuse(why),
            Err(_) => return refuse("its base has moved since the check"),
        };
        let message = format!("{} (#{number})\n\n{}", record.title, record.body);
        let squash = self.repository.commit(&tree, &base, head, &message).await?;
        record.squashes.push((head.into(), squash.clone()));
        store.write(number, &record)?;
        self.repository.advance(&record.base, &base, &squash).await?;
        self.current(&store, number).await.map(drop)
    }

    async fn close(&self, number: u64) -> Result<()> {
        self.change(number, |record| {
            if record.state == State::Open {
                record.state = State::Closed;
            }
        })
        .await
    }
}

fn broken(path: &Path, cause: impl std::fmt::Display) -> ForgeError {
    ForgeError::Broken(format!("the local forge cannot use {}: {cause}", path.display()))
}
