//! Whichever forge a remote belongs to.

use std::time::Duration;

use super::{Check, Choice, Forge, ForgeContext, Proposal, Pull, PullSummary, Result};
use super::{gitea::Gitea, github::GitHub, local::Local};

/// A trait with async methods cannot be an object.
pub(crate) enum AnyForge<'a> {
    Local(Local<'a>),
    GitHub(GitHub<'a>),
    Gitea(Gitea<'a>),
}

impl<'a> AnyForge<'a> {
    pub async fn open(context: ForgeContext<'a>, choice: Choice, remote_url: &str) -> Result<Self> {
        Ok(match choice {
            Choice::Local(folder) => Self::Local(Local::open(context, &folder).await?),
            Choice::GitHub(address) => Self::GitHub(GitHub::new(context, address)),
            Choice::Gitea(address) => Self::Gitea(Gitea::open(context, address, remote_url).await?),
        })
    }

    /// The most characters that a pull request's body may have, if there is a limit.
    pub fn longest_body(&self) -> Option<usize> {
        matches!(self, Self::GitHub(_)).then_some(65_536)
    }
}

macro_rules! forward {
    ($($method:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        async fn $method(&self, $($argument: $type),*) -> Result<$result> {
            match self {
                Self::Local(forge) => forge.$method($($argument),*).await,
                Self::GitHub(forge) => forge.$method($($argument),*).await,
                Self::Gitea(forge) => forge.$method($($argument),*).await,
            }
        }
    )*};
}

impl Forge for AnyForge<'_> {
    forward! {
        list(branch: &str) -> Vec<PullSummary>;
        check_rights() -> ();
        create(proposal: &Proposal<'_>) -> PullSummary;
        update(number: u64, title: Option<&str>, body: Option<&str>) -> ();
        add_label(number: u64, label: &str) -> ();
        settle(number: u64, time: Option<Duration>) -> ();
        view(number: u64) -> Pull;
        job_log(head: &str, check: &Check) -> Option<String>;
        enable_auto_merge(number: u64, head: &str) -> ();
        disable_auto_merge(number: u64) -> ();
        merge(number: u64, head: &str) -> ();
        close(number: u64) -> ();
    }
}
