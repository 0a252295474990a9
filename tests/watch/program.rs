//! A `cmd:` tracker.

use nix::sys::signal::Signal;
use serde_json::json;

use super::board::{Board, WORKS};
use crate::support::{Output, assert_has, wait_until};

/// Has one issue, `A-1`. With the file `down` it has an outage, and with `lossy` its next
/// comment is stored though the reply is lost.
const TRACKER: &str = r#"cd "$OUTSIDE"; read -r request
printf '%s\n' "$request" >> requests
[ "$A_LOGIN" = the-trackers-login ] || { echo "log in first" >&2; exit 78; }
[ ! -e down ] || { echo "over the rate limit" >&2; exit 75; }
case $request in
*'"list"'*'"cursor":null'*) echo '{"issues": ["A-1"], "cursor": "later"}' ;;
*'"list"'*) echo '{"issues": [], "cursor": "later"}' ;;
*'"read"'*) printf '{"title": "Mend it", "open": true, "comments": [%s],
    "labels": [{"name": "wf", "event": "1", "trusted": true}]}' "$(cat comment 2>/dev/null)" ;;
*) printf '{"id": "1", "author": "wf", "trusted": true, "body":%s' "${request#*\"body\":}" > comment
    if rm lossy 2>/dev/null; then exit 75; fi
    echo '{"comment": "1"}' ;;
esac"#;

fn board() -> Board {
    let board = Board::new(WORKS, "");
    board.write_outside("tracker.sh", TRACKER);
    board.settings(r#"tracker "cmd:sh ../outside/tracker.sh" token="A_LOGIN""#, "");
    board.agent(r#"note "[$A_LOGIN]""#);
    board
}

fn watch(board: &Board, mode: &str) -> std::process::Command {
    let mut command = board.wf_command(&["watch", mode]);
    command.env("A_LOGIN", "the-trackers-login");
    command
}

#[test]
fn an_outage_is_waited_out_and_a_lost_reply_repeats_no_comment() {
    let board = board();
    board.sh("touch ../outside/down ../outside/lossy");
    let mut service = board.spawn(watch(&board, "--until-idle"));
    wait_until("it has tried twice", || board.read_outside("requests").lines().count() > 1);
    board.sh("rm ../outside/down");
    service.finish().expect(0).says("over the rate limit");

    assert_eq!(board.runs(), ["issue-A-1 success"]);
    assert_eq!(board.trace(), "[]");
    assert_eq!(board.read_outside("requests").matches(r#""op":"comment""#).count(), 1);
    assert_has(&board.read_outside("comment"), &["wf is done"]);

    board.write_outside("requests", "");
    Output::of(&mut watch(&board, "--once")).expect(0);
    let idle = json!({"op": "list", "labels": ["wf"], "cursor": "later"});
    assert_eq!(board.read_outside("requests"), format!("{idle}\n"));
}

#[test]
fn a_program_that_does_not_trust_wf_gets_one_comment_and_is_told() {
    let board = board();
    board.write_outside(
        "tracker.sh",
        TRACKER.replace(r#"wf", "trusted": true"#, r#"wf", "trusted": false"#),
    );
    let mut service = board.spawn(watch(&board, "-v"));
    wait_until("it has tried again", || board.read_outside("requests").matches("read").count() > 6);
    service.stop(Signal::SIGKILL).says("does not show wf's own comment as trusted");
    assert_eq!(board.read_outside("requests").matches(r#""op":"comment""#).count(), 1);
}

#[test]
fn a_program_that_cannot_work_ends_the_first_poll_with_the_cause() {
    let board = board();
    board.wf(&["watch"]).expect(2).says("log in first");
    board.write_outside("tracker.sh", "echo '[]'");
    board.wf(&["watch"]).expect(2).says("printed no fitting JSON");
}
