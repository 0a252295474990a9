use serde_json::json;

use crate::forge::{MERGE, OPEN, STATUS, WAIT, opened, pushed};
use crate::support::Output;
use crate::support::pr_step::Running;

const CLOSE: &str = r#""close" number="1""#;

#[test]
fn a_pull_request_is_opened_once_and_squashed_once() {
    let sandbox = pushed();
    assert_eq!(sandbox.pr(OPEN).done()["made"], true);
    let head = sandbox.push_file("b.txt", "b\n");
    let again = sandbox.pr(OPEN).done();
    assert_eq!((&again["number"], &again["made"]), (&json!(1), &json!(false)));
    sandbox.pr(r#""update" number="1" title="--añadir $(b)\n`c`""#).done();
    sandbox.write_outside("body.md", "From a file.\n");
    sandbox.pr(r#""update" number="1" template="body.md""#).done();
    sandbox.push_as_another("main", "c.txt", "c\n");

    let ready = sandbox.pr(WAIT).done();
    assert_eq!((&ready["head"], &ready["checks"]), (&json!(head), &json!("none")));
    sandbox.pr(r#""auto-merge" number="1""#).is("fail", "no auto-merge");
    sandbox.pr(r#""auto-merge" number="1" enable="false""#).done();
    sandbox.pr(MERGE).done();
    sandbox.pr(MERGE).done();
    assert_eq!(sandbox.merged_subjects(), ["--añadir $(b) `c` (#1)", "Another's work", "Start"]);
    assert_eq!(sandbox.git(&["log", "-1", "--format=%an: %b", "FETCH_HEAD"]), "Test: From a file.");
    let files = sandbox.git(&["ls-tree", "--name-only", "FETCH_HEAD"]);
    assert_eq!(files, "README.md\na.txt\nb.txt\nc.txt");

    sandbox.pr(STATUS).is("merged", "");
    sandbox.pr(CLOSE).is("merged", "");
    assert_eq!(sandbox.pr(OPEN).done()["number"], 1);
    sandbox.push_file("d.txt", "d\n");
    assert_eq!(sandbox.pr(OPEN).done()["number"], 2);
}

#[test]
fn the_check_sees_the_pushed_head_and_bars_the_merge() {
    let sandbox = opened();
    sandbox.git(&["config", "wf.check", "echo ran >> $OUTSIDE/runs; cat fixed.txt"]);
    sandbox.write("fixed.txt", "not pushed\n");
    assert_eq!(sandbox.pr(STATUS).done()["checks"], "pending");
    let failed = sandbox.pr(WAIT).is("failed", "check");
    assert!(failed["failed"][0]["summary"].as_str().unwrap().contains("cat: fixed.txt"));
    sandbox.pr(MERGE).is("fail", "has not passed");

    sandbox.push_file("fixed.txt", "pushed\n");
    sandbox.write_outside("runs", "");
    assert_eq!(sandbox.pr(WAIT).done()["checks"], "passed");
    sandbox.push_as_another("main", "c.txt", "c\n");
    sandbox.pr(WAIT).is("behind", "base has moved");
    sandbox.pr(MERGE).is("fail", "base has moved");
    assert_eq!(sandbox.read_outside("runs"), "ran\n");
}

#[test]
fn the_limit_ends_a_check_that_hangs() {
    let sandbox = opened();
    sandbox.git(&["config", "wf.check", "sleep 600"]);
    sandbox.pr(r#""wait" number="1" limit="300ms""#).is("stalled", "checks are pending");
}

#[test]
fn a_conflict_is_not_merged() {
    let sandbox = opened();
    sandbox.push_as_another("main", "a.txt", "other\n");
    sandbox.pr(WAIT).is("conflict", "");
    sandbox.pr(MERGE).is("fail", "conflicts");
}

#[test]
fn another_persons_push_is_not_merged_unless_the_run_is_on_another_branch() {
    let sandbox = opened();
    sandbox.push_as_another("work", "c.txt", "c\n");
    sandbox.pr(WAIT).is("behind", "someone else");
    sandbox.pr(MERGE).is("fail", "someone else");
    sandbox.git(&["switch", "-q", "main"]);
    sandbox.pr(MERGE).done();
}

#[test]
fn it_ends_by_a_step_a_deleted_branch_or_a_merge_by_hand() {
    let sandbox = opened();
    sandbox.pr(CLOSE).done();
    sandbox.pr(CLOSE).done();
    sandbox.pr(MERGE).is("fail", "closed");
    for (refspec, end) in [(":work", "closed"), ("work:main", "merged")] {
        let sandbox = opened();
        sandbox.git(&["push", "-q", "origin", refspec]);
        sandbox.pr(WAIT).is(end, "");
    }
}

#[test]
fn what_cannot_be_opened_says_why() {
    let sandbox = pushed();
    sandbox.pr(r#""open" title=" " body="""#).is("fail", "title is empty");
    sandbox.pr(r#""open" title="T" body="" base="nope""#).is("fail", "no branch `nope`");
    sandbox.git(&["switch", "-q", "main"]);
    sandbox.pr(OPEN).is("fail", "the one to merge into");
    sandbox.git(&["switch", "-qc", "empty"]);
    sandbox.pr(OPEN).is("fail", "no branch `empty`");
    sandbox.git(&["push", "-q", "origin", "empty"]);
    sandbox.pr(OPEN).is("fail", "no commit that `main` lacks");
    sandbox.git(&["switch", "-q", "--detach"]);
    sandbox.pr(OPEN).is("fail", "no branch");
    for (number, why) in [(7, "no pull request #7"), (-1, "no pull request's number")] {
        let step = format!(r#""status" number="{number}""#);
        assert_ne!(Output::of(&mut sandbox.pr_command(&step)).says(why).code, 0);
    }
}

#[test]
fn a_base_that_is_checked_out_in_the_remote_is_not_moved() {
    let sandbox = pushed();
    sandbox.git(&["clone", "-q", "-b", "main", ".", "../outside/full"]);
    sandbox.git(&["remote", "set-url", "origin", "../outside/full"]);
    sandbox.git(&["push", "-q", "origin", "work"]);
    sandbox.pr(OPEN).done();
    sandbox.pr(MERGE).is("fail", "use a bare repository");
}

#[test]
fn runs_at_once_get_their_own_numbers_and_lose_no_merge() {
    let sandbox = pushed();
    let names = ["p", "q", "r"];
    for name in names {
        sandbox.git(&["switch", "-qc", name, "main"]);
        sandbox.push_file(name, name);
        sandbox.git(&[
            "clone",
            "-q",
            "-b",
            name,
            "../outside/origin.git",
            &format!("../outside/{name}"),
        ]);
    }
    let start = |name: &str, step: &str| {
        let mut command = sandbox.pr_command(step);
        command.current_dir(sandbox.outside.join(name));
        (name.to_owned(), Running::start(command))
    };
    let numbers =
        names.map(|name| start(name, OPEN)).map(|(name, run)| (name, run.finish().done()));
    let merges =
        numbers.map(|(name, it)| start(&name, &format!(r#""merge" number="{}""#, it["number"])));
    for (_, merge) in merges {
        merge.finish().done();
    }
    let mut subjects = sandbox.merged_subjects();
    subjects.sort();
    assert_eq!(subjects, ["Add a (#1)", "Add a (#2)", "Add a (#3)", "Start"]);
    assert_eq!(sandbox.git(&["ls-tree", "--name-only", "FETCH_HEAD"]), "README.md\np\nq\nr");
}

#[test]
fn a_draft_gets_its_labels_also_when_it_is_reused_and_is_not_merged() {
    let sandbox = pushed();
    sandbox.git(&["config", "wf.check", "test -f b.txt"]);
    sandbox.pr(&format!(r#"{OPEN} draft="true" labels="['afk', ' ']""#)).done();
    sandbox.pr(&format!(r#"{OPEN} labels="['afk', 'night']""#)).done();
    let stored = sandbox.read_outside("origin.git/wf-pulls/1.json");
    let stored: serde_json::Value = serde_json::from_str(&stored).unwrap();
    assert_eq!(stored["labels"], json!(["afk", "night"]));

    let until_checks = format!(r#"{WAIT} until="checks""#);
    sandbox.pr(&until_checks).is("failed", "");
    sandbox.push_file("b.txt", "b\n");
    sandbox.pr(&until_checks).done();
    sandbox.pr(r#""wait" number="1" limit="0s""#).is("stalled", "it is a draft");
    sandbox.pr(MERGE).is("fail", "it is a draft");
    sandbox.push_as_another("main", "a.txt", "other\n");
    sandbox.pr(&until_checks).is("conflict", "");
}
