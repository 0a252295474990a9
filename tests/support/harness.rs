//! Inline workflows, scripted agents, and runs in the background.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;

use crate::support::path_with_wf;
pub use crate::support::{Output, Sandbox, wait_until};

/// Shell functions for agents, and for steps that start with `. $OUTSIDE/lib`. `note` adds a line to
/// the trace. `hold` says that it was reached, and waits until the test lets go.
const LIB: &str = r#"
note() { printf '%s\n' "$*" >> "$OUTSIDE/trace"; }
first() { mkdir "$OUTSIDE/once-$1" 2>/dev/null; }
await() { while [ ! -e "$OUTSIDE/$1" ] && [ -d "$OUTSIDE" ]; do sleep 0.02; done; }
hold() { echo $$ > "$OUTSIDE/held"; await go; }
answer() { printf '%s' "$1" > "$WF_OUTPUT"; }
"#;

const VERDICT: &str = r#"{"type": "object", "required": ["ok"], "additionalProperties": false,
    "properties": {"ok": {"type": "boolean"}, "why": {"type": "string"}}}"#;

/// Has the questions `q2`, `q3` and `q4` open at once.
pub const THREE_QUESTIONS: &str = r#"state "a" {
        brief done="- 01 span\n- 02 total" open="- 06 export has not started"
        each "n" in="['x', 'y', 'z']" parallel=3 {
            ask "Take {{n}}?" about="issue-{{n}}" { choice "take" }
        }
        on "take" "done" goto="ok"
    }"#;

/// A workflow that starts in `a`. It gets the ends `ok` and `no`, and the type `verdict`, if it names them.
pub fn workflow(body: &str) -> String {
    let extras = [
        (r#"goto="ok""#, r#"state "ok" { end "success" }"#),
        (r#"goto="no""#, r#"state "no" { end "failure" message="{{last.message}}" }"#),
        (r#""verdict""#, r#"type "verdict" schema="verdict.json""#),
    ];
    let extras = extras.iter().filter(|(use_, _)| body.contains(use_)).map(|(_, text)| *text);
    let parts = [r#"workflow "sample" format=1 start="a""#, body].into_iter().chain(extras);
    parts.collect::<Vec<_>>().join("\n")
}

impl Sandbox {
    /// What the person's script prints in the checkout.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let script = format!("[ ! -e \"$OUTSIDE/lib\" ] || . \"$OUTSIDE/lib\"\n{script}");
        Output::of(self.command("sh").args(["-ec", &script])).expect(0).stdout.trim_end().to_owned()
    }

    /// Commits the submodule `vendor/dep`, which holds `dep.sh`.
    pub fn add_submodule(&self) {
        self.sh(r#"git config --global protocol.file.allow always
            git init -q "$OUTSIDE/dep"; (cd "$OUTSIDE/dep"; echo one > dep.sh; git add .; git commit -qm Dep)
            git submodule -q add "$OUTSIDE/dep" vendor/dep; git commit -qm "Add dep""#);
    }

    pub fn with(body: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write_outside("lib", LIB);
        sandbox.write_outside("verdict.json", VERDICT);
        sandbox.spec(body);
        sandbox.agent("");
        sandbox
    }

    pub fn spec(&self, body: &str) {
        self.write_outside("flow.kdl", workflow(body));
    }

    /// The script that plays every role. What it was told is in `$prompt`, and in the file of that name.
    pub fn agent(&self, script: &str) -> &Self {
        let start = r#". "$OUTSIDE/lib"; prompt=$(tee "$OUTSIDE/prompt")"#;
        self.write_outside("agent.sh", format!("{start}\n{script}\n"));
        self
    }

    /// Starts the workflow as the run `r`.
    pub fn run_command(&self, more: &[&str]) -> Command {
        let mut command = self.wf_command(&["run", "../outside/flow.kdl", "--id", "r", "--json"]);
        if !more.contains(&"--agent") {
            command.args(["--agent", "cmd:sh ../outside/agent.sh"]);
        }
        command.args(more);
        command
    }

    pub fn run(&self, more: &[&str]) -> Output {
        Output::of(&mut self.run_command(more))
    }

    /// The variables of a run that succeeds.
    #[track_caller]
    pub fn vars(&self) -> Value {
        self.run(&[]).expect(0).vars()
    }

    pub fn resume(&self) -> Output {
        self.wf(&["resume", "--json"])
    }

    pub fn status(&self) -> Value {
        self.wf(&["status", "--json"]).expect(0).json()
    }

    /// What `note` was given, joined by commas.
    pub fn trace(&self) -> String {
        self.read_outside("trace").lines().collect::<Vec<_>>().join(",")
    }

    /// One field of each event of a kind, joined by commas.
    pub fn logged(&self, kind: &str, field: &str) -> String {
        let events = self.events();
        let of_kind = events.iter().filter(|event| event["kind"] == kind);
        of_kind.map(|event| event[field].as_str().unwrap()).collect::<Vec<_>>().join(",")
    }

    /// Runs a command line as a person would type it, with `wf` on the path.
    pub fn type_in(&self, line: &str) -> Output {
        Output::of(self.command("sh").env("PATH", path_with_wf()).args(["-c", line]))
    }

    /// Starts a command, and returns once a script has reached `hold`.
    pub fn until_held(&self, command: Command) -> Background {
        let _ = fs::remove_file(self.outside.join("held"));
        let mut background = self.spawn(command);
        wait_until("a script holds", || {
            assert!(!background.has_ended(), "it ended early: {:#?}", background.finish());
            self.read_outside("held").ends_with('\n')
        });
        background
    }

    pub fn held_run(&self) -> Background {
        self.until_held(self.run_command(&[]))
    }

    pub fn release(&self) {
        self.write_outside("go", "");
    }

    pub fn spawn(&self, mut command: Command) -> Background {
        let logs = tempfile::tempdir_in(&self.outside).unwrap().keep();
        let [stdout, stderr] = ["out", "err"].map(|name| File::create(logs.join(name)).unwrap());
        Background { child: command.stdout(stdout).stderr(stderr).spawn().unwrap(), logs }
    }

    /// Whether the process whose id is in this outside file still runs.
    pub fn is_alive(&self, pid_file: &str) -> bool {
        let pid: u32 = self.read_outside(pid_file).trim().parse().unwrap();
        let stat = fs::read_to_string(format!("/proc/{pid}/stat"));
        stat.is_ok_and(|stat| !stat.contains(") Z "))
    }
}

impl Output {
    #[track_caller]
    pub fn vars(&self) -> Value {
        self.json()["vars"].take()
    }

    /// The command that a stop ends with.
    pub fn next_command(&self) -> &str {
        self.stderr.lines().last().unwrap().trim()
    }
}

pub struct Background {
    child: Child,
    logs: PathBuf,
}

impl Background {
    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    /// What it has printed so far.
    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.logs.join("err")).unwrap()).into_owned()
    }

    pub fn stop(&mut self, signal: Signal) -> Output {
        kill(Pid::from_raw(self.child.id() as i32), signal).unwrap();
        self.finish()
    }

    pub fn finish(&mut self) -> Output {
        wait_until("wf ends", || self.has_ended());
        let [stdout, stderr] = ["out", "err"].map(|name| fs::read(self.logs.join(name)).unwrap());
        std::process::Output { status: self.child.wait().unwrap(), stdout, stderr }.into()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
