//! Groups, choices that route, patterns and the fields of `last`, in real runs.

use serde_json::json;

use crate::support::harness::Sandbox;
use crate::support::{assert_has, project};

#[test]
fn the_manuals_example_runs_and_records_the_answer() {
    let sandbox = Sandbox::new();
    let page = std::fs::read_to_string(project("docs/reference/reuse.md")).unwrap();
    for block in page.split("\n```kdl ").skip(1) {
        let (file, text) = block.split_once('\n').unwrap();
        sandbox.write(file, text.split("```").next().unwrap());
    }
    sandbox.write("Makefile", "test:\n\t@grep -q 'Use tabs' STATUS.md\n");
    sandbox.commit("Add the workflow");
    assert_eq!(sandbox.wf(&["validate", "fix.kdl", "--json"]).json()["diagnostics"], json!([]));
    sandbox
        .wf(&["run", "fix.kdl", "--id", "r", "--agent", "cmd:true", "--set", "task=Tidy"])
        .expect(3);
    let ended =
        sandbox.wf(&["answer", "r", "repair", "--text", "Use tabs.", "--json"]).expect(0).json();
    let line = "- The tests still fail. What now? The person chose repair. Use tabs.";
    assert_eq!(
        [&ended["brief"]["decisions"], &ended["brief"]["current_focus"]],
        [line, "Making the change."]
    );
    assert_eq!(sandbox.read("STATUS.md"), "Working on Tidy. Notes: Use tabs.\n");
}

#[test]
fn a_group_starts_afresh_with_its_counts_and_inner_groups_but_keeps_what_the_route_sets() {
    let sandbox = Sandbox::with(
        r#"var seen type=list<string> default="[]"
        group outer start=a { var n type=int; var given type=string default=first }
        group inner within=outer { var m type=int default=7 }
        state a group=inner { on done goto=b }
        state b {
            set seen="seen + [given + string(n) + string(m)]" n="n + 1" m="m + 1"
            on done max=1 goto=b
            on done max=1 per=run.id goto=a { set given="'after' + string(n) + ':'" }
            on done goto="ok"
        }"#,
    );
    assert_eq!(sandbox.vars()["seen"], json!(["first07", "first18", "after2:07", "after2:18"]));
}

#[test]
fn a_choice_is_recorded_where_it_says_and_after_the_states_own_routes() {
    let sandbox = Sandbox::with(
        r#"group g { choice later goto=a record=none; choice stop goto="no" doc=Shared. }
        state a group=g {
            ask "Which?" about=R1 { choice more goto=a record=clarifications; choice stop doc=Own. }
            on stop when="last.text == 'fine'" goto="ok"
        }"#,
    );
    let choices = &sandbox.run(&[]).expect(3).json()["question"]["choices"];
    let shown = |index: usize| format!("{} {}", choices[index]["name"], choices[index]["doc"]);
    assert_eq!([0, 1, 2].map(shown), [r#""more" null"#, r#""stop" "Own.""#, r#""later" null"#]);
    sandbox.wf(&["answer", "r", "later", "--text", "Unsaid."]).expect(3);
    sandbox.wf(&["answer", "r", "more", "--text", "In {{red}}."]).expect(3);
    let brief =
        &sandbox.wf(&["answer", "r", "stop", "--text", "fine", "--json"]).expect(0).json()["brief"];
    assert_eq!(brief["clarifications"], "- Which? The person chose more (R1). In {{red}}.");
    assert_eq!(brief["decisions"], "- Which? The person chose stop (R1). fine");
}

#[test]
fn a_parameter_leaves_a_script_alone_and_a_step_outranks_its_command() {
    let sandbox = Sandbox::with(
        r#"command c expect=any { env word=command other=kept }
        pattern p { param word; sh "echo $word $other" like=c into=out { env word="<$word in $state>" } }
        state a like=p { args word=given; on done goto="ok" }"#,
    );
    assert_eq!(sandbox.vars()["out"]["stdout"], "<given in a> kept\n");
}

#[test]
fn last_names_failed_checks_and_strays() {
    let sandbox = Sandbox::with(
        r#"role r { writes "src/**" }
        var found type=list<string> default="[]"
        state a {
            gate { check one that="true"; check two that="run.id == ''" }
            on done fail goto=b { set found="last.failed + last.strays" }
        }
        state b {
            each i in="[1]" { agent r text=x }
            on done violation goto="ok" { set found="found + last.failed + last.strays" }
        }"#,
    );
    sandbox.agent("echo x >'a stray'");
    assert_eq!(sandbox.vars()["found"], json!(["two", "a stray"]));
}

#[test]
fn a_baseline_stands_in_for_the_last_measure() {
    for (baseline, outcome) in [(0, "continue"), (2, "diverged"), (3, "continue")] {
        let sandbox = Sandbox::with(&format!(
            r#"state a {{ converge measure="2" baseline="{baseline}" max=1; on converged diverged exhausted continue goto="ok" }}"#
        ));
        sandbox.run(&[]).expect(0);
        assert_eq!(sandbox.logged("converge", "outcome"), outcome);
    }
}

#[test]
fn delete_removes_a_file_or_a_link_and_nothing_else() {
    let sandbox = Sandbox::with(
        r#"input path type=string
        state a { delete "{{path}}"; on done goto="ok"; on error goto="no" }"#,
    );
    sandbox.write_outside("precious", "kept");
    sandbox.sh("mkdir folder; : >folder/file; : >-rf; ln -s \"$OUTSIDE/precious\" link; ln -s \"$OUTSIDE\" out");
    let delete =
        |path: &str| sandbox.wf(&["run", "../outside/flow.kdl", "--set", &format!("path={path}")]);
    for path in ["-rf", "link", "never-there"] {
        delete(path).expect(0);
    }
    for path in ["folder", ".", "", "out/precious", "../outside/precious", ".git/HEAD", ".git"] {
        assert_ne!(delete(path).code, 0, "{path}");
    }
    assert_eq!(sandbox.sh("ls -A . folder | xargs"), ".: .git README.md folder out folder: file");
    assert_eq!(sandbox.read_outside("precious"), "kept");
}

#[test]
fn a_mirrored_file_that_the_person_has_edited_is_set_aside_before_it_is_deleted() {
    let sandbox = Sandbox::with(
        r#"role r; state a { agent r text=x; delete notes.md; ask "Go?" { choice go goto="ok" } }"#,
    );
    let spec =
        sandbox.read_outside("flow.kdl").replacen("format=1", r#"format=1 mirror="['*.md']""#, 1);
    sandbox.write_outside("flow.kdl", spec);
    sandbox.write("notes.md", "Mine.\n");
    sandbox.run(&[]).expect(3);
    assert!(!sandbox.exists("notes.md"));
    assert_has(&sandbox.sh("find .git/wf/runs/r/replaced -type f -exec cat {} +"), &["Mine."]);
}
