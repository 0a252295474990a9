//! `kill -9` just before and just after each git command that changes something.

use std::fs::File;

use crate::support::{Output, Sandbox};

/// Stands in for `git`. It kills `wf` once before and once after each distinct action.
const KILLER: &str = r#"#!/bin/sh
PATH=${PATH#*:}
verb() { while [ "$1" = -c ] || [ "$1" = --git-dir ]; do shift 2; done; action="$1 $2"; }
strike() {
    mkdir "$OUTSIDE/once-$1-$key" 2>/dev/null || return 0
    echo "$1 ${action% *}" >> "$OUTSIDE/kills"; kill -9 "$(cat "$OUTSIDE/pid")"; exit 1
}
[ -z "$SPARED" ] || exec git "$@"
# The local forge opens a pull request by writing a file.
action="open $1" key=open
for pull in "$OUTSIDE"/*.git/wf-pulls/1.json; do [ ! -e "$pull" ] || strike after; done
verb "$@"
case "$action" in
    "update-ref refs/wf/"*) exec git "$@" ;;
    "fetch "* | "push "* | "reset "* | "branch "* | "rebase "* | "commit "* | "commit-tree "* | "merge "* | "update-ref "*) ;;
    *) exec git "$@" ;;
esac
case "$action" in
    "commit-tree "* | "update-ref "* | "reset "*) key="$action" ;;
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
    /// Runs `wf`, and resumes it after each kill. Every one of `verbs` must have been hit.
    pub fn wf_with_kills(&self, args: &[&str], verbs: &[&str]) -> Output {
        self.write_executable("../outside/bin/git", KILLER);
        let wf = |args: &[&str]| {
            let line = r#"echo $$ > "$OUTSIDE/pid"; PATH="$OUTSIDE/bin:$PATH" exec "$@""#;
            let mut command = self.command("sh");
            command.args(["-c", line, "sh", env!("CARGO_BIN_EXE_wf"), "--json"]).args(args);
            // A pipe would stay open for as long as any child of the killed process lives.
            let [out, err] =
                ["out", "err"].map(|name| File::create(self.outside.join(name)).unwrap());
            let code = command.stdout(out).stderr(err).status().unwrap().code().unwrap_or(-1);
            Output { code, stdout: self.read_outside("out"), stderr: self.read_outside("err") }
        };
        let mut output = wf(args);
        for _ in 0..200 {
            if output.code == -1 {
                output = wf(&["resume"]);
            }
        }
        let kills = self.read_outside("kills");
        for kill in
            verbs.iter().flat_map(|verb| [format!("before {verb}"), format!("after {verb}")])
        {
            assert!(kills.lines().any(|line| line == kill), "no {kill:?} in {kills}\n{output:#?}");
        }
        output
    }
}
