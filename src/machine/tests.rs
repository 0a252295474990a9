use super::*;
use crate::check;
use crate::spec::Files;

const SPEC: &str = r#"workflow "sample" format=1 start="a"
    state "a" {
        sh "true" into="x"
        on "done" "fail" goto="b"
        on "timeout" max=1 goto="a"
    }
    state "b" { end "success" }"#;

fn exited(stdout: &str) -> Reply {
    Reply::exited(0, stdout, "", String::new())
}

#[test]
fn a_late_reply_is_recorded_and_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("flow.kdl"), SPEC).unwrap();
    let workflow = check::check("flow.kdl", Files::Disk(folder.path())).0.unwrap();
    let mut machine = Machine::new(&workflow, "r", BTreeMap::new());
    let stored = |machine: &Machine| serde_json::to_value(machine).unwrap();
    let is_ignored = |machine: &mut Machine, task| {
        let before = stored(machine);
        let output = machine.transition(&workflow, Input::Reply(task, exited("late")));
        assert_eq!(output.events, [Event::Late { task }]);
        assert!(output.tasks.is_empty());
        assert_eq!(stored(machine), before);
    };

    let first = machine.transition(&workflow, Input::Proceed).tasks[0].id;
    let timeout = Input::Reply(first, Reply::fault(Fault::Timeout, "too slow"));
    let second = machine.transition(&workflow, timeout).tasks[0].id;
    is_ignored(&mut machine, first);

    machine.transition(&workflow, Input::Reply(second, exited("in time")));
    assert_eq!(machine.values()["x"].field("stdout"), Some(&"in time".into()));
    assert!(matches!(machine.phase(), Phase::Ended { success: true, .. }));
    is_ignored(&mut machine, second);
}
