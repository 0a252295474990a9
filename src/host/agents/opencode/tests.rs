use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::config;
use super::stream::Stream;
use crate::host::agents::actions::Actions;
use crate::host::agents::{Answer, Ending, Request};
use crate::host::process::{Captured, Exit, Finished};
use crate::shared::Usage;

fn answer(events: &[Value]) -> Answer {
    exiting(0, events)
}

fn exiting(code: i32, events: &[Value]) -> Answer {
    let mut stream = Stream::default();
    let read = |event: &Value| stream.read(event.to_string().as_bytes(), &Actions::default());
    let _ = events.iter().try_for_each(read);
    let (stdout, stderr) = (Captured::default(), Captured::default());
    stream.answer(&Finished { exit: Exit::Code(code), stdout, stderr }, true)
}

fn step(text: &str, reason: &str, cost: f64) -> [Value; 3] {
    let tokens =
        json!({"input": 10, "output": 2, "reasoning": 1, "cache": {"read": 5, "write": 1}});
    [
        json!({"type": "step_start", "sessionID": "ses_1"}),
        json!({"type": "text", "part": {"text": text}}),
        json!({"type": "step_finish", "part": {"reason": reason, "tokens": tokens, "cost": cost}}),
    ]
}

#[test]
fn the_last_step_answers_and_all_are_counted() {
    let answer = answer(&[step("[1]", "tool-calls", 0.25), step("[2]", "stop", 0.5)].concat());
    assert_eq!(answer.ending, Ending::Answered { text: "[2]".into(), json: Some("[2]".into()) });
    assert_eq!(answer.session.as_deref(), Some("ses_1"));
    let usage = Usage { input_tokens: 32, output_tokens: 6, cost_usd: Some(0.75) };
    assert_eq!(answer.usage, Some(usage));
}

#[test]
fn a_model_without_prices_has_an_unknown_cost() {
    assert_eq!(answer(&step("hi", "stop", 0.0)).usage.unwrap().cost_usd, None);
}

#[test]
fn exit_zero_is_no_answer() {
    for events in [&[][..], &step("[1]", "tool-calls", 0.0), &step("[1]", "length", 0.0)] {
        assert!(matches!(answer(events).ending, Ending::Failed(_)), "{events:?}");
    }
}

#[test]
fn faults_are_told_apart_by_error_events_alone() {
    let error = |status: Value| json!({"type": "error", "error": {"name": "APIError", "data": {"statusCode": status}}});
    let ending = |status| answer(&[error(status)]).ending;
    assert!(matches!(ending(json!(429)), Ending::UsageLimit { reset: None, .. }));
    assert!(matches!(ending(json!(503)), Ending::Outage(_)));
    assert!(matches!(ending(Value::Null), Ending::Outage(_)));
    assert!(matches!(ending(json!(401)), Ending::Unusable(why) if why.contains("auth login")));
    let quoted = step(&error(json!(429)).to_string(), "stop", 0.0);
    assert!(matches!(answer(&quoted).ending, Ending::Answered { .. }));
}

#[test]
fn a_retry_ends_the_call_and_only_a_header_gives_the_reset() {
    let ending = |header: Value| {
        let retry = json!({"type": "retry", "next": 9000, "statusCode": 429, "retryAfter": header});
        answer(&[retry]).ending
    };
    assert!(matches!(ending(Value::Null), Ending::UsageLimit { reset: None, .. }));
    let next = Some(SystemTime::UNIX_EPOCH + Duration::from_secs(9));
    assert!(matches!(ending(json!("9")), Ending::UsageLimit { reset, .. } if reset == next));
}

#[test]
fn paths_are_not_filled_in() {
    let layer = json!({"path": "/{env:HOME}/{file:x}"});
    let text = config::literal(&layer);
    assert!(!text.contains("{env:") && !text.contains("{file:"));
    assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), layer);
}

#[test]
fn after_a_full_context_the_answer_counts_and_the_summary_does_not() {
    let overflow = [json!({"type": "error", "error": {"name": "ContextOverflowError"}})];
    let summed_up = [&overflow[..], &step("[0]", "stop", 0.0)].concat();
    assert!(matches!(exiting(1, &summed_up).ending, Ending::Failed(_)));
    let answered = [&summed_up[..], &step("[1]", "stop", 0.0)].concat();
    assert!(matches!(exiting(1, &answered).ending, Ending::Answered { text, .. } if text == "[1]"));
    assert!(matches!(exiting(1, &step("[1]", "stop", 0.0)).ending, Ending::Failed(_)));
}

#[test]
fn a_further_server_is_started_and_allowed() {
    let dir = tempfile::tempdir().unwrap();
    let layer = config::layer(&Request::sample(dir.path())).unwrap();
    assert_eq!(layer["mcp"]["my-docs"]["command"], json!(["serve", "--stdio"]));
    assert_eq!(layer["agent"][config::READER]["permission"]["my-docs_*"], "allow");
}
