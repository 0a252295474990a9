//! The `git` steps, killed around each thing that they change.

use serde_json::{Value, json};

use super::{OPEN, cloned};
use crate::support::assert_has;
use crate::support::harness::{Output, Sandbox};

impl Sandbox {
    pub(super) fn run_with_kills(&self, more: &[&str], verbs: &[&str]) -> Output {
        let run =
            ["run", "../outside/flow.kdl", "--id", "r", "--agent", "cmd:sh ../outside/agent.sh"];
        self.wf_with_kills(&[&run, more].concat(), verbs)
    }
}

fn conflicting(options: &str) -> Sandbox {
    let sandbox =
        cloned(&format!(r#"git "rebase" onto="'origin/trunk'" {options} into="rebased""#));
    sandbox.sh("theirs trunk file theirs; git fetch -q; echo ours > file; git add file; git commit -qm Ours");
    sandbox
}

#[test]
fn a_rebase_that_is_killed_in_a_conflict_ends_as_one_that_is_not() {
    let sandbox = conflicting("");
    sandbox
        .run_with_kills(&[], &["rebase"])
        .expect(1)
        .says("conflict: there are conflicts in file");
    assert_eq!(
        sandbox.sh("git status -sb; git log --format=%s; cat file"),
        "## trunk\nOurs\nStart\nours"
    );

    let sandbox = conflicting("mark=#true");
    let output = sandbox.run_with_kills(&[], &["rebase", "merge", "update-ref"]).expect(1);
    let head = sandbox.on_remote("rev-parse trunk");
    assert_eq!(output.vars()["rebased"], json!({"head": head, "moved": true, "files": ["file"]}));
    assert_eq!(sandbox.sh("git status -sb"), "## trunk\nM  file");
    assert_eq!(sandbox.read("file").matches("<<<<<<<").count(), 1);
    assert_has(&sandbox.read("file"), &["ours\n=======\ntheirs\n"]);
}

#[test]
fn steps_that_are_killed_give_the_results_of_their_first_try() {
    let sandbox = cloned(&format!(
        r#"{OPEN}; git "cleanup" into="cleaned"; git "fast-forward" into="refreshed""#
    ));
    sandbox.sh("theirs trunk new 1");
    let vars =
        sandbox.run_with_kills(&[], &["reset", "update-ref", "branch", "merge"]).expect(0).vars();
    let flags = [&vars["opened"]["made"], &vars["cleaned"]["removed"], &vars["refreshed"]["moved"]];
    assert_eq!(flags, [&Value::Bool(true); 3]);
    assert_eq!(sandbox.sh("ls; git branch; git status --porcelain"), "README.md\nnew\n* trunk");
}
