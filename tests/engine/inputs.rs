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
