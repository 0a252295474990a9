//! The tools of a person's own agent. Each gives what a `wf` command does with `--json`.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{ToolResult, ToolSpec, parse, start, step};
use crate::host::process;
use crate::runtime::store::{Run, StoreError};
use crate::runtime::{Project, RunError, Silent};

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

pub(super) fn tools() -> Vec<ToolSpec> {
    let list = ToolSpec {
        name: "ListWorkflows",
        about: "Lists the repository's workflows and the bundled ones, with what each is for, its \
                inputs and its roles.",
        arguments: json!({}),
        required: &[],
        is_read_only: true,
        call: |cwd, _| wf(cwd, "workflows", None),
    };
    let validate = ToolSpec {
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
    let status = ToolSpec {
        name: "RunStatus",
        about: "Says where a run stands. If it is waiting, show each of its `questions` to the person: \
                only they can answer, in any order, by typing `wf answer ID CHOICE --question QUESTION_ID` \
                in a terminal. If it is interrupted, `wf resume ID` goes on.",
        arguments: json!({"id": {"type": "string", "description": "By default, the latest run."}}),
        required: &[],
        is_read_only: true,
        call: |cwd, arguments| {
            let id = parse::<Status>(arguments)?.id;
            let run = Project::at(cwd).and_then(|project| project.open_run(id.as_deref(), &Silent));
            let refusal = |error: RunError| json!({"error": error.to_string(), "diagnostics": []});
            Ok(summary(&run.map_err(|error| refusal(error).to_string())?)?.to_string())
        },
    };
    vec![list, validate, start::tool(), status, step::update()]
}

/// The run's variables are left out: they can hold whole diffs, and would flood a chat.
pub(super) fn summary(run: &Run) -> Result<Value, StoreError> {
    let mut summary = serde_json::to_value(run.summary()?)?;
    summary.as_object_mut().and_then(|fields| fields.remove("vars"));
    Ok(summary)
}

fn wf(cwd: &Path, command: &str, argument: Option<&str>) -> ToolResult {
    let mut wf = process::wf()?;
    wf.args(["--json", command, "--"]).args(argument).current_dir(cwd);
    let printed: Value = serde_json::from_slice(&wf.output()?.stdout)
        .map_err(|_| "wf ended without an answer; try the same command in a terminal")?;
    let text = printed.to_string();
    if printed.get("error").is_some() { Err(text.into()) } else { Ok(text) }
}
