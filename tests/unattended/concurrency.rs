//! Many runs at once in one repository.

use std::process::Stdio;

use crate::support::{Output, Sandbox};

const RUNS: usize = 20;

const FLOW: &str = r#"workflow "one-of-many" format=1 start="work"
role "author" { writes "by-*" }
state "work" {
    git "worktree" path="trees/{{run.id}}" branch="{{run.id}}" from="'main'"
    agent "author" text="Leave a mark."
    git "commit" message="Work of {{run.id}}"
    on "done" goto="finished"
    on "fail" goto="stopped"
}
state "stopped" { end "failure" message="{{last.message}}" }
state "finished" { end "success" }
"#;

#[test]
fn twenty_runs_work_at_once_and_each_commits_its_own_file() {
    let sandbox = Sandbox::new();
    let flow = sandbox.write_outside("flow.kdl", FLOW);
    // No agent ends until all are at work.
    let script = format!(
        r#"touch "by-$WF_RUN" "$OUTSIDE/here-$WF_RUN"
        for _ in $(seq 240); do
            set -- "$OUTSIDE"/here-*; [ $# -lt {RUNS} ] || exit 0
            sleep 0.5
        done
        exit 1"#
    );
    let agent = format!("cmd:sh {}", sandbox.write_outside("agent.sh", script));
    let ids: Vec<String> = (0..RUNS).map(|number| format!("r{number}")).collect();
    let start = |id: &String| {
        let mut command = sandbox.wf_command(&["run", &flow, "--id", id, "--agent", &agent]);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let runs: Vec<_> = ids.iter().map(start).collect();
    let ends: Vec<Output> =
        runs.into_iter().map(|run| run.wait_with_output().unwrap().into()).collect();
    for (id, end) in ids.iter().zip(ends) {
        end.expect(0);
        let work = sandbox.git(&["log", "--format=%s", "--name-only", &format!("main..{id}")]);
        assert_eq!(work, format!("Work of {id}\n\nby-{id}"));
    }
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    sandbox.git(&["fsck", "--strict"]);
}
