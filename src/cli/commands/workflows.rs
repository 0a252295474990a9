use serde_json::{Value, json};

use crate::bundled;
use crate::cli::validation::{self, Validated};
use crate::cli::view::{plain, print, print_json};
use crate::cli::{Exit, Failure, Session};
use crate::spec::Variable;

/// List this repository's workflows and the bundled ones, with their inputs
#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {}

impl Args {
    pub fn run(self, session: &Session) -> Result<Exit, Failure> {
        let names = bundled::workflow_names().map(|name| format!("{}{name}", bundled::PREFIX));
        let mut all = validation::whole_repository(session)?;
        all.extend(validation::named(session, &names.collect::<Vec<_>>())?);
        if session.json {
            print_json(&json!({ "workflows": all.iter().map(entry).collect::<Vec<_>>() }));
        } else {
            all.iter().for_each(|workflow| print(plain(&lines(workflow))));
        }
        Ok(Exit::Success)
    }
}

fn entry(Validated { name, checked, .. }: &Validated) -> Value {
    let Some(workflow) = checked else { return json!({ "file": name, "valid": false }) };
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
        "roles": callees.iter().flat_map(|it| it.roles.keys()).collect::<std::collections::BTreeSet<_>>(),
    })
}

fn lines(Validated { name, checked, .. }: &Validated) -> String {
    let Some(workflow) = checked else { return format!("{name}\n  has errors; see `wf validate`") };
    let input = |input: &Variable| {
        let need = if input.default.is_none() { " (required)" } else { "" };
        let doc = input.doc.as_deref().unwrap_or_default();
        format!("\n  --set {}=<{}>{need}  {doc}", input.name.value, input.ty).trim_end().to_owned()
    };
    let purpose = workflow.doc.as_ref().map(|doc| format!("\n  {doc}")).unwrap_or_default();
    name.clone() + &purpose + &workflow.inputs.values().map(input).collect::<String>()
}
