//! The `pr` steps. Each looks before it acts and again after a refusal, so it is safe to repeat.

mod act;
mod conflict;
mod watch;

use super::isolation::Rights;
use super::{Assignment, Executor};
use crate::engine::machine::Reply;
use crate::host::forge::{self, AnyForge, ForgeContext, ForgeError};
use crate::host::git::Remote;
use crate::runtime::RunError;

/// One step, at the forge that its remote belongs to.
pub(super) struct PrContext<'a> {
    executor: &'a Executor<'a>,
    task: &'a Assignment,
    remote: &'a Remote,
    forge: AnyForge<'a>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum PrError {
    #[error(transparent)]
    Forge(#[from] ForgeError),
    #[error(transparent)]
    Run(#[from] RunError),
}

type Result<T> = std::result::Result<T, PrError>;

impl Executor<'_> {
    pub(super) async fn pr(
        &self,
        task: &Assignment,
        remote: &Option<String>,
        step: impl AsyncFnOnce(&PrContext<'_>) -> Result<Reply>,
    ) -> crate::runtime::Result<Reply> {
        let name = remote.clone();
        let remote = &self.with_repo(move |repo| repo.remote(name.as_deref())).await?;
        let context = ForgeContext {
            supervisor: &self.supervisor,
            dir: self.workspaces.checkout.root(),
            sandbox: &|| Ok(self.sandbox(Rights::Usual)?),
        };
        let reply = async {
            let choice = forge::choose(context, remote, None).await?;
            let forge = AnyForge::open(context, choice, &remote.url).await?;
            step(&PrContext { executor: self, task, remote, forge }).await
        };
        match reply.await {
            Ok(reply) => Ok(reply),
            Err(PrError::Forge(error)) => Ok(fault(error)),
            Err(PrError::Run(error)) => Err(error),
        }
    }
}

pub(super) fn fault(error: ForgeError) -> Reply {
    match error {
        ForgeError::SetUp(message) => Reply::Halt { message },
        error => Reply::error(error.to_string()),
    }
}

fn pull_number(number: i64) -> Result<u64> {
    let broken = || ForgeError::Broken(format!("{number} is no pull request's number")).into();
    u64::try_from(number).ok().filter(|number| *number > 0).ok_or_else(broken)
}

fn int(number: u64) -> i64 {
    i64::try_from(number).unwrap_or(i64::MAX)
}
