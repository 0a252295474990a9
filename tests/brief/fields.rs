use nix::sys::signal::Signal;

use crate::brief::{TWO_STEPS, brief, parked, prompt_of, scripted};
use crate::support::harness::Sandbox;

const FIELDS: [&str; 7] =
    ["goal", "done", "open", "clarifications", "user_constraints", "decisions", "current_focus"];

fn set(sandbox: &Sandbox, pairs: impl IntoIterator<Item = String>) -> String {
    let args: Vec<String> = pairs.into_iter().map(|pair| format!("--set={pair}")).collect();
    let args: Vec<&str> = ["brief"].into_iter().chain(args.iter().map(String::as_str)).collect();
    sandbox.wf(&args).expect(0).stdout
}

#[test]
fn the_brief_has_seven_fields_in_a_fixed_order() {
    let sandbox = parked("");
    let shown = set(&sandbox, FIELDS.iter().rev().map(|field| format!("{field}=*text*")));
    let sections = FIELDS.map(|field| format!("## {field}\n\n*text*")).join("\n\n");
    assert_eq!(shown, format!("# Mission Brief\n\n{sections}\n"));
    sandbox.wf(&["brief", "--set", "goal=new", "--set", "gaol=x"]).expect(2).says("`goal`");
    assert_eq!(brief(&sandbox)["goal"], "*text*");
}

#[test]
fn the_filled_fields_head_the_prompt_as_they_stand_when_the_step_starts() {
    let sandbox = parked("");
    set(&sandbox, ["open=the rest".into()]);
    sandbox.wf(&["answer", "r", "yes"]).expect(0);
    assert!(prompt_of(&sandbox, "first").starts_with("# Your role: first"));
    let start = "# Mission Brief\n\n## open\n\nthe rest\n\n# Your role: second";
    assert!(prompt_of(&sandbox, "second").starts_with(start));
}

#[test]
fn the_goal_is_the_request_word_for_word_before_the_first_step() {
    let sandbox = scripted("", "");
    sandbox.write_outside(
        "flow.kdl",
        r#"workflow "w" format=1 start="a" goal="task"
        input "task" type="string"
        role "first"
        state "a" { agent "first" text="Go."; end "success"; }"#,
    );
    let request = "  修正して: {{x}} <b> $(id)\n\n- a=b";
    sandbox.run(&["--set", &format!("task={request}")]).expect(0);
    assert_eq!(brief(&sandbox)["goal"], request);
    assert!(
        prompt_of(&sandbox, "first")
            .starts_with(&format!("# Mission Brief\n\n## goal\n\n{request}"))
    );
}

#[test]
fn an_update_replaces_only_what_it_names_and_an_empty_text_clears() {
    let sandbox = parked("");
    set(&sandbox, FIELDS.map(|field| format!("{field}=old")));
    set(&sandbox, ["done=new".into(), "open=".into()]);
    let now = brief(&sandbox);
    assert_eq!([&now["goal"], &now["done"], &now["open"]], ["old", "new", ""]);
    assert_eq!(set(&sandbox, FIELDS.map(|field| format!("{field}="))), "");
}

#[test]
fn a_field_is_cut_after_2000_characters_and_only_once() {
    let (sandbox, full) = (parked(""), "𠮷".repeat(2000));
    let cut = format!("{full}…[truncated]");
    set(&sandbox, [format!("goal={full}"), format!("done={full}!")]);
    set(&sandbox, [format!("open={cut}")]);
    let now = brief(&sandbox);
    assert_eq!([&now["goal"], &now["done"], &now["open"]], [&full, &cut, &cut]);
}

#[test]
fn a_field_that_appending_fills_gives_up_its_oldest_lines() {
    let append = |n| format!("brief decisions=\"{n} {}\" append=#true\n", "é".repeat(600));
    let steps: String = (1..=6).map(append).collect();
    let sandbox = Sandbox::with(&format!("state \"a\" {{\n{steps}on \"done\" goto=\"ok\"\n}}"));
    sandbox.run(&[]).expect(0);
    let text = brief(&sandbox)["decisions"].as_str().unwrap().replace('é', "");
    assert_eq!(text, "…[truncated]\n4 \n5 \n6 ");
}

#[test]
fn the_brief_outlives_a_crash_a_resume_a_question_and_a_comment() {
    let sandbox = scripted(TWO_STEPS, "if first try; then wf brief --set done=half; hold; fi");
    sandbox.held_run().stop(Signal::SIGKILL);
    sandbox.resume().expect(3);
    sandbox.wf(&["comment", "Hurry."]).expect(0);
    sandbox.wf(&["answer", "r", "yes"]).expect(0);
    assert!(prompt_of(&sandbox, "second").contains("## done\n\nhalf"));

    sandbox.wf(&["run", "../outside/flow.kdl", "--agent", "cmd:true"]).expect(3);
    assert_eq!(brief(&sandbox)["done"], "");
    sandbox.wf(&["brief", "r"]).expect(0).says("half");
}

#[test]
fn edits_of_different_fields_all_survive_while_the_run_is_going() {
    let sandbox = scripted(TWO_STEPS, "hold; wf brief --set goal=goal");
    let mut run = sandbox.held_run();
    let edit =
        |field| sandbox.spawn(sandbox.wf_command(&["brief", &format!("--set={field}={field}")]));
    let edits: Vec<_> = FIELDS[1..].iter().map(edit).collect();
    edits.into_iter().for_each(|mut edit| drop(edit.finish().expect(0)));
    sandbox.release();
    let after = run.finish().expect(3).json();
    assert_eq!(FIELDS.map(|field| after["brief"][field].as_str().unwrap()), FIELDS);
}
