use crate::brief::{brief, parked, prompt_of, scripted};
use crate::support::{assert_has, assert_lacks};

#[test]
fn lessons_accumulate_from_any_step_apart_from_the_brief_and_the_answer() {
    let spec = r#"
        role "prose"
        role "json"
        role "last"
        state "a" {
            agent "prose" text="Go."
            each "n" in="[1]" into="verdicts" { agent "json" text="Go." output="verdict"; }
            agent "last" text="Go."
            on "done" goto="ok"
        }"#;
    let sandbox = scripted(spec, r#"wf lessons --add "Said by $WF_ROLE."; answer '{"ok": true}'"#);
    assert_eq!(sandbox.vars()["verdicts"], serde_json::json!([{"ok": true}]));
    assert_lacks(&prompt_of(&sandbox, "prose"), &["# Lessons"]);
    let list = "- Said by prose. (prose, transcript:1)\n- Said by json. (json, transcript:2)\n";
    assert_has(&prompt_of(&sandbox, "last"), &["# Lessons", list]);
    assert_lacks(&brief(&sandbox).to_string(), &["Said"]);
    sandbox.wf(&["lessons"]).expect(0).says(list);
}

#[test]
fn lessons_past_a_limit_are_refused_whole() {
    let sandbox = parked(
        r#"wf lessons --add short --add "$(printf %01001d 0)"; note $?
        wf lessons $(seq -f --add=%g 21); note $?"#,
    );
    assert_eq!(sandbox.trace(), "2,2");
    sandbox.wf(&["lessons", "--add", "x"]).expect(2).says("inside an agent step");
    sandbox.wf(&["lessons"]).expect(0).says("no lessons");
}

#[test]
fn a_prompt_holds_the_newest_lessons_that_fit() {
    let sandbox =
        parked(r#"for n in $(seq 20); do wf lessons --add "no.$n $(printf %0980d 0)"; done"#);
    sandbox.wf(&["answer", "r", "yes"]).expect(0);
    assert_has(&prompt_of(&sandbox, "second"), &["5 older lessons", "no.6 ", "no.20 "]);
    assert_lacks(&prompt_of(&sandbox, "second"), &["no.5 "]);
}
