//! Waiting for agents, counting what they spend, and capping it.

mod caps;
mod doctor;
mod faults;
mod totals;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::rig::Sandbox;

const ONE_STEP: &str = r#"role "author" { writes "src/**" }
    state "a" { agent "author" text="Write." into="x"; on "done" goto="ok" }"#;

/// Two calls of `author`, in two states, then one of `judge`.
const THREE_STEPS: &str = r#"role "author"
    role "judge"
    state "a" { agent "author" text="Draft."; on "done" goto="b" }
    state "b" { agent "author" text="Mend." into="x"; agent "judge" text="Judge."; on "done" goto="ok" }"#;

/// Writes a replay file, and gives the agent that plays it.
fn replay(sandbox: &Sandbox, name: &str, calls: Value) -> String {
    format!("replay:{}", sandbox.write_outside(name, json!({ "calls": calls }).to_string()))
}

fn program(sandbox: &Sandbox, name: &str, script: &str) -> String {
    let path = sandbox.write_outside(name, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(&path, Permissions::from_mode(0o755)).unwrap();
    path
}

fn usage(cost: impl Into<Value>) -> Value {
    json!({"input_tokens": 100, "output_tokens": 10, "cost_usd": cost.into()})
}

fn calls(sandbox: &Sandbox) -> u64 {
    sandbox.status()["spending"]["calls"].as_u64().unwrap()
}
