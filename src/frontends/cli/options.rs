//! Options that several commands share.

use std::collections::BTreeMap;
use std::path::Path;

use super::exit::Failure;
use crate::host::agents::Agent;
use crate::host::notify::Listener;
use crate::language::expr::Value;
use crate::language::spec::{Variable, Workflow};
use crate::runtime::runner::Bindings;
use crate::runtime::settings::Key;
use crate::shared::suggest::suggestion;
use crate::shared::text::normalize;

#[derive(Debug, clap::Args)]
pub(super) struct Agents {
    /// The agent for every role: claude, codex, opencode or gemini as NAME[:MODEL] [FLAG…], cmd:PROGRAM ARG… or replay:FILE
    #[arg(long, value_name = "AGENT")]
    agent: Option<String>,
    /// The agent for one role; repeat it for more
    #[arg(long, value_name = "ROLE=AGENT", value_parser = pair)]
    role: Vec<(String, String)>,
    /// Who takes a role over on a usage limit or an outage; repeat it for more
    #[arg(long, value_name = "ROLE=AGENT", value_parser = pair)]
    fallback: Vec<(String, String)>,
}

#[derive(Debug, Default, clap::Args)]
pub(super) struct Settings {
    /// Give a value: text as it is, lists and records as JSON; repeat it for more
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    pub set: Vec<(String, String)>,
}

#[derive(Debug, clap::Args)]
pub(super) struct Listeners {
    /// Run this when the run waits, stops or ends, with JSON on its standard input
    #[arg(long, value_name = "COMMAND")]
    notify: Option<String>,
    /// POST JSON to this address when the run waits, stops or ends
    #[arg(long, value_name = "URL")]
    webhook: Option<String>,
}

#[derive(Debug, Clone, Copy, clap::Args)]
pub(super) struct Confinement {
    /// Let agents and commands run with all your rights, from now on in this run
    #[arg(long)]
    pub unconfined: bool,
}

impl Listeners {
    pub fn given(&self) -> impl Iterator<Item = Key> {
        let notify = self.notify.iter().map(|_| Key::Notify);
        notify.chain(self.webhook.iter().map(|_| Key::Webhook))
    }

    /// These and the ones from the settings, unless one could never be told.
    pub fn with(&self, settings: Vec<Listener>, cwd: &Path) -> Result<Vec<Listener>, Failure> {
        let notify = self.notify.iter().map(|line| Listener::command(line, cwd));
        let webhook = self.webhook.iter().map(|url| Listener::webhook(url));
        let all = notify.chain(webhook).chain(settings.into_iter().map(Ok));
        let checked = all.map(|listener| listener.and_then(|it| it.check().map(|()| it)));
        checked.collect::<Result<_, _>>().map_err(Failure::usage)
    }
}

pub(super) fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').ok_or("there is no `=` between the name and the value")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl Agents {
    pub fn given(&self) -> impl Iterator<Item = (Key, &str)> {
        let roles = self.role.iter().map(|(role, agent)| (Key::Role(role.clone()), agent.as_str()));
        let fallbacks = self.fallback.iter();
        let fallbacks =
            fallbacks.map(|(role, agent)| (Key::Fallback(role.clone()), agent.as_str()));
        self.agent.iter().map(|agent| (Key::Agent, agent.as_str())).chain(roles).chain(fallbacks)
    }

    pub fn bindings(&self, cwd: &Path) -> Result<Bindings, Failure> {
        let mut bindings = Bindings {
            all: self.agent.as_ref().map(|text| Agent::parse(text, cwd)).transpose()?,
            ..Bindings::default()
        };
        for (role, text) in &self.role {
            bindings.by_role.insert(role.clone(), Agent::parse(text, cwd)?);
        }
        for (role, text) in &self.fallback {
            bindings.fallbacks.insert(role.clone(), Agent::parse(text, cwd)?);
        }
        Ok(bindings)
    }
}

impl Settings {
    pub fn given(&self) -> impl Iterator<Item = (Key, &str)> {
        self.set.iter().map(|(name, value)| (Key::Input(name.clone()), value.as_str()))
    }

    /// The values that were given, each read as its variable's type. `kind` is what to call those.
    pub fn values<'a>(
        &self,
        kind: &str,
        variables: impl Iterator<Item = &'a Variable>,
    ) -> Result<BTreeMap<String, Value>, Failure> {
        let variables: BTreeMap<&str, &Variable> =
            variables.map(|variable| (variable.name.value.as_str(), variable)).collect();
        let read = |(name, text): &(String, String)| {
            let unknown = || {
                format!(
                    "the workflow has no {kind} `{name}`; {}",
                    suggestion(name, variables.keys())
                )
            };
            let variable = variables.get(name.as_str()).ok_or_else(unknown)?;
            let value = variable
                .read(&normalize(text))
                .map_err(|reason| format!("`{name}` takes a `{}`: {reason}", variable.ty))?;
            Ok::<_, String>((name.clone(), value))
        };
        self.set.iter().map(read).collect::<Result<_, _>>().map_err(Failure::usage)
    }

    /// The inputs of a run, among them every one that has no default.
    pub fn inputs(&self, workflow: &Workflow) -> Result<BTreeMap<String, Value>, Failure> {
        let values = self.values("input", workflow.inputs.values())?;
        require(workflow.inputs.values(), &values)?;
        Ok(values)
    }
}

/// Fails unless each of these variables has a default or one of the values.
pub(super) fn require<'a>(
    variables: impl Iterator<Item = &'a Variable>,
    values: &BTreeMap<String, Value>,
) -> Result<(), Failure> {
    let missing = variables.filter(|variable| {
        variable.default.is_none() && !values.contains_key(&variable.name.value)
    });
    let line = |variable: &Variable| {
        format!(
            "\n  --set {}=<{}>  {}",
            variable.name.value,
            variable.ty,
            variable.doc.as_deref().unwrap_or_default()
        )
    };
    let lines: String = missing.map(|variable| line(variable).trim_end().to_owned()).collect();
    if lines.is_empty() {
        Ok(())
    } else {
        Err(Failure::usage(format!("a value that has no default is missing; add:{lines}")))
    }
}
