//! One `pr` step at a time, run by the real binary.

use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;

use crate::support::{Output, Sandbox};

/// What a step gave.
#[derive(Debug)]
pub struct StepResult {
    pub outcome: String,
    pub message: String,
    pub value: Value,
}

impl StepResult {
    #[track_caller]
    pub fn of(output: Output) -> StepResult {
        let mut vars = output.expect(0).json()["vars"].take();
        let text = |name: &str| vars[name].as_str().unwrap().to_owned();
        StepResult { outcome: text("outcome"), message: text("why"), value: vars["got"].take() }
    }

    /// Asserts the outcome and a part of the message, and returns the result.
    #[track_caller]
    pub fn is(self, outcome: &str, message: &str) -> Value {
        assert!(self.outcome == outcome && self.message.contains(message), "{self:#?}");
        self.value
    }

    #[track_caller]
    pub fn done(self) -> Value {
        self.is("done", "")
    }
}

impl Sandbox {
    /// `step` is what follows `pr`, such as `"merge" number="1"`.
    pub fn pr_command(&self, step: &str) -> Command {
        static SPECS: AtomicUsize = AtomicUsize::new(0);
        let (into, outcomes) = match step.split('"').nth(1).unwrap() {
            "open" => (true, "fail"),
            "status" => (true, "merged closed"),
            "wait" => (true, "merged closed failed changes conflict behind stalled"),
            "auto-merge" | "merge" => (false, "fail"),
            "close" => (false, "merged"),
            _ => (false, ""),
        };
        let into = if into { r#"into="got""# } else { "" };
        let outcomes: String = outcomes.split_whitespace().map(|it| format!("{it:?} ")).collect();
        let spec = format!(
            r#"workflow "sample" format=1 start="a"
            var "outcome" type="string" default=""
            var "why" type="string" default=""
            state "a" {{
                pr {step} {into}
                on "done" {outcomes} goto="b" {{ set "outcome" to="last.outcome"; set "why" to="last.message" }}
            }}
            state "b" {{ end "success" }}"#
        );
        let name = format!("step-{}.kdl", SPECS.fetch_add(1, Ordering::Relaxed));
        self.wf_command(&["run", &self.write_outside(&name, spec), "--json"])
    }

    #[track_caller]
    pub fn pr(&self, step: &str) -> StepResult {
        StepResult::of(Output::of(&mut self.pr_command(step)))
    }

    /// Commits a file on the current branch, pushes that to `origin`, and returns the commit.
    pub fn push_file(&self, path: &str, contents: &str) -> String {
        self.write(path, contents);
        self.commit(&format!("Write {path}"));
        self.git(&["push", "-q", "origin", "HEAD"]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// Adds a commit to a branch of `origin` from another clone.
    pub fn push_as_another(&self, branch: &str, path: &str, contents: &str) {
        let clone = tempfile::tempdir_in(&self.outside).unwrap();
        let (folder, url) =
            (clone.path().to_str().unwrap(), self.git(&["remote", "get-url", "origin"]));
        self.git(&["clone", "-q", "-b", branch, &url, folder]);
        std::fs::write(clone.path().join(path), contents).unwrap();
        for args in [&["add", "-A"][..], &["commit", "-qm", "Another's work"], &["push", "-q"]] {
            self.git(&[&["-C", folder], args].concat());
        }
    }

    /// The subjects of `origin`'s main branch, newest first.
    pub fn merged_subjects(&self) -> Vec<String> {
        self.git(&["fetch", "-q", "origin", "main"]);
        self.git(&["log", "--format=%s", "FETCH_HEAD"]).lines().map(Into::into).collect()
    }
}

/// A `wf` in the background, which is killed when this is dropped.
pub struct Running(Option<Child>);

impl Running {
    pub fn start(mut command: Command) -> Running {
        Running(Some(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    #[track_caller]
    pub fn finish(mut self) -> StepResult {
        StepResult::of(self.0.take().unwrap().wait_with_output().unwrap().into())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}
