use crate::real_agents::mock::{MockModel, Reply};
use crate::real_agents::{one_issue, run_afk};
use crate::support::Output;

#[test]
#[ignore = "skipped: needs Claude Code; run WF_TEST_AGENTS=$(.ci/install-agents) cargo test -- --ignored real_agents::"]
fn claude_that_is_not_logged_in_is_refused_before_a_run_exists() {
    let (sandbox, model) = (one_issue(), MockModel::start(|_| Reply::Status(500)));
    let refusal = Output::of(run_afk(&sandbox, &model).env_remove("ANTHROPIC_API_KEY"));
    refusal.expect(2).says("not logged in").says("claude auth login");
    assert!(!sandbox.exists(".git/wf") && model.requests().is_empty());
}

#[test]
#[ignore = "skipped: needs Claude Code; run WF_TEST_AGENTS=$(.ci/install-agents) cargo test -- --ignored real_agents::"]
fn a_key_that_the_api_refuses_interrupts_the_run_at_its_first_call() {
    let (sandbox, model) = (one_issue(), MockModel::start(|_| Reply::Status(401)));
    let stop = Output::of(&mut run_afk(&sandbox, &model)).expect(4).says("401").says("wf resume");
    assert_eq!(stop.json()["state"], "survey");
    let is_call =
        |event: &&serde_json::Value| event["kind"] == "started" && event["step"] == "agent/planner";
    assert_eq!(sandbox.events().iter().filter(is_call).count(), 1);
}
