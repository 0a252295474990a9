//! The adapter's reading of events shaped like Codex's.

use serde_json::{Value, json};

use super::schema;
use super::stream::Stream;
use crate::host::agents::actions::Actions;
use crate::host::agents::{Ending, Request};
use crate::host::process::{Captured, Exit, Finished};
use crate::shared::Usage;

fn hear(events: &[Value]) -> Ending {
    let mut stream = Stream::default();
    for event in events {
        let _ = stream.read(event.to_string().as_bytes(), &Actions::default());
    }
    let (stdout, stderr) = (Captured::default(), Captured::default());
    stream.answer(&Finished { exit: Exit::Code(0), stdout, stderr }, true, Usage::default()).ending
}

#[test]
fn a_failed_turn_is_told_by_its_message() {
    for (message, expected) in [
        ("You’ve hit your usage limit. Try again later.", "UsageLimit"),
        ("unexpected status 503 Service Unavailable: usage limit", "Outage"),
        ("stream disconnected before completion: error sending request", "Outage"),
        ("Missing environment variable: `KEY`.", "Unusable"),
        ("Your workspace is out of credits. Add credits to continue.", "Unusable"),
        ("You hit your spend cap set in your workspace.", "Unusable"),
        ("Quota exceeded. Check your plan and billing details.", "Unusable"),
        ("To use Codex with your ChatGPT plan, upgrade to Plus", "Unusable"),
        (r#"{"detail":"The 'x' model is not supported when using Codex"}"#, "Unusable"),
        ("Your refresh token has expired. Please log out and sign in again.", "Unusable"),
        ("rate limit exceeded: slow down", "UsageLimit"),
        ("Policy-restricted capacity is unavailable. Please try again later.", "Outage"),
        ("The context window is full.", "Failed"),
    ] {
        let ending = hear(&[json!({"type": "turn.failed", "error": {"message": message}})]);
        assert!(format!("{ending:?}").starts_with(expected), "{ending:?}");
    }
}

#[test]
fn neither_a_retry_nor_the_words_of_an_answer_fail_a_call() {
    let text = "You’ve hit your usage limit. [1]";
    let events = [
        json!({"type": "error", "message": "Reconnecting... 1/5 (unexpected status 401)"}),
        json!({"type": "item.completed", "item": {"type": "agent_message", "text": text}}),
        json!({"type": "turn.completed"}),
    ];
    assert_eq!(hear(&events), Ending::Answered { text: text.into(), json: None });
    assert!(matches!(hear(&events[..2]), Ending::Failed(_)));
}

#[test]
fn only_a_schema_that_keeps_the_strict_rules_is_sent_as_one() {
    let object = |field: Value, required: &[&str]| json!({"type": "object", "properties": {"a": field}, "required": required, "additionalProperties": false});
    let list = json!({"type": "array", "items": {"type": ["string", "null"]}});
    assert!(schema::strict(&object(list.clone(), &["a"])).is_some());
    for loose in [
        object(list.clone(), &[]),
        list,
        object(json!({}), &["a"]),
        object(json!({"type": "object"}), &["a"]),
        object(json!({"type": "array"}), &["a"]),
        object(json!({"type": "string", "not": {"const": ""}}), &["a"]),
    ] {
        assert_eq!(schema::strict(&loose), None, "{loose}");
    }
}

#[test]
fn a_reset_is_read_to_the_end_of_its_minute() {
    let minutes = |when| {
        let wait = super::reset::wait(when, "2026-12-31T11:00:00".parse().unwrap());
        wait.map(|wait| wait.as_secs() / 60)
    };
    assert_eq!(minutes("12:05 PM."), Some(66));
    assert_eq!(minutes("Jan 1st, 2027 1:00 AM."), Some(14 * 60 + 1));
    assert_eq!([minutes("9:00 AM."), minutes("dawn.")], [None, None]);
}

#[test]
fn a_further_server_is_required_and_its_failure_stops_the_run() {
    let settings = super::servers(&Request::sample("/tree".as_ref()));
    let approved = r#"default_tools_approval_mode="approve""#;
    for setting in [r#"command="serve""#, r#"args=["--stdio"]"#, "required=true", approved] {
        assert!(settings.contains(&format!("mcp_servers.my-docs.{setting}")), "{setting}");
    }
    let mut stderr = Captured::default();
    stderr.text += "Error: required MCP servers failed to initialize: my-docs: Broken pipe";
    let finished = Finished { exit: Exit::Code(1), stdout: Captured::default(), stderr };
    let ending = Stream::default().answer(&finished, false, Usage::default()).ending;
    assert!(matches!(ending, Ending::Unusable(why) if why.contains("start: my-docs")));
}
