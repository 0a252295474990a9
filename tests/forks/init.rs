//! `wf init`, with flags and in a terminal.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::forks::settings::{OWN, TEAM, team};
use crate::support::{Output, Sandbox, path_with_wf};

const HOOK: &str = ".git/hooks/pre-commit";

fn init(sandbox: &Sandbox, flags: &[&str]) -> Output {
    sandbox.wf(&[&["init"], flags].concat())
}

fn commit(sandbox: &Sandbox) -> Output {
    sandbox.git(&["add", "-A"]);
    Output::of(sandbox.command("git").args(["commit", "-m", "Try"]).env("PATH", path_with_wf()))
}

fn script(sandbox: &Sandbox, path: &str, text: &str, mode: u32) {
    sandbox.write_executable(path, text);
    fs::set_permissions(sandbox.repo.join(path), Permissions::from_mode(mode)).unwrap();
}

#[test]
fn it_picks_no_agent_and_starts_none() {
    let sandbox = team();
    init(&sandbox, &[]).expect(0).says("no terminal");
    sandbox.wf(&["run", "note"]).expect(2).says("no agent is set");
    init(&sandbox, &["--agent", "cmd:touch started"]).expect(0);
    assert!(!sandbox.exists("started") && !sandbox.exists(HOOK));
}

#[test]
fn any_text_comes_back_as_it_was_given_and_personal_settings_stay_out_of_git() {
    let sandbox = team();
    sandbox.commit("Add a workflow");
    let text = "a \"b\" \\ } // 缓存\n\t\u{1b}\u{202e}\u{2028}$(x)";
    init(&sandbox, &["--personal", "--workflow", "note", "--set", &format!("topic={text}")])
        .expect(0);
    assert_eq!(sandbox.wf(&["eval", "note", "topic"]).expect(0).json(), text);
    assert!(sandbox.exists(OWN));
    assert_eq!(sandbox.git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn running_it_again_changes_only_what_is_named() {
    let before = "// Ours.\nagent \"cmd:old\" // why\n/-agent \"claude\"\nworkflow \"note\" {\n    \
                  set \"topic\" #\"}\"# // {braces}\n    /* } */\n}\n// End.";
    let after = "// Ours.\nagent \"cmd:new\" // why\n/-agent \"claude\"\nworkflow \"note\" {\n    \
                 set \"topic\" #\"}\"# // {braces}\n    /* } */\n    set \"length\" \"2\"\n}\n// End.";
    let sandbox = team();
    for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let saved = |text: &str| format!("{mark}{}", text.replace('\n', line_end));
        sandbox.write(TEAM, saved(before));
        init(&sandbox, &["--agent", "cmd:new"]).expect(0);
        let flags = ["--workflow", "note", "--set", "length=2", "--set", "topic=}", "--json"];
        assert_eq!(init(&sandbox, &flags).expect(0).json()["written"], json!([TEAM]));
        assert_eq!(init(&sandbox, &flags).expect(0).json()["written"], json!([]));
        assert_eq!(sandbox.read(TEAM), saved(after));
    }
}

#[test]
fn a_line_is_added_to_a_block_of_any_form() {
    let sandbox = team();
    for before in [
        r#"workflow "note" { set "topic" "x" }"#,
        r#"workflow "note" {}"#,
        "workflow \"note\"\nworkflow \"afk\" { agent \"claude\" }",
    ] {
        sandbox.write(TEAM, before);
        init(&sandbox, &["--workflow", "note", "--set", "length=2"]).expect(0);
        assert_eq!(sandbox.wf(&["eval", "note", "length"]).expect(0).json(), 2);
    }
}

#[test]
fn a_mistake_writes_nothing() {
    let sandbox = team();
    for (flag, words) in [
        ("--set=length=long", "a whole number"),
        ("--set=topci=x", "did you mean `topic`?"),
        ("--role=edtor=claude", "did you mean `editor`?"),
        ("--agent=cluade", "did you mean `claude`?"),
    ] {
        init(&sandbox, &["--workflow", "note", "--hook", flag]).expect(2).says(words);
        assert!(!sandbox.exists(TEAM) && !sandbox.exists(HOOK));
    }
    sandbox.write(TEAM, "agent \"unclosed");
    init(&sandbox, &["--agent", "claude"]).expect(2).says("config.kdl");
    assert_eq!(sandbox.read(TEAM), "agent \"unclosed");
}

#[test]
fn the_hook_refuses_a_commit_that_breaks_the_settings() {
    let sandbox = team();
    init(&sandbox, &["--hook", "--workflow", "note", "--set", "length=2"]).expect(0);
    commit(&sandbox).expect(0);
    sandbox.git(&["mv", ".wf/workflows/note.kdl", ".wf/workflows/memo.kdl"]);
    commit(&sandbox).expect(1).says("there is no workflow `note`");
}

#[test]
fn the_hook_judges_what_is_staged_and_not_what_is_saved() {
    let (sandbox, flow) = (team(), ".wf/workflows/note.kdl");
    init(&sandbox, &["--hook", "--agent", "cmd:true"]).expect(0);
    commit(&sandbox).expect(0);
    let git =
        |args: &[&str]| Output::of(sandbox.command("git").args(args).env("PATH", path_with_wf()));
    for file in [flow, TEAM] {
        let good = sandbox.read(file) + "// changed\n";
        sandbox.write(file, format!("{good}slip\n"));
        sandbox.git(&["add", file]);
        sandbox.write(file, &good);
        git(&["commit", "-m", "Mended, but not staged"]).expect(1).says("`slip` does not belong");
        git(&["commit", "-am", "Mended"]).expect(0);

        sandbox.write(file, format!("{good}// again\n"));
        sandbox.git(&["add", file]);
        sandbox.write(file, format!("{good}slip\n"));
        git(&["commit", "-m", "Only the good part"]).expect(0);
        sandbox.git(&["checkout", file]);
    }
    sandbox.write(".wf/workflows/draft.kdl", "workflow draft format=1 start=nowhere\n");
    sandbox.write(".wf/workflows/new.md", "Look.\n");
    sandbox.write(flow, sandbox.read(flow) + "role new prompt=\"new.md\"\n");
    git(&["commit", "-am", "Forget the prompt"]).expect(1).says("it is not staged");
    sandbox.git(&["add", ".wf/workflows/new.md"]);
    git(&["commit", "-am", "Leave the draft out"]).expect(0);
}

#[test]
fn an_existing_hook_in_the_hooks_path_still_runs() {
    let sandbox = team();
    sandbox.git(&["config", "core.hooksPath", "tools"]);
    script(&sandbox, "tools/pre-commit", "#!/usr/bin/env sh\necho their check\nexit 0\n", 0o755);
    sandbox.wf(&["-C", "deep", "init", "--hook"]).expect(0).says("../tools/pre-commit");
    init(&sandbox, &["--hook"]).expect(0).says("Nothing needed changing");
    commit(&sandbox).expect(0).says("their check");
    sandbox.write(TEAM, "agnet");
    commit(&sandbox).expect(1).says("did you mean `agent`?");
    assert!(!sandbox.exists(HOOK));
}

#[test]
fn a_hook_that_cannot_take_a_line_is_left_alone() {
    let sandbox = team();
    for (text, mode, words) in [
        ("#!/usr/bin/env python3\n", 0o755, "no shell script"),
        ("#!/bin/sh\n", 0o644, "not executable"),
    ] {
        script(&sandbox, HOOK, text, mode);
        init(&sandbox, &["--hook"]).expect(2).says(words).says("wf validate --staged");
        assert_eq!(sandbox.read(HOOK), text);
    }
    sandbox.git(&["config", "--global", "core.hooksPath", "~/hooks"]);
    init(&sandbox, &["--hook"]).expect(2).says("all your repositories");
    assert!(!sandbox.home().join("hooks").exists() && !sandbox.exists(TEAM));
}

#[test]
fn the_pre_commit_programs_file_gets_one_entry() {
    let (sandbox, file) = (team(), ".pre-commit-config.yaml");
    let theirs = "# Lint.\n-   repo: meta\n    hooks: [{id: identity}]\nfail_fast: true\n";
    sandbox.write(file, format!("repos: # ours\n{theirs}"));
    init(&sandbox, &["--hook"]).expect(0).says("pre-commit install");
    init(&sandbox, &["--hook"]).expect(0).says("Nothing needed changing");
    let text = sandbox.read(file);
    assert!(text.starts_with("repos: # ours\n- repo: local\n") && text.ends_with(theirs), "{text}");
    assert!(!sandbox.exists(HOOK));

    sandbox.write(file, "repos: [{repo: meta}]\n");
    init(&sandbox, &["--hook"]).expect(2).says("id: wf-validate");
    init(&sandbox, &["--hook", "--personal"]).expect(0);
    assert_eq!(sandbox.read(file), "repos: [{repo: meta}]\n");
    assert!(sandbox.exists(HOOK));
}

/// In a real pseudo-terminal, which util-linux's `script` provides.
#[cfg(target_os = "linux")]
mod terminal {
    use std::io::Write;
    use std::process::Stdio;

    use super::*;
    use crate::support::wait_until;

    /// Types each answer once its question is on the screen, and gives the exit code.
    fn answer_prompts(sandbox: &Sandbox, dialogue: &[(&str, &str)]) -> Option<i32> {
        sandbox.write_outside("screen", "");
        let mut script = sandbox.command("script");
        // Tests that were started in the background inherit an ignored Ctrl-C.
        script.args(["-qefc", r#"exec env --default-signal=INT "$WF" init"#, "../outside/screen"]);
        script.env("WF", env!("CARGO_BIN_EXE_wf")).env("TERM", "xterm").env("SHELL", "/bin/sh");
        let mut script = script.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        let (mut keys, mut seen) = (script.stdin.take().unwrap(), 0);
        for (question, answer) in dialogue {
            wait_until(&format!("{question:?} is shown"), || {
                let found =
                    sandbox.read_outside("screen").get(seen..).and_then(|it| it.find(question));
                found.inspect(|at| seen += at + question.len()).is_some()
            });
            keys.write_all(answer.as_bytes()).unwrap();
        }
        script.wait().unwrap().code()
    }

    #[test]
    fn it_asks_and_asks_again_after_a_slip_and_enter_keeps_what_is_set() {
        let sandbox = team();
        let first = [
            ("Agent for every role [not set]", "cluade\n"),
            ("did you mean `claude`?", "cmd:cat\n"),
            ("Workflow whose", "note\n"),
            ("for author", "\n"),
            ("for editor", "cmd:true\n"),
            ("What it is about.", "length\n"),
            ("Value of length", "long\n"),
            ("a whole number", "3\n"),
            ("Input to set", "\n"),
            ("Workflow whose", "\n"),
            ("before each commit?", "y\n"),
        ];
        assert_eq!(answer_prompts(&sandbox, &first), Some(0));
        let saved = sandbox.read(TEAM);
        let expected = "\nagent \"cmd:cat\"\n\nworkflow \"note\" {\n    \
                        role \"editor\" agent=\"cmd:true\"\n    set \"length\" \"3\"\n}\n";
        assert!(saved.ends_with(expected) && sandbox.exists(HOOK), "{saved}");

        assert_eq!(
            answer_prompts(&sandbox, &[("[cmd:cat]", "\n"), ("Workflow whose", "\n")]),
            Some(0)
        );
        assert_eq!(sandbox.read(TEAM), saved);
    }

    #[test]
    fn leaving_halfway_writes_nothing() {
        let sandbox = team();
        for (key, code) in [("\x03", 130), ("\x04", 1)] {
            let dialogue = [("Agent for every role", "cmd:cat\n"), ("Workflow whose", key)];
            assert_eq!(answer_prompts(&sandbox, &dialogue), Some(code));
            assert!(!sandbox.exists(TEAM));
        }
    }
}

#[test]
fn lines_with_several_values_stay_as_they_are() {
    let lines = "may-write \"a\" \"}\"\nmay-write \"a\"\npass-env \"A\" \"B\"\nsetup \"make\"\n";
    let sandbox = team();
    sandbox.write(TEAM, format!("{lines}workflow \"note\" {{\n{lines}}}\n"));
    init(&sandbox, &["--workflow", "note", "--set", "length=2"]).expect(0);
    let after = format!("{lines}workflow \"note\" {{\n{lines}    set \"length\" \"2\"\n}}\n");
    assert_eq!(sandbox.read(TEAM), after);
}
