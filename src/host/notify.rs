//! The command or webhook that is told when a run waits, stops or ends.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use ureq::http::Uri;

use crate::host::process::{Exit, Job, Supervisor, find_program};
use crate::shared::text::one_line;

/// How long a listener may hold up a run.
const LIMIT: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Listener {
    Command { program: String, args: Vec<String>, dir: PathBuf },
    Webhook(String),
}

impl Listener {
    /// `line` is split as a shell would, and later run in `dir` without one.
    pub fn command(line: &str, dir: &Path) -> Result<Self, String> {
        let mut words = shlex::split(line).unwrap_or_default().into_iter();
        let program =
            words.next().ok_or("`notify` takes `PROGRAM ARG…`, with every quote closed")?;
        Ok(Self::Command { program, args: words.collect(), dir: dir.to_owned() })
    }

    pub fn webhook(url: &str) -> Result<Self, String> {
        let is_web = |uri: Uri| {
            matches!(uri.scheme_str(), Some("http" | "https"))
                && uri.host().is_some_and(|host| !host.is_empty())
        };
        match url.parse().is_ok_and(is_web) {
            true => Ok(Self::Webhook(url.to_owned())),
            false => Err("`webhook` takes a URL that starts with http:// or https://".into()),
        }
    }

    /// All that was given, which messages must not show.
    pub fn unredacted(&self) -> String {
        match self {
            Self::Command { program, args, .. } => format!("{program} {}", args.join(" ")),
            Self::Webhook(url) => url.clone(),
        }
    }

    /// Finds what would stop every call, and calls nothing.
    pub fn check(&self) -> Result<(), String> {
        let Self::Command { program, dir, .. } = self else { return Ok(()) };
        find_program(program.as_ref(), dir).map(drop).map_err(|error| format!("{self}: {error}"))
    }

    /// Tries once, and gives the reason if that fails.
    pub async fn notify(&self, json: String, supervisor: &Supervisor) -> Result<(), String> {
        let (program, args, dir) = match self {
            Self::Command { program, args, dir } => (program, args, dir),
            Self::Webhook(url) => {
                let url = url.clone();
                let posted = tokio::task::spawn_blocking(move || post(&url, &json)).await;
                return posted.map_err(|error| error.to_string())?;
            }
        };
        let job = Job {
            program: program.into(),
            args: args.iter().map(Into::into).collect(),
            dir: dir.clone(),
            stdin: Some(format!("{json}\n").into_bytes()),
            timeout: Some(LIMIT),
            keep: 1000,
            ..Job::default()
        };
        let done = supervisor.run(job, &mut |_| {}).await.map_err(|error| error.to_string())?;
        match (done.exit, one_line(&done.stderr.text, 300)) {
            (Exit::Code(0), _) => Ok(()),
            (exit, stderr) if stderr.is_empty() => Err(format!("it {exit}")),
            (exit, stderr) => Err(format!("it {exit}: {stderr}")),
        }
    }
}

fn post(url: &str, json: &str) -> Result<(), String> {
    let request = super::http::client(LIMIT).post(url).content_type("application/json");
    match request.send(json).map(|reply| reply.status()) {
        Ok(status) if status.is_success() => Ok(()),
        Ok(status) => Err(format!("it answered {status}")),
        Err(ureq::Error::Timeout(_)) => Err("it timed out".into()),
        Err(error) => Err(error.to_string()),
    }
}

/// A webhook's path is often its password, so only the host is shown.
impl fmt::Display for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command { program, .. } => {
                write!(f, "the notify command `{}`", one_line(program, 100))
            }
            Self::Webhook(url) => write!(f, "the webhook at {}", host(url)),
        }
    }
}

pub(crate) fn host(url: &str) -> String {
    url.parse::<Uri>().ok().and_then(|uri| uri.host().map(Into::into)).unwrap_or_default()
}
