//! `kill -9` just before and just after each git command that changes something.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{OPEN, assert_has, cloned};
use crate::rig::{Output, Sandbox};

/// Stands in for `git`. It kills `wf` once before and once after each distinct action.
const KILLER: &str = r#"
PATH=${PATH#*:}
verb() { while [ "$1" = -c ] || [ "$1" = --git-dir ]; do shift 2; done; action="$1 $2"; }
strike() {
    if first "$1-$key"; then note "$1 ${action% *}"; kill -9 "$(cat "$OUTSIDE/pid")"; exit 1; fi
}
[ -z "$SPARED" ] || exec git "$@"
# The local forge opens a pull request by writing a file.
action="open $1" key=open
[ ! -e "$OUTSIDE/remote.git/wf-pulls/1.json" ] || [ -e "$OUTSIDE/once-after-open" ] || strike after
verb "$@"
case "$action" in
    "worktree list" | "update-ref refs/wf/"*) exec git "$@" ;;
    "fetch "* | "push "* | "worktree "* | "branch "* | "rebase "* | "commit "* | "commit-tree "* | "merge "* | "update-ref "*) ;;
    *) exec git "$@" ;;
esac
case "$action" in
    "commit-tree "* | "update-ref "*) key="$action" ;;
    *) key="$* $PWD $(git rev-parse -q --verify HEAD)" ;;
esac
key=$(echo "$key" | cksum | cut -d' ' -f1)
strike before
git "$@"
code=$?
strike after
exit $code
"#;

impl Sandbox {
    /// Runs the workflow, and resumes it after each kill. Every one of `verbs` must have been hit.
    pub(super) fn run_with_kills(&self, more: &[&str], verbs: &[&str]) -> Output {
        self.program("../outside/bin/git", KILLER);
        let wf = |args: &[&str]| {
            let line = r#"echo $$ > "$OUTSIDE/pid"; PATH="$OUTSIDE/bin:$PATH" exec "$@""#;
            let mut command = self.command("sh");
            command.args(["-c", line, "sh", env!("CARGO_BIN_EXE_wf"), "--json"]).args(args);
            self.spawn(command).finish()
        };
        let run =
            ["run", "../outside/flow.kdl", "--id", "r", "--agent", "cmd:sh ../outside/agent.sh"];
        let mut output = wf(&[&run, more].concat());
        while output.code == -1 {
            assert!(self.trace().split(',').count() < 200, "no end to {}", self.trace());
            output = wf(&["resume"]);
        }
        let trace = self.trace();
        let kills: BTreeSet<&str> = trace.split(',').collect();
        for kill in
            verbs.iter().flat_map(|verb| [format!("before {verb}"), format!("after {verb}")])
        {
            assert!(kills.contains(kill.as_str()), "no {kill:?} in {trace}\n{output:#?}");
        }
        output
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
    assert_has(&sandbox.read("file"), "ours\n=======\ntheirs\n");
}

#[test]
fn steps_that_are_killed_give_the_results_of_their_first_try() {
    let sandbox = cloned(&format!(
        r#"{OPEN}; git "cleanup" into="cleaned"; git "fast-forward" into="refreshed""#
    ));
    sandbox.sh("theirs trunk new 1");
    let vars = sandbox.run_with_kills(&[], &["worktree", "branch", "merge"]).expect(0).vars();
    let flags = [&vars["opened"]["made"], &vars["cleaned"]["removed"], &vars["refreshed"]["moved"]];
    assert_eq!(flags, [&Value::Bool(true); 3]);
    assert_eq!(sandbox.sh("ls; git branch; git status --porcelain"), "README.md\nnew\n* trunk");
}
