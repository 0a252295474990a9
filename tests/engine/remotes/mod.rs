//! The `git` steps for worktrees and remotes, with real git and a bare remote.

mod cleanup;
mod concurrency;
mod crashes;
mod prompts;
mod push;
mod rebase;
mod set_up;
mod ship;
mod worktree;

use std::fs;

use crate::support::harness::Sandbox;

/// Takes the run into `trees/t`, on the branch `topic`.
const OPEN: &str = r#"git "fetch" into="fetched"
    git "worktree" path="trees/t" branch="topic" from="fetched.head" into="opened""#;
const COMMIT: &str = r#"sh "echo ours > file"; git "commit" message="Ours""#;

/// `theirs BRANCH FILE TEXT` pushes someone else's commit.
const THEIRS: &str = r#"
theirs() (
    cd "$OUTSIDE/other" && git fetch -q && { git checkout -qB "$1" "origin/$1" || git checkout -qB "$1" origin/trunk; } 2>/dev/null &&
    echo "$3" > "$2" && git add -A && git commit -qm "Theirs: $2" && git push -q origin "$1"
)
"#;

/// A clone of `../outside/remote.git`, whose default branch is `trunk`, with a workflow of these steps.
fn cloned(steps: &str) -> Sandbox {
    let sandbox = Sandbox::with("");
    sandbox.write_outside("lib", sandbox.read_outside("lib") + THEIRS);
    sandbox.sh(r#"git branch -m trunk; git clone -q --bare . "$OUTSIDE/remote.git"
        git remote add origin "$OUTSIDE/remote.git"; git clone -q "$OUTSIDE/remote.git" "$OUTSIDE/other""#);
    sandbox.steps("", steps);
    sandbox
}

impl Sandbox {
    /// Any outcome but `done` fails the run with the message "OUTCOME: MESSAGE".
    fn steps(&self, declarations: &str, steps: &str) {
        let outcomes = [("\"rebase\"", "\"conflict\""), ("\"push\"", "\"diverged\"")];
        let outcomes = outcomes.iter().filter(|(step, _)| steps.contains(step));
        let outcomes: Vec<&str> = outcomes.map(|(_, outcome)| *outcome).collect();
        self.spec(&format!(
            r#"{declarations}
            state "a" {{
                {steps}
                sh "true"
                on "done" goto="ok"
                on "fail" {} goto="stopped"
            }}
            state "stopped" {{ end "failure" message="{{{{last.outcome}}}}: {{{{last.message}}}}" }}"#,
            outcomes.join(" ")
        ));
    }

    #[track_caller]
    fn on_remote(&self, command: &str) -> String {
        self.sh(&format!("git -C \"$OUTSIDE/remote.git\" {command}"))
    }

    fn remote_branches(&self) -> String {
        self.on_remote("branch --format='%(refname:short)'").replace('\n', " ")
    }

    /// Writes a shell program, at a path from the checkout.
    fn program(&self, path: &str, script: &str) -> String {
        self.write_script(path, &format!(". \"$OUTSIDE/lib\"\n{script}"))
    }

    /// Why a run fails.
    #[track_caller]
    fn failure(&self) -> String {
        self.run(&[]).expect(1).json()["message"].as_str().unwrap().to_owned()
    }

    fn forget_runs(&self) {
        fs::remove_dir_all(self.repo.join(".git/wf/runs")).unwrap();
    }
}
