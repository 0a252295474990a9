//! `acp:` against a scripted peer.

use serde_json::{Value, json};

use crate::support::ui::Ui;
use crate::support::{Output, Sandbox, assert_has, assert_lacks};

/// `hear` takes a message, which `reply` or `refuse` answers. `open` goes as far as the prompt.
const PEER: &str = r#"
hear() { read -r line || exit; printf '%s\n' "$line" >> "$OUTSIDE/heard"; }
take() { hear; id=$(printf %s "$line" | sed -E 's/^[^}]*"id":("[^"]*"|[0-9]+).*/\1/'); }
send() { printf '{"jsonrpc":"2.0",%s}\n' "$1"; }
reply() { send "\"id\":$id,\"result\":$1"; }
refuse() { send "\"id\":$id,\"error\":{\"code\":$1,\"message\":\"scripted\"}"; }
tell() { send '"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"'$1'",'"$2"'}}'; }
say() { tell agent_message_chunk '"content":{"type":"text","text":"'"$1"'"}'; }
cost() { tell usage_update '"used":70,"size":900,"cost":{"currency":"USD","amount":'$1'}'; }
greet() { take; reply '{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}'; take; }
open() { greet; reply '{"sessionId":"s"}'; take; }
stop() { reply '{"stopReason":"'$1'"}'; }
ask() {
    send '"id":7,"method":"session/request_permission","params":{"sessionId":"s","toolCall":'"$1"',"options":[
        {"optionId":"ever","name":"","kind":"allow_always"},{"optionId":"yes","name":"","kind":"allow_once"},
        {"optionId":"no","name":"","kind":"reject_once"}]}' | tr -d '\n'; echo
    hear; printf %s "$line" | sed -E 's/.*"optionId":"([a-z]*)".*/\1 /' >> "$OUTSIDE/verdicts"
}
"#;

fn project(role: &str, steps: &str) -> Sandbox {
    let sandbox = Sandbox::with(&format!(
        "role \"r\" prompt=\"role.md\" {role}\nstate \"a\" {{\n{steps}\nend \"success\"\n}}"
    ));
    sandbox.write_outside("role.md", "Standing instructions.");
    sandbox
}

fn play(role: &str, steps: &str, script: &str, flags: &[&str]) -> (Sandbox, Output) {
    let sandbox = project(role, steps);
    sandbox.write_outside("peer.sh", format!("{PEER}\n{script}\n"));
    let output = sandbox.run(&[&["--agent", "acp:sh ../outside/peer.sh"], flags].concat());
    (sandbox, output)
}

const TASK: &str = r#"agent "r" text="task""#;

fn usages(sandbox: &Sandbox) -> Vec<Value> {
    let all = sandbox.events().into_iter().map(|event| event["usage"].clone());
    all.filter(|usage| usage["input_tokens"].is_u64()).collect()
}

#[test]
fn the_answer_is_the_last_message_and_the_transcript_is_a_conversation() {
    let script = r#"echo a banner; open; say 'Let me look.'
        tell tool_call '"toolCallId":"t","title":"Search"'
        tell tool_call_update '"toolCallId":"t","status":"completed","rawInput":{"for":"needle"},"content":[{"type":"content","content":{"type":"text","text":"found"}}]'
        send '"id":8,"method":"fs/read_text_file","params":{"sessionId":"s","path":"/x"}'; hear
        tell of_a_later_version '"a":1'; say '{\"ok\": '; say 'true}'
        reply '{"stopReason":"end_turn","usage":{"totalTokens":20,"inputTokens":5,"outputTokens":3}}'"#;
    let steps = r#"agent "r" text="/task" output="verdict" into="found""#;
    let (sandbox, output) = play("", steps, script, &[]);
    assert_eq!(output.expect(0).vars()["found"], json!({"ok": true}));
    let told = ["Standing instructions.", "How to answer", r#""args":["mcp"]"#, "WF_KEY", "-32601"];
    assert_has(&sandbox.read_outside("heard"), &told);
    assert_eq!(usages(&sandbox)[0]["input_tokens"], 17);
    let page = Ui::start(&sandbox).page("/runs/r/steps/1").part(r#"<div class="conversation""#);
    page.shows(&["Let me look.", "Search", "needle", "found"]).lacks("jsonrpc");
}

#[test]
fn a_peer_that_misbehaves_gives_no_answer() {
    let not_acp = "is not the Agent Client Protocol";
    for (script, expected) in [
        ("echo oops >&2; exit 3", "exited with code 3: oops"),
        ("open; say Yes", "gave no answer"),
        ("yes", not_acp),
        (r#"open; say Yes; echo '{"jsonrpc":"2.0","meth'; stop end_turn"#, not_acp),
        (r#"open; say Yes; tell agent_message_chunk '"content":1'; stop end_turn"#, not_acp),
        (r#"take; reply '{"protocolVersion":9}'"#, "version 9"),
        ("open; say Yes; reply 1", "the agent failed"),
        ("open; say Yes; refuse -32603", "the agent failed: scripted"),
        ("open; stop end_turn", "said and done nothing"),
        ("open; say Yes; stop max_tokens", "max_tokens"),
        ("open; say Yes; stop refusal", "refusal"),
    ] {
        let (sandbox, output) = play("retries=0", TASK, script, &[]);
        assert_ne!(output.code, 0, "{script}");
        assert_has(&json!(sandbox.events()).to_string(), &[expected, r#""error""#]);
    }
}

#[test]
fn a_missing_login_stops_the_run_with_the_remedy() {
    let (_sandbox, output) = play("", TASK, "greet; refuse -32000", &[]);
    output.expect(4).says("is not logged in; start its program yourself");
}

#[test]
fn a_fault_of_the_account_is_known_by_its_words_and_spends_no_try() {
    for (words, remedy) in [
        ("API Error: 402 Payment Required", "add credit"),
        ("HTTP 401", "log in"),
        ("Out of credits", "add credit"),
    ] {
        let script = format!(
            r#"open; send "\"id\":$id,\"error\":{{\"code\":-32603,\"message\":\"{words}\"}}""#
        );
        let (sandbox, output) = play("retries=3", TASK, &script, &[]);
        output.expect(4).says(remedy);
        assert_eq!(sandbox.status()["spending"]["calls"], 1);
    }
}

#[test]
fn a_reader_gets_the_projects_instructions_and_the_servers_of_its_role() {
    let sandbox = project("", TASK);
    sandbox.write("AGENTS.md", "words-for-agents");
    sandbox.write_outside("peer.sh", format!("{PEER}\nopen; say Yes; stop end_turn\n"));
    let run = |command: &str| {
        sandbox.write(
            ".wf/config.kdl",
            format!("agent \"cmd:true\"\nmcp \"r\" name=\"docs\" command=\"{command}\""),
        );
        sandbox.run(&["--agent", "acp:sh ../outside/peer.sh"])
    };
    run("no-such-server").expect(2).says("the MCP server `docs`");
    sandbox.wf(&["doctor"]).expect(1).says("the MCP server `docs`");
    run("./serve --quick").expect(0);
    assert_has(
        &sandbox.read_outside("heard"),
        &["words-for-agents", r#""name":"docs""#, r#""./serve","--quick""#],
    );
}

#[test]
fn a_timeout_cancels_the_turn_and_counts_what_it_spent() {
    let script = "open; cost 0.25; hear; say Late; stop end_turn";
    let (sandbox, output) = play(r#"retries=0 idle="1s""#, TASK, script, &[]);
    assert_ne!(output.code, 0);
    assert_has(&json!(sandbox.events()).to_string(), &[r#""timeout""#]);
    assert_has(&sandbox.read_outside("heard"), &["session/cancel"]);
    assert_eq!(
        usages(&sandbox),
        [json!({"input_tokens": 70, "output_tokens": 0, "cost_usd": 0.25})]
    );
}

#[test]
fn a_silent_peer_times_out_and_one_that_lingers_is_ended() {
    let (sandbox, _) = play(r#"retries=0 idle="100ms""#, TASK, "sleep 600", &[]);
    assert_has(&json!(sandbox.events()).to_string(), &["printed nothing"]);
    play("", TASK, "open; say Yes; stop end_turn; sleep 600", &[]).1.expect(0);
}

#[test]
fn permission_follows_the_scope() {
    let script = r#"open
        edit() { ask '{"toolCallId":"'$1'","kind":"edit","locations":[{"path":"'$1'"}]}'; }
        ask '{"toolCallId":"r","kind":"read"}'; ask '{"toolCallId":"x","kind":"execute"}'
        ask '{"toolCallId":"m","title":"mcp__wf__MissionUpdate"}'
        edit "$PWD/src/a"; edit other; edit src/../other; edit /src/a; ask '{"toolCallId":"n","kind":"edit"}'
        tell tool_call '"toolCallId":"t","title":"","kind":"delete","locations":[{"path":"other"}]'
        ask '{"toolCallId":"t"}'; stop end_turn"#;
    for (role, flags, expected) in [
        (r#"{ writes "src/**"; }"#, &[][..], "yes yes yes yes no no no no no "),
        ("", &[], "yes yes yes no no no no no no "),
        ("", &["--unconfined"], "yes no yes no no no no no no "),
    ] {
        let (sandbox, output) = play(role, TASK, script, flags);
        output.expect(0);
        assert_eq!(sandbox.read_outside("verdicts"), expected, "{role} {flags:?}");
    }
}

#[test]
fn a_session_goes_on_without_its_history_or_else_starts_afresh() {
    let steps = r#"agent "r" text="one" session="talk"
        agent "r" text="two" continues="talk""#;
    for (load, second_cost) in
        [("say Old; reply '{}'", 0.5), (r#"refuse -32002; take; reply '{"sessionId":"s"}'"#, 0.75)]
    {
        let script = format!(
            r#"greet; case $line in
                *session/load*) {load}; take; cost 0.75;;
                *) reply '{{"sessionId":"s"}}'; take; cost 0.25;;
            esac; say New; stop end_turn"#
        );
        let (sandbox, output) = play("", steps, &script, &[]);
        output.expect(0);
        assert_eq!(usages(&sandbox)[1]["cost_usd"], second_cost);
        let page = Ui::start(&sandbox).page("/runs/r/steps/2").text();
        assert_has(&page, &["New"]);
        assert_lacks(&page, &["Old"]);
    }
}

#[test]
fn a_reply_that_opencode_cut_short_is_no_answer() {
    let sandbox = project("retries=0", TASK);
    let step = r#"{"type":"step_finish","part":{"reason":"length"}}"#;
    let script = format!("#!/bin/sh{PEER}open; say Yes; echo '{step}'; stop end_turn");
    let agent = format!("acp:{}", sandbox.write_executable("../outside/opencode", &script));
    let output = sandbox.wf(&["run", "../outside/flow.kdl", "--agent", &agent]);
    assert_ne!(output.says("was cut short").code, 0);
}
