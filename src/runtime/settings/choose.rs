//! Which settings a run takes.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use super::judge::Mismatch;
use super::read::Entry;
use super::{Config, Key, Setting};
use crate::engine::spending::Cap;
use crate::host::agents::Agent;
use crate::host::notify::{self, Listener};
use crate::language::diagnostic::Diagnostics;
use crate::language::expr::{MOST_PROBLEMS, Value};
use crate::language::spec::Workflow;

/// What the files add to the flags.
#[derive(Debug, Default)]
pub(crate) struct ResolvedSettings {
    pub agent: Option<Agent>,
    pub roles: BTreeMap<String, Agent>,
    pub fallbacks: BTreeMap<String, Agent>,
    pub caps: Vec<Cap>,
    pub inputs: BTreeMap<String, Value>,
    pub listeners: Vec<Listener>,
    /// Absolute paths, which need not exist.
    pub may_write: Vec<PathBuf>,
    pub pass_env: Vec<String>,
    pub setup: Option<String>,
    pub taken: Vec<Taken>,
}

#[derive(Debug, Clone)]
pub(crate) struct Taken {
    pub file: String,
    pub setting: Setting,
}

impl fmt::Display for Taken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.setting.key {
            // The rest of its address is often a password.
            Key::Webhook => {
                write!(f, "From {}: a webhook at {}", self.file, notify::host(&self.setting.value))
            }
            _ => write!(f, "From {}: {}", self.file, self.setting),
        }
    }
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
        let (mut chosen, mut settled) = (Self::default(), flags);
        for file in files {
            let mut problems = Vec::new();
            for scope in [Some(name), None] {
                let stronger = settled.len();
                let in_scope = |entry: &&Entry| entry.setting.workflow.as_deref() == scope;
                for entry in file.entries.iter().filter(in_scope) {
                    let setting = &entry.setting;
                    let outcome = match setting.is_known(&[workflow]) {
                        // It is for the workflows that have such a role or input.
                        Err(_) if scope.is_none() => Ok(()),
                        Ok(()) if !is_beaten(&setting.key, &settled[..stronger]) => {
                            settled.extend(Some(setting.key.clone()).filter(|key| !key.adds_up()));
                            chosen.take(&file.name, setting, workflow, root)
                        }
                        known => known,
                    };
                    problems.extend(outcome.err().map(|misfit| entry.problem(misfit)));
                }
            }
            if !problems.is_empty() {
                problems.truncate(MOST_PROBLEMS);
                return Err(file.diagnostics(problems));
            }
        }
        Ok(chosen)
    }

    /// Only `may-write`, `pass-env` and `setup`, which need no workflow to be judged.
    pub fn for_workspace(files: &[Config], name: &str, root: &Path) -> Option<Self> {
        let mut chosen = Self::default();
        for (file, scope) in files.iter().flat_map(|file| [(file, Some(name)), (file, None)]) {
            for setting in file.settings().filter(|setting| setting.workflow.as_deref() == scope) {
                match setting.key {
                    Key::MayWrite => chosen.may_write.push(setting.path(root).ok()?),
                    Key::PassEnv => chosen.pass_env.push(setting.variable().ok()?),
                    Key::Setup if chosen.setup.is_none() => {
                        chosen.setup = Some(setting.script().ok()?)
                    }
                    _ => continue,
                }
                chosen.taken.push(Taken { file: file.name.clone(), setting: setting.clone() });
            }
        }
        Some(chosen)
    }

    fn take(
        &mut self,
        file: &str,
        setting: &Setting,
        workflow: &Workflow,
        root: &Path,
    ) -> Result<(), Mismatch> {
        match &setting.key {
            Key::Agent => self.agent = Some(setting.agent(root)?),
            Key::Role(role) => drop(self.roles.insert(role.clone(), setting.agent(root)?)),
            Key::Notify | Key::Webhook => self.listeners.push(setting.listener(root)?),
            Key::Fallback(role) => drop(self.fallbacks.insert(role.clone(), setting.agent(root)?)),
            Key::Cap(measure) => self.caps.push(setting.cap(*measure)?),
            Key::MayWrite => self.may_write.push(setting.path(root)?),
            Key::PassEnv => self.pass_env.push(setting.variable()?),
            Key::Setup => self.setup = Some(setting.script()?),
            Key::Input(name) => {
                self.inputs.insert(name.clone(), setting.input(&workflow.inputs[name])?);
            }
        }
        self.taken.push(Taken { file: file.to_owned(), setting: setting.clone() });
        Ok(())
    }
}

/// An agent for every role means every role, whatever a weaker place says of one.
fn is_beaten(key: &Key, stronger: &[Key]) -> bool {
    stronger.contains(key) || matches!(key, Key::Role(_)) && stronger.contains(&Key::Agent)
}
