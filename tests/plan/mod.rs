//! The workflow `plan`, run by the real binary in real repositories with replayed agents.

mod commits;
mod demo;
mod drafts;

use serde_json::{Value, json};

use crate::support::{Output, Sandbox, merged, project};

const FOLDER: &str = "docs/changes/tips";

fn issue(name: &str, differences: Value) -> Value {
    let plain = json!({
        "name": name, "title": format!("Do {name}"), "kind": "feature", "build": "Build it.",
        "criteria": ["It works."], "files": ["tip.sh"], "blocked_by": [], "needs_human": false,
    });
    merged(plain, differences)
}

/// One call of the drafter, whose prompt is left in `$OUTSIDE/drafter`.
fn draft(differences: Value) -> Value {
    let plain = json!({
        "slug": "tips", "title": "Tips", "prd": "People tip.", "commit_subject": "Plan tips",
        "plan": {"approach": "Add it.", "test_command": "make unit", "suite_command": "make test"},
        "issues": [issue("tip", json!({})), issue("guide", json!({"blocked_by": ["tip"]}))],
    });
    let sh = r#"cat > "$OUTSIDE/drafter""#;
    json!({"role": "drafter", "sh": sh, "output": merged(plain, differences)})
}

fn plain_draft() -> Value {
    draft(json!({}))
}

/// Starts the run `p`, whose scout has no questions.
fn start(sandbox: &Sandbox, calls: &[Value], flags: &[&str]) -> Output {
    let scout = json!({"role": "scout", "output": {"questions": []}});
    let agent = sandbox.replay("replay.json", [calls, &[scout]].concat());
    let spec = project("workflows/plan.kdl");
    let run = ["run", spec.to_str().unwrap(), "--id", "p", "--agent", &agent];
    sandbox.wf(&[&run[..], &["--set", "idea=Add a tip."], flags].concat())
}

/// A new repository, whose run waits for the approval of a draft.
fn drafted(calls: &[Value]) -> Sandbox {
    let sandbox = Sandbox::new();
    start(&sandbox, calls, &[]).expect(3).says("Do you approve");
    sandbox
}

fn answer(sandbox: &Sandbox, choice: &str) -> Output {
    sandbox.wf(&["answer", "p", choice])
}

fn tell(sandbox: &Sandbox, choice: &str, text: &str) -> Output {
    sandbox.wf(&["answer", "p", choice, "--text", text])
}

/// Approves the draft, and declines AFK.
fn deliver(sandbox: &Sandbox) -> Output {
    answer(sandbox, "approve").expect(3).says("Start AFK");
    answer(sandbox, "later").expect(0)
}

/// The files of the checkout's last commit.
fn committed(sandbox: &Sandbox) -> Vec<String> {
    sandbox.git(&["show", "--format=", "--name-only"]).lines().map(Into::into).collect()
}

fn files(folder: &str, issues: &[&str]) -> Vec<String> {
    let documents = ["PLAN", "PRD"].map(|name| format!("{folder}/{name}.md"));
    let issues = issues.iter().map(|name| format!("{folder}/issues/{name}.md"));
    documents.into_iter().chain(issues).collect()
}
