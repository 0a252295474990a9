//! A repository's settings: the team's file, which is committed, and the person's, which is not.

mod check;
mod edit;
mod grammar;
mod read;
mod remote;
mod resolve;
mod values;
mod watch;

use std::fmt;
use std::path::{Path, PathBuf};

pub(crate) use check::{WorkflowCatalog, roles_of, tiers_of};
pub(crate) use grammar::FILE as GRAMMAR;
pub(crate) use read::Config;
pub(crate) use remote::RemoteSettings;
pub(crate) use resolve::{AppliedSetting, ResolvedSettings, workspace_lines};
pub(crate) use watch::{Limits, Rule, WatchSettings};

use crate::engine::spending::Measure;
use crate::host::git::Repo;
use crate::language::spec::split_prefix;
use crate::shared::text::is_unsafe_to_show;

/// From the root of the work tree.
pub(crate) const COMMITTED: &str = ".wf/config.kdl";
/// The folder of the workflows that a bare name means, from the root of the work tree.
pub(crate) const WORKFLOWS: &str = ".wf/workflows";

/// All work trees of a repository share it.
pub(crate) fn personal(repo: &Repo) -> PathBuf {
    repo.common_dir().join("wf/config.kdl")
}

/// What settings call the workflow in this file, which is what `wf run NAME` calls it.
pub(crate) fn workflow_name(file: &str) -> String {
    Path::new(split_prefix(file).1).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key {
    Agent,
    Role(String),
    Tier(String),
    Fallback(String),
    Cap(Measure),
    Input(String),
    Notify,
    Webhook,
    /// One of the paths on a line. Each is a setting of its own.
    MayWrite,
    /// One of the names on a line.
    PassEnv,
    Setup,
    /// The agent, and `input` or `output`.
    Price(String, &'static str),
    /// The role, and the server's name.
    Mcp(String, String),
    /// With the variables that hold its login.
    Tracker(String),
}

impl Key {
    /// Whether every value counts, and not only the strongest.
    fn is_cumulative(&self) -> bool {
        matches!(self, Key::MayWrite | Key::PassEnv)
    }

    /// Whether it can be checked only against a workflow.
    fn names_a_declaration(&self) -> bool {
        matches!(
            self,
            Key::Role(_) | Key::Tier(_) | Key::Fallback(_) | Key::Input(_) | Key::Mcp(..)
        )
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Setting {
    /// Without one, it is for every workflow.
    pub workflow: Option<String>,
    pub key: Key,
    pub value: String,
}

/// As a line of the file, in which no value can hide a part of itself.
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = quoted(&self.value);
        match &self.key {
            Key::Agent => write!(f, "agent {value}"),
            Key::Notify => write!(f, "notify {value}"),
            Key::Webhook => write!(f, "webhook {value}"),
            Key::MayWrite => write!(f, "may-write {value}"),
            Key::PassEnv => write!(f, "pass-env {value}"),
            Key::Setup => write!(f, "setup {value}"),
            Key::Role(role) => write!(f, "role {} agent={value}", quoted(role)),
            Key::Tier(tier) => write!(f, "tier {} agent={value}", quoted(tier)),
            Key::Fallback(role) => write!(f, "fallback {} agent={value}", quoted(role)),
            Key::Price(agent, side) => write!(f, "price {} {side}={value}", quoted(agent)),
            Key::Mcp(role, name) => {
                write!(f, "mcp {} name={} command={value}", quoted(role), quoted(name))
            }
            Key::Tracker(tokens) if tokens.is_empty() => write!(f, "tracker {value}"),
            Key::Tracker(tokens) => write!(f, "tracker {value} token={}", quoted(tokens)),
            Key::Cap(measure) => write!(f, "{} {value}", measure.name()),
            Key::Input(input) => write!(f, "set {} {value}", quoted(input)),
        }
    }
}

fn quoted(text: &str) -> String {
    const INVISIBLE: [char; 5] = ['\u{200e}', '\u{200f}', '\u{2028}', '\u{2029}', '\u{feff}'];
    let escaped = |c: char| match c {
        '"' | '\\' | '\n' | '\r' | '\t' => c.escape_default().to_string(),
        _ if is_unsafe_to_show(c) || INVISIBLE.contains(&c) => c.escape_unicode().to_string(),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}
