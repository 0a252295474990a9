//! Search, lessons, `wf status` and `wf log` show a role nothing that it hides.

use crate::brief::{prompt_of, scripted};
use crate::support::{assert_has, assert_lacks};

const SCRIPT: &str = r#"case $WF_ROLE in
    viewer) wf search said > "$OUTSIDE/found"; wf lessons > "$OUTSIDE/listed";;
    *) wf lessons --add "learnt by $WF_ROLE"; echo "said by $WF_ROLE";;
    esac"#;

/// Whether `viewer`, which runs after these steps, learns anything of `other`.
fn sees_other(declarations: &str, steps: &str) -> bool {
    let spec = format!(
        r#"var "secret" type="string" default="s"
        {declarations}
        state "a" {{ {steps}; agent "viewer" text="Look."; on "done" goto="ok"; }}"#
    );
    let sandbox = scripted(&spec, SCRIPT);
    sandbox.write_outside(
        "inner.kdl",
        r#"workflow "inner" format=1 start="a"
        input "given" type="string" default=""
        role "other"
        state "a" { agent "other" text="{{given}}" into="it"; end "success" value="it"; }"#,
    );
    sandbox.run(&[]).expect(0);
    prompt_of(&sandbox, "other");
    let seen = [
        sandbox.read_outside("found"),
        sandbox.read_outside("listed"),
        prompt_of(&sandbox, "viewer"),
    ]
    .map(|text| text.contains("by other"));
    assert!(seen == [seen[0]; 3], "search, lessons and the prompt disagree: {seen:?}");
    seen[0]
}

#[test]
fn a_step_that_read_a_hidden_value_or_feeds_one_is_not_seen() {
    let declarations = r#"role "viewer" { hides "secret"; }
        role "other"
        role "middle"
        let "alias" value="secret""#;
    for steps in [
        r#"agent "other" text="{{secret}}""#,
        r#"agent "other" text="{{alias}}""#,
        r#"each "n" in="[secret]" { agent "other" text="{{n}}"; }"#,
        r#"agent "other" text="Go." into="secret""#,
        r#"agent "other" text="Go." into="it"; set "secret" to="it""#,
        r#"each "n" in="[1]" into="all" { agent "other" text="Go."; }; set "secret" to="all[0]""#,
        r#"call "inner.kdl" into="secret""#,
        r#"call "inner.kdl" { with "given" value="secret"; }"#,
        // It was given the lesson of a step that read the value.
        r#"agent "middle" text="{{secret}}"; agent "other" text="Go.""#,
    ] {
        assert!(!sees_other(declarations, steps), "{steps}");
    }
    assert!(sees_other(declarations, r#"agent "other" text="Go." into="it""#));
    let released = format!("{declarations}\nvar \"it\" type=\"string\"");
    assert!(sees_other(&released, r#"set "it" to="secret"; agent "other" text="{{it}}""#));
    assert!(sees_other(declarations, r#"call "inner.kdl""#));
}

#[test]
fn a_step_that_could_reach_hidden_files_is_not_seen() {
    let sees = |other: &str, steps: &str| {
        sees_other(
            &format!("role \"viewer\" {{ hides-files \"notes/*\"; }}\nrole \"other\" {other}"),
            steps,
        )
    };
    let (step, same) = (r#"agent "other" text="Go." into="it""#, r#"{ hides-files "notes/*"; }"#);
    assert!(sees(same, step));
    assert!(!sees("", step));
    assert!(!sees(r#"{ hides-files "notes/*"; writes "notes/a"; }"#, step));
    assert!(!sees(same, &format!(r#"{step}; write "notes/a" text="{{{{it}}}}""#)));
}

#[test]
fn an_answer_that_goes_into_a_hidden_value_is_not_found() {
    let spec = r#"role "viewer" { hides "reply"; }
        state "a" { ask "Well?" into="reply" { choice "yes"; }; on "yes" goto="b"; }
        state "b" { agent "viewer" text="Look."; on "done" goto="ok"; }"#;
    let sandbox = scripted(spec, SCRIPT);
    sandbox.run(&[]).expect(3);
    sandbox.wf(&["answer", "r", "yes", "--text", "I said so."]).expect(0);
    assert_eq!(sandbox.read_outside("found"), "Nothing was found.\n");
    sandbox.wf(&["search", "said"]).expect(0).says("comment:1");
}

#[test]
fn status_and_log_show_values_and_messages_only_to_a_role_that_hides_nothing() {
    let spec = r#"role "viewer" { hides "secret"; }
        role "other"
        state "a" { sh "echo classified; exit 1" into="secret"; on "done" "fail" goto="b"; }
        state "b" { agent "other" text="Go."; agent "viewer" text="Go."; on "done" goto="ok"; }"#;
    let script = r#"for command in status log; do wf $command --json | tee "$OUTSIDE/$WF_ROLE-$command"; done
        (unset WF_KEY; wf status --json > "$OUTSIDE/keyless")
        wf search classified > "$OUTSIDE/found""#;
    let sandbox = scripted(spec, script);
    sandbox.run(&[]).expect(0);
    for name in ["other-status", "other-log"] {
        assert_has(&sandbox.read_outside(name), &["classified"]);
    }
    for name in ["viewer-status", "viewer-log", "keyless"] {
        assert_has(&sandbox.read_outside(name), &[r#""state":"b""#]);
        assert_lacks(&sandbox.read_outside(name), &["classified"]);
    }
    assert_eq!(sandbox.read_outside("found"), "Nothing was found.\n");
}

#[test]
fn only_a_role_that_remembers_gets_the_lessons_of_its_own_filed_answers() {
    let files = r#"{ hides-files "notes/*" }"#;
    let filed = r#"agent "other" text="Go." into="it"; write "log" text="{{it}}""#;
    let roles = format!("role viewer remembers=#true {files}; role other like=viewer");
    assert!(!sees_other(&roles, filed));
    for (key, remembers) in [("remembers=#true", true), ("", false)] {
        let spec = format!(
            r#"role other {key} {files}
            state "a" {{ {filed}; agent "other" text="Again."; on "done" goto="ok" }}"#
        );
        let sandbox = scripted(&spec, SCRIPT);
        sandbox.run(&[]).expect(0);
        assert_eq!(prompt_of(&sandbox, "other").contains("learnt by other"), remembers);
    }
}
