//! A subscription's limit is waited out until the time that the program tells.

use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::json;

use crate::real_agents::mock::anthropic::Claude;
use crate::real_agents::mock::responses::Codex;
use crate::real_agents::mock::{MockModel, Reply};
use crate::support::{Sandbox, wait_until};

const WORKFLOW: &str = r#"workflow "w" format=1 start="a"
role "reader"
state "a" { agent "reader" text="task"; end "success"; }
"#;

fn in_two_days() -> u64 {
    UNIX_EPOCH.elapsed().unwrap().as_secs() + 2 * 24 * 60 * 60
}

fn run(sandbox: &Sandbox, model: &MockModel, agent: &str) -> Command {
    let file = sandbox.write_outside("w.kdl", WORKFLOW);
    model.wf(sandbox, &["run", &file, "--agent", agent])
}

fn waits_until(reset: u64, sandbox: &Sandbox, command: &mut Command) {
    let mut run = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut until: Option<SystemTime> = None;
    wait_until("the run waits or ends", || {
        let log = sandbox.wf(&["log", "--json"]).stdout;
        let time = log.split_once("waits until ").and_then(|(_, rest)| rest.get(..20));
        until = time.map(|time| humantime::parse_rfc3339(time).unwrap());
        until.is_some() || run.try_wait().unwrap().is_some()
    });
    sandbox.wf(&["cancel"]);
    run.wait().unwrap();
    let late = until.unwrap().duration_since(UNIX_EPOCH + Duration::from_secs(reset));
    assert!(late.unwrap() < Duration::from_secs(120));
}

#[test]
#[ignore = "skipped: needs Claude Code; run WF_TEST_AGENTS=$(.ci/install-agents) cargo test -- --ignored real_agents::"]
fn claude_tells_its_reset() {
    let (sandbox, reset) = (Sandbox::new(), in_two_days());
    let model = MockModel::serve(&Claude, |_| Reply::Status(429));
    let limit = "anthropic-ratelimit-unified";
    let headers = format!(
        "{limit}-status: rejected\r\n{limit}-reset: {reset}\r\n{limit}-representative-claim: seven_day\r\n"
    );
    model.fail_with(headers, json!({"type": "error", "error": {"type": "rate_limit_error"}}));
    let mut command = run(&sandbox, &model, "claude");
    command.env_remove("ANTHROPIC_API_KEY").env("CLAUDE_CODE_OAUTH_TOKEN", "dummy");
    waits_until(reset, &sandbox, &mut command);
}

#[test]
#[ignore = "skipped: needs Codex; run WF_TEST_AGENTS=$(.ci/install-agents) cargo test -- --ignored real_agents::"]
fn codex_tells_its_reset_by_the_local_clock() {
    let (sandbox, reset) = (Sandbox::new(), in_two_days());
    let model = MockModel::serve(&Codex, |_| Reply::Status(429));
    let error = json!({"error": {"type": "usage_limit_reached", "resets_at": reset}});
    model.fail_with(String::new(), error);
    waits_until(reset, &sandbox, run(&sandbox, &model, "codex").env("TZ", "JST-9"));
}
