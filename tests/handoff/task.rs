//! One run of the loop, and the replay entries that script its agents.

use std::ops::Deref;

use serde_json::{Value, json};

use crate::support::{Output, Sandbox, project, with};

/// A run named `t`. What an agent was last given is in `$OUTSIDE/ROLE`.
pub struct Task(Sandbox);

impl Deref for Task {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Task {
    /// Stops at the first requirement. Once `calls` are used up, planner and executor act plainly.
    pub fn start(calls: &[Value]) -> Self {
        Self::start_with(calls, "check_timeout=20m")
    }

    /// The same, with one more input.
    pub fn start_with(calls: &[Value], input: &str) -> Self {
        let plain = [requirement("Do it."), plan("Write work.txt."), execution("none")];
        let plain = plain.map(|call| with(call, "times", "always"));
        let task = Task(Sandbox::new());
        let agent = task.replay("replay.json", [calls, &plain].concat());
        // A fork of the workflow can be held to the same tests.
        let spec = std::env::var_os("WF_TEST_HANDOFF")
            .map_or_else(|| project("workflows/handoff.kdl"), Into::into);
        let spec = spec.to_str().unwrap();
        let inputs = ["--set", "task=Do the work", "--set", input];
        task.wf(&[&["run", spec, "--id", "t", "--agent", &agent][..], &inputs].concat()).expect(3);
        task
    }

    /// Approves the requirement and the plan, and runs to the next stop.
    pub fn approved(calls: &[Value]) -> Self {
        let task = Self::start(calls);
        task.approve().expect(3);
        let stop = task.approve();
        assert!([0, 3].contains(&stop.code), "{stop:#?}");
        task
    }

    pub fn approve(&self) -> Output {
        self.wf(&["answer", "t", "approve"])
    }

    pub fn answer(&self, choice: &str, text: &str) -> Output {
        self.wf(&["answer", "t", choice, "--text", text])
    }

    pub fn question(&self, key: &str) -> String {
        self.wf(&["status", "t", "--json"]).json()["question"][key].as_str().unwrap().to_owned()
    }

    /// A line of `CURRENT.md`, or nothing.
    pub fn fact(&self, name: &str) -> String {
        let current = self.read(".handoff/CURRENT.md");
        let found = current.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
        found.unwrap_or_default().to_owned()
    }

    #[track_caller]
    pub fn shows(&self, facts: &[(&str, &str)]) {
        for (name, value) in facts {
            assert_eq!(self.fact(name), *value, "{name} in\n{}", self.read(".handoff/CURRENT.md"));
        }
    }

    /// Asserts the phase, and the execution round, review round and review attempt.
    #[track_caller]
    pub fn is_at(&self, phase: &str, counts: [u32; 3]) {
        let [executions, reviews, attempts] = counts.map(|count| count.to_string());
        self.shows(&[
            ("state", phase),
            ("execution_round", &executions),
            ("review_round", &reviews),
            ("review_attempt", &attempts),
        ]);
    }

    /// The path of one of this cycle's files, such as `review` and `1-attempt-2`.
    pub fn evidence(&self, kind: &str, round: &str) -> String {
        let hash = self.fact("approval_cycle").replace("ac1:", "");
        format!(".handoff/t/{kind}-{hash}-round-{round}.md")
    }

    pub fn sha256(&self, text: &str) -> String {
        self.write_outside("hashed", text);
        let hash = r#"{ sha256sum || shasum -a 256; } < "$OUTSIDE/hashed""#;
        self.sh(hash)[..64].to_owned()
    }
}

/// Runs `script` before the call's own.
pub fn first(script: &str, call: Value) -> Value {
    let both = format!("{script}\n{}", call["sh"].as_str().unwrap());
    with(call, "sh", both)
}

pub fn requirement(text: &str) -> Value {
    json!({"role": "planner", "state": "draft-requirement", "output": {"text": text}})
}

pub fn plan(text: &str) -> Value {
    plan_with(text, &["main"], "test -f work.txt")
}

pub fn plan_with(text: &str, routes: &[&str], check: &str) -> Value {
    let routes: Vec<_> = routes.iter().map(|id| json!({"id": id, "summary": "A way."})).collect();
    let checks = json!([{"name": "it works", "command": check}]);
    json!({"role": "planner", "state": "draft-plan", "output": {"text": text, "routes": routes, "checks": checks}})
}

/// Adds a line to `work.txt`.
pub fn execution(obstacle: &str) -> Value {
    json!({
        "role": "executor",
        "sh": r#"cat > "$OUTSIDE/executor"; echo work >> work.txt"#,
        "output": {"obstacle": obstacle, "report": format!("I met {obstacle}.")},
    })
}

/// A review that copies the five bindings from its prompt.
pub fn review(verdict: &str, obstacle: &str, cause_id: &str, cause: &str) -> Value {
    let rest = json!({
        "verdict": verdict, "summary": format!("I say {verdict}."), "findings": [format!("Mend {cause}.")],
        "obstacle": obstacle, "root_cause": {"id": cause_id, "summary": cause},
    })
    .to_string();
    let script = format!(
        r#"cat > "$OUTSIDE/reviewer"
        {{ echo '{{'
        sed -n -E -e 's/^(task_id|approval_cycle|candidate_ref|invocation_nonce): (.*)/"\1": "\2",/p' \
            -e 's/^(review_attempt): (.*)/"\1": \2,/p' "$OUTSIDE/reviewer" | sed -e "${{SPOIL:-s/^//}}"
        echo '{}'; }} > "$WF_OUTPUT""#,
        &rest[1..]
    );
    json!({"role": "reviewer", "sh": script})
}

pub fn pass() -> Value {
    review("PASS", "none", "", "")
}

pub fn fail(cause: &str) -> Value {
    review("FAIL", "defect", "", cause)
}

pub fn crash() -> Value {
    json!({"role": "reviewer", "sh": "echo the tool broke >&2; exit 1"})
}
