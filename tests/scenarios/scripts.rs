use crate::scenarios::{GOOD, poem, scenario};

const KEPT: &str = r#"end "success""#;

#[test]
fn an_agent_with_output_and_no_script_fails() {
    scenario(&[KEPT]).expect(1).says("needs a scripted `result`");
}

#[test]
fn a_result_that_the_step_could_not_give_fails_at_its_line() {
    for (line, said) in [
        (r#"step "agent/critic" result="{grade: god}""#, "did you mean `good`?"),
        (r#"step "agent/critic" result="{}""#, "`grade` must be given"),
        (r#"step "agent/critic" result="{grade: good, note: []}""#, "did you mean `notes`?"),
        (r#"step "agent/critic" result="{grade: good, notes: 3}""#, "expected `list<string>`"),
        (r#"step "agent/critic" result="{grade: ""#, "neither JSON nor YAML"),
        (r#"step "agent/poet" outcome="fail""#, "cannot end in `fail`"),
        (r#"step "agent/poet" outcome="timeout""#, "cannot end in `timeout`"),
        (r#"step "run" outcome="violation""#, "cannot end in `violation`"),
        (r#"step "run" outcome="done" exit=3"#, "it ends in `fail`"),
        (r#"step "run" resumable=#true"#, "does not apply"),
        (r#"step "run" exit=1; answer "maybe""#, "no choice `maybe`"),
    ] {
        scenario(&[line, KEPT]).expect(1).says("poem.test.kdl:2:").says(said);
    }
}

#[test]
fn a_result_that_is_not_used_up_fails() {
    scenario(&[GOOD, r#"answer "no""#, KEPT]).expect(1).says("poem.test.kdl:3:").says("never used");
    scenario(&[&format!("{GOOD} times=2"), KEPT]).expect(1).says("used 1 of 2 times");
    let sandbox = poem();
    sandbox.write(
        "poem.test.kdl",
        format!("defaults {{\n{GOOD}\nanswer \"no\"\n}}\nscenario \"it\" {{ {KEPT} }}"),
    );
    sandbox.wf(&["test"]).expect(1).says("poem.test.kdl:3:").says("no scenario used");
}

#[test]
fn a_scenario_cannot_loop_for_ever() {
    scenario(&[r#"step "run" exit=1 times="always""#, r#"answer "yes" times="always""#, KEPT])
        .expect(1)
        .says("still going after 10000 steps");
}

#[test]
fn counted_results_come_before_standing_ones_and_after_lets_steps_by() {
    scenario(&[
        r#"step "run" exit=1 times="always""#,
        r#"step "run" exit=0 after=2"#,
        r#"answer "yes" times=2"#,
        GOOD,
        r#"calls "run" times=3"#,
        KEPT,
    ])
    .expect(0);
}

#[test]
fn fragments_that_multiply_are_refused() {
    let levels: String = (1..40)
        .map(|n| format!("fragment \"f{n}\" {{ use \"f{0}\" \"f{0}\" }}\n", n - 1))
        .collect();
    let sandbox = poem();
    sandbox.write(
        "poem.test.kdl",
        format!("fragment \"f0\" {{ {KEPT} }}\n{levels}scenario \"it\" {{ use \"f39\" }}"),
    );
    sandbox.wf(&["test"]).expect(2).says("more than 2000 lines");
}

#[test]
fn a_computed_result_reads_the_values_of_the_moment_and_outranks_written_fields() {
    scenario(&[
        r#"step "agent/poet" computed="'Of ' + topic""#,
        r#"step "run" computed="{stdout: topic + '!'}""#,
        r#"step "agent/critic" result="{grade: good, notes: [old]}" computed="{notes: [spelling.stdout]}""#,
        r#"holds "mark.notes == ['rain!']" "mark.grade == 'good'""#,
    ])
    .expect(0);
}

#[test]
fn a_computed_result_is_checked_like_a_written_one() {
    for (keys, code, said) in [
        (r#"computed="topik""#, 2, "did you mean `topic`?"),
        (r#"computed="{grade: topic}""#, 1, "the result is not a"),
        (r#"computed="mark""#, 1, "cannot be evaluated"),
        (r#"computed="topic" result="{grade: good}""#, 1, "both are records"),
        (r#"computed="topic" outcome="error""#, 1, "does not apply to a fault"),
    ] {
        let line = format!(r#"step "agent/critic" {keys}"#);
        scenario(&[&line, KEPT]).expect(code).says("poem.test.kdl:2:").says(said);
    }
}
