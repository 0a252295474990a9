//! Pull requests, behind one interface over the forges that hold them.
//!
//! A backend reports facts and carries out single actions. What makes a step safe to repeat, and
//! what a wait makes of the facts, is the same for every forge and lives outside the backends.

mod address;
mod alias;
mod any;
mod choose;
mod context;
mod error;
mod gitea;
mod github;
mod job_log;
mod local;
mod model;
mod wait;

pub(crate) use address::Address;
pub(crate) use any::AnyForge;
pub(crate) use choose::{Choice, choose};
pub(crate) use context::ForgeContext;
pub(crate) use error::ForgeError;
pub(super) use gitea::Gitea;
pub(super) use github::{GitHub, read as read_reply};
pub(crate) use job_log::add_job_logs;
pub(crate) use model::{
    Base, Check, CheckState, Comment, Mergeable, Proposal, Pull, PullSummary, Review, State,
};
pub(crate) use wait::{HeadOwner, WaitDecision, WaitGoal, WaitPolicy};

pub(crate) type Result<T> = std::result::Result<T, ForgeError>;

/// Of a label that `wf` creates: a neutral grey.
const LABEL_COLOUR: &str = "ededed";

/// The pull requests of one repository.
///
/// Callers look before they act, and look again after a refusal, so an action need not forgive
/// being repeated.
pub(crate) trait Forge {
    /// The pull requests from this repository's `branch`, and none from a fork's branch of that
    /// name. All the open ones, and at least the latest finished ones.
    async fn list(&self, branch: &str) -> Result<Vec<PullSummary>>;

    /// Finds out now whether the login could follow a pull request later.
    async fn check_rights(&self) -> Result<()> {
        Ok(())
    }

    /// The first look at a forge, which shows a login that falls short before any work is done.
    async fn find(&self, branch: &str) -> Result<Vec<PullSummary>> {
        self.check_rights().await?;
        self.list(branch).await
    }

    async fn create(&self, proposal: &Proposal<'_>) -> Result<PullSummary>;

    /// `None` leaves that part as it is.
    async fn update(&self, number: u64, title: Option<&str>, body: Option<&str>) -> Result<()>;

    /// Creates the label if the repository lacks it. Adding one twice changes nothing.
    async fn add_label(&self, number: u64, label: &str) -> Result<()>;

    /// Does or awaits the slow work that a judgement needs and a plain view does not, such as
    /// running checks. `time` is what remains of the wait.
    async fn settle(&self, _number: u64, _time: Option<std::time::Duration>) -> Result<()> {
        Ok(())
    }

    async fn view(&self, number: u64) -> Result<Pull>;

    /// The log of the job behind a failed check of `head`, if the forge has one and gives it.
    async fn job_log(&self, _head: &str, _check: &Check) -> Result<Option<String>> {
        Ok(None)
    }

    /// Has the forge squash-merge `head` once it is ready, which may be at once.
    async fn enable_auto_merge(&self, number: u64, head: &str) -> Result<()>;

    async fn disable_auto_merge(&self, number: u64) -> Result<()>;

    /// Squash-merges, provided that the pull request's head is still `head`.
    async fn merge(&self, number: u64, head: &str) -> Result<()>;

    async fn close(&self, number: u64) -> Result<()>;
}
