//! Whichever tracker the settings name.

use serde::{Deserialize, Serialize};

use super::{Changes, Issue, Local, Result, Tracker, cmd::Cmd, gitea::Gitea, github::GitHub};
use crate::host::forge::{self, Choice, ForgeContext, ForgeError};
use crate::host::git::Repo;

const KINDS: [&str; 4] = ["github", "gitea", "forgejo", "local"];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct TrackerSetting {
    /// As it is written. If it is empty, the tracker is that of the remote's forge.
    pub kind: String,
    /// The variables that hold the login of a `cmd:` tracker.
    pub tokens: Vec<String>,
}

impl TrackerSetting {
    pub fn check(kind: &str) -> std::result::Result<(), String> {
        match kind.strip_prefix("cmd:").map(shlex::split) {
            Some(Some(words)) if !words.is_empty() && !kind.contains('\0') => Ok(()),
            None if KINDS.contains(&kind) => Ok(()),
            _ => {
                Err("a tracker is `github`, `gitea`, `forgejo`, `local` or `cmd:PROGRAM ARG…`"
                    .into())
            }
        }
    }

    /// Whether a pull request can name its issues as `#ID`.
    pub fn is_the_forge(&self) -> bool {
        !self.kind.starts_with("cmd:") && self.kind != "local"
    }
}

/// A trait with async methods cannot be an object.
pub(crate) enum AnyTracker<'a> {
    Local(Local),
    GitHub(Box<GitHub<'a>>),
    Gitea(Box<Gitea<'a>>),
    Cmd(Box<Cmd<'a>>),
}

impl<'a> AnyTracker<'a> {
    /// It remembers who has write access, so it is for one poll or one step.
    pub async fn open(
        context: ForgeContext<'a>,
        repo: &Repo,
        setting: &TrackerSetting,
    ) -> Result<Self> {
        if let Some(line) = setting.kind.strip_prefix("cmd:") {
            return Ok(Self::Cmd(Cmd::new(context, line, &setting.tokens).into()));
        }
        if setting.kind == "local" {
            return Ok(Self::Local(Local::of(repo)));
        }
        let remote = repo.remote(None).map_err(|error| ForgeError::Broken(error.to_string()))?;
        let kind = Some(setting.kind.as_str()).filter(|kind| !kind.is_empty());
        Ok(match forge::choose(context, &remote, kind).await? {
            Choice::Local(_) => Self::Local(Local::of(repo)),
            Choice::GitHub(address) => {
                Self::GitHub(GitHub::new(forge::GitHub::new(context, address)).into())
            }
            Choice::Gitea(address) => {
                let forge = forge::Gitea::open(context, address, &remote.url).await?;
                Self::Gitea(Gitea::new(forge).into())
            }
        })
    }
}

macro_rules! forward {
    ($($method:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        async fn $method(&self, $($argument: $type),*) -> Result<$result> {
            match self {
                Self::Local(tracker) => tracker.$method($($argument),*).await,
                Self::GitHub(tracker) => tracker.$method($($argument),*).await,
                Self::Gitea(tracker) => tracker.$method($($argument),*).await,
                Self::Cmd(tracker) => tracker.$method($($argument),*).await,
            }
        }
    )*};
}

impl Tracker for AnyTracker<'_> {
    forward! {
        list(labels: &[String], cursor: Option<&str>) -> Changes;
        read(id: &str) -> Option<Issue>;
        comment(id: &str, body: &str) -> String;
        edit_comment(id: &str, comment: &str, body: &str) -> ();
        delete_comment(id: &str, comment: &str) -> ();
        set_label(id: &str, label: &str, is_on: bool) -> ();
        close(id: &str) -> ();
    }
}
