//! The adapter's reading of events shaped like Claude Code's.

use std::cell::RefCell;
use std::path::Path;

use serde_json::{Value, json};

use super::schema::ToolSchema;
use super::stream::Stream;
use super::{as_plain_text, permissions, servers};
use crate::host::agents::actions::Actions;
use crate::host::agents::{Answer, Ending, Request};
use crate::host::process::{Captured, Exit, Finished};
use crate::shared::Usage;

fn hear(events: &[Value], exit: Exit) -> Answer {
    let mut stream = Stream::default();
    for event in events {
        let _ = stream.read(event.to_string().as_bytes(), &Actions::default());
    }
    let finished = Finished { exit, stdout: Captured::default(), stderr: Captured::default() };
    stream.answer(&finished, Some(&ToolSchema::new(&json!({"type": "array"})).unwrap()))
}

fn result(mut fields: Value) -> Value {
    let defaults =
        [("type", json!("result")), ("subtype", json!("success")), ("is_error", json!(false))];
    for (key, value) in defaults {
        fields.as_object_mut().unwrap().entry(key).or_insert(value);
    }
    fields
}

#[test]
fn a_result_gives_the_unwrapped_answer_and_the_spend_of_this_call_alone() {
    let earlier_usage =
        json!({"inputTokens": 5, "cacheReadInputTokens": 2, "outputTokens": 3, "costUSD": 0.25});
    let event = result(json!({
        "result": "done",
        "structured_output": {"value": [1]},
        "total_cost_usd": 9.0,
        "model_usage_since_last_result": {"large": earlier_usage, "small": earlier_usage},
    }));
    let answer = hear(&[json!("noise"), event], Exit::Code(0));
    assert_eq!(answer.ending, Ending::Answered { text: "done".into(), json: Some("[1]".into()) });
    assert_eq!(
        answer.usage,
        Some(Usage { input_tokens: 14, output_tokens: 6, cost_usd: Some(0.5) })
    );
}

#[test]
fn json_in_prose_is_no_structured_output() {
    let answer = hear(&[result(json!({"result": "[1]"}))], Exit::Code(0));
    assert_eq!(answer.ending, Ending::Answered { text: "[1]".into(), json: None });
}

#[test]
fn an_error_or_silence_is_a_failure_whatever_the_subtype_and_exit_code_say() {
    for event in [
        result(json!({"is_error": true, "result": "secret"})),
        result(json!({"subtype": "error_max_structured_output_retries", "result": "secret"})),
        result(json!({"is_error": true, "terminal_reason": "api_error", "api_error_status": 400})),
        json!({"type": "assistant"}),
    ] {
        let ending = hear(&[event], Exit::Code(0)).ending;
        assert!(matches!(&ending, Ending::Failed(why) if !why.contains("secret")), "{ending:?}");
    }
}

#[test]
fn a_login_that_is_refused_twice_stops_the_call_but_an_overload_does_not() {
    let retry = |status| json!({"type": "system", "subtype": "api_retry", "error_status": status});
    let mut stream = Stream::default();
    let stops = [529, 529, 401, 401]
        .map(|s| stream.read(retry(s).to_string().as_bytes(), &Actions::default()).is_break());
    assert_eq!(stops, [false, false, false, true]);
    assert!(matches!(hear(&[retry(401), retry(401)], Exit::Code(143)).ending, Ending::Unusable(_)));
}

#[test]
fn a_conversation_can_go_on_after_a_timeout_only_if_it_began() {
    let begun = hear(&[json!({"type": "system", "subtype": "init"})], Exit::TimedOut);
    assert_eq!((begun.ending, begun.resumable), (Ending::TimedOut, true));
    assert!(!hear(&[], Exit::TimedOut).resumable);
}

#[test]
fn tool_calls_are_shown_with_paths_from_the_root_of_the_work_tree() {
    let actions = RefCell::new(Vec::new());
    let on_action = |action: &str| actions.borrow_mut().push(action.to_owned());
    let event = json!({"type": "assistant", "message": {"content": [
        {"type": "text", "text": "Thinking aloud"},
        {"type": "tool_use", "name": "Edit", "input": {"file_path": "/tree/src/a.rs"}},
        {"type": "tool_use", "name": "Bash", "input": {"description": "Test", "command": "make"}},
    ]}});
    let shown = Actions { work_tree: Path::new("/tree"), show: &on_action };
    let _ = Stream::default().read(event.to_string().as_bytes(), &shown);
    assert_eq!(*actions.borrow(), ["Edit src/a.rs", "Bash make"]);
}

#[test]
fn a_wrapped_schema_accepts_the_same_answers_and_names_no_draft() {
    let schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "array",
        "items": {"anyOf": [{"$ref": "#/$defs/n"}, {"$ref": "#"}]},
        "$defs": {"n": {"type": "integer"}},
    });
    let fitted = ToolSchema::new(&schema).unwrap();
    assert!(!fitted.text().contains("$schema"));
    let fitted: Value = serde_json::from_str(fitted.text()).unwrap();
    assert!(jsonschema::is_valid(&fitted, &json!({"value": [1, [2]]})));
    assert!(!jsonschema::is_valid(&fitted, &json!({"value": [1, ["2"]]})));
}

#[test]
fn a_prompt_that_starts_with_a_slash_stays_text() {
    assert_eq!(as_plain_text("/cost is a path"), "Task:\n/cost is a path");
    assert_eq!(as_plain_text("Fix /cost"), "Fix /cost");
}

#[test]
fn a_schema_with_a_later_keyword_is_described_and_a_field_of_that_name_is_not_one() {
    let later = json!({"type": "object", "properties": {"a": {"prefixItems": [true]}}});
    let fitted: Value = serde_json::from_str(ToolSchema::new(&later).unwrap().text()).unwrap();
    let description = format!("Must match this JSON Schema: {later}");
    assert_eq!(
        fitted["properties"]["value"],
        json!({"type": "object", "description": description})
    );

    let plain = json!({"type": "object", "properties": {"prefixItems": {"const": {"x": 1}}}});
    assert_eq!(ToolSchema::new(&plain).unwrap().text(), plain.to_string());
}

#[test]
fn an_api_error_is_told_by_its_kind() {
    let expired = "Failed to authenticate: OAuth session expired and could not be refreshed";
    for (kind, status, message, expected) in [
        ("billing_error", Some(400), "Credit balance is too low", "add credit"),
        ("authentication_failed", None, expired, "claude auth login"),
        ("oauth_org_not_allowed", Some(403), "Access is disabled", "claude auth login"),
        ("authentication_failed", None, "This is usually transient", "Outage("),
        ("invalid_request", None, "Prompt is too long", "Failed("),
        ("max_output_tokens", None, "The response exceeded the maximum", "Failed("),
        ("unknown", None, "Connection error", "Outage("),
    ] {
        let end = json!({"is_error": true, "terminal_reason": "api_error", "api_error_status": status, "result": message});
        let events = [json!({"type": "assistant", "error": kind}), result(end)];
        let ending = hear(&events, Exit::Code(1)).ending;
        assert!(format!("{ending:?}").contains(expected), "{ending:?}");
    }
}

#[test]
fn a_server_that_did_not_start_stops_the_call() {
    let servers =
        json!([{"name": "wf", "status": "connected"}, {"name": "docs", "status": "failed"}]);
    let init = json!({"type": "system", "subtype": "init", "mcp_servers": servers});
    let ending = hear(&[init], Exit::Code(143)).ending;
    assert!(matches!(ending, Ending::Unusable(why) if why.contains("docs")));
}

#[test]
fn a_denial_is_shown() {
    let shown = RefCell::new(String::new());
    let show = |action: &str| shown.borrow_mut().push_str(action);
    let denial = json!({"tool_name": "Write", "tool_input": {"file_path": "/tree/.npmrc"}});
    let event = result(json!({"permission_denials": [denial]})).to_string();
    let actions = Actions { work_tree: Path::new("/tree"), show: &show };
    let _ = Stream::default().read(event.as_bytes(), &actions);
    assert_eq!(*shown.borrow(), "Denied: Write .npmrc");
}

#[test]
fn a_further_server_is_started_and_allowed() {
    let request = Request::sample(Path::new("/tree"));
    let server = json!({"command": "serve", "args": ["--stdio"]});
    assert_eq!(servers(&request)["mcpServers"]["my-docs"], server);
    assert_eq!(permissions(&request).last().unwrap(), "Bash,Read,mcp__wf,mcp__my-docs");
}
