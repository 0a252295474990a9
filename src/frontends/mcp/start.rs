//! Starts a run that outlives the server and whatever started that.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Offer, Outcome, chat, parse};
use crate::frontends::subcommand;
use crate::host::git::Repo;
use crate::runtime::store::Store;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Start {
    workflow: String,
    #[serde(default)]
    inputs: BTreeMap<String, Value>,
    agent: Option<String>,
    #[serde(default)]
    roles: BTreeMap<String, String>,
}

pub(super) fn offer() -> Offer {
    Offer {
        name: "StartWorkflow",
        about: "Starts a workflow in this repository, and returns at once with the run's id. The run \
                goes on after this chat has ended. Its agents cost money and change the work tree, \
                so leave the files alone meanwhile. Follow it with RunStatus.",
        arguments: json!({
            "workflow": {"type": "string", "description": "A file, or a workflow's name."},
            "inputs": {"type": "object", "description": "By name. Give the person's request word for word."},
            "agent": {
                "type": "string",
                "description": "For every role: claude, codex, opencode or gemini as NAME[:MODEL] [FLAG…], cmd:PROGRAM ARG… or replay:FILE. By default, as the repository's settings say.",
            },
            "roles": {
                "type": "object",
                "additionalProperties": {"type": "string"},
                "description": "Another agent for some roles, by role.",
            },
        }),
        required: &["workflow"],
        is_read_only: false,
        call: |cwd, arguments| parse::<Start>(arguments)?.run(cwd),
    }
}

impl Start {
    /// Returns once the run exists, or has been refused.
    fn run(self, cwd: &Path) -> Outcome {
        let store = Store::new(Repo::discover(cwd)?.common_dir());
        let args = ["run".to_owned()].into_iter().chain(self.arguments()?);
        let started = subcommand::start(cwd, &args.collect::<Vec<_>>())?;
        let id = started.get("id").and_then(Value::as_str);
        let mut status: Value = serde_json::from_str(&chat::status(cwd, id)?)?;
        let setup = store.open(id)?.setup()?;
        status["file"] = setup.file.into();
        status["settings"] = setup.settings.into();
        Ok(status.to_string())
    }

    fn arguments(&self) -> Result<Vec<String>, String> {
        let given = self.inputs.iter().filter(|(_, value)| !value.is_null());
        let inputs = given.map(|(name, value)| match value {
            Value::String(text) => option("set", name, text),
            json => option("set", name, &json.to_string()),
        });
        let roles = self.roles.iter().map(|(role, agent)| option("role", role, agent));
        let agent = self.agent.iter().map(|agent| format!("--agent={agent}"));
        let rest = agent.chain(["--".into(), self.workflow.clone()]);
        inputs.chain(roles).chain(rest.map(Ok)).collect()
    }
}

/// `--FLAG=NAME=TEXT`, unless a command line would change it or could not hold it.
fn option(flag: &str, name: &str, text: &str) -> Result<String, String> {
    if name.contains(['=', '\0']) {
        return Err(format!("{name:?} is no name of an input or a role; ListWorkflows gives them"));
    }
    subcommand::check_text(&format!("`{name}`"), text)?;
    Ok(format!("--{flag}={name}={text}"))
}
