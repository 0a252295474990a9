use std::collections::BTreeSet;

use serde_json::Value;

use super::*;
use crate::language::bundled;
use crate::language::spec::Variable;
use crate::runtime::settings::tiers_of;

/// List this repository's workflows and the bundled ones, with their inputs
#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let (all, team) = (validation::runnable_here(session)?, session.team_workflows());
        if session.json {
            let entries = all.iter().map(|it| entry(it, &run_as(&it.name, &team)));
            print_json(&json!({ "workflows": entries.collect::<Vec<_>>() }));
        } else {
            all.iter().for_each(|it| print(plain(&lines(it, &run_as(&it.name, &team)))));
        }
        Ok(Exit::Success)
    }
}

/// The shortest name by which commands find this file.
fn run_as(file: &str, team: &[(String, String)]) -> String {
    match file.strip_prefix(bundled::PREFIX) {
        Some(path) => {
            let name = path.trim_start_matches("workflows/").trim_end_matches(".kdl");
            let is_taken = team.iter().any(|(taken, _)| taken == name);
            if is_taken { format!("{}{name}", bundled::PREFIX) } else { name.to_owned() }
        }
        None => {
            team.iter().find(|(_, known)| known == file).map_or(file, |(name, _)| name).to_owned()
        }
    }
}

fn entry(Validated { name, checked, .. }: &Validated, run_as: &str) -> Value {
    let Some(workflow) = checked else {
        return json!({ "file": name, "valid": false, "run_as": run_as });
    };
    let input = |input: &Variable| {
        json!({
            "name": input.name.value,
            "type": input.ty.to_string(),
            "required": input.default.is_none(),
            "default": input.default,
            "doc": input.doc,
        })
    };
    let callees = workflow.with_callees();
    json!({
        "file": name,
        "valid": true,
        "name": workflow.name.value,
        "doc": workflow.doc,
        "inputs": workflow.inputs.values().map(input).collect::<Vec<_>>(),
        "roles": callees.iter().flat_map(|it| it.roles.keys()).collect::<BTreeSet<_>>(),
        "tiers": tiers_of(workflow),
        "run_as": run_as,
    })
}

fn lines(Validated { name, checked, .. }: &Validated, run_as: &str) -> String {
    let name = if run_as == name { name.clone() } else { format!("{name}  (wf run {run_as})") };
    let Some(workflow) = checked else { return format!("{name}\n  has errors; see `wf validate`") };
    let input = |input: &Variable| {
        let need = if input.default.is_none() { " (required)" } else { "" };
        let doc = input.doc.as_deref().unwrap_or_default();
        format!("\n  --set {}=<{}>{need}  {doc}", input.name.value, input.ty).trim_end().to_owned()
    };
    let purpose = workflow.doc.as_ref().map(|doc| format!("\n  {doc}")).unwrap_or_default();
    name + &purpose + &workflow.inputs.values().map(input).collect::<String>()
}
