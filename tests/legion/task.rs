//! One Legion run, and the replay entries that script its agents.

use std::ops::Deref;

use serde_json::{Value, json};

use crate::support::{Output, Sandbox, merged, project, with};

/// A repository with the remote `origin`. Each agent's prompt is added to `$OUTSIDE/STATE`.
pub struct Task(pub Sandbox);

impl Deref for Task {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Task {
    pub fn new() -> Self {
        let task = Task(Sandbox::new());
        task.write("src/app.txt", "one\n");
        task.commit("Add the app");
        task.sh(r#"git clone -q --bare . "$OUTSIDE/origin.git"
            git remote add origin "$OUTSIDE/origin.git""#);
        task
    }

    /// The arguments that start a run. Once `calls` are used up, each stage does its work well.
    pub fn arguments(&self, id: &str, calls: &[Value], inputs: &[&str]) -> Vec<String> {
        let mut plain =
            vec![classification(json!({})), contract(), engineer("echo two >> src/app.txt")];
        plain.extend(["spec-rfc", "legion-wiki", "report-walkthrough"].map(writer));
        plain.extend(["review-rfc", "verify-change", "review-change"].map(|s| judge(s, json!({}))));
        let plain: Vec<_> = plain.into_iter().map(|call| with(call, "times", "always")).collect();
        let agent = self.replay(&format!("{id}.json"), [calls, &plain].concat());
        // A fork of the workflow can be held to the same tests.
        let spec = std::env::var_os("WF_TEST_LEGION")
            .map_or_else(|| project("workflows/legion.kdl"), Into::into);
        let mut args = vec!["run", spec.to_str().unwrap(), "--id", id, "--agent", &agent];
        for input in
            ["request=Change the app", "language=English", "poll=50ms"].iter().chain(inputs)
        {
            let name = input.split('=').next();
            if inputs.contains(input) || inputs.iter().all(|other| other.split('=').next() != name)
            {
                args.extend(["--set", input]);
            }
        }
        args.into_iter().map(str::to_owned).collect()
    }

    /// Starts the run `t`.
    pub fn start(&self, calls: &[Value], inputs: &[&str]) -> Output {
        Output::of(self.wf_command(&[]).args(self.arguments("t", calls, inputs)))
    }

    /// Starts it, accepts the contract, and runs to the next stop.
    pub fn accepted(&self, calls: &[Value], inputs: &[&str]) -> Output {
        self.start(calls, inputs).expect(3).says("Is this the contract");
        self.answer("accept")
    }

    pub fn answer(&self, choice: &str) -> Output {
        self.wf(&["answer", "t", choice, "--text", "So be it."])
    }

    pub fn id(&self) -> String {
        self.wf(&["status", "t", "--json"]).json()["vars"]["id"].as_str().unwrap().to_owned()
    }

    /// A file of the task's record, in its worktree.
    pub fn record(&self, name: &str) -> String {
        let id = self.id();
        self.read(&format!(".worktrees/{id}/.legion/tasks/{id}/{name}"))
    }

    /// The states whose agents were called, in order.
    pub fn stages(&self) -> String {
        self.read_outside("stages").lines().collect::<Vec<_>>().join(" ")
    }

    pub fn origin(&self, command: &str) -> String {
        self.sh(&format!(r#"git -C "$OUTSIDE/origin.git" {command}"#))
    }

    /// Runs one `pr` step on the first pull request, as someone else would.
    pub fn someone_else(&self, step: &str) {
        let spec = format!(
            r#"workflow "other" format=1 start="act"
            state "act" {{ {step}; on "done" goto="end"; on "fail" "merged" goto="end" }}
            state "end" {{ end "success" }}"#
        );
        let impossible = if step.contains("close") { r#""fail" "# } else { r#" "merged""# };
        let spec = self.write_outside("other.kdl", spec.replacen(impossible, "", 1));
        self.wf(&["run", &spec]).expect(0);
    }

    /// Asserts that nothing of the task is left but its merge, which the checkout has.
    #[track_caller]
    pub fn assert_cleaned_up(&self) {
        assert_eq!(self.git(&["worktree", "list"]).lines().count(), 1);
        assert_eq!(self.repo.join(".worktrees").read_dir().map_or(0, Iterator::count), 0);
        assert_eq!(self.git(&["branch", "--format=%(refname:short)"]), "main");
        assert_eq!(self.git(&["status", "--porcelain"]), "");
        assert_eq!(self.git(&["rev-parse", "HEAD"]), self.git(&["rev-parse", "origin/main"]));
    }
}

/// A shell command by which a colleague pushes a change to the default branch.
pub fn colleague_pushes(edit: &str) -> String {
    format!(
        r#"(other=$(mktemp -d) && git clone -q "$(git remote get-url origin)" "$other" && cd "$other" &&
        {edit} && git add -A && git commit -qm "Other work" && git push -q)"#
    )
}

/// Runs `script` after the call's own.
pub fn then(call: Value, script: &str) -> Value {
    let both = format!("{}\n{script}", call["sh"].as_str().unwrap());
    with(call, "sh", both)
}

const KEEP_PROMPT: &str =
    r#"set -e; prompt=$(tee -a "$OUTSIDE/$WF_STATE"); echo "$WF_STATE" >> "$OUTSIDE/stages""#;

pub fn call(role: &str, state: &str, output: Value) -> Value {
    json!({"role": role, "state": state, "sh": KEEP_PROMPT, "output": output})
}

pub fn classification(changes: Value) -> Value {
    let plain = json!({
        "changes": true, "clear_target": false, "one_check": false, "risk": "low",
        "concerns": [], "paths": [], "slug": "change-app",
    });
    call("analyst", "classify", merged(plain, changes))
}

pub fn terms() -> Value {
    json!({"title": "Change the app", "plan": "Add a line.", "scope": ["src/**"], "risk": "low", "concerns": []})
}

pub fn contract() -> Value {
    call("analyst", "brainstorm", json!({"question": "", "contract": terms()}))
}

/// A stage that runs `script`, with `$name` and `$docs` set, and hands off with `$evidence`.
fn stage(role: &str, state: &str, script: &str, report: &Value) -> Value {
    let script = format!(
        r#"{KEEP_PROMPT}
        name=$(printf '%s\n' "$prompt" | sed -n 's/^You are \([^,]*\), at the stage.*/\1/p')
        docs=.legion/tasks/$(printf '%s\n' "$prompt" | sed -n 's/^You are .* of the task `\([^`]*\)`.*/\1/p')/docs
        mkdir -p "$docs"; evidence=README.md
        {script}
        echo '{report}' | sed "s|EVIDENCE|$evidence|" > "$WF_OUTPUT""#
    );
    json!({"role": role, "state": state, "sh": script})
}

fn report(changes: Value) -> Value {
    let plain = json!({
        "verdict": "DONE", "cause": "none", "attention": "none", "changes": ["Did it."], "risks": [],
        "next": "Go on.", "human_action": "", "stop_point": "", "evidence": ["EVIDENCE"], "concerns": [],
    });
    merged(plain, changes)
}

pub fn engineer(edit: &str) -> Value {
    stage("engineer", "engineer", edit, &report(json!({})))
}

fn writer(state: &str) -> Value {
    let (role, file) = match state {
        "spec-rfc" => ("designer", "$docs/rfc.md"),
        "legion-wiki" => ("librarian", ".legion/wiki/app.md"),
        _ => ("reporter", "$docs/report-walkthrough.md"),
    };
    let script =
        format!(r#"evidence={file}; mkdir -p "${{evidence%/*}}"; echo "By $name" > "$evidence""#);
    stage(role, state, &script, &report(json!({})))
}

/// A judging stage that writes its evidence file. It passes unless `changes` say otherwise.
pub fn judge(state: &str, changes: Value) -> Value {
    let report = report(merged(json!({"verdict": "PASS"}), changes));
    let script = format!(r#"evidence=$docs/{state}.md; printf 'Claim 1: PASS' > "$evidence""#);
    stage(if state == "verify-change" { "verifier" } else { "reviewer" }, state, &script, &report)
}

/// A verification that passes, and names an evidence file that it has not written.
pub fn idle_verifier() -> Value {
    let report = report(json!({"verdict": "PASS"}));
    stage("verifier", "verify-change", "evidence=$docs/verify-change.md", &report)
}

/// A verification that passes, and asks for the person at this level.
pub fn needs_attention(attention: &str) -> Value {
    let report = json!({"attention": attention, "human_action": "Look at the app.", "stop_point": "Before the merge."});
    judge("verify-change", report)
}
