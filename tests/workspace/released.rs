//! Runs that release 0.1.0 stored, which worked in the checkout itself. See fixtures/released.

use std::fs;

use serde_json::Value;

use crate::support::harness::Sandbox;
use crate::support::project;
use crate::support::ui::Ui;

const A: &str = "a\nagent a\n";

/// Unpacks one, which opens with all that the release showed of it.
fn stored(name: &str) -> Sandbox {
    let sandbox = Sandbox::without_repository();
    let file = |ending: &str| project(&format!("fixtures/released/0.1.0/{name}.{ending}"));
    sandbox.sh(&format!("tar --no-same-owner -xzf '{}' -C ..", file("tar.gz").display()));
    let released: Value = serde_json::from_slice(&fs::read(file("json")).unwrap()).unwrap();
    let status = sandbox.status();
    let asked_by_wf: &[&str] =
        if name == "keep-or-undo" { &["status", "message", "question"] } else { &[] };
    for (key, value) in released["status"].as_object().unwrap() {
        let moved = value
            .to_string()
            .replace(&format!("/tmp/wf-fixture/{name}/repo"), sandbox.repo.to_str().unwrap());
        // The fixtures spell 0.0 as 0.
        let shown = status[key].to_string().replace(":0.0,", ":0,");
        let shown = shown.strip_suffix(".0").unwrap_or(&shown);
        assert!(asked_by_wf.contains(&key.as_str()) || shown == moved, "{key}: {shown}");
    }
    assert_eq!(sandbox.wf(&["log", "r", "--json"]).json(), released["log"]);
    let ui = Ui::start(&sandbox);
    for tab in ["", "/graph", "/timeline", "/changes", "/spending", "/steps/1"] {
        ui.page(&format!("/runs/r{tab}"));
    }
    sandbox
}

impl Sandbox {
    fn format(&self) -> i64 {
        let store = rusqlite::Connection::open(self.repo.join(".git/wf/runs/r/run.db")).unwrap();
        store.pragma_query_value(None, "user_version", |row| row.get(0)).unwrap()
    }
}

#[test]
fn an_ended_run_opens_whole_and_is_not_rewritten() {
    let sandbox = stored("ended");
    sandbox.wf(&["lessons", "r"]).says("Lines are short.");
    sandbox.wf(&["search", "r", "short"]).says("Keep it short.");
    sandbox.wf(&["log", "r", "--why"]).expect(0);
    Ui::start(&sandbox).page("/runs/r/changes").shows(&[
        "Commits 1",
        "Change a",
        "in your checkout",
        "kept no copy",
    ]);
    sandbox.wf(&["resume", "r"]).expect(0);
    sandbox.wf(&["apply", "r"]).expect(0).says("no work");
    assert_eq!(sandbox.format(), 1);
    sandbox.wf(&["gc", "r"]).expect(0);
}

#[test]
fn a_parked_run_goes_on_in_a_workspace_with_its_earlier_work_and_snapshots() {
    let sandbox = stored("parked");
    sandbox
        .wf(&["answer", "r", "go"])
        .expect(0)
        .says("Working in")
        .says("Changed: src/a.txt src/b.txt");
    assert_eq!(sandbox.subjects("main"), "Change a and b, Start");
    assert_eq!(
        (sandbox.sh("git status -s"), sandbox.read("src/a.txt"), sandbox.format()),
        (String::new(), A.into(), 2)
    );
}

#[test]
fn a_run_that_was_killed_in_an_agent_step_gives_the_hidden_files_back_and_finishes() {
    for (name, stray) in [("killed-in-agent", ""), ("keep-or-undo", "\n?? stray.txt")] {
        let sandbox = stored(name);
        sandbox.resume().expect(0);
        assert_eq!(sandbox.subjects("main"), "Change a and b, Start");
        assert_eq!(
            sandbox.sh("git status -s"),
            format!(" M README.md\n?? notes/untracked.md{stray}")
        );
        assert_eq!(
            sandbox.sh("git ls-files -v notes; cat notes/* README.md"),
            "H notes/tracked.md\ntracked\nuntracked\n# Sample\nmine"
        );
    }
}

#[test]
fn cancelling_such_a_run_gives_the_files_back_too() {
    for (name, file, text) in
        [("killed-in-agent", "notes/untracked.md", "untracked\n"), ("killed-in-at", "src/a.txt", A)]
    {
        let sandbox = stored(name);
        sandbox.wf(&["cancel"]).expect(0);
        assert_eq!(sandbox.read(file), text);
    }
}

#[test]
fn a_run_that_was_killed_at_a_snapshot_gets_its_newer_files_back_and_finishes() {
    let sandbox = stored("killed-in-at");
    assert_eq!(sandbox.resume().expect(0).json()["message"].as_str().unwrap().trim(), "a\nb");
    assert_eq!(sandbox.subjects("main"), "Change a and add a file, Start");
    assert_eq!(sandbox.sh("git status -s; cat src/a.txt src/new.txt"), format!("{A}agent new"));
}

#[test]
fn a_run_in_a_linked_worktree_pushes_its_work_and_cleans_up() {
    let sandbox = stored("in-worktree");
    sandbox.wf(&["answer", "r", "go"]).expect(0);
    assert_eq!(
        sandbox.sh("git -C .git/wf/remote.git log --format=%s work/r | xargs"),
        "Change b Change a Start"
    );
    assert_eq!(
        sandbox.sh("git status -s --ignored; git branch; git worktree list | wc -l"),
        "* main\n1"
    );
    assert_eq!(sandbox.workspaces(), 0);
}

#[test]
fn the_released_afk_finishes_its_issue() {
    let sandbox = stored("afk-parked");
    sandbox.wf(&["answer", "r", "review"]).expect(0).says("Issues done in this run: 1.");
    assert_eq!(sandbox.subjects("main"), "Add a feature, Start");
    assert_eq!(sandbox.sh("git status -s"), "");
}
