//! The tools of a person's own agent. Each is a `wf` command, and gives what that does with `--json`.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Offer, Outcome, parse, start, step};
use crate::frontends::subcommand::{self, Failed};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Validate {
    workflow: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Status {
    id: Option<String>,
}

pub(super) fn offers() -> Vec<Offer> {
    let list = Offer {
        name: "ListWorkflows",
        about: "Lists the repository's workflows and the bundled ones, with what each is for, its \
                inputs and its roles.",
        arguments: json!({}),
        required: &[],
        is_read_only: true,
        call: |cwd, _| wf(cwd, "workflows", None),
    };
    let validate = Offer {
        name: "ValidateWorkflow",
        about: "Checks a workflow without running it. It can run unless a diagnostic is an error.",
        arguments: json!({"workflow": {
            "type": "string",
            "description": "A file or a bundled workflow's name. By default, all in the repository.",
        }}),
        required: &[],
        is_read_only: true,
        call: |cwd, arguments| {
            wf(cwd, "validate", parse::<Validate>(arguments)?.workflow.as_deref())
        },
    };
    let status = Offer {
        name: "RunStatus",
        about: "Says where a run stands. If it is waiting, show its question to the person: only they \
                can answer, by typing `wf answer ID CHOICE` in a terminal. If it is interrupted, \
                `wf resume ID` goes on.",
        arguments: json!({"id": {"type": "string", "description": "By default, the latest run."}}),
        required: &[],
        is_read_only: true,
        call: |cwd, arguments| status(cwd, parse::<Status>(arguments)?.id.as_deref()),
    };
    vec![list, validate, start::offer(), status, step::update()]
}

/// The run's variables are left out: they can hold whole diffs, and would flood a chat.
pub(super) fn status(cwd: &Path, id: Option<&str>) -> Outcome {
    let mut summary = call(cwd, "status", id)?;
    summary.remove("vars");
    Ok(Value::from(summary).to_string())
}

fn wf(cwd: &Path, command: &str, argument: Option<&str>) -> Outcome {
    Ok(Value::from(call(cwd, command, argument)?).to_string())
}

fn call(cwd: &Path, command: &str, argument: Option<&str>) -> Result<Map<String, Value>, Failed> {
    subcommand::call(cwd, &[command, "--"].into_iter().chain(argument).collect::<Vec<_>>())
}
