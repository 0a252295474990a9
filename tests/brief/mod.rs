//! The Mission Brief, comments, lessons, search and `wf mcp`, through the real binary.

mod afk;
mod comments;
mod fields;
mod hiding;
mod kept;
mod lessons;
mod mcp;
mod search;
mod steps;

use crate::support::harness::Sandbox;

/// Two agent steps, with a question between them.
const TWO_STEPS: &str = r#"
    role "first"
    role "second"
    state "a" { agent "first" text="One."; ask "Go on?" { choice "yes"; }; on "yes" goto="b"; }
    state "b" { agent "second" text="Two."; on "done" goto="ok"; }
"#;

/// Every agent keeps what it was told in `told-ROLE`, and has the command `wf`.
fn scripted(spec: &str, script: &str) -> Sandbox {
    let sandbox = Sandbox::with(spec);
    let start = r#"wf() { "$WF_BIN" "$@"; }; printf '%s' "$prompt" > "$OUTSIDE/told-$WF_ROLE""#;
    sandbox.agent(&format!("{start}\n{script}"));
    sandbox
}

fn prompt_of(sandbox: &Sandbox, role: &str) -> String {
    let text = sandbox.read_outside(&format!("told-{role}"));
    assert!(!text.is_empty(), "`{role}` was never called");
    text
}

/// A run that waits at its question.
fn parked(script: &str) -> Sandbox {
    let sandbox = scripted(TWO_STEPS, script);
    sandbox.run(&[]).expect(3);
    sandbox
}

fn brief(sandbox: &Sandbox) -> serde_json::Value {
    sandbox.wf(&["brief", "--json"]).expect(0).json()
}
