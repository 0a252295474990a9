use std::time::SystemTime;

use serde_json::{Value, json};

use super::home::{add_tools, command_file, without_imports};
use super::stream::Stream;
use crate::host::agents::actions::Actions;
use crate::host::agents::home::Home;
use crate::host::agents::{Answer, Ending, Request};
use crate::host::process::{Captured, Exit, Finished};
use crate::shared::Usage;

fn answer(events: &[Value], code: i32) -> Answer {
    let mut stream = Stream::default();
    let read = |event: &Value| stream.read(event.to_string().as_bytes(), &Actions::default());
    let _ = events.iter().try_for_each(read);
    let (stdout, stderr) = (Captured::default(), Captured::default());
    stream.answer(&Finished { exit: Exit::Code(code), stdout, stderr }, true)
}

fn says(text: &str) -> Value {
    json!({"type": "message", "role": "assistant", "content": text, "delta": true})
}

fn success() -> Value {
    let stats = json!({"total_tokens": 130, "input_tokens": 100, "output_tokens": 20});
    json!({"type": "result", "status": "success", "stats": stats})
}

fn fails(kind: &str, message: &str, code: i32) -> Ending {
    let error = json!({"type": kind, "message": message});
    answer(&[json!({"type": "result", "status": "error", "error": error})], code).ending
}

#[test]
fn the_answer_is_what_follows_the_last_tool() {
    let tool = json!({"type": "tool_use", "tool_name": "glob"});
    let answer = answer(&[says("[0]"), tool, says("[1,"), says("2]"), success()], 0);
    let json = Some("[1,2]".into());
    assert_eq!(answer.ending, Ending::Answered { text: "[1,2]".into(), json });
    assert_eq!(answer.usage, Some(Usage { input_tokens: 100, output_tokens: 30, cost_usd: None }));
}

#[test]
fn exit_zero_is_no_answer() {
    let after = |severity, message| {
        let error = json!({"type": "error", "severity": severity, "message": message});
        vec![says("[]"), error, success()]
    };
    let full_context = vec![says("[]"), json!({"type": "tool_use"}), success()];
    for events in [
        vec![says("[]")],
        after("error", "Maximum session turns exceeded"),
        after("warning", "Loop detected, stopping execution"),
        full_context,
    ] {
        assert!(matches!(answer(&events, 0).ending, Ending::Failed(_)), "{events:?}");
    }
}

#[test]
fn faults_are_told_apart_by_error_events_alone() {
    assert!(matches!(fails("Error", "", 173), Ending::UsageLimit { reset: None, .. }));
    assert!(matches!(fails("Error", "", 247), Ending::Outage(_)));
    assert!(matches!(fails("Error", "TypeError: fetch failed", 1), Ending::Outage(_)));
    assert!(matches!(fails("Error", "", 144), Ending::Failed(_)));
    for refused in [fails("Error", "", 145), fails("Error", "API key not valid.", 144)] {
        assert!(matches!(refused, Ending::Unusable(why) if why.contains("GEMINI_API_KEY")));
    }
    let quoted = answer(&[says("[API Error: 429] quota will reset after 2h"), success()], 0);
    assert!(matches!(quoted.ending, Ending::Answered { json: None, .. }));
}

#[test]
fn a_limit_gives_its_reset() {
    for (message, seconds) in
        [("[Your quota will reset after 2h3m4s.]", 7384.0), ("Please retry in 340.5s.\n", 340.5)]
    {
        let before = SystemTime::now();
        let Ending::UsageLimit { reset: Some(reset), .. } = fails("TerminalQuotaError", message, 1)
        else {
            panic!("no reset in {message}");
        };
        let wait = reset.duration_since(before).unwrap().as_secs_f64();
        assert!((seconds..seconds + 60.0).contains(&wait), "{wait}");
    }
}

#[test]
fn text_neither_runs_nor_reads_anything() {
    assert_eq!(
        command_file("/x @a !{ls} @{a} {{args}}\n\u{7f}"),
        concat!(r#"prompt = "/x @a !\\{ls} @\\{a} {\\{args}}\n\u007f""#, "\n")
    );
    assert_eq!(without_imports("@a b@c.d @./e @@"), r"\@a b@c.d \@./e @@");
}

#[test]
fn a_quota_of_zero_is_not_waited_for() {
    let quota = |limit| {
        let message =
            format!("Quota exceeded for metric: x, limit: {limit}, model: m\nPlease retry in 3s.");
        fails("Error", &message, 173)
    };
    assert!(matches!(quota(0), Ending::Unusable(why) if why.contains("plan includes")));
    assert!(matches!(quota(50), Ending::UsageLimit { .. }));
}

#[test]
fn an_account_that_may_not_sign_in_and_bad_settings_stop_the_run() {
    for (code, text, remedy) in [
        (1, "Error authenticating: IneligibleTierError: No longer supported", "GEMINI_API_KEY"),
        (52, "Error in settings.json", "correct its settings"),
    ] {
        let mut stderr = Captured::default();
        stderr.text += text;
        let finished = Finished { exit: Exit::Code(code), stdout: Captured::default(), stderr };
        let ending = Stream::default().answer(&finished, false).ending;
        assert!(matches!(&ending, Ending::Unusable(why) if why.contains(remedy)), "{ending:?}");
    }
}

#[test]
fn a_further_server_is_started_and_allowed() {
    let dir = tempfile::tempdir().unwrap();
    let (home, request) = (Home::new(dir.path()).unwrap(), Request::sample(dir.path()));
    add_tools(&home, &request).unwrap();
    let file = std::fs::read(home.path(".gemini/extensions/wf/gemini-extension.json")).unwrap();
    let extension: Value = serde_json::from_slice(&file).unwrap();
    let server = json!({"command": "serve", "args": ["--stdio"], "cwd": dir.path()});
    assert_eq!(extension["mcpServers"]["my-docs"], server);
    let rule = "mcpName = \"my-docs\"\ntoolName = \"*\"\ndecision = \"allow\"";
    assert!(super::policy::for_reader(&request).contains(rule));
}
