//! The manual's `ship.kdl`, from a task to a merge on the local forge.

use super::cloned;
use crate::support::harness::Sandbox;
use crate::support::{assert_has, code_blocks};

const INPUTS: [&str; 6] =
    ["--set", "task=Round the totals", "--set", "poll=10ms", "--set", "grace=0s"];

fn shipping(agent: &str) -> Sandbox {
    let sandbox = cloned("");
    sandbox.write_outside("flow.kdl", &code_blocks("docs/reference/pull-request.md", "kdl")[0]);
    sandbox.agent(&format!("export SPARED=1\n{agent}"));
    sandbox
}

impl Sandbox {
    /// Asserts this history on both sides, so many pull requests, and nothing left over.
    #[track_caller]
    fn assert_shipped(&self, history: &[&str], pulls: usize) {
        let subjects = self.on_remote("log --format=%s trunk");
        let subjects: Vec<&str> =
            subjects.lines().map(|it| it.split(" (#").next().unwrap()).collect();
        assert_eq!(subjects, history);
        assert_eq!(self.git(&["rev-parse", "HEAD"]), self.on_remote("rev-parse trunk"));
        assert_eq!(self.sh("ls $OUTSIDE/remote.git/wf-pulls/*.json").lines().count(), pulls);
        assert_eq!(self.remote_branches(), "trunk");
        assert_eq!(self.sh("git branch; git status --porcelain --ignored"), "* trunk");
    }
}

#[test]
fn a_task_is_merged_after_a_conflict_and_a_failed_check() {
    let sandbox = shipping(
        r#"case "$prompt" in
            *conflicts*) note "$(grep -c '^<<<<<<<' totals) marked"; echo both > totals ;;
            *"not rounded"*) note checked; echo rounded >> totals ;;
            *) echo ours > totals; theirs trunk totals theirs ;;
        esac"#,
    );
    sandbox.git(&["config", "wf.check", "grep -q rounded totals || { echo not rounded; exit 1; }"]);
    let output = sandbox.run(&INPUTS).expect(0);
    assert_has(output.json()["message"].as_str().unwrap(), &["Merged "]);
    assert_eq!(
        (sandbox.trace(), sandbox.read("totals")),
        ("1 marked,checked".into(), "both\nrounded\n".into())
    );
    sandbox.assert_shipped(&["Round the totals", "Theirs: totals", "Start"], 1);
}

#[test]
fn kills_around_every_action_leave_one_branch_one_pull_request_and_one_merge() {
    let sandbox = shipping("echo line >> totals; theirs trunk new 1");
    sandbox.program(
        "../outside/remote.git/hooks/post-receive",
        r#"cut -d' ' -f3 >> "$OUTSIDE/received""#,
    );
    let verbs = [
        "fetch",
        "branch",
        "reset",
        "commit",
        "rebase",
        "push",
        "commit-tree",
        "update-ref",
        "merge",
    ];
    sandbox.run_with_kills(&INPUTS, &verbs).expect(0);
    assert_has(&sandbox.read_outside("kills"), &["after open"]);
    sandbox.assert_shipped(&["Round the totals", "Theirs: new", "Start"], 1);
    assert_eq!(sandbox.read("totals"), "line\n");
    // Someone else's commit, and then the branch: pushed once, and deleted once.
    assert_eq!(
        sandbox.read_outside("received"),
        "refs/heads/trunk\nrefs/heads/wf/r\nrefs/heads/wf/r\n"
    );
}

#[test]
fn two_tasks_are_shipped_at_once() {
    let sandbox = shipping(r#"touch "by-$WF_RUN" "$OUTSIDE/$WF_RUN"; await one; await two"#);
    let runs = ["one", "two"].map(|id| {
        let mut command = super::concurrency::start(&sandbox, id);
        command.args(INPUTS);
        sandbox.spawn(command)
    });
    runs.into_iter().for_each(|mut run| drop(run.finish().expect(0)));
    sandbox.assert_shipped(&["Round the totals", "Round the totals", "Start"], 2);
    assert_eq!(sandbox.sh("ls"), "README.md\nby-one\nby-two");
}

#[test]
fn half_of_a_change_is_not_committed_and_build_output_does_not_stall() {
    let sandbox = shipping(
        r#"case "$prompt" in
            *"- src/lib/double.sh"*) note "ignored at $(git log -1 --format=%s)"; mv src/lib/double.sh src/twice.sh
                echo '. src/twice.sh # for the build' > src/main.sh; echo two > vendor/dep/dep.sh ;;
            *"- vendor/dep/dep.sh"*) note "nested at $(git log -1 --format=%s)"; echo one > vendor/dep/dep.sh
                mkdir build; cp src/*.sh build ;;
            *) mkdir -p src/lib; echo double > src/lib/double.sh; echo '. src/lib/double.sh' > src/main.sh ;;
        esac"#,
    );
    sandbox.write(".git/info/exclude", "lib/\nbuild/\n");
    sandbox.add_submodule();
    sandbox.git(&["push", "-q", "origin", "trunk"]);
    sandbox.run(&INPUTS).expect(0);
    assert_eq!(sandbox.trace(), "ignored at Add dep,nested at Add dep");
    assert_eq!(sandbox.read("src/twice.sh"), "double\n");
    sandbox.assert_shipped(&["Round the totals", "Add dep", "Start"], 1);
}
