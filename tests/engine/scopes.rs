//! Write scopes and hidden files.

use nix::sys::signal::Signal;

use crate::rig::Sandbox;

const EDITOR: &str = r#"role "editor" retries=2 { writes "src/**"; hides-files "notes/*" }
    state "a" { agent "editor" text="Edit."; on "done" goto="ok" }"#;

fn editor(script: &str) -> Sandbox {
    let sandbox = Sandbox::with(EDITOR);
    sandbox.write("src/a", "old\n");
    sandbox.write("notes/tracked", "secret\n");
    sandbox.commit("Add files");
    sandbox.write("notes/untracked", "secret\n");
    sandbox.agent(script);
    sandbox
}

fn bring_back(sandbox: &Sandbox, text: &str) {
    let (_, rest) = text.split_once("To bring them back: ").expect(text);
    sandbox.type_in(rest.lines().next().unwrap()).expect(0);
}

#[test]
fn strays_are_undone_and_the_printed_command_brings_them_back() {
    let sandbox = editor(
        r#"note call; echo new > src/a; echo stray > README.md
        printf '\0\1' > './-é 中
x'; exit 1"#,
    );
    sandbox.write("README.md", "the person's edit\n");
    let stop = sandbox.run(&[]).expect(4).says("ended in `violation`");
    assert_eq!(sandbox.trace(), "call");
    assert_eq!(
        [sandbox.read("src/a"), sandbox.read("README.md")],
        ["new\n", "the person's edit\n"]
    );
    assert!(!sandbox.exists("-é 中\nx"));
    bring_back(&sandbox, &stop.stderr);
    assert_eq!([sandbox.read("README.md"), sandbox.read("-é 中\nx")], ["stray\n", "\0\u{1}"]);
}

#[test]
fn git_commands_hide_no_stray() {
    let tricks =
        ["git add -A", "git commit -qam Hide", "git switch -qc other; git commit -qam Hide"];
    for trick in tricks {
        let sandbox = editor(&format!("echo new > src/a; echo stray > README.md; {trick}"));
        let head = sandbox.git(&["rev-parse", "HEAD"]);
        sandbox.run(&[]).expect(4).says("- README.md");
        assert_eq!(sandbox.git(&["rev-parse", "HEAD"]), head, "{trick}");
        let status = sandbox.git(&["status", "--porcelain", "--branch"]);
        assert_eq!(status, "## main\n M src/a\n?? notes/untracked", "{trick}");
    }
}

#[test]
fn a_commit_within_the_scope_becomes_an_uncommitted_change() {
    let sandbox = editor("echo new > src/a; git commit -qam Early");
    sandbox.run(&[]).expect(0).says("That was undone");
    assert_eq!(sandbox.git(&["log", "-1", "--format=%s"]), "Add files");
    assert_eq!(sandbox.read("src/a"), "new\n");
}

#[test]
fn a_role_without_writes_may_touch_only_ignored_files() {
    for (file, code) in [("build.log", 0), ("other", 4)] {
        let sandbox = Sandbox::with(
            r#"role "reader"; state "a" { agent "reader" text="Read."; on "done" goto="ok" }"#,
        );
        sandbox.write(".gitignore", "*.log\n");
        sandbox.agent(&format!("touch {file}")).run(&[]).expect(code);
        assert_eq!(sandbox.exists(file), code == 0);
    }
}

#[test]
fn a_value_in_a_glob_is_no_wildcard_but_a_pattern_from_a_list_is() {
    let sandbox = Sandbox::with(
        r#"input "name" type="string" default="*"
        role "editor" { writes "{{name}}.txt"; writes from="[name + '.md']" }
        state "a" { agent "editor" text="Edit."; on "done" goto="ok" }"#,
    );
    sandbox.agent("touch '*.txt' a.txt a.md").run(&[]).expect(4);
    assert_eq!(["*.txt", "a.txt", "a.md"].map(|file| sandbox.exists(file)), [true, false, true]);
}

#[test]
fn hidden_files_are_away_while_the_role_works() {
    let sandbox =
        editor(r#"note "found:$(grep -rl secret . --exclude-dir=.git)$(git status --porcelain)""#);
    sandbox.run(&[]).expect(0);
    assert_eq!(sandbox.trace(), "found:");
    assert_eq!([sandbox.read("notes/tracked"), sandbox.read("notes/untracked")], ["secret\n"; 2]);
}

#[test]
fn a_prompt_that_reads_a_hidden_variable_is_refused() {
    let sandbox = Sandbox::with(
        r#"var "secret" type="string" default="x"
        let "leak" value="secret + '!'"
        role "editor" { hides "secret" }
        state "a" { agent "editor" text="{{leak}}"; on "done" goto="ok" }"#,
    );
    assert_eq!(sandbox.run(&[]).expect(2).json()["diagnostics"][0]["code"], "hidden-read");
}

/// A run that was killed while its agent had strayed, and that now asks about it.
fn killed_astray() -> Sandbox {
    let sandbox =
        editor("note call; if first call; then echo new > src/a; echo stray > README.md; hold; fi");
    sandbox.held_run().stop(Signal::SIGKILL);
    let asked = sandbox.resume().expect(3).json();
    assert_eq!(asked["question"]["details"], "- README.md");
    assert_eq!(
        [sandbox.read("README.md"), sandbox.read("notes/untracked")],
        ["stray\n", "secret\n"]
    );
    assert_eq!(sandbox.trace(), "call");
    sandbox
}

#[test]
fn after_an_interruption_the_person_may_keep_the_strays() {
    let sandbox = killed_astray();
    sandbox.wf(&["answer", "r", "keep"]).expect(0);
    assert_eq!([sandbox.read("README.md"), sandbox.trace()], ["stray\n", "call,call"]);
}

#[test]
fn after_an_interruption_the_person_may_undo_the_strays() {
    let sandbox = killed_astray();
    let done = sandbox.wf(&["answer", "r", "undo"]).expect(0);
    assert_eq!([sandbox.read("README.md"), sandbox.read("src/a")], ["# Sample\n", "new\n"]);
    bring_back(&sandbox, &done.stderr);
    assert_eq!(sandbox.read("README.md"), "stray\n");
}

#[test]
fn undo_never_covers_a_change_that_the_question_did_not_list() {
    let sandbox = killed_astray();
    sandbox.write("mine", "later work");
    sandbox.wf(&["answer", "r", "undo"]).expect(3).says("- mine");
    assert_eq!(sandbox.read("mine"), "later work");
}

#[test]
fn ctrl_c_brings_hidden_files_back_and_work_within_the_scope_needs_no_question() {
    let sandbox = editor("if first call; then echo new > src/a; hold; fi");
    sandbox.held_run().stop(Signal::SIGINT).expect(130);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), " M src/a\n?? notes/untracked");
    sandbox.resume().expect(0);
}
