//! `wf validate` as a team meets it: which files it checks, what it prints, and what is generated.

mod discovery;
mod examples;
mod formats;
mod generated;
mod layers;
mod reference;
mod schema;

/// A KDL workflow whose one state has these steps, and then ends.
fn workflow(declarations: &str, steps: &str) -> String {
    format!(
        "workflow \"w\" format=1 start=\"s\"\n{declarations}\nstate \"s\" {{\n{steps}\nend \"success\"\n}}\n"
    )
}

fn prompting(prompt: &str) -> String {
    workflow("role \"r\"", &format!("agent \"r\" prompt=\"{prompt}\""))
}
