//! Starts a run that outlives the server and whatever started that.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Stdio;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{ToolResult, ToolSpec, chat, parse};
use crate::frontends::check_text;
use crate::runtime::{AgentChoices, Project, Request, Silent, Start, background};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    workflow: String,
    #[serde(default)]
    inputs: BTreeMap<String, Value>,
    agent: Option<String>,
    #[serde(default)]
    roles: BTreeMap<String, String>,
    #[serde(default)]
    tiers: BTreeMap<String, String>,
}

pub(super) fn tool() -> ToolSpec {
    ToolSpec {
        name: "StartWorkflow",
        about: "Starts a workflow in this repository, and returns at once with the run's id. The run \
                goes on after this chat has ended. Its agents cost money and change the work tree, \
                so leave the files alone meanwhile. Follow it with RunStatus.",
        arguments: json!({
            "workflow": {"type": "string", "description": "A file, or a workflow's name."},
            "inputs": {"type": "object", "description": "By name. Give the person's request word for word."},
            "agent": {
                "type": "string",
                "description": "For every role: claude, codex, opencode or gemini as NAME[:MODEL] [FLAG…], acp:PROGRAM ARG…, cmd:PROGRAM ARG… or replay:FILE. By default, as the repository's settings say.",
            },
            "roles": {
                "type": "object",
                "additionalProperties": {"type": "string"},
                "description": "Another agent for some roles, by role.",
            },
            "tiers": {
                "type": "object",
                "additionalProperties": {"type": "string"},
                "description": "Another agent for the roles of some tiers, by tier.",
            },
        }),
        required: &["workflow"],
        is_read_only: false,
        call: |cwd, arguments| start(cwd, parse(arguments)?),
    }
}

/// Returns once the run exists, or has been refused.
fn start(cwd: &Path, Arguments { workflow, inputs, agent, roles, tiers }: Arguments) -> ToolResult {
    let given = inputs.into_iter().filter(|(_, value)| !value.is_null());
    let inputs: Vec<_> = given
        .map(|(name, value)| (name, value.as_str().map_or_else(|| value.to_string(), Into::into)))
        .collect();
    let (roles, tiers) = (Vec::from_iter(roles), Vec::from_iter(tiers));
    let agents = AgentChoices { all: agent, roles, tiers, fallbacks: Vec::new() };
    for (name, text) in inputs.iter().chain(&agents.roles).chain(&agents.tiers) {
        if name.contains(['=', '\0']) {
            let advice = "ListWorkflows gives them";
            return Err(format!("{name:?} is no name of an input or a role; {advice}").into());
        }
        check_text(&format!("`{name}`"), text)?;
    }
    check_text("`workflow`", &workflow)?;
    check_text("`agent`", agents.all.as_deref().unwrap_or_default())?;
    let request = Request::Start(Start { workflow, inputs, agents, ..Start::default() });
    let id = background::submit(&request, cwd, &[], Stdio::null())?.id;
    let run = Project::at(cwd)?.open_run(Some(&id), &Silent)?;
    let (mut summary, setup) = (chat::summary(&run)?, run.setup()?);
    summary["file"] = setup.file.into();
    summary["settings"] = setup.settings.into();
    Ok(summary.to_string())
}
