//! Faults that users of similar tools have met, where no other test shows that `wf` is free of them.

use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::assert_has;
use crate::support::harness::{Output, Sandbox};

#[test]
fn a_hangup_a_cancel_and_a_timeout_each_end_every_descendant() {
    for (how, timeout, code) in [("hangup", "1h", 4), ("cancel", "1h", 1), ("timeout", "2s", 4)] {
        let sandbox = Sandbox::with(&format!(
            r#"state "a" {{ sh "sh $OUTSIDE/step" timeout="{timeout}"; on "done" "fail" goto="ok" }}"#
        ));
        let step = r#". $OUTSIDE/lib
            setsid sh -c '. $OUTSIDE/lib; echo $$ > $OUTSIDE/child; first child; await never' &
            await once-child; hold"#;
        sandbox.write_outside("step", step);
        // The tests themselves may run under `nohup`, which `wf` would honour.
        let mut command = sandbox.command("env");
        command.args(["--default-signal=HUP", env!("CARGO_BIN_EXE_wf")]);
        command.args(["run", "../outside/flow.kdl"]);
        let mut run = sandbox.until_held(command);
        if how == "cancel" {
            sandbox.wf(&["cancel"]).expect(0);
        }
        if how == "hangup" { run.stop(Signal::SIGHUP) } else { run.finish() }.expect(code);
        assert!(!sandbox.is_alive("held") && !sandbox.is_alive("child"), "{how}");
    }
}

#[test]
fn a_run_started_inside_a_coding_agent_does_not_pass_its_marks_on() {
    let sandbox =
        Sandbox::with(r#"role "r"; state "a" { agent "r" text="Go."; on "done" goto="ok" }"#);
    sandbox.agent(r#"note "${CLAUDECODE-unset} ${CLAUDE_CODE_SESSION_ID-unset} $MINE"; echo ok"#);
    let inside = [("CLAUDECODE", "1"), ("CLAUDE_CODE_SESSION_ID", "outer"), ("MINE", "kept")];
    Output::of(sandbox.run_command(&[]).envs(inside)).expect(0);
    assert_eq!(sandbox.trace(), "unset unset kept");
}

#[test]
fn each_rounds_prompt_and_conditions_see_that_rounds_results() {
    let sandbox = Sandbox::with(
        r#"role "r"
        state "a" {
            sh "echo >> $OUTSIDE/rounds; printf %s $(wc -l < $OUTSIDE/rounds)" into="count"
            agent "r" text="Round {{count.stdout}}."
            on "done" when="count.stdout.trim() == '3'" goto="ok"
            on "done" goto="a" max=5
            on "done" "fail" goto="no"
        }"#,
    );
    sandbox.agent(r#"note $(grep -o 'Round [0-9]' "$OUTSIDE/prompt"); echo ok"#);
    sandbox.run(&[]).expect(0);
    assert_eq!(sandbox.trace(), "Round 1,Round 2,Round 3");
}

#[test]
fn an_input_with_a_byte_order_mark_and_crlf_is_the_same_and_json_holds_any_script() {
    let sandbox = Sandbox::with(
        r#"input "task" type="string"; state "a" { show "{{task}}"; on "done" goto="ok" }"#,
    );
    let run = |set: &str| Output::of(sandbox.run_command(&["--set", set]).env("LC_ALL", "C"));
    assert!(run("任务=1").expect(2).json()["error"].as_str().unwrap().contains("任务"));
    assert_eq!(run("task=\u{feff}一\r\né").expect(0).vars(), json!({"task": "一\né"}));
}

#[test]
fn a_caret_stays_under_its_word_after_wide_characters() {
    let sandbox = Sandbox::with(r#"state "a" { show "需求评审"; on "done" goto="nowhere" }"#);
    let output = sandbox.wf(&["validate", "../outside/flow.kdl"]).expect(1);
    let text = output.stdout + &output.stderr;
    let mut lines = text.lines().skip_while(|line| !line.contains(r#"goto="nowhere""#));
    let (source, marks) = (lines.next().expect(&text), lines.next().unwrap());
    let column = |line: &str, at: usize| console::measure_text_width(&line[..at]);
    let word = column(source, source.find("nowhere").unwrap());
    let caret = column(marks, marks.find(['^', '─', '┬']).expect(&text));
    // The mark may take in the opening quote.
    assert!(caret == word || caret + 1 == word, "{text}");
}

#[test]
fn validation_changes_nothing() {
    let sandbox = Sandbox::with(r#"state "a" { sh "touch ran"; on "done" "fail" goto="ok" }"#);
    let files = || sandbox.type_in("find . -type f -exec cksum {} + -o -print | sort").stdout;
    let before = files();
    assert_has(&before, &["README.md"]);
    sandbox.wf(&["validate", "../outside/flow.kdl"]).expect(0);
    sandbox.wf(&["validate", "--changed"]).expect(0);
    assert_eq!(files(), before);
}
