//! `wf validate` as a team meets it: which files it checks, what it prints, and what is generated.

mod discovery;
mod examples;
mod formats;
mod generated;
mod layers;
mod links;
pub mod reference;
mod schema;

use crate::support::one_state;

fn prompting(prompt: &str) -> String {
    one_state("role \"r\"", &format!("agent \"r\" prompt=\"{prompt}\""))
}
