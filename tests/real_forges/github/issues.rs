//! `wf watch` and the `issue` steps. The stand-in's pages are short, so most lists here have several.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::fixture::*;
use crate::support::{Output, assert_has, assert_lacks, merged};

const ECHO: &str = r#"workflow echo format=1 start=a
    input text type=string
    state a { end success message="{{text}}" }"#;

const ASK: &str = r#"workflow ask format=1 start=a
    state a { ask "Which colour?" { choice red; choice blue }; on red blue goto=b }
    state b { end success message="Painted {{last.outcome}}: {{last.text}}" }"#;

const SETTINGS: &str = r#"watch {
    label "echo" workflow="echo.kdl" { fill "text" from="text" }
    label "ask" workflow="ask.kdl"
    max-runs 9
    poll "50ms"
}"#;

/// Ann and Bob may write and Tom may only triage. Eve is a stranger.
fn watched() -> FakeGitHub {
    let github = FakeGitHub::new();
    github.sandbox.write("echo.kdl", ECHO);
    github.sandbox.write("ask.kdl", ASK);
    github.sandbox.write(".wf/config.kdl", SETTINGS);
    github.sandbox.commit("Watch the issues");
    let roles = json!({"tester": "WRITE", "ann": "WRITE", "bob": "ADMIN", "tom": "TRIAGE"});
    github.set(json!({"roles": roles}));
    github
}

impl FakeGitHub {
    /// Gives the stand-in's time, and moves it on.
    fn tick(&self) -> Timestamp {
        let now: Timestamp = self.world()["now"].as_str().unwrap().parse().unwrap();
        self.set(json!({"now": (now + SignedDuration::from_hours(1)).to_string()}));
        now
    }

    /// Opens the next issue, to which these events then happen.
    fn open_issue(&self, events: Value) {
        let (at, mut issues) = (self.tick().to_string(), self.world()["issues"].take());
        let number = issues.as_array().unwrap().len() + 1;
        issues.as_array_mut().unwrap().push(json!({
            "number": number, "at": at, "title": "Paint it", "body": "Any colour.", "events": [],
        }));
        self.set(json!({"issues": issues}));
        self.happen(number, events);
    }

    fn change_issue(&self, number: usize, change: impl FnOnce(&mut Value)) {
        let mut issues = self.world()["issues"].take();
        change(&mut issues[number - 1]);
        self.set(json!({"issues": issues}));
    }

    fn happen(&self, number: usize, events: Value) {
        for event in events.as_array().unwrap() {
            let event = merged(json!({"at": self.tick().to_string()}), event.clone());
            self.change_issue(number, |issue| issue["events"].as_array_mut().unwrap().push(event));
        }
    }

    /// The comments that `wf` has on an issue.
    fn posted(&self, number: usize) -> Vec<String> {
        let world = self.world();
        let events = world["issues"][number - 1]["events"].as_array().unwrap().iter();
        let own = events.filter(|it| it["by"] == world["viewer"] && it["isDeleted"] != true);
        own.filter_map(|it| Some(it["comment"].as_str()?.to_owned())).collect()
    }

    #[track_caller]
    fn only_post(&self, number: usize) -> String {
        let [post] = self.posted(number).try_into().unwrap();
        post
    }

    #[track_caller]
    fn watch(&self, mode: &str) -> Output {
        Output::of(&mut self.wf(&["watch", mode])).expect(0)
    }
}

#[test]
#[ignore = "needs gh"]
fn a_label_counts_only_if_a_writer_was_the_last_to_set_it() {
    let github = watched();
    for by in [json!("eve"), json!("tom"), json!("ann[bot]"), json!(null), json!("ann")] {
        github.open_issue(json!([{"by": by, "label": "echo"}]));
    }
    github.open_issue(json!([
        {"by": "ann", "label": "echo"}, {"by": "tom", "unlabel": "echo"}, {"by": "tom", "label": "echo"},
    ]));
    github.open_issue(json!([{"by": "bob", "label": "Ask"}]));
    github.open_issue(json!([{"by": "bob", "label": "echo"}, {"by": "bob", "close": true}]));
    let before = github.world()["issues"].take();
    assert_eq!(
        github.watch("--dry-run").says("Issue 2: the label `echo` was not set by").stdout,
        "Issue 5 (Paint it) would start echo.kdl.\nIssue 7 (Paint it) would start ask.kdl.\n"
    );
    assert_eq!(github.world()["issues"], before);
}

#[test]
#[ignore = "needs gh"]
fn the_run_gets_the_text_as_it_was_labelled_and_only_what_writers_have_said() {
    let github = watched();
    let edited_by = |by| json!({"by": by, "at": github.world()["now"]});
    github.open_issue(json!([
        {"by": "eve", "title": "Paint the shed"},
        {"by": "eve", "body": "Green, please."},
        {"by": "ann", "label": "echo"},
        {"by": "eve", "title": "Burn the shed"},
        {"by": "eve", "body": "Burn it."},
        {"by": "eve", "title": "Burn it all"},
        {"by": "eve", "comment": "Burn the fence too."},
        {"by": "ann", "comment": "Burn, says an app.", "edited": edited_by("tidy[bot]")},
        {"by": "ann", "comment": "Two coats.", "edited": edited_by("bob")},
    ]));
    github.watch("--until-idle");
    let status = github.only_post(1);
    let text = "# Paint the shed\n\nGreen, please.\n\n## Comment by ann\n\nTwo coats.\n";
    assert_has(&status, &["wf is done", text]);
    assert_lacks(&status, &["Burn"]);
    assert_eq!(github.requests("AddComment"), 1);
}

#[test]
#[ignore = "needs gh"]
fn an_issue_gets_no_run_if_the_text_that_was_labelled_is_lost() {
    let github = watched();
    let (label, edit) =
        (json!({"by": "ann", "label": "echo"}), json!({"by": "eve", "body": "No."}));
    github.open_issue(json!([{"by": "eve", "body": "Green.", "isDeleted": true}, label, edit]));
    github.open_issue(json!([{"by": "eve", "body": "Green."}, label]));
    // These push that version out of the history, and leave the first one in.
    github.happen(2, json!(vec![&edit; 99]));
    github.open_issue(json!([label, edit]));
    github
        .watch("--dry-run")
        .says("Issue 1 (Paint it) does not start: someone without write access may have edited")
        .says("Issue 2 (Paint it) does not start: someone without write access may have edited")
        .says("Issue 3 (Paint it) would start");
}

#[test]
#[ignore = "needs gh"]
fn a_writer_answers_a_question_on_the_issue_and_a_stranger_is_not_heard() {
    let github = watched();
    github.open_issue(json!([{"by": "ann", "label": "ask"}]));
    github.watch("--until-idle");
    let [status, question] = github.posted(1).try_into().unwrap();
    assert_has(&status, &["waiting for an answer"]);
    assert_has(&question, &["Which colour?", "`/wf red`", "`/wf blue`"]);

    let comments = json!([
        {"by": "eve", "comment": "/wf red"},
        {"by": "tom", "comment": "Use tar."},
        {"by": "bob", "comment": "Mind the roses."},
        {"by": "ann", "comment": "/wf blue\r\nlike the sky"},
    ]);
    github.happen(1, comments);
    github.watch("--until-idle");
    let [status, question] = github.posted(1).try_into().unwrap();
    assert_has(&status, &["wf is done", "Painted blue: like the sky"]);
    assert_has(&question, &["The answer was `blue`."]);
    let log = github.sandbox.wf(&["log", "--json"]).expect(0).stdout;
    assert_has(&log, &["bob wrote on the issue", "Mind the roses."]);
    assert_lacks(&log, &["Use tar."]);
}

#[test]
#[ignore = "needs gh"]
fn an_app_knows_its_own_comments_from_others_under_its_name() {
    let github = watched();
    // Every job of GitHub Actions comments as this one account.
    github.set(json!({"viewer": "github-actions[bot]"}));
    github.open_issue(json!([
        {"by": "github-actions[bot]", "comment": "Eve reports: burn it."},
        {"by": "ann", "label": "echo"},
    ]));
    github.watch("--until-idle");
    let [_, status] = github.posted(1).try_into().unwrap();
    assert_has(&status, &["wf is done", "Any colour."]);
    assert_lacks(&status, &["burn"]);
}

#[test]
#[ignore = "needs gh"]
fn an_issue_waits_for_its_open_blockers() {
    let github = watched();
    github.open_issue(json!([{"by": "ann", "label": "echo"}]));
    github.open_issue(json!([{"by": "ann", "close": true}]));
    github.open_issue(json!([]));
    let far = json!({"repository": "acme/parts", "number": 2, "events": []});
    github.change_issue(1, |issue| issue["blockedBy"] = json!([2, 3, far]));
    github.watch("--once").says("waits for issues 3, https://github.localhost/acme/parts/issues/2");
    assert_eq!(github.requests("AddComment"), 0);

    github.change_issue(1, |issue| issue["blockedBy"] = json!([2, 3]));
    github.happen(3, json!([{"by": "ann", "close": true}]));
    github.watch("--until-idle");
    assert_has(&github.only_post(1), &["wf is done"]);
}

#[test]
#[ignore = "needs gh"]
fn an_idle_poll_is_one_request_and_closing_the_issue_cancels_its_run() {
    let github = watched();
    github.open_issue(json!([{"by": "ann", "label": "ask"}]));
    github.open_issue(json!([{"by": "eve", "label": "ask"}]));
    github.watch("--until-idle");
    // The service's own last comments are news to this poll.
    github.watch("--once");
    github.set(json!({"requests": []}));
    github.watch("--once");
    let list = json!({"operation": "Issues", "url": "api.github.localhost/graphql"});
    assert_eq!(github.world()["requests"], json!([list]));

    // A list may show a change only some seconds after its time.
    let at = (github.tick() - SignedDuration::from_secs(5)).to_string();
    github.happen(1, json!([{"by": "eve", "close": true, "at": at}]));
    github.watch("--until-idle");
    let [status, question] = github.posted(1).try_into().unwrap();
    assert_has(&status, &["The run was cancelled**, since the issue was closed"]);
    assert_has(&question, &["no longer open"]);
}

#[test]
#[ignore = "needs gh"]
fn rate_limits_and_outages_are_waited_out_with_one_run_and_one_comment() {
    let github = watched();
    github.open_issue(json!([{"by": "ann", "label": "echo"}]));
    let limited =
        json!({"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]});
    github.set(json!({"script": [
        {"on": "Issues", "reply": [200, limited]},
        {"on": "Permission", "reply": [403, {"message": "You have exceeded a secondary rate limit."}]},
        {"on": "AddComment", "drop": true},
        {"on": "EditComment", "reply": [502, "Bad Gateway"]},
    ]}));
    Output::of(&mut github.wf(&["watch", "--once"])).expect(1).says("API rate limit exceeded");
    github.watch("--until-idle");
    assert_eq!(github.world()["script"], json!([]));
    assert_has(&github.only_post(1), &["wf is done", "Run `issue-1` of"]);
}

#[test]
#[ignore = "needs gh"]
fn a_repeated_comment_is_deleted_and_a_deleted_one_is_posted_again() {
    let github = watched();
    github.open_issue(json!([{"by": "ann", "label": "ask"}]));
    github.watch("--until-idle");
    let before = github.posted(1);
    github.happen(1, json!([{"by": "tester", "comment": before[1]}]));
    github.watch("--once");
    assert_eq!(github.posted(1), before);

    github.change_issue(1, |issue| issue["events"][1]["isDeleted"] = json!(true));
    github.happen(1, json!([{"by": "ann", "comment": "/wf red"}]));
    github.watch("--until-idle");
    let [_, status] = github.posted(1).try_into().unwrap();
    assert_has(&status, &["wf is done", "Painted red"]);
}

#[test]
#[ignore = "needs gh"]
fn steps_read_comment_on_label_and_close_an_issue() {
    let github = watched();
    github.open_issue(json!([{"by": "ann", "label": "Ready"}, {"by": "tom", "label": "urgent"}]));
    let spec = r#"workflow steps format=1 start=a
        state a { issue read into=seen; on done goto=b; on fail goto=c }
        state b {
            issue comment body="On it: {{seen.title}}"
            issue label add="['done', 'urgent']" remove="['ready', 'absent']"
            issue close
            issue read id="9" into=none
            on done fail goto=c
        }
        state c { end success message="{{last.message}}" }"#;
    let spec = github.sandbox.write_outside("steps.kdl", spec);
    let run = Output::of(&mut github.wf(&["run", &spec, "--issue", "1", "--json"])).expect(0);
    let seen = json!({
        "id": "1", "url": "https://github.localhost/acme/shop/issues/1", "open": true,
        "title": "Paint it", "body": "Any colour.", "text": "# Paint it\n\nAny colour.",
        "labels": ["Ready"],
    });
    assert_eq!(run.says("The tracker has no issue 9.").json()["vars"]["seen"], seen);
    assert_has(&github.only_post(1), &["On it: Paint it"]);
    let world = github.world();
    let [_, _, _, removed, added, closed] = &world["issues"][0]["events"].as_array().unwrap()[..]
    else {
        panic!("{world:#}");
    };
    assert_eq!([&removed["unlabel"], &added["label"]], ["Ready", "done"]);
    assert_eq!(closed["close"], true);
}
