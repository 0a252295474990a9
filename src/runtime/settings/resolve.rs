//! Which settings a run takes.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use super::check::Mismatch;
use super::read::SettingLine;
use super::{Config, Key, Setting};
use crate::engine::spending::{Cap, Prices};
use crate::host::agents::{Agent, AgentError, McpServer};
use crate::host::notify::{self, Listener};
use crate::host::tracker::TrackerSetting;
use crate::language::diagnostic::{Code, Diagnostics};
use crate::language::expr::{MAX_PROBLEMS, Value};
use crate::language::spec::Workflow;

/// What the files add to the flags.
#[derive(Debug, Default)]
pub(crate) struct ResolvedSettings {
    pub agent: Option<Agent>,
    pub roles: BTreeMap<String, Agent>,
    pub tiers: BTreeMap<String, Agent>,
    pub fallbacks: BTreeMap<String, Agent>,
    pub servers: BTreeMap<String, Vec<McpServer>>,
    pub caps: Vec<Cap>,
    pub prices: Prices,
    pub inputs: BTreeMap<String, Value>,
    pub listeners: Vec<Listener>,
    /// Absolute paths, which need not exist.
    pub may_write: Vec<PathBuf>,
    pub pass_env: Vec<String>,
    pub setup: Option<String>,
    pub tracker: TrackerSetting,
    pub applied: Vec<AppliedSetting>,
}

#[derive(Debug, Clone)]
pub(crate) struct AppliedSetting {
    pub file: String,
    pub setting: Setting,
}

impl fmt::Display for AppliedSetting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, setting } = self;
        match setting.key {
            // The rest of its address is often a password.
            Key::Webhook => write!(f, "From {file}: a webhook at {}", notify::host(&setting.value)),
            _ => write!(f, "From {file}: {setting}"),
        }
    }
}

/// Those that are about workspaces, as the text of a settings file.
pub(crate) fn workspace_lines(applied: &[AppliedSetting]) -> String {
    let settings = applied.iter().map(|applied| &applied.setting);
    let wanted = settings.filter(|it| matches!(it.key, Key::MayWrite | Key::PassEnv | Key::Setup));
    wanted.map(|setting| format!("{setting}\n")).collect()
}

impl ResolvedSettings {
    /// `files` come strongest first, and `flags` are the keys that the command line has settled.
    pub fn of(
        files: &[Config],
        flags: Vec<Key>,
        name: &str,
        workflow: &Workflow,
        root: &Path,
    ) -> Result<Self, Diagnostics> {
        let (mut resolved, mut decided) = (Self::default(), flags);
        for file in files {
            let mut problems = Vec::new();
            for scope in [Some(name), None] {
                let stronger = decided.len();
                let in_scope = |entry: &&SettingLine| entry.setting.workflow.as_deref() == scope;
                for entry in file.entries.iter().filter(in_scope) {
                    let setting = &entry.setting;
                    let is_new = !is_overridden(&setting.key, &decided[..stronger], workflow);
                    let outcome = match setting.check_name(&[workflow]) {
                        // It is for the workflows that have such a role, tier or input.
                        Err(_) if scope.is_none() => Ok(()),
                        Ok(()) if is_new => {
                            decided.extend(
                                (!setting.key.is_cumulative()).then(|| setting.key.clone()),
                            );
                            let (file, copy) = (file.name.clone(), setting.clone());
                            resolved.applied.push(AppliedSetting { file, setting: copy });
                            resolved.apply(setting, &[workflow], root)
                        }
                        known => known,
                    };
                    problems.extend(outcome.err().map(|mismatch| entry.problem(mismatch)));
                }
            }
            if !problems.is_empty() {
                problems.truncate(MAX_PROBLEMS);
                return Err(file.diagnostics(problems));
            }
        }
        Ok(resolved)
    }

    /// Only `may-write`, `pass-env` and `setup`, which are checked without a workflow.
    pub fn for_workspace(files: Vec<Config>, name: &str, root: &Path) -> Option<Self> {
        Self::only(
            files,
            |key| matches!(key, Key::MayWrite | Key::PassEnv | Key::Setup),
            name,
            root,
        )
        .ok()
    }

    pub fn tracker(files: Vec<Config>, root: &Path) -> Result<TrackerSetting, Diagnostics> {
        Ok(Self::only(files, |key| matches!(key, Key::Tracker(_)), "", root)?.tracker)
    }

    fn only(
        mut files: Vec<Config>,
        keys: fn(&Key) -> bool,
        name: &str,
        root: &Path,
    ) -> Result<Self, Diagnostics> {
        files.iter_mut().for_each(|file| file.entries.retain(|it| keys(&it.setting.key)));
        Self::of(&files, Vec::new(), name, &Workflow::default(), root)
    }

    /// Paths start at the root, so that a setting means the same from every folder.
    pub(super) fn apply(
        &mut self,
        setting: &Setting,
        workflows: &[&Workflow],
        root: &Path,
    ) -> Result<(), Mismatch> {
        let value = &setting.value;
        let agent = || Agent::parse(value, root).map_err(|error| error.to_string());
        match &setting.key {
            Key::Agent => self.agent = Some(agent()?),
            Key::Role(role) => drop(self.roles.insert(role.clone(), agent()?)),
            Key::Tier(tier) => drop(self.tiers.insert(tier.clone(), agent()?)),
            Key::Fallback(role) => drop(self.fallbacks.insert(role.clone(), agent()?)),
            Key::Notify => self.listeners.push(Listener::command(value, root)?),
            Key::Webhook => self.listeners.push(Listener::webhook(value)?),
            Key::Cap(measure) => self.caps.push(measure.read(value)?),
            Key::MayWrite => self.may_write.push(setting.path(root)?),
            Key::PassEnv => self.pass_env.push(setting.variable()?),
            Key::Tracker(tokens) => self.tracker = setting.tracker(tokens)?,
            Key::Setup => self.setup = Some(setting.script()?),
            Key::Price(agent, side) => {
                // Its two sides are two settings, and the name is checked with the first.
                if *side == "input" && !["cmd", "acp"].contains(&agent.as_str()) {
                    let mismatch =
                        |why: AgentError| Mismatch::new(Code::UnknownName, why.to_string());
                    Agent::parse(agent, root).map_err(mismatch)?;
                }
                let price = self.prices.0.entry(agent.trim().to_owned()).or_default();
                *(if *side == "input" { &mut price.input } else { &mut price.output }) =
                    setting.price()?;
            }
            Key::Mcp(role, name) => {
                self.servers.entry(role.clone()).or_default().push(setting.server(name)?)
            }
            Key::Input(name) => {
                for input in workflows.iter().filter_map(|workflow| workflow.inputs.get(name)) {
                    let value = input.read(value).map_err(|reason| {
                        let message = format!("`{name}` takes a `{}`: {reason}", input.ty);
                        Mismatch::new(Code::TypeMismatch, message)
                    })?;
                    self.inputs.insert(name.clone(), value);
                }
            }
        }
        Ok(())
    }
}

/// An agent for every role, or for a tier, takes each of those roles whatever a weaker place says of one.
fn is_overridden(key: &Key, stronger: &[Key], workflow: &Workflow) -> bool {
    let mut covering = vec![key.clone()];
    covering.extend(matches!(key, Key::Role(_) | Key::Tier(_)).then_some(Key::Agent));
    if let Key::Role(role) = key {
        let tiers =
            workflow.with_callees().into_iter().filter_map(|it| it.roles.get(role)?.tier.clone());
        covering.extend(tiers.map(Key::Tier));
    }
    let is_tracker = |key: &Key| matches!(key, Key::Tracker(_));
    covering.iter().any(|key| stronger.contains(key))
        || is_tracker(key) && stronger.iter().any(is_tracker)
}
