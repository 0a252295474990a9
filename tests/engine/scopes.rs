//! Write scopes and hidden files.

use nix::sys::signal::Signal;

use crate::support::harness::Sandbox;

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
        [sandbox.read_work("src/a"), sandbox.read_work("README.md")],
        ["new\n", "the person's edit\n"]
    );
    assert!(!sandbox.exists(&sandbox.in_work("-é 中\nx")));
    bring_back(&sandbox, &stop.stderr);
    assert_eq!(
        [sandbox.read_work("README.md"), sandbox.read_work("-é 中\nx")],
        ["stray\n", "\0\u{1}"]
    );
}

#[test]
fn git_commands_hide_no_stray() {
    let tricks =
        ["git add -A", "git commit -qam Hide", "git switch -qc other; git commit -qam Hide"];
    for trick in tricks {
        let sandbox = editor(&format!("echo new > src/a; echo stray > README.md; {trick}"));
        let head = sandbox.git(&["rev-parse", "HEAD"]);
        sandbox.run(&[]).expect(4).says("- README.md");
        assert_eq!(sandbox.git_in_work(&["rev-parse", "HEAD"]), head, "{trick}");
        let status = sandbox.git_in_work(&["status", "--porcelain", "--branch"]);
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
fn a_role_without_writes_can_write_nothing_and_unconfined_only_ignored_files() {
    for (file, more, code) in [
        ("build.log", &[][..], 4),
        ("build.log", &["--unconfined"], 0),
        ("other", &["--unconfined"], 4),
    ] {
        let sandbox = Sandbox::with(
            r#"role "reader"; state "a" { agent "reader" text="Read."; on "done" goto="ok" }"#,
        );
        sandbox.write(".gitignore", "*.log\n");
        sandbox.agent(&format!("touch {file}")).run(more).expect(code);
        assert!(!sandbox.exists(file) && !sandbox.exists(&sandbox.in_work(file)));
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
    assert_eq!(
        ["*.txt", "a.txt", "a.md"].map(|file| sandbox.exists(&sandbox.in_work(file))),
        [true, false, true]
    );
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

#[test]
fn after_a_kill_the_strays_are_undone_and_the_persons_edits_are_not_in_question() {
    let sandbox =
        editor("note call; if first call; then echo new > src/a; echo stray > README.md; hold; fi");
    sandbox.held_run().stop(Signal::SIGKILL);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "?? notes/untracked");
    sandbox.write("mine", "later work");
    sandbox.resume().expect(0).says("- README.md").says("To bring them back");
    let files = ["README.md", "src/a", "notes/untracked", "mine"].map(|file| sandbox.read(file));
    assert_eq!(files, ["# Sample\n", "new\n", "secret\n", "later work"]);
    sandbox.git(&["apply", ".git/wf/runs/r/tasks/1.patch"]);
    assert_eq!([sandbox.read("README.md"), sandbox.trace()], ["stray\n", "call,call"]);
}

#[test]
fn ctrl_c_brings_hidden_files_back_and_keeps_the_work_within_the_scope() {
    let sandbox = editor("if first call; then echo new > src/a; hold; fi");
    sandbox.held_run().stop(Signal::SIGINT).expect(130);
    assert_eq!(sandbox.git_in_work(&["status", "--porcelain"]), " M src/a\n?? notes/untracked");
    sandbox.resume().expect(0);
}
