//! `wf fork` without `--copy`, and `wf upgrade` on overlays.

use serde_json::json;

use crate::support::{Output, Sandbox, path_with, project};

const BASE: &str = r#"workflow "ship" format=1 start="build"
input "tries" type="int" default=2
role "作者" { writes "src/**" }
table "retry" {
    given "count" type="int"
    given "urgent" type="bool"
    gives "again" type="bool"
    row count=">3" again=#false
    row again=#true
}
state "build" {
    agent "作者" text="Build it."
    gate {
        check "it builds" { run "make" }
        check "it \"works\"" { run "make" "test" }
    }
    on "done" goto="shipped"
    on "fail" goto="build" max="tries" when="retry(tries, false).again"
    on "fail" goto="stopped"
}
state "shipped" { end "success" }
state "stopped" { end "failure" }
"#;
const FORK: &str = ".wf/workflows/ship.kdl";

fn with_base() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("up/ship.kdl", BASE);
    sandbox
}

/// The file with the marks taken from the examples whose numbers are wanted, and how many there are.
fn uncommented(text: &str, wanted: impl Fn(usize) -> bool) -> (String, usize) {
    let (mut out, mut count, mut inside) = (String::new(), 0, false);
    for line in text.lines() {
        let code = line.strip_prefix("//").or(line.strip_prefix('#'));
        let code = code.filter(|rest| rest.starts_with("  ") || !rest.starts_with(' '));
        count += usize::from(code.is_some() && !inside);
        inside = code.is_some();
        out.extend([code.filter(|_| wanted(count)).unwrap_or(line), "\n"]);
    }
    (out, count)
}

#[test]
fn each_example_is_valid_alone_and_with_the_others_in_both_syntaxes() {
    for syntax in ["kdl", "yaml"] {
        let (sandbox, file) = (with_base(), format!(".wf/workflows/ship.{syntax}"));
        sandbox.wf(&["fork", "up/ship.kdl", "--to", syntax]).expect(0).says(&file);
        let text = sandbox.read(&file);
        insta::assert_snapshot!(syntax, text);
        assert_eq!(uncommented(&text, |_| true).1, 5);
        for only in 0..=6 {
            sandbox.write(&file, uncommented(&text, |it| only == 6 || it == only).0);
            let found = sandbox.wf(&["validate", &file, "--json"]).expect(0).json();
            assert_eq!(found["diagnostics"], json!([]), "example {only}");
        }
    }
}

#[test]
fn the_overlays_of_bundled_workflows_have_examples_that_draw_no_warning() {
    let sandbox = Sandbox::new();
    for (name, syntax) in [("afk", "kdl"), ("handoff", "yaml")] {
        let file = format!(".wf/workflows/{name}.{syntax}");
        sandbox.wf(&["fork", name, "--to", syntax]).expect(0);
        let (text, count) = uncommented(&sandbox.read(&file), |_| true);
        assert!(count == 5 && text.contains(&format!("builtin:{name}")), "{text}");
        sandbox.write(&file, text);
    }
    assert_eq!(sandbox.wf(&["validate", "--json"]).expect(0).json()["diagnostics"], json!([]));
    sandbox.wf(&["fork", "handoff"]).expect(2).says("handoff.yaml");
}

#[test]
fn an_example_that_the_base_forbids_is_left_out() {
    let rule = "require \"only failures are shown\" to=\"show/*\" through=\"build:fail\"\n";
    let sandbox = with_base();
    sandbox.write(
        "up/ship.kdl",
        BASE.replace("{ end \"failure", "{ show \"Failed.\"; end \"failure") + rule,
    );
    sandbox.wf(&["fork", "up/ship.kdl"]).expect(0);
    let (text, count) = uncommented(&sandbox.read(FORK), |_| true);
    assert!(count == 4 && !text.contains("remind"), "{text}");
}

#[test]
fn an_example_never_takes_the_place_of_an_inherited_state() {
    let sandbox = with_base();
    sandbox.write("up/ship.kdl", BASE.replace("stopped", "remind"));
    sandbox.wf(&["fork", "up/ship.kdl"]).expect(0);
    assert!(sandbox.read(FORK).contains("state \"remind-2\""));
}

#[test]
fn an_upgrade_tells_what_the_base_changed_until_the_overlay_fits_it() {
    let sandbox = with_base();
    sandbox.wf(&["fork", "up/ship.kdl"]).expect(0);
    let fork = uncommented(&sandbox.read(FORK), |_| true).0;
    sandbox.write(FORK, &fork);
    sandbox.write("up/ship.kdl", BASE.replace("check \"it \\\"works", "// "));
    for _ in 0..2 {
        sandbox.wf(&["upgrade"]).expect(1).says("weaker").says("bad-anchor");
    }
    assert_eq!(sandbox.read(FORK), fork);

    sandbox.write(FORK, fork.replace("#\"it \"works\"\"#", "\"it builds\""));
    let report = sandbox.wf(&["upgrade", "--json"]).expect(0).json();
    assert_eq!(report["forks"][0]["differences"][0]["weight"], "weaker");
    sandbox.wf(&["upgrade"]).expect(0).says("is up to date");
}

#[test]
fn an_overlay_written_by_hand_is_followed_from_its_first_upgrade() {
    let sandbox = with_base();
    sandbox.write(FORK, "workflow \"ship\" format=1 extends=\"../../up/ship.kdl\"\n");
    sandbox.write(".wf/workflows/own.kdl", BASE);
    sandbox.wf(&["upgrade"]).expect(0).says("followed from now on");
    sandbox.write("up/ship.kdl", BASE.replace("default=2", "default=9"));
    sandbox.wf(&["upgrade"]).expect(0).says("`tries`");
    sandbox.wf(&["upgrade", "own"]).expect(2).says("extends nothing");
}

#[test]
fn a_copy_calls_the_overlay_of_its_callee_and_never_merges_into_it() {
    let sandbox = with_base();
    sandbox.write(
        "up/release.kdl",
        "workflow \"release\" format=1 start=\"a\"\n\
         state \"a\" { call \"ship.kdl\"; on \"done\" \"fail\" goto=\"b\" }\nstate \"b\" { end \"success\" }\n",
    );
    sandbox.wf(&["fork", "up/ship.kdl"]).expect(0);
    let overlay = sandbox.read(FORK);
    sandbox.wf(&["fork", "up/release.kdl", "--copy"]).expect(0);
    sandbox.write("up/ship.kdl", BASE.replace("default=2", "default=9"));
    sandbox.wf(&["upgrade"]).expect(0).says("release.kdl is valid with the new base");
    assert_eq!(sandbox.read(FORK), overlay);
}

#[test]
fn the_lint_example_judges_the_work_and_leaves_no_file_behind() {
    let base = r#"workflow "ship" format=1 start="ready"
role "author" { writes "src/**" }
pattern "judged" { gate { check "it builds" { run "true" } } }
state "ready" { gate { check "a" { run "true" }; check "b" { run "true" } }; on "done" "fail" goto="build" }
state "build" like="judged" {
    agent "author" text="Build it."
    git "snapshot" into="linted"
    on "done" goto="verify"
    on "fail" goto="stopped"
}
state "verify" { git "diff" from="linted" into="drift"; end "success" value="drift.files" }
state "stopped" { end "failure" }
"#;
    let sandbox = Sandbox::new();
    sandbox.write("up/ship.kdl", base);
    sandbox.write_script("../outside/bin/make", "touch lint.cache; test -f src/new");
    sandbox.wf(&["fork", "up/ship.kdl"]).expect(0);
    sandbox.write(FORK, uncommented(&sandbox.read(FORK), |_| true).0);
    let agent = "cmd:sh -c 'mkdir src; touch src/new; echo done'";
    let mut run = sandbox.wf_command(&["run", "ship", "--json", "--agent", agent]);
    let run = Output::of(run.env("PATH", path_with(sandbox.outside.join("bin"))));
    assert_eq!(run.expect(0).says("our lint passes").json()["value"], json!([]));
    assert!(sandbox.exists("src/new") && !sandbox.exists("lint.cache"));
}

#[test]
fn afk_s_demo_goes_to_its_end_with_every_example_and_a_lint_that_writes_a_file() {
    let (sandbox, demo) = (Sandbox::new(), project("fixtures/demos/afk"));
    Output::of(sandbox.command("cp").arg("-R").arg(demo.join("project/.")).arg(".")).expect(0);
    sandbox.write_script("../outside/bin/make", r#"date >> lint.log; echo >> "$OUTSIDE/linted""#);
    sandbox.wf(&["fork", "afk"]).expect(0);
    let file = ".wf/workflows/afk.kdl";
    sandbox.write(file, uncommented(&sandbox.read(file), |_| true).0);
    sandbox.commit("Fork AFK");
    let agent = format!("replay:{}", demo.join("replay.json").display());
    let mut run = sandbox.wf_command(&["run", "afk", "--agent", &agent]);
    Output::of(run.env("PATH", path_with(sandbox.outside.join("bin")))).expect(0);
    assert!(!sandbox.read_outside("linted").is_empty() && !sandbox.exists("lint.log"));
}
