//! Workspaces, their delivery and their confinement, with a person at work in the checkout.

mod applying;
mod confinement;
mod copying;
mod delivery;
mod dependencies;
mod drafts;
mod hooks;
mod moving;
mod released;
mod secrets;

use std::process::Command;

use crate::support::harness::{Output, Sandbox};

const COMMIT: &str = r#"git "commit" message="Work""#;
const ASK: &str = r#"ask "Go on?" { choice "done" }"#;
/// Names the folder beside a step's workspace, which has wf's own git folder and a way to the real
/// checkout. A wrong path would make any use of it fail, so that is noted.
const PRIVATE: &str = r#"export private="$TMPDIR/../../.."
[ -f "$private/git/config" ] && [ -d "$private/checkout" ] || note 'no private folder'"#;

/// The values of `WF_NAMESPACES`.
const NAMESPACE_MODES: [&str; 2] = ["on", "off"];

/// A repository with `src/a` and `src/b`, and a workflow of an agent that may write `src/`, and these steps.
fn editing(agent: &str, steps: &str) -> Sandbox {
    let outcomes = if steps.contains(r#"git "push""#) { r#""diverged""# } else { "" };
    let sandbox = Sandbox::with(&format!(
        r#"role "author" {{ writes "src/**" }}
        state "a" {{
            agent "author" text="Go."
            {steps}
            sh "true"
            on "done" goto="ok"
            on "fail" {outcomes} goto="no"
        }}"#
    ));
    sandbox.sh("mkdir src; seq 9 > src/a; echo b > src/b");
    sandbox.commit("Add files");
    sandbox.agent(agent);
    sandbox
}

impl Sandbox {
    /// The run, whose agent calls `hold` for the person to run `script` meanwhile.
    fn run_while_editing(&self, script: &str) -> Output {
        let mut run = self.held_run();
        self.sh(script);
        self.release();
        run.finish()
    }

    fn run_with(&self, variables: &[(&str, &str)]) -> Output {
        Output::of(self.run_command(&[]).envs(variables.iter().copied()))
    }

    fn with_namespaces(&self, namespaces: &str) -> Command {
        let mut command = self.run_command(&[]);
        command.env("WF_NAMESPACES", namespaces);
        command
    }

    /// All that the person could tell of the checkout: its files, its index, `HEAD` and its configuration.
    fn checkout(&self) -> String {
        self.sh("find . -name .git -prune -o -type f -exec cksum {} + | sort
            git status --porcelain=v2 --branch; git ls-files -sv; cat .git/config")
    }

    fn subjects(&self, revision: &str) -> String {
        self.git(&["log", "--format=%s", revision]).replace('\n', ", ")
    }
}
