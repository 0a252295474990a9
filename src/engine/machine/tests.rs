use super::*;
use crate::language::check;
use crate::language::spec::{Files, Pinned};

const SPEC: &str = r#"workflow "sample" format=1 start="a"
    state "a" {
        sh "true" into="x"
        on "done" "fail" goto="b"
        on "timeout" max=1 goto="a"
    }
    state "b" { end "success" }"#;

fn checked(spec: &str) -> check::Checked {
    let files = Pinned::from([("flow.kdl".into(), spec.into())]);
    check::check("flow.kdl", Files::Pinned(&files)).0.unwrap()
}

fn exited(stdout: &str) -> Reply {
    Reply::exited(0, stdout, "", String::new())
}

#[test]
fn a_late_reply_is_recorded_and_changes_nothing() {
    let workflow = checked(SPEC);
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

#[test]
fn a_task_is_confined_unless_its_step_gives_a_reason() {
    let is_unconfined = |action| match serde_json::from_value(action).unwrap() {
        Action::Agent(call) => call.unconfined,
        Action::Command(call) => call.unconfined,
        other => panic!("{other:?}"),
    };
    for (step, kind) in
        [(r#"agent "r" text="Go.""#, "agent"), (r#"sh "true" expect="any""#, "command")]
    {
        for key in ["", r#"unconfined="Docker.""#] {
            let spec = format!(
                r#"workflow "w" format=1 start="a"; role "r"; state "a" {{ {step} {key}; end "success" }}"#
            );
            let workflow = checked(&spec);
            let mut machine = Machine::new(&workflow, "r", BTreeMap::new());
            let tasks = machine.transition(&workflow, Input::Proceed).tasks;
            let mut stored = serde_json::to_value(&tasks[0].action).unwrap();
            assert_eq!(is_unconfined(stored.clone()), !key.is_empty());
            // Runs that an earlier release stored lack the field.
            stored[kind].as_object_mut().unwrap().remove("unconfined").unwrap();
            assert!(!is_unconfined(stored));
        }
    }
}
