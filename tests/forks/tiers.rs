//! Which agent a role gets by its tier, or by the role that it is like.

use serde_json::json;

use super::settings::{OWN, TEAM};
use crate::support::{Sandbox, assert_lacks};

const BASE: &str = r#"workflow "panel" format=1 start="ready"
enum "member" "author" "first" "second"
role "author"
role "first" tier="judge"
role "second" like="first"
state "ready" { ask "Go?" { choice "go" goto="work" } }
state "work" {
    each "member" in="values('member')" { agent role="member" text="I am {{member}}." }
    end "success"
}
"#;
const FORK: &str = r#"workflow "panel" format=1 extends="../../base.kdl"
role "third" like="first"
role "fourth" like="third" tier="guest"
edit enum "member" { append "third" "fourth" }
"#;
const FILE: &str = ".wf/workflows/panel.kdl";

fn team() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("base.kdl", BASE);
    sandbox.write(FILE, FORK);
    sandbox
}

/// The programs that play the five roles, in the enum's order.
fn agents(sandbox: &Sandbox, flags: &str) -> String {
    let flags = Vec::from_iter(flags.split_whitespace());
    let plan = sandbox.wf(&[&["run", "panel", "--dry-run", "--json"], &flags[..]].concat());
    let roles = &plan.expect(0).json()["roles"];
    let agent = |role| roles[role].as_str().unwrap_or("-").trim_start_matches("cmd:");
    ["author", "first", "second", "third", "fourth"].map(agent).concat()
}

#[test]
fn a_role_beats_its_tier_and_only_what_a_fork_adds_follows_its_original() {
    let sandbox = team();
    for (flags, expected) in [
        ("--agent cmd:d --tier judge=cmd:t", "dtttt"),
        ("--agent cmd:d --tier judge=cmd:t --role first=cmd:r", "drttt"),
        ("--agent cmd:d --role first=cmd:r", "drdrr"),
        ("--agent cmd:d --role first=cmd:r --role third=cmd:o", "drdoo"),
        ("--role first=cmd:r --tier guest=cmd:g", "-r-rg"),
    ] {
        assert_eq!(agents(&sandbox, flags), expected, "{flags}");
    }
    let run =
        |flags: &[&str]| sandbox.wf(&[&["run", "panel", "--agent", "cmd:cat"], flags].concat());
    let (follows, stays) = (
        "The role `third` is like `first`, and takes its agent, cmd:true.",
        "The role `second` is like `first`, but takes the default agent, cmd:cat.",
    );
    run(&["--role", "first=cmd:true", "--dry-run"]).expect(0).says(follows).says(stays);
    run(&["--role", "first=cmd:true"]).expect(3).says(follows).says(stays);
    sandbox.wf(&["log"]).says(follows);
    assert_lacks(&run(&[]).expect(3).stderr, &["is like"]);
    run(&["--tier", "judg=cmd:cat"]).expect(2).says("no tier `judg`; did you mean `judge`?");
}

#[test]
fn a_tier_from_a_stronger_place_takes_all_its_roles() {
    let sandbox = team();
    let top = r#"agent "cmd:d"; tier "judge" agent="cmd:t"; role "second" agent="cmd:r""#;
    sandbox.write(TEAM, top);
    assert_eq!(agents(&sandbox, ""), "dtrtt");
    assert_eq!(agents(&sandbox, "--tier judge=cmd:f"), "dffff");
    assert_eq!(agents(&sandbox, "--agent cmd:f"), "fffff");
    sandbox.write(TEAM, format!(r#"{top}; workflow "panel" {{ tier "judge" agent="cmd:w"; }}"#));
    assert_eq!(agents(&sandbox, ""), "dwwww");
    sandbox.write(OWN, r#"role "first" agent="cmd:p""#);
    assert_eq!(agents(&sandbox, ""), "dpwww");
}

#[test]
fn init_validate_doctor_and_the_list_of_workflows_know_tiers() {
    let sandbox = team();
    sandbox.wf(&["init", "--tier", "jduge=cmd:cat"]).expect(2).says("did you mean `judge`?");
    sandbox.wf(&["init", "--workflow", "panel", "--tier", "judge=cmd:no-such-judge"]).expect(0);
    assert!(sandbox.read(TEAM).contains("    tier \"judge\" agent=\"cmd:no-such-judge\"\n"));
    sandbox.wf(&["validate", TEAM]).expect(0);
    sandbox.wf(&["doctor"]).expect(1).says("✗ agent cmd:no-such-judge");
    sandbox.write(TEAM, r#"workflow "panel" { tier "first" agent="cmd:cat"; }"#);
    sandbox.wf(&["validate", TEAM]).expect(1).says("the workflow `panel` has no tier `first`");
    let listed = sandbox.wf(&["workflows", "--json"]).expect(0).json();
    let own = listed["workflows"].as_array().unwrap().iter().find(|it| it["file"] == FILE);
    assert_eq!(own.unwrap()["tiers"], json!(["guest", "judge"]));
}

#[test]
fn a_resume_rebinds_a_tier_and_a_role_that_a_reload_adds_gets_its_tier_s_agent() {
    let sandbox = team();
    let script =
        sandbox.write_outside("agent.sh", r#"printf %s "$1" >> "$OUTSIDE/played"; echo ok"#);
    let agent = |name: &str, mark: &str| format!("{name}=cmd:sh {script} {mark}");
    sandbox.write(FILE, FORK.lines().next().unwrap());
    let (all, judge) = (agent("--agent", "d"), agent("--tier=judge", "t"));
    sandbox.wf(&["run", "panel", "--id", "r", &all, &judge]).expect(3);
    sandbox
        .wf(&["resume", "r", &agent("--tier=judge", "u"), &agent("--role=first", "r")])
        .expect(3);
    sandbox.write(FILE, FORK);
    sandbox.wf(&["resume", "r", "--reload"]).expect(3).says("`fourth` is like `third`");
    sandbox.wf(&["answer", "r", "go"]).expect(0);
    assert_eq!(sandbox.read_outside("played"), "druuu");
}
