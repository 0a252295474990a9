//! What the commands print, and where.

use serde_json::json;

use crate::support::harness::{Output, Sandbox};

const SPEC: &str = r#"input "pass" type="bool" default="true"
    var "n" type="int"
    let "twice" value="n * 2"
    table "band" { given "n" type="int"; gives "name" type="string"; row n="<10" name="low"; row name="high" }
    state "a" { gate { check "it passes" that="pass" }; on "done" goto="ok"; on "fail" goto="no" }"#;
const FILE: &str = "../outside/flow.kdl";

#[test]
fn json_is_one_object_on_success_and_on_failure() {
    for (pass, code, status, state) in [(true, 0, "success", "ok"), (false, 1, "failure", "no")] {
        let sandbox = Sandbox::with(SPEC);
        let summary = sandbox.run(&["--set", &format!("pass={pass}")]).expect(code).json();
        assert_eq!([&summary["id"], &summary["status"], &summary["state"]], ["r", status, state]);
        assert_eq!(
            (&summary["vars"], &summary["brief"]["goal"]),
            (&json!({"pass": pass}), &json!(""))
        );
        assert_eq!(sandbox.status(), summary);
        assert_eq!(sandbox.resume().expect(code).json(), summary);
    }
}

#[test]
fn progress_goes_to_standard_error_and_the_work_tree_stays_clean() {
    let sandbox = Sandbox::with(SPEC);
    let run = sandbox.wf(&["run", FILE, "--id", "r"]).expect(0);
    assert_eq!(run.stdout, "");
    assert!(run.stderr.contains("▸ a\n  ✓ it passes\n"), "{}", run.stderr);
    assert_eq!(run.next_command(), "wf log r");
    assert_eq!(sandbox.git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn show_prints_its_text_without_escape_codes_and_logs_it() {
    let sandbox = Sandbox::with(
        r#"input "news" type="string"
        state "a" { show "News: {{news}}"; show "Never" when="news == ''"; on "done" goto="ok" }"#,
    );
    let run = sandbox.wf(&["run", FILE, "--set", "news=完了\n\x1b[2Jmore"]).expect(0);
    assert!(run.stderr.contains("News: 完了\n") && !run.stderr.contains('\x1b'), "{}", run.stderr);
    assert!(sandbox.logged("note", "message").ends_with(",News: 完了\n\x1b[2Jmore"));
}

#[test]
fn a_closed_pipe_disturbs_no_command() {
    let sandbox = Sandbox::with(SPEC);
    let commands: [&[&str]; 7] = [
        &["run", FILE, "--json"],
        &["status"],
        &["list"],
        &["log"],
        &["validate", FILE, "--json"],
        &["eval", FILE, "1"],
        &["--help"],
    ];
    for args in commands {
        let (_, closed) = std::io::pipe().unwrap();
        Output::of(sandbox.wf_command(args).stdout(closed.try_clone().unwrap()).stderr(closed))
            .expect(0);
    }
    assert_eq!(sandbox.status()["status"], "success");
}

#[test]
fn eval_needs_only_the_values_that_it_reads_and_writes_nothing() {
    let sandbox = Sandbox::with(SPEC);
    let eval = |args: &[&str]| sandbox.wf(&[&["eval", FILE], args].concat());
    assert_eq!(eval(&["band(3)"]).expect(0).json(), json!({"name": "low"}));
    assert_eq!(eval(&["band(twice).name", "--set", "n=5"]).expect(0).json(), "high");
    eval(&["twice"]).expect(2).says("--set n=<int>");
    eval(&["twcie"]).expect(2).says("did you mean `twice`");
    eval(&["1 / n", "--set", "n=0"]).expect(1).says("zero");
    sandbox.wf(&["validate", FILE]).expect(0);
    assert!(!sandbox.exists(".git/wf"));

    sandbox.spec(&SPEC.replace(r#"; row name="high""#, ""));
    assert_eq!(eval(&["band(3).name"]).expect(0).json(), "low");
    eval(&["band(10)"]).expect(1).says("no row of `band` matches");
    sandbox.spec(&SPEC.replace("n * 2", "n * 'two'"));
    eval(&["1"]).expect(2).says("type-mismatch");
}

#[test]
fn list_is_newest_first_and_an_id_defaults_to_the_latest() {
    let sandbox = Sandbox::with(SPEC);
    assert_eq!(sandbox.wf(&["list", "--json"]).expect(0).json(), json!({"runs": []}));
    sandbox.wf(&["status"]).expect(2).says("no runs yet");
    sandbox.wf(&["run", FILE, "--id", "older"]).expect(0);
    sandbox.wf(&["run", FILE, "--id", "newer", "--set", "pass=false"]).expect(1);
    let table = sandbox.wf(&["list"]).expect(0).stdout;
    let rows: Vec<Vec<&str>> = table
        .lines()
        .skip(1)
        .filter(|row| !row.starts_with(' '))
        .map(|row| row.split_whitespace().take(4).collect())
        .collect();
    assert_eq!(rows, [["newer", "failure", "sample", "no"], ["older", "success", "sample", "ok"]]);
    assert_eq!(sandbox.status()["id"], "newer");
    sandbox.wf(&["status", "oldre"]).expect(2).says("did you mean `older`");
}

#[test]
fn the_log_has_states_checks_and_routes_in_order() {
    let sandbox = Sandbox::with(SPEC);
    sandbox.run(&["--set", "pass=false"]).expect(1);
    let log = sandbox.wf(&["log"]).expect(0).stdout;
    let lines: Vec<&str> = log.lines().skip(1).map(|line| line[9..].trim()).collect();
    assert_eq!(lines, ["▸ a", "✗ it passes", "`pass` is false", "on fail → no", "▸ no"]);
}

#[test]
fn a_printed_command_works_from_where_the_person_is() {
    let sandbox = Sandbox::with(SPEC);
    let run = sandbox.type_in(&format!("cd .. && wf -C repo run {FILE}")).expect(0);
    sandbox.type_in(&format!("cd .. && {}", run.next_command())).expect(0).says("it passes");
}
