use crate::scenarios::{GOOD, scenario};

#[test]
fn true_assertions_pass() {
    scenario(&[
        r#"step "agent/critic" result="{grade: poor}""#,
        r#"answer "yes" text="Shorter.""#,
        GOOD,
        r#"path "draft" "doubt" "draft" "kept""#,
        r#"visits "doubt" "kept"; avoids "dropped"; calls "agent" times=4; calls "run" with="touch""#,
        r#"prompt "agent/poet" nth=1 contains="Your role: poet" lacks="Shorter.""#,
        r#"prompt "agent/poet" nth=2 contains="Shorter.""#,
        r#"holds "mark.grade == 'good' && size(mark.notes) == 0""#,
        r#"end "success" state="kept" message="Kept""#,
    ])
    .expect(0);
}

#[test]
fn a_false_assertion_points_at_its_line_and_says_what_happened() {
    for (line, said) in [
        (r#"path "draft" "doubt""#, "the run entered `kept`"),
        (r#"path "draft""#, "went on to `kept`"),
        (r#"path "draft" "kept" "kept""#, "stopped before `kept`"),
        (r#"visits "kept" "draft""#, "`draft` was not entered at this point"),
        (r#"avoids "kept""#, "`kept` was entered"),
        (r#"calls "agent" times=1"#, "there were 2"),
        (r#"calls "ask""#, "there were 0"),
        (r#"prompt "agent/poet" contains="snow""#, "Write of rain."),
        (r#"prompt "agent/poet" lacks="Write""#, "Write of rain."),
        (r#"prompt "ask" lacks="snow""#, "no such call"),
        (r#"holds "topic == 'snow'""#, r#"topic = "rain""#),
        (r#"end "failure""#, "`success` in `kept`"),
        (r#"end "success" state="dropped""#, "`success` in `kept`"),
        (r#"end "success" message="Lost""#, "Kept."),
        (r#"end "success" question="Again""#, "Kept."),
    ] {
        scenario(&[GOOD, line]).expect(1).says("poem.test.kdl:3:").says(said);
    }
}

#[test]
fn a_scenario_that_could_not_fail_is_refused() {
    for (line, said) in [
        ("", "asserts nothing"),
        (r#"avoids "dobut""#, "did you mean `doubt`?"),
        (r#"calls "agent/peot" times=0"#, "did you mean `agent/poet`?"),
        (r#"calls "agent" state="doubt" times=0"#, "has the state `doubt`"),
        (r#"prompt "agent""#, "needs `contains` or `lacks`"),
        (r#"prompt "agent" contains="""#, "tests nothing"),
        (r#"holds "topik == ''""#, "did you mean `topic`?"),
    ] {
        scenario(&[GOOD, line]).expect(2).says(said);
    }
}

#[test]
fn a_run_that_does_not_end_passes_only_if_that_is_asserted() {
    let (fails, dies) = (r#"step "run" exit=1"#, r#"step "run" outcome="error" message="Gone.""#);
    scenario(&[fails, r#"avoids "kept""#]).expect(1).says("`waiting` in `doubt`");
    scenario(&[fails, r#"end "waiting" question="Again?""#]).expect(0);
    scenario(&[dies, r#"avoids "kept""#]).expect(1).says("`interrupted` in `draft`");
    scenario(&[dies, r#"end "interrupted" message="Gone.""#]).expect(0);
}
