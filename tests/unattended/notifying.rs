//! The command and the webhook that hear of a run.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::thread;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::harness::{Output, Sandbox, THREE_QUESTIONS, wait_until};

const ASKS: &str = r#"input "task" type="string" default="'x'"
    state "a" { ask "{{task}}" { choice "yes" }; on "yes" goto="ok" }"#;
const RECORD: &str = r#"sh -c 'cat >> "$OUTSIDE/told"'"#;

fn notifications(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.read_outside("told").lines().map(|it| serde_json::from_str(it).unwrap()).collect()
}

fn events(sandbox: &Sandbox) -> Value {
    notifications(sandbox).iter().map(|news| json!([news["event"], news["status"]])).collect()
}

fn server() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/password", listener.local_addr().unwrap());
    (listener, url)
}

/// Answers one request, and returns its head and its body.
fn serve(listener: &TcpListener, status: &str) -> (String, Value) {
    let mut stream = BufReader::new(listener.accept().unwrap().0);
    let lines = stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    let head = lines.collect::<Vec<_>>().join("\n").to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    let mut body = vec![0; length.parse().unwrap()];
    stream.read_exact(&mut body).unwrap();
    write!(stream.get_mut(), "HTTP/1.1 {status}\r\ncontent-length: 0\r\n\r\n").unwrap();
    (head, serde_json::from_slice(&body).unwrap())
}

#[test]
fn the_command_gets_json_and_a_later_edit_of_the_settings_changes_nothing() {
    let sandbox = Sandbox::with(ASKS);
    sandbox.write(".wf/config.kdl", format!("notify {RECORD:?}"));
    let task = "'\"; $(touch ran) `touch ran`\n文";
    sandbox.run(&["--set", &format!("task={task}")]).expect(3);
    sandbox.write(".wf/config.kdl", r#"notify "touch ran""#);
    sandbox.wf(&["answer", "r", "yes"]).expect(0);
    assert_eq!(events(&sandbox), json!([["waits", "waiting"], ["ends", "success"]]));
    assert_eq!(notifications(&sandbox)[0]["question"]["text"], task);
    assert!(!sandbox.exists("ran"));
}

#[test]
fn a_signal_and_a_cancel_are_told_and_a_flag_beats_the_settings() {
    let sandbox =
        Sandbox::with(r#"state "a" { sh ". $OUTSIDE/lib; hold"; on "done" "fail" goto="ok" }"#);
    sandbox.write(".wf/config.kdl", r#"notify "touch ran""#);
    sandbox.until_held(sandbox.run_command(&["--notify", RECORD])).stop(Signal::SIGTERM).expect(4);
    sandbox.wf(&["cancel"]).expect(0);
    assert_eq!(events(&sandbox), json!([["stops", "interrupted"], ["ends", "cancelled"]]));
    assert!(!sandbox.exists("ran"));
}

#[test]
fn a_long_wait_for_a_usage_limit_is_told_and_a_short_one_is_not() {
    let sandbox =
        Sandbox::with(r#"role "r"; state "a" { agent "r" text="Go."; on "done" goto="ok" }"#);
    let script = json!([{"role": "r", "usage_limit": 1}, {"role": "r", "usage_limit": 7200}]);
    let agent = sandbox.replay("script.json", script);
    let mut run = sandbox.spawn(sandbox.run_command(&["--agent", &agent, "--notify", RECORD]));
    wait_until("the second limit is met", || run.stderr().matches("usage limit").count() >= 2);
    wait_until("it is told", || sandbox.read_outside("told").ends_with('\n'));
    sandbox.wf(&["cancel"]).expect(0);
    run.finish().expect(1);
    assert_eq!(events(&sandbox), json!([["waits", "running"], ["ends", "cancelled"]]));
    assert!(notifications(&sandbox)[0]["message"].as_str().unwrap().contains("usage limit"));
}

#[test]
fn a_secret_from_the_environment_is_not_passed_on() {
    let sandbox = Sandbox::with(
        r#"state "a" { sh "echo got $API_TOKEN; exit 1"; on "done" "fail" goto="no" }"#,
    );
    let secret = "0123456789abcdefghij";
    Output::of(sandbox.run_command(&["--notify", RECORD]).env("API_TOKEN", secret)).expect(1);
    let notifications = sandbox.read_outside("told");
    assert!(notifications.contains("got ") && !notifications.contains(secret), "{notifications}");
}

#[test]
fn the_webhook_gets_a_post_and_failures_are_noted_without_its_path() {
    let (listener, url) = server();
    let served = thread::spawn(move || ["200 OK", "500 Oops"].map(|it| serve(&listener, it)));
    let sandbox = Sandbox::with(ASKS);
    sandbox.write(".git/wf/config.kdl", format!("webhook {url:?}"));
    sandbox.run(&["--notify", "sh -c 'echo broken >&2; exit 7'"]).expect(3);
    sandbox.wf(&["answer", "r", "yes"]).expect(0);
    let notes = sandbox.logged("note", "message");
    assert!(notes.contains("`sh`: it exited with code 7: broken"), "{notes}");
    assert_eq!(notes.matches("the webhook at 127.0.0.1: it answered 500").count(), 1, "{notes}");
    assert!(!notes.contains("password"), "{notes}");
    let [(head, waits), (_, ends)] = served.join().unwrap();
    assert!(head.starts_with("post /password ") && head.contains("content-type: application/json"));
    assert_eq!([&waits["id"], &waits["event"], &ends["event"]], ["r", "waits", "ends"]);
}

#[test]
fn listeners_that_hang_are_given_up() {
    let (_never_answers, url) = server();
    let sandbox = Sandbox::with(ASKS);
    let hang = "sh -c '. $OUTSIDE/lib; hold'";
    sandbox.run(&["--notify", hang, "--webhook", &url]).expect(3);
    assert_eq!(sandbox.logged("note", "message").matches("it timed out").count(), 2);
    assert!(!sandbox.is_alive("held"));
}

#[test]
fn a_listener_that_cannot_work_is_refused_at_the_start() {
    let sandbox = Sandbox::with(ASKS);
    sandbox.run(&["--notify", "./no-such"]).expect(2).says("the notify command `./no-such`");
    sandbox.run(&["--notify", "echo 'open"]).expect(2).says("every quote closed");
    sandbox.write(".wf/config.kdl", r#"webhook "no address""#);
    sandbox.run(&[]).expect(2).says("http://");
    sandbox.wf(&["validate", ".wf/config.kdl"]).expect(1).says("http://");
}

#[test]
fn the_text_the_list_and_the_report_say_what_is_done_what_waits_and_what_is_left() {
    let sandbox = Sandbox::with(THREE_QUESTIONS);
    let report = sandbox.run(&["--notify", RECORD]).expect(3);
    let digest = "Done: 01 span; 02 total\nQuestion q2 (issue-x): Take x?\nQuestion q3 (issue-y): Take y?\n\
                  Question q4 (issue-z): Take z?\nStill to do: 06 export has not started";
    let news = notifications(&sandbox).remove(0);
    assert_eq!(news["text"], format!("The run r waits for you.\n{digest}"));
    assert_eq!(news["questions"], sandbox.status()["questions"]);
    report.says(digest);
    sandbox.wf(&["list"]).says(&digest.replace('\n', "\n  "));
    // A step may be one from which the question is hidden.
    let inside = Output::of(sandbox.wf_command(&["list"]).env("WF_RUN", "r")).expect(0);
    assert!(!inside.stdout.contains("Take"), "{inside:#?}");
}

#[test]
fn the_text_stays_short_and_has_the_message_of_an_end() {
    let (long, many) = ("word ".repeat(400), "- An item\\n".repeat(30));
    let sandbox = Sandbox::with(&format!(
        r#"state "a" {{
            brief done="{many}" open="{long}"
            each "n" in="[1, 2, 3, 4, 5, 6, 7]" parallel=7 {{ ask "{{{{n}}}} {long}" {{ choice "take" }} }}
            on "take" "done" goto="b"
        }}
        state "b" {{ end "success" message="All is delivered. {long}" }}"#
    ));
    sandbox.run(&["--notify", RECORD]).expect(3);
    (0..7).for_each(|_| drop(sandbox.wf(&["answer", "r", "take"])));
    let told = notifications(&sandbox);
    let [waits, ends] = [0, 7].map(|at| told[at]["text"].as_str().unwrap());
    assert!(waits.contains("and 22 more\n") && waits.contains("And 2 more questions."), "{waits}");
    assert!(ends.starts_with("The run r ended in success.\nAll is delivered."), "{ends}");
    assert!(waits.len() < 1500 && ends.len() < 700);
}
