//! Which items start, and when each may move on.

use serde_json::json;

use super::{ASK, BOTH, LAND, queued};

const BACK: &str = "state next { on done goto=a }";

#[test]
fn items_work_side_by_side_and_each_has_its_own_files() {
    let agent = "echo $job > $job; touch $OUTSIDE/at-$job; await at-x; await at-y; note $(ls)
        [ $job = x ] || await landed-x";
    let sandbox = queued(BOTH, agent, LAND);
    sandbox.spawn(sandbox.run_command(&[])).finish().expect(0);
    assert_eq!(sandbox.sh("sort $OUTSIDE/trace"), "README.md x\nREADME.md y");
    assert_eq!(sandbox.commits_on("main"), "y x Start");
    assert_eq!(sandbox.sh("cat x y; git status -s; git branch"), "x\ny\n* main");
    assert_eq!(sandbox.workspaces(), 0);
}

#[test]
fn the_list_is_evaluated_again_until_max_and_only_shared_variables_outlive_an_item() {
    let states = r#"var seen type="list<string>" shared=#true; var own type=int default=0
        state next { set own="own + 1" seen="seen + [job + string(own)]"; on done goto=a }"#;
    let sandbox = queued(r#"in="['n' + string(size(seen))]" max=3 parallel=2"#, "", states);
    let vars = sandbox.vars();
    assert_eq!((&vars["seen"], &vars["own"]), (&json!(["n01", "n11", "n21"]), &json!(0)));
}

#[test]
fn an_item_that_asks_holds_no_slot_and_answers_come_in_any_order() {
    let sandbox = queued(r#"in="['x', 'y', 'z']" max=9"#, "echo $job > mine", ASK);
    let stop = sandbox.run(&[]).expect(3).json();
    assert_eq!(sandbox.open_questions(), ["x", "y", "z"]);
    assert_eq!(stop["work_tree"], stop["questions"][0]["work_tree"]);
    let second = stop["questions"][1]["work_tree"].as_str().unwrap();
    assert_eq!(sandbox.read(&format!("{second}/mine")), "y\n");
    sandbox.write(&format!("{second}/mine"), "by hand");
    sandbox.wf(&["answer", "r", "take", "--about", "y"]).expect(3);
    sandbox.wf(&["answer", "r", "take", "--about", "z"]).expect(3);
    assert_eq!(sandbox.open_questions(), ["x"]);
    sandbox.wf(&["answer", "r", "take"]).expect(0);
    assert_eq!(sandbox.kept_file("y", "mine"), "by hand");
}

#[test]
fn one_item_at_a_time_is_in_a_serial_group_and_one_that_asks_keeps_nobody_out() {
    let states = r#"group Alone serial=#true
        state next group=Alone {
            sh ". $OUTSIDE/lib; note in; await left-y" like=script
            on done goto=last
            on fail goto="no"
        }
        state last {
            sh ". $OUTSIDE/lib; note out"
            ask "Take {{job}}?" about="{{job}}" { choice take }
            on take fail goto=a
        }"#;
    let sandbox = queued(BOTH, "[ $job = x ] || await trace", states);
    let mut run = sandbox.spawn(sandbox.run_command(&[]));
    crate::support::wait_until("both agents have ended", || {
        sandbox.trace() != "" && sandbox.logged("route", "to").matches("next").count() == 2
    });
    sandbox.write_outside("left-y", "");
    run.finish().expect(3);
    assert_eq!(sandbox.logged("state", "state").replace("work,", ""), "a,next,last,next,last");
    assert_eq!(sandbox.trace(), "in,out,in,out");
    assert_eq!(sandbox.open_questions(), ["x", "y"]);
}

#[test]
fn an_interruption_outranks_open_questions_and_a_resume_asks_them_again() {
    let sandbox = queued(BOTH, "[ $job = x ] || ! first try", ASK);
    sandbox.run(&[]).expect(4).says("y: `agent/author` ended in `error`");
    assert!(sandbox.open_questions().is_empty());
    sandbox.resume().expect(3);
    assert_eq!(sandbox.open_questions(), ["x", "y"]);
}

#[test]
fn items_that_are_tried_again_keep_to_parallel_and_are_logged_under_their_own_names() {
    let sandbox = queued(r#"in="['x', 'y']" max=9"#, "! first $job", BACK);
    sandbox.run(&[]).expect(4).says("x: `agent/author`").says("y: `agent/author`");
    sandbox.resume().expect(0);
    let (mut item, mut started) = (String::new(), Vec::new());
    for event in sandbox.events() {
        match event["kind"].as_str().unwrap() {
            "item" => item = event["name"].as_str().unwrap().into(),
            "started" => started.push(format!("{item} {}", event["step"].as_str().unwrap())),
            _ => {}
        }
    }
    assert_eq!(
        started[4..],
        ["x agent/author", "x queue/close", "y agent/author", "y queue/close"]
    );
}
