//! A run in a real pseudo-terminal, which util-linux's `script` provides.
#![cfg(target_os = "linux")]

use std::io::{PipeWriter, Write};

use crate::support::harness::{Background, Sandbox, THREE_QUESTIONS, wait_until};

const SPEC: &str = r#"role "helper"
    state "a" { agent "helper" text="Go."; on "done" goto="b" }
    state "b" {
        ask "Ship it?" into="reply" { choice "ship" doc="Send it off."; choice "drop" }
        on "ship" goto="ok"
        on "drop" goto="no"
    }"#;

struct Terminal {
    sandbox: Sandbox,
    run: Background,
    keys: PipeWriter,
}

impl Terminal {
    fn start(agent: &str) -> Self {
        Self::of(SPEC, agent)
    }

    fn of(spec: &str, agent: &str) -> Self {
        let sandbox = Sandbox::with(spec);
        sandbox.agent(agent);
        let line = r#"stty cols 80 rows 24; exec "$WF" run ../outside/flow.kdl --id r --agent 'cmd:sh ../outside/agent.sh'"#;
        let (typed, keys) = std::io::pipe().unwrap();
        let mut script = sandbox.command("script");
        script.args(["-qefc", line, "../outside/screen"]).stdin(typed);
        script.env("WF", env!("CARGO_BIN_EXE_wf")).env("TERM", "xterm").env("SHELL", "/bin/sh");
        Terminal { run: sandbox.spawn(script), sandbox, keys }
    }

    fn type_after(&mut self, shown: &str, keys: &str) {
        wait_until(&format!("{shown:?} is shown"), || {
            self.sandbox.read_outside("screen").contains(shown)
        });
        self.keys.write_all(keys.as_bytes()).unwrap();
    }
}

#[test]
fn a_question_is_answered_in_place() {
    let mut terminal = Terminal::start("");
    terminal.type_after("Your choice", "7\n");
    terminal.type_after("number or its name", "1\n");
    terminal.type_after("Anything to add", "with care\n");
    terminal.run.finish().expect(0).says("Send it off.");
    let reply = &terminal.sandbox.status()["vars"]["reply"];
    assert_eq!([&reply["choice"], &reply["text"]], ["ship", "with care"]);
}

#[test]
fn enter_or_ctrl_c_at_a_question_leaves_it_open() {
    for (keys, code) in [("\n", 3), ("\x03", 130)] {
        let mut terminal = Terminal::start("");
        terminal.type_after("Your choice", keys);
        terminal.run.finish().expect(code).says("wf answer r ship");
        assert_eq!(terminal.sandbox.status()["status"], "waiting");
    }
}

#[test]
fn an_agents_latest_action_is_shown_until_ctrl_c_stops_it() {
    let mut terminal = Terminal::start("echo $$ > $OUTSIDE/pid; echo Reading the notes; hold");
    terminal.type_after("Reading the notes", "\x03");
    terminal.run.finish().expect(130).says("helper was stopped").says("wf resume r");
    assert!(!terminal.sandbox.is_alive("pid"));
}

#[test]
fn keys_pressed_before_a_question_do_not_answer_it() {
    let mut terminal = Terminal::start("echo Working; hold");
    terminal.type_after("Working", "drop\nby accident\n");
    terminal.type_after("by accident", "");
    terminal.sandbox.release();
    terminal.type_after("Your choice", "\n");
    terminal.run.finish().expect(3);
}

#[test]
fn enter_passes_over_one_question_to_the_next() {
    let mut terminal = Terminal::of(THREE_QUESTIONS, "");
    terminal.type_after("Take x?", "\n");
    terminal.type_after("Take y?", "take\n");
    terminal.type_after("Anything to add", "\n");
    terminal.type_after("Take z?", "\n");
    terminal.run.finish().expect(3).says("--question q2").says("--question q4");
    assert_eq!(terminal.sandbox.status()["questions"].as_array().unwrap().len(), 2);
}
