//! A queue in YAML, in the log and in a scenario.

use super::{BOTH, LAND, queued};
use crate::support::assert_has;

#[test]
fn it_converts_to_yaml_and_runs_there_and_the_log_names_each_item() {
    let states = format!("var count type=int shared=#true\n{LAND}")
        .replace("git land", r#"git land; set count="count + 1""#);
    let sandbox = queued(&format!(r#"{BOTH} name="job-{{{{job}}}}""#), "echo $job > $job", &states);
    let yaml = sandbox.wf(&["convert", "../outside/flow.kdl", "--to", "yaml"]).expect(0).stdout;
    assert_has(&yaml, &["queue: job", "shared: true", "serial: true"]);
    let file = sandbox.write_outside("flow.yaml", yaml);
    let run = sandbox.wf(&["run", &file, "--json", "--agent", "cmd:sh ../outside/agent.sh"]);
    assert_eq!(run.expect(0).vars()["count"], 2);
    let why = sandbox.wf(&["log", "--why"]).expect(0).stdout;
    assert_has(&why, &["▸ work (job-x)", "▸ next (job-y)", "▸ ok  "]);
}

#[test]
fn a_scenario_scripts_an_item_by_its_name() {
    let sandbox = queued(&format!(r#"{BOTH} name="job-{{{{job}}}}""#), "", LAND);
    let file = sandbox.write_outside(
        "flow.test.kdl",
        r#"scenario "both land" { calls "git/land" times=2; end success }
        scenario "one clashes" { step "git/catch-up" item="job-y" outcome=conflict; calls "git/land" times=1; end failure }"#,
    );
    sandbox.wf(&["test", &file]).expect(0);
}
