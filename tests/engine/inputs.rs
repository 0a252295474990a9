//! Inputs that have the right type and still cannot work.

use crate::support::harness::Sandbox;

#[test]
fn a_count_duration_or_pattern_that_cannot_work_is_refused_by_name_before_any_step() {
    let sandbox = Sandbox::with(
        r#"input "tries" type="int" default=1
        input "limit" type="string" default="1m"
        input "blocks" type="string" default="^test"
        role "maker" timeout="{{limit}}" retries="tries"
        state "a" {
            sh "touch begun" expect="any"
            agent "maker" text="Go."
            git "snapshot" undo="[]" since="'HEAD'" keep="blocks"
            end "success"
        }"#,
    );
    for (setting, name) in
        [("tries=-1", "`tries`"), ("limit=banana", "`limit`"), ("blocks=(", "`blocks`")]
    {
        sandbox.run(&["--set", setting]).expect(2).says(name);
        assert!(!sandbox.exists("begun") && !sandbox.exists(".git/wf/runs/r"));
    }
    sandbox.run(&[]).expect(0);
}

#[test]
fn the_folder_of_the_start_is_known_to_the_goal_and_after_an_answer_from_elsewhere() {
    let sandbox = Sandbox::new();
    sandbox.write("pkg/api/file", "");
    let spec = sandbox.write_outside(
        "flow.kdl",
        r#"workflow w format=1 start=a goal="'Goal <' + run.folder + '>'"
        state a { ask "Go on?" { choice yes goto=b } }
        state b { end success message="Began <{{run.folder}}>" }"#,
    );
    for (id, folder) in [("root", ""), ("below", "pkg/api/")] {
        let mut start = sandbox.wf_command(&["run", &spec, "--id", id]);
        crate::support::Output::of(start.current_dir(sandbox.repo.join(folder))).expect(3);
        sandbox.wf(&["brief", id]).says(&format!("Goal <{folder}>"));
        sandbox.wf(&["answer", id, "yes"]).expect(0).says(&format!("Began <{folder}>"));
    }
}
