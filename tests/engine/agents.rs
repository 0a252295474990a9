//! What an agent is told, and what becomes of its answer.

use serde_json::json;

use crate::support::harness::Sandbox;

fn one_step(roles: &str, step: &str) -> Sandbox {
    Sandbox::with(&format!("{roles}\nstate \"a\" {{\n{step}\non \"done\" goto=\"ok\"\n}}"))
}

const JUDGE: &str = r#"agent "judge" text="Judge." output="verdict" into="x""#;

#[test]
fn the_brief_comes_first_then_the_role_then_the_task() {
    let sandbox = Sandbox::with("");
    let spec = r#"workflow "sample" format=1 start="a" goal="task"
        input "task" type="string" default="Paint it"
        role "painter" prompt="painter.md" { writes "walls/**" }
        state "a" {
            brief decisions="Red" open="Which wall?"
            brief decisions="Matt" append=#true
            brief open="Which brush?"
            agent "painter" text="Now: {{task}}"
            end "success"
        }"#;
    sandbox.write_outside("flow.kdl", spec);
    sandbox.write_outside("painter.md", "\u{feff}Be neat in run {{run.id}}.\r\n");
    let summary = sandbox.agent("note $WF_RUN $WF_STATE $WF_ROLE").run(&[]).expect(0).json();
    assert_eq!(summary["brief"]["decisions"], "Red\nMatt");
    assert_eq!(sandbox.trace(), "r a painter");
    let prompt = sandbox.read_outside("prompt");
    let brief = "# Mission Brief\n\n## goal\n\nPaint it\n\n## open\n\nWhich brush?\n\n## decisions\n\nRed\nMatt\n\n";
    assert!(prompt.starts_with(brief) && prompt.contains("- `walls/**`"), "{prompt}");
    assert!(prompt.contains("\n\nBe neat in run r.\n\n# The run's memory"), "{prompt}");
    assert!(prompt.trim_end().ends_with("\n\nNow: Paint it"), "{prompt}");
}

#[test]
fn invalid_output_goes_back_with_its_errors() {
    let sandbox = one_step(r#"role "judge""#, JUDGE);
    sandbox.agent(
        r#"grep -q required "$WF_SCHEMA" || exit 1
        if first try; then answer '{"ok": "maybe"}'; else answer '{"ok": true, "why": "```json\n{}\n```"}'; fi"#,
    );
    assert_eq!(sandbox.vars()["x"], json!({"ok": true, "why": "```json\n{}\n```"}));
    let prompt = sandbox.read_outside("prompt");
    for part in ["Judge.", r#"{"ok": "maybe"}"#, "not accepted", "boolean"] {
        assert!(prompt.contains(part), "no {part} in {prompt}");
    }
}

#[test]
fn silence_and_prose_are_errors_once_the_repairs_are_spent() {
    let cases = [
        ("", "", 3),
        ("repairs=0", r#"echo '{"ok": true}'"#, 1),
        ("repairs=1", "answer 'Looks fine'", 2),
    ];
    for (repairs, script, calls) in cases {
        let sandbox = one_step(&format!(r#"role "judge" {repairs}"#), JUDGE);
        sandbox.agent(&format!("note call; {script}")).run(&[]).expect(4).says("ended in `error`");
        assert_eq!(sandbox.trace(), vec!["call"; calls].join(","));
    }
}

#[test]
fn an_earlier_steps_output_is_never_taken_for_this_ones() {
    let sandbox = one_step(r#"role "judge""#, &format!("{JUDGE}\n{JUDGE}"));
    sandbox.agent(r#"if first try; then answer '{"ok": true}'; fi"#).run(&[]).expect(4);
    assert_eq!(sandbox.logged("ended", "outcome"), "done,error");
}

#[test]
fn retries_and_fallback_follow_only_while_the_tree_is_unchanged() {
    let roles = r#"role "main" retries=2 { writes "out" }
        role "spare" retries=1 { writes "out" }"#;
    for (edit, trace) in [("", "main,main,main,spare,spare"), ("echo half > out;", "main")] {
        let sandbox = one_step(roles, r#"agent "main" text="Go." fallback="spare""#);
        sandbox.agent(&format!("note $WF_ROLE; {edit} echo out of ink >&2; exit 1"));
        sandbox.run(&[]).expect(4).says("out of ink");
        assert_eq!(sandbox.trace(), trace);
    }
}

#[test]
fn a_fallback_takes_over_after_a_timeout_with_both_instructions_and_its_own_agent() {
    let roles = r#"role "main" prompt="main.md" timeout="1s"
        role "spare" prompt="spare.md""#;
    let sandbox = one_step(roles, r#"agent "main" text="Go." fallback="spare" into="x""#);
    sandbox.write_outside("main.md", "First rules.");
    sandbox.write_outside("spare.md", "Second rules.");
    let vars = sandbox.agent("hold").run(&["--role", "spare=cmd:cat"]).expect(0).vars();
    let told = vars["x"].as_str().unwrap();
    assert!(told.contains("First rules.\n\nSecond rules.\n\n"), "{told}");
    assert!(told.trim_end().ends_with("\n\nGo."), "{told}");
}

#[test]
fn an_enum_value_chooses_the_role() {
    let sandbox = one_step(
        r#"role "left"; role "right"; enum "side" "left" "right"
        var "sides" type="list<side>" default="[\"right\", \"left\"]""#,
        r#"each "who" in="sides" { agent role="who" text="Go." }"#,
    );
    sandbox.agent("note $WF_ROLE").run(&[]).expect(0);
    assert_eq!(sandbox.trace(), "right,left");
}

#[test]
fn a_conversation_goes_on_only_when_asked_and_resumable() {
    for resumable in [true, false] {
        let sandbox = one_step(
            r#"role "talker""#,
            r#"agent "talker" text="One." session="one"
            agent "talker" text="Two." session="two" continues="one"
            agent "talker" text="Three." session="three""#,
        );
        let calls = json!([{"role": "talker", "times": 3, "resumable": resumable}]);
        let replay = sandbox.replay("replay.json", calls);
        let vars = sandbox.run(&["--agent", &replay]).expect(0).vars();
        assert_eq!(vars["one"]["resumable"], resumable);
        assert_eq!(vars["one"]["id"] == vars["two"]["id"], resumable);
        assert_ne!(vars["one"]["id"], vars["three"]["id"]);
    }
}

#[test]
fn a_session_is_set_after_a_routed_fault() {
    let sandbox = Sandbox::with(
        r#"role "talker"
        state "a" { agent "talker" text="One." session="one"; on "done" goto="no"; on "timeout" goto="ok" }"#,
    );
    let calls = json!([{"role": "talker", "resumable": true, "timeout": true}]);
    let replay = sandbox.replay("replay.json", calls);
    assert_eq!(sandbox.run(&["--agent", &replay]).expect(0).vars()["one"]["resumable"], true);
}

#[test]
fn megabytes_of_answer_and_prompt_arrive_whole() {
    let sandbox = one_step(
        r#"role "talker"; role "judge""#,
        r#"agent "talker" text="Talk." into="speech"
        agent "judge" text="<{{speech}}>" output="verdict" into="x""#,
    );
    sandbox.agent(
        r#"long() { head -c 4000000 /dev/zero | tr '\0' z; }
        if [ $WF_ROLE = talker ]; then long; else answer "{\"ok\": true, \"why\": \"$(long)\"}"; fi"#,
    );
    let long = "z".repeat(4_000_000);
    assert!(sandbox.vars()["x"]["why"] == long);
    assert!(sandbox.read_outside("prompt").trim_end().ends_with(&format!("<{long}>")));
}

#[test]
fn an_answer_that_repeats_a_key_is_invalid() {
    let sandbox = Sandbox::with(
        r#"role "judge" repairs=0
        type "ruling" is="{pass: bool}"
        state "a" { agent "judge" text="Judge." output="ruling"; on "done" goto="ok" }"#,
    );
    sandbox.agent(r#"echo '{"pass": false, "pass": true}' >"$WF_OUTPUT""#);
    sandbox.run(&[]).expect(4).says("repeats a key");
}
