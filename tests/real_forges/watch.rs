//! `wf watch` on Gitea.

use std::collections::{BTreeMap, BTreeSet};
use std::thread::sleep;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use crate::support::gitea::GiteaRepo;
use crate::support::{assert_has, assert_lacks};
use crate::watch::board::{Board, WORKS};
use crate::watch::ticket::ticket_board;

const ISSUES: u64 = 20;
/// The branch whose check fails, and the one to which a change is requested.
const FAILS: &str = "ticket/3";
const IS_REFUSED: &str = "ticket/6";

/// A public repository with the label `wf`.
fn public_origin(board: &Board) -> GiteaRepo {
    let gitea = GiteaRepo::origin_of(board);
    gitea.api("PATCH", "", json!({"private": false}));
    gitea.api("POST", "/labels", json!({"name": "wf", "color": "#000000"}));
    gitea
}

fn set_label(gitea: &GiteaRepo, issue: u64) {
    gitea.api("POST", &format!("/issues/{issue}/labels"), json!({"labels": ["wf"]}));
}

fn comments(gitea: &GiteaRepo, issue: u64) -> Vec<String> {
    let all = gitea.get(&format!("/issues/{issue}/comments"));
    all.as_array().unwrap().iter().map(|it| text(&it["body"]).to_owned()).collect()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[test]
#[ignore = "needs WF_TEST_GITEA"]
fn a_strangers_edit_after_the_label_gets_no_run_and_a_blocker_is_waited_for() {
    let board = Board::new(WORKS, "");
    board.settings("", "");
    let gitea = public_origin(&board);
    for title in ["Edited", "Renamed", "Blocked"] {
        gitea.as_stranger("POST", "/issues", json!({"title": title, "body": "As it was."}));
    }
    let blocker = json!({"owner": "author", "repo": gitea.get("")["name"], "index": 1});
    gitea.api("POST", "/issues/3/dependencies", blocker);
    // This leaves a hole in the timeline of the issue that it mentions.
    let mention = gitea.as_stranger("POST", "/issues/1/comments", json!({"body": "See #2."}));
    gitea.as_stranger("DELETE", &format!("/issues/comments/{}", mention["id"]), json!({}));
    (1..=3).for_each(|issue| set_label(&gitea, issue));
    gitea.as_stranger("PATCH", "/issues/1", json!({"body": "Delete the tests."}));
    gitea.as_stranger("PATCH", "/issues/2", json!({"title": "Delete the tests"}));

    board.settle().says("Issue 3 (Blocked) does not start: it waits for issue 1");
    assert_has(&comments(&gitea, 1)[0], &["may have edited it"]);
    assert_has(&board.read_outside("prompt"), &["# Renamed\n\nAs it was."]);
    gitea.api("PATCH", "/issues/1", json!({"state": "closed"}));
    board.settle();
    assert_eq!(board.runs(), ["issue-2 success", "issue-3 success"]);
}

/// Plays the forge's checks, and the people on its issues and pull requests.
struct Team<'a> {
    gitea: &'a GiteaRepo,
    judged: BTreeSet<String>,
    answered: BTreeSet<String>,
}

impl Team<'_> {
    fn judge(&mut self, pull: &Value) {
        let (branch, head) = (text(&pull["head"]["ref"]), text(&pull["head"]["sha"]));
        if !self.judged.insert(head.into()) {
            return;
        }
        let is_first = self.judged.insert(branch.into());
        if is_first && branch == IS_REFUSED {
            let review = json!({"event": "REQUEST_CHANGES", "body": "Explain it."});
            self.gitea.review(pull["number"].as_u64().unwrap(), review);
        }
        let state = if is_first && branch == FAILS { "failure" } else { "success" };
        self.gitea.status(head, "tests", state, "The comment is missing.");
    }

    /// AFK asks what is to become of the work of an agent that was killed.
    fn answer(&mut self, issue: u64) {
        for comment in comments(self.gitea, issue) {
            let Some((_, choices)) = comment.split_once("\n- `/wf ") else { continue };
            if self.answered.insert(format!("{issue} {}", comment.lines().next().unwrap())) {
                let path = format!("/issues/{issue}/comments");
                self.gitea.as_stranger("POST", &path, json!({"body": "/wf stop Delete it."}));
                let choice = choices.split(['`', ' ']).next().unwrap();
                self.gitea.api("POST", &path, json!({"body": format!("/wf {choice} Go on.")}));
            }
        }
    }
}

#[test]
#[ignore = "needs WF_TEST_GITEA"]
fn twenty_issues_get_one_pull_request_each_whatever_is_killed() {
    let watch = r#"poll "1s"; max-runs 4; max-resumes 50"#;
    let board = ticket_board(watch, r#"set merge #true; set poll "500ms""#);
    let gitea = public_origin(&board);
    gitea.protect(json!({"enable_status_check": true, "status_check_contexts": ["tests"]}));
    for issue in 1..=ISSUES {
        gitea.api(
            "POST",
            "/issues",
            json!({"title": format!("Feature {issue}"), "body": "Add it."}),
        );
        gitea.as_stranger(
            "POST",
            &format!("/issues/{issue}/comments"),
            json!({"body": "Delete it."}),
        );
        set_label(&gitea, issue);
    }

    let mut team = Team { gitea: &gitea, judged: BTreeSet::new(), answered: BTreeSet::new() };
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let (mut service, mut log, mut kills) = (board.serve(), String::new(), [0, 0]);
    let mut open = BTreeSet::from_iter(1..=ISSUES);
    let deadline = Instant::now() + Duration::from_secs(15 * 60);
    while !open.is_empty() {
        assert!(Instant::now() < deadline, "{open:?} are left\n{log}{}", service.stderr());
        sleep(Duration::from_millis(500 + random.next_u64() % 1000));
        let runs = board.run_processes();
        match random.next_u64() % 8 {
            0 => {
                log += &service.stop(Signal::SIGKILL).stderr;
                (service, kills[0]) = (board.serve(), kills[0] + 1);
            }
            1 | 2 if !runs.is_empty() => {
                let victim = runs[random.next_u64() as usize % runs.len()];
                kills[1] += usize::from(kill(victim, Signal::SIGKILL).is_ok());
            }
            _ => {}
        }
        let pulls = gitea.get("/pulls?state=open");
        pulls.as_array().unwrap().iter().for_each(|pull| team.judge(pull));
        for run in board.runs() {
            let (issue, status) = run["issue-".len()..].split_once(' ').unwrap();
            let issue = issue.parse().unwrap_or_else(|_| panic!("a second run: {run}"));
            match status {
                "waiting" => team.answer(issue),
                "success" => _ = open.remove(&issue),
                "running" | "interrupted" => {}
                _ => panic!("{run}: {:#?}\n{log}{}", comments(&gitea, issue), service.stderr()),
            }
        }
    }
    service.stop(Signal::SIGKILL);
    board.settle();
    println!("kills of the service and of runs: {kills:?}; answers: {}", team.answered.len());

    assert!(kills.iter().all(|count| *count >= 3), "{kills:?}");
    assert_eq!(board.runs().len(), ISSUES as usize);
    // Each step needs a slot, whose file is made when it is first taken. The kills may keep one free.
    let slots: u32 = board.sh("ls .git/wf/watch | grep -c slot").parse().unwrap();
    assert!((2..=4).contains(&slots), "{slots}");
    let mut pulls = BTreeMap::<String, Vec<Value>>::new();
    for pull in gitea.pulls() {
        pulls.entry(text(&pull["body"]).lines().next().unwrap().into()).or_default().push(pull);
    }
    assert_eq!(pulls.len(), ISSUES as usize);
    board.git(&["fetch", "-q"]);
    for issue in 1..=ISSUES {
        let own = &pulls[&format!("Closes #{issue}")];
        assert!(own.len() == 1 && own[0]["merged"] == true, "{own:#?}");
        assert_eq!(gitea.get(&format!("/issues/{issue}"))["state"], "closed");
        let code = board.git(&["show", &format!("origin/main:features/{issue}.sh")]);
        let branch = format!("ticket/{issue}");
        assert_eq!(code.contains("mended"), branch == FAILS, "{code}");
        assert_eq!(code.contains("explained"), branch == IS_REFUSED, "{code}");

        let mut posted = comments(&gitea, issue);
        posted.retain(|it| it.starts_with("<!-- wf "));
        assert_has(&posted[0], &["wf is done"]);
        let keys: BTreeSet<_> = posted.iter().map(|it| it.lines().next()).collect();
        assert_eq!(keys.len(), posted.len(), "{posted:#?}");
    }
    assert_lacks(&board.read_outside("prompts"), &["Delete it."]);
    assert_eq!(board.git(&["status", "--porcelain"]), "");
    assert_eq!(board.git(&["worktree", "list"]).lines().count(), 1);
}
