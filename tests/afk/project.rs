//! A small shell project with a change folder, and agents that do what a test scripts.

use std::fs;
use std::ops::Deref;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Output, Sandbox, merged, project};

pub const CHANGE: &str = "docs/changes/sample";
pub const NOTES: &str = "docs/changes/sample/afk-running/01-first";
pub const REVIEWERS: [&str; 3] = ["consistency", "correctness", "simplicity"];
pub const SUITE: &str = "for t in tests/*_test.sh; do sh $t || { echo FAIL $t; exit 1; }; done";
pub const SUCCESS: i32 = 0;
pub const FAILURE: i32 = 1;
pub const WAITING: i32 = 3;

pub struct Project {
    sandbox: Sandbox,
    spec: PathBuf,
}

impl Deref for Project {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Project {
    /// One issue, an honest worker, and reviewers that find nothing.
    pub fn new() -> Self {
        Self::with_issues(&[issue("01-first", &[], &[])])
    }

    pub fn with_issues(issues: &[Value]) -> Self {
        // With `AFK_SPEC`, the tests can be tried on a copy from which a rule has been removed.
        let spec = std::env::var_os("AFK_SPEC").map_or(project("workflows/afk.kdl"), PathBuf::from);
        let this = Self { sandbox: Sandbox::new(), spec };
        this.write("src/lib.sh", "greet() { echo hello; }\n");
        this.write("tests/lib_test.sh", "set -e\n. ./src/lib.sh\n[ \"$(greet)\" = hello ]\n");
        this.write(&format!("{CHANGE}/PRD.md"), "# 需求\n");
        this.write(&format!("{CHANGE}/PLAN.md"), "# Plan\n");
        for issue in issues {
            this.write(&format!("{CHANGE}/issues/{}.md", text(&issue["id"])), "Add a feature.\n");
        }
        this.commit("Add the project");
        this.survey(issues, SUITE);
        this.plan(json!({}));
        this.write_outside("diagnosis.json", r#"{"can_run": true, "reason": "No tests yet."}"#);
        this
    }

    pub fn survey(&self, issues: &[Value], suite: &str) {
        let survey = json!({ "issues": issues, "suite_command": suite });
        self.write_outside("survey.json", survey.to_string());
    }

    /// Has the planner give this command for the whole suite of a project with one issue.
    pub fn suite(&self, command: &str) {
        self.survey(&[issue("01-first", &[], &[])], command);
    }

    /// Issues whose workers write files of their own, which the focused command finds.
    pub fn apart(issues: &[Value]) -> Self {
        let this = Self::with_issues(issues);
        this.plan(json!({ "test_command": SUITE }));
        this.script("worker", "apart");
        this
    }

    /// Sets the planner's answer, by its differences from a sound one.
    pub fn plan(&self, differences: Value) {
        let plan = json!({
            "implementation_files": ["src/**"],
            "test_files": ["tests/**"],
            "inline_test_files": [],
            "other_files": [],
            "test_command": "sh tests/lib_test.sh",
            "format_command": "",
            "environment": "",
            "testable": true,
            "blockers": [],
            "commit_subject": "Add a feature",
            "commit_body": "People asked for it.",
        });
        self.write_outside("plan.json", merged(plan, differences).to_string());
    }

    /// Scripts one call, such as `worker-2`, or every other call of a role. See `agent.sh`.
    pub fn script(&self, call: &str, script: &str) {
        self.write_outside(&format!("scripts/{call}"), script);
    }

    /// Has a reviewer's call return these findings.
    pub fn finds(&self, call: &str, findings: &[Value]) {
        let review = json!({ "summary": format!("Summary of {call}."), "findings": findings });
        self.write_outside(&format!("{call}.json"), review.to_string());
        self.script(call, &format!("answer {call}.json"));
    }

    pub fn hook(&self, name: &str, script: &str) {
        self.write_script(&format!(".git/hooks/{name}"), script);
    }

    /// Runs this overlay from now on.
    pub fn fork(&mut self, overlay: &str) {
        self.spec = self.write_outside("fork/afk.kdl", overlay).into();
    }

    /// Runs a copy of the workflow from now on, with `old` replaced by `new` in one of its files.
    pub fn edit_spec(&mut self, file: &str, old: &str, new: &str) {
        let copy = self.outside.join("copy");
        fs::create_dir(&copy).unwrap();
        let folders = ["workflows", "prompts", "schemas"].map(project);
        Output::of(self.command("cp").arg("-R").args(folders).arg(&copy)).expect(0);
        let spec = self.read_outside(&format!("copy/workflows/{file}"));
        assert_eq!(spec.matches(old).count(), 1, "{old}");
        self.write_outside(&format!("copy/workflows/{file}"), spec.replace(old, new));
        self.spec = copy.join("workflows/afk.kdl");
    }

    pub fn run_command(&self, args: &[&str]) -> Command {
        let agent = format!("cmd:sh {}", self.write_outside("agent.sh", include_str!("agent.sh")));
        let mut command = self.wf_command(&["run", self.spec.to_str().unwrap(), "--json"]);
        command.args(["--agent", &agent]).args(args);
        command
    }

    /// Runs the workflow, checks its exit code, and returns what it says of the run.
    #[track_caller]
    pub fn run(&self, args: &[&str], code: i32) -> Value {
        Output::of(&mut self.run_command(args)).expect(code).json()
    }

    #[track_caller]
    pub fn answer(&self, choice: &str, words: &str, code: i32) -> Value {
        let status = self.wf(&["status", "--json"]).json();
        let args = ["answer", text(&status["id"]), choice, "--text", words, "--json"];
        self.wf(&args).expect(code).json()
    }

    /// Answers the question about this issue.
    #[track_caller]
    pub fn answer_about(&self, issue: &str, choice: &str, code: i32) -> Value {
        let status = self.wf(&["status", "--json"]).json();
        let args = ["answer", text(&status["id"]), choice, "--about", issue, "--json"];
        self.wf(&args).expect(code).json()
    }

    pub fn eval(&self, expression: &str) -> Value {
        self.wf(&["eval", self.spec.to_str().unwrap(), expression]).expect(0).json()
    }

    pub fn calls(&self, role: &str) -> usize {
        (1..).take_while(|n| self.outside.join(format!("calls/{role}-{n}")).exists()).count()
    }

    /// The calls of consistency, correctness and simplicity.
    pub fn reviews(&self) -> [usize; 3] {
        REVIEWERS.map(|role| self.calls(role))
    }

    #[track_caller]
    pub fn prompt(&self, call: &str) -> String {
        let prompt = self.read_outside(&format!("calls/{call}"));
        assert!(!prompt.is_empty(), "there was no call {call}");
        prompt
    }

    /// One of the first issue's logs and reports.
    pub fn note(&self, name: &str) -> String {
        self.read_work(&format!("{NOTES}/{name}"))
    }

    /// What one of those says under a heading.
    #[track_caller]
    pub fn section(&self, name: &str, heading: &str) -> String {
        let note = self.note(name);
        let (_, rest) = note.split_once(&format!("## {heading}\n")).expect(&note);
        rest.split("\n## ").next().unwrap().to_owned()
    }

    /// The issues that have a commit where the work is, oldest first.
    pub fn committed(&self) -> Vec<String> {
        let log = self.git_in_work(&["log", "--reverse", "--format=%b"]);
        let id = |line: &str| Some(line.rsplit_once('/')?.1.strip_suffix(".md.")?.to_owned());
        log.lines().filter_map(id).collect()
    }

    /// The names of the checks that failed in the latest run, in order.
    pub fn failed_checks(&self) -> Vec<String> {
        let failed = |event: &&Value| event["kind"] == "check" && event["passed"] == false;
        self.events().iter().filter(failed).map(|event| text(&event["name"]).to_owned()).collect()
    }

    /// Runs one worker with no second try, and asserts that exactly these checks keep it from review.
    #[track_caller]
    pub fn refuses(&self, worker: &str, checks: &[&str]) -> Value {
        self.script("worker", worker);
        let run = self.run(&["--set", "max_reworks=0"], WAITING);
        assert_eq!(self.failed_checks(), checks);
        assert_eq!((text(&run["state"]), self.reviews()), ("stuck", [0, 0, 0]));
        run
    }
}

#[track_caller]
pub fn details(run: &Value) -> &str {
    text(&run["question"]["details"])
}

pub fn issue(id: &str, labels: &[&str], blocked_by: &[u32]) -> Value {
    json!({ "id": id, "title": format!("Title of {id}"), "labels": labels, "blocked_by": blocked_by })
}

/// A finding that is to be fixed now.
pub fn finding(title: &str) -> Value {
    json!({
        "id": title.replace(' ', "-"),
        "title": title,
        "severity": "required",
        "problem": format!("The problem of {title}."),
        "evidence": evidence("src/lib.sh", 2, "", ""),
        "fix": format!("The fix of {title}."),
        "fix_files": ["src/lib.sh"],
        "keeps_behaviour": false,
        "needs_decision": false,
        "introduced_by_fix": false,
        "dimension": "correctness",
    })
}

pub fn finding_with(title: &str, differences: Value) -> Value {
    merged(finding(title), differences)
}

pub fn findings(title: &str, count: usize) -> Vec<Value> {
    (1..=count).map(|n| finding(&format!("{title} {n}"))).collect()
}

pub fn evidence(file: &str, line: u32, diff: &str, command: &str) -> Value {
    json!({ "file": file, "line": line, "diff": diff, "command": command })
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text"))
}
