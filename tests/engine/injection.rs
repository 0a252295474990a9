//! Text from people and agents stays text.

use crate::engine::commands::steps;

const AWKWARD: &str =
    "-n 'one' \"two\" $(touch ran) `touch ran`; touch ran\n{{run.id}} {{#if x}} <&> \\n * 中";

#[test]
fn a_task_and_an_agents_answer_stay_text_everywhere() {
    let sandbox = steps(
        r#"input "task" type="string"; role "echo""#,
        r#"agent "echo" text="{{task}}" into="said"
        run "printf" "[%s]" "{{said}}" "{{task}}" into="arguments"
        sh "printf %s \"$TEXT\"" into="variable" { env TEXT="{{said}}" }
        sh "cat" stdin="{{said}}" into="piped"
        write "note" text="{{said}}"
        brief open="{{said}}"
        git "commit" message="{{said}}""#,
    );
    sandbox.write_outside("awkward", AWKWARD);
    sandbox.agent("cat $OUTSIDE/awkward");
    let summary = sandbox.run(&["--set", &format!("task={AWKWARD}")]).expect(0).json();
    let vars = &summary["vars"];
    assert_eq!(vars["arguments"]["stdout"], format!("[{AWKWARD}][{AWKWARD}]"));
    assert_eq!(
        [&vars["variable"]["stdout"], &vars["piped"]["stdout"], &summary["brief"]["open"]],
        [AWKWARD; 3]
    );
    assert_eq!([sandbox.read("note"), sandbox.git(&["log", "-1", "--format=%B"])], [AWKWARD; 2]);
    assert!(sandbox.read_outside("prompt").contains(AWKWARD));
    assert!(!sandbox.exists("ran"));
}

#[test]
fn a_templated_path_cannot_leave_the_work_tree() {
    let uses = [
        r#"write "{{name}}" text="changed""#,
        r#"read "{{name}}" into="x""#,
        r#"git "diff" from="'HEAD'" save="{{name}}" into="x""#,
    ];
    for step in uses {
        let sandbox = steps(r#"input "name" type="string""#, &format!("{step}; sh \"true\""));
        let target = sandbox.write_outside("target", "private");
        std::os::unix::fs::symlink(&sandbox.outside, sandbox.repo.join("link")).unwrap();
        for name in
            ["../outside/target", "a/../../outside/target", &target, "link/target", ".git/config"]
        {
            let set = format!("name={name}");
            let stop =
                sandbox.wf(&["run", "../outside/flow.kdl", "--json", "--set", &set]).expect(4);
            assert!(stop.vars()["x"].is_null(), "{step} {name}");
        }
        assert_eq!(sandbox.read_outside("target"), "private");
    }
}

#[test]
fn a_revision_that_looks_like_an_option_is_only_an_unknown_revision() {
    let sandbox =
        steps(r#"input "rev" type="string""#, r#"git "diff" from="rev" into="x"; sh "true""#);
    sandbox.run(&["--set", "rev=--output=written"]).expect(4).says("--output=written");
    assert!(!sandbox.exists("written"));
}
