//! Waiting for agents, counting what they spend, and capping it.

mod caps;
mod doctor;
mod faults;
mod totals;

use serde_json::{Value, json};

use crate::support::harness::Sandbox;

const ONE_STEP: &str = r#"role "author" { writes "src/**" }
    state "a" { agent "author" text="Write." into="x"; on "done" goto="ok" }"#;

/// Two calls of `author`, in two states, then one of `judge`.
const THREE_STEPS: &str = r#"role "author"
    role "judge"
    state "a" { agent "author" text="Draft."; on "done" goto="b" }
    state "b" { agent "author" text="Mend." into="x"; agent "judge" text="Judge."; on "done" goto="ok" }"#;

fn usage(cost: impl Into<Value>) -> Value {
    json!({"input_tokens": 100, "output_tokens": 10, "cost_usd": cost.into()})
}

fn calls(sandbox: &Sandbox) -> u64 {
    sandbox.status()["spending"]["calls"].as_u64().unwrap()
}
