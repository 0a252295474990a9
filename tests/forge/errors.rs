//! Replies that a healthy Gitea cannot be made to give, from a stand-in on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::forge::{STATUS, WAIT};
use crate::support::pr_step::StepResult;
use crate::support::{Output, Sandbox};

const MERGED: &str = r#"{"number": 1, "html_url": "", "state": "closed", "merged": true,
    "mergeable": false, "merge_base": "", "base": {"label": "main", "sha": "b", "repo_id": 1},
    "head": {"label": "work", "sha": "h", "repo_id": 1}}"#;

/// Runs a step against a server that gives these replies in turn, and the last for ever. Status 0
/// drops the connection.
fn against(replies: &'static [(u16, &'static str)], token: &str, step: &str) -> Output {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/o/n.git", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for (turn, stream) in listener.incoming().enumerate() {
            let (mut stream, (status, body)) =
                (stream.unwrap(), replies[turn.min(replies.len() - 1)]);
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            if status != 0 {
                let head = format!("Connection: close\r\nContent-Length: {}", body.len());
                let _ = write!(stream, "HTTP/1.1 {status} X\r\n{head}\r\n\r\n{body}");
            }
        }
    });
    let sandbox = Sandbox::new();
    sandbox.git(&["remote", "add", "origin", &url]);
    sandbox.git(&["config", "wf.forge", "forgejo"]);
    Output::of(sandbox.pr_command(step).env("FORGEJO_TOKEN", token))
}

#[test]
fn a_wait_outlasts_an_outage_up_to_its_limit() {
    let replies = &[(502, "<html>"), (0, ""), (429, "{}"), (200, MERGED), (200, MERGED), (404, "")];
    StepResult::of(against(replies, "\u{feff}t\r\n", WAIT)).is("merged", "");
    let step = r#""wait" number="1" poll="20ms" limit="200ms""#;
    StepResult::of(against(&[(503, "")], "t", step)).is("stalled", "answers 503");
}

#[test]
fn what_waiting_cannot_mend_names_its_cause() {
    for (replies, token, step, cause) in [
        (&[(200, "<html>")], "t", WAIT, "does not answer as Gitea does"),
        (&[(301, "")], "t", WAIT, "redirects elsewhere"),
        (&[(404, "")], "t", WAIT, "has no o/n/pulls/1"),
        (&[(503, "")], "t", STATUS, "answers 503"),
        (&[(200, MERGED)], "", WAIT, "there is no login"),
        (&[(200, MERGED)], "two\nlines", WAIT, "holds more than a token"),
    ] {
        assert_ne!(against(replies, token, step).says(cause).code, 0);
    }
}
