//! What the person has saved reaches the next agent step.

use super::{parked, prompt_of, scripted};
use crate::support::{Output, assert_has, assert_lacks};

const REWRITES: &str = r#"
    role "first"
    role "second"
    role "third"
    state "a" { brief open="Earliest."; agent "first" text="One."; ask "Go on?" { choice "yes" }; on "yes" goto="b" }
    state "b" {
        brief open="Passing."
        brief open="Latest." done=""
        agent "second" text="Two."
        on "done" goto="c"
        on "error" max=1 goto="b"
        on "error" goto="no"
    }
    state "c" { brief open="Afterwards."; agent "third" text="Three."; on "done" goto="ok" }
"#;

#[test]
fn the_workflow_writes_below_a_saved_text_until_an_agent_has_answered_with_it() {
    let sandbox = scripted(REWRITES, r#"[ "$WF_ROLE" != second ] || ! first try"#);
    sandbox.run(&[]).expect(3);
    sandbox.wf(&["brief", "--set", "open=Mine.", "--set", "done=Mine too."]).expect(0);
    sandbox.wf(&["answer", "r", "yes"]).expect(0);
    let both = "## done\n\nMine too.\n\n## open\n\nMine.\n\nWritten since the person's edit:\nLatest.\n\n#";
    assert_has(&prompt_of(&sandbox, "second"), &[both]);
    assert_has(&prompt_of(&sandbox, "third"), &["## open\n\nAfterwards.\n\n#"]);
    assert_has(
        &sandbox.wf(&["log"]).stdout,
        &["Earliest.", "Mine.", "Passing.", "Latest.", "Afterwards."],
    );
}

#[test]
fn only_an_agent_that_was_given_a_saved_text_replaces_it() {
    let script = r#"[ "$WF_ROLE" = second ] || hold; wf brief --set "open=By $WF_ROLE.""#;
    let sandbox = scripted(super::TWO_STEPS, script);
    let mut run = sandbox.held_run();
    sandbox.wf(&["brief", "--set", "open=Mine."]).expect(0);
    sandbox.release();
    run.finish().expect(3);
    sandbox.wf(&["answer", "r", "yes"]).expect(0);
    assert_has(&prompt_of(&sandbox, "second"), &["Mine.", "By first."]);
    assert_eq!(sandbox.status()["brief"]["open"], "By second.");
}

#[test]
fn a_saved_text_comes_back_if_the_agent_that_replaced_it_fails() {
    let sandbox = parked(
        r#"[ "$WF_ROLE" = second ] && first try || exit 0; wf brief --set open=Theirs.; exit 1"#,
    );
    sandbox.wf(&["brief", "--set", "open=Mine."]).expect(0);
    sandbox.wf(&["answer", "r", "yes"]).expect(4);
    sandbox.resume().expect(0);
    assert_has(&prompt_of(&sandbox, "second"), &["Mine.", "Theirs."]);
}

#[test]
fn a_full_field_keeps_the_saved_text_and_the_log_has_what_was_cut_off() {
    let sandbox = scripted(&REWRITES.replace(r#"done="""#, r#"append=#true"#), "");
    sandbox.run(&[]).expect(3);
    let mine = format!("Start.\n{}", "x".repeat(1990));
    sandbox.wf(&["brief", "--set", &format!("open={mine} and the rest")]).expect(0);
    sandbox.wf(&["answer", "r", "yes"]).expect(0);
    assert_has(&prompt_of(&sandbox, "second"), &[&mine]);
    assert_has(&sandbox.wf(&["log"]).stdout, &["and the rest", "Latest."]);
}

#[test]
fn the_brief_of_a_run_that_has_ended_is_not_changed() {
    let sandbox = parked("");
    sandbox.wf(&["answer", "r", "yes"]).expect(0);
    sandbox.wf(&["brief", "--set", "open=Late."]).expect(2).says("has already ended");
    assert_lacks(&sandbox.wf(&["brief"]).stdout, &["Late."]);
}

#[test]
fn a_secret_that_is_learned_later_is_masked_in_what_was_saved() {
    let sandbox = scripted(REWRITES, "");
    sandbox.run(&[]).expect(3);
    sandbox
        .wf(&["brief", "--set", "open=Use s3cr3t-v4lue.", "--set", "goal=s3cr3t-v4lue"])
        .expect(0);
    let mut answer = sandbox.wf_command(&["answer", "r", "yes"]);
    Output::of(answer.env("SHOP_TOKEN", "s3cr3t-v4lue")).expect(0);
    let seen = prompt_of(&sandbox, "second") + &sandbox.wf(&["brief"]).expect(0).stdout;
    assert_has(&seen, &["Use [secret:SHOP_TOKEN]."]);
    assert_lacks(&seen, &["s3cr3t-v4lue"]);
}
