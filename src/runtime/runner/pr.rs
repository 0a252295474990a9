//! The `pr` steps. Each looks before it acts and again after a refusal, so it is safe to repeat.

mod act;
mod watch;

use super::builtin::Operands;
use super::context::Context;
use super::isolation::Rights;
use super::{Result, RunError};
use crate::engine::machine::{Reply, Task};
use crate::host::forge::{self, Choice, Forge, ForgeContext, ForgeError, GitHub, Gitea, Local};
use crate::host::git::Remote;
use crate::language::expr::Value;
use crate::language::spec::Fault;

/// One step, at the forge that its remote belongs to.
struct Step<'a, F> {
    context: &'a Context<'a>,
    task: &'a Task,
    operands: &'a Operands,
    remote: &'a Remote,
    forge: F,
}

#[derive(Debug, thiserror::Error)]
enum Trouble {
    #[error(transparent)]
    Forge(#[from] ForgeError),
    #[error(transparent)]
    Run(#[from] RunError),
}

type Tried<T> = std::result::Result<T, Trouble>;

impl Context<'_> {
    pub(super) async fn pr(&self, task: &Task, operands: Operands) -> Result<Reply> {
        match self.at_forge(task, &operands).await {
            Ok(reply) => Ok(reply),
            Err(Trouble::Forge(ForgeError::Login(message))) => Ok(Reply::Halt { message }),
            Err(Trouble::Forge(error)) => Ok(Reply::fault(Fault::Error, error.to_string())),
            Err(Trouble::Run(error)) => Err(error),
        }
    }

    async fn at_forge(&self, task: &Task, operands: &Operands) -> Tried<Reply> {
        let wanted = operands.text("remote").map(str::to_owned);
        let remote = &self.with_repo(move |repo| repo.remote(wanted.as_deref())).await?;
        let (context, sandbox) = (self, || Ok(self.sandbox(Rights::Usual)?));
        let site = ForgeContext {
            supervisor: &self.supervisor,
            dir: self.places.checkout.root(),
            sandbox: &sandbox,
        };
        match forge::choose(site, &remote.url, remote.folder()).await? {
            Choice::Local(folder) => {
                let forge = Local::open(site, &folder).await?;
                Step { context, task, operands, remote, forge }.perform().await
            }
            Choice::Gitea(address) => {
                let forge = Gitea::open(site, address, &remote.url).await?;
                Step { context, task, operands, remote, forge }.perform().await
            }
            Choice::GitHub(address) => {
                let forge = GitHub::new(site, address);
                Step { context, task, operands, remote, forge }.perform().await
            }
        }
    }
}

impl<F: Forge> Step<'_, F> {
    async fn perform(&self) -> Tried<Reply> {
        match self.task.step.as_str() {
            "pr/open" => self.open().await,
            "pr/find" => self.find().await,
            "pr/update" => self.update().await,
            "pr/status" => self.status().await,
            "pr/wait" => self.wait().await,
            "pr/auto-merge" => self.auto_merge().await,
            "pr/merge" => self.merge().await,
            "pr/close" => self.close().await,
            other => {
                Ok(Reply::Halt { message: format!("this wf has no step `{other}`; upgrade it") })
            }
        }
    }

    fn number(&self) -> Tried<u64> {
        let number = self.operands.value("number").and_then(Value::as_int).unwrap_or_default();
        u64::try_from(number).ok().filter(|number| *number > 0).ok_or_else(|| {
            ForgeError::Broken(format!("{number} is no pull request's number")).into()
        })
    }

    fn memo<T: serde::Serialize + serde::de::DeserializeOwned>(&self, fresh: T) -> Tried<T> {
        Ok(self.context.run.memo(self.task.id, fresh).map_err(RunError::from)?)
    }
}

fn outcome(outcome: &str, value: Value, message: impl Into<String>) -> Reply {
    Reply::Step { outcome: outcome.into(), value, message: message.into() }
}

fn int(number: u64) -> Value {
    i64::try_from(number).unwrap_or(i64::MAX).into()
}
