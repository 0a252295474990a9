//! What is refused in and around a `queue`.

use crate::language::{Found, assert_found, errors};

const QUEUE: &str = r#"queue job in="[1, 2]" start=work max=2"#;

/// The state `a` has these steps, and items start at `work`.
fn spec(steps: &str, rest: &str) -> String {
    format!(
        r#"workflow w format=1 start=a
        var job type=int; var flag type=bool shared=#true; role maker {{ writes "**" }}
        state a {{ {steps}; on done goto=z }}
        state z {{ end success }}
        {rest}"#
    )
}

fn found(steps: &str, rest: &str) -> Vec<Found> {
    let callee = spec(QUEUE, "state work { on done goto=a }");
    errors(&[("w.kdl", &spec(steps, rest)), ("c.kdl", &callee)])
}

#[track_caller]
fn assert_codes(steps: &str, rest: &str, expected: &[&str]) {
    let found = found(steps, rest);
    let codes = Vec::from_iter(found.iter().map(|it| it.code));
    assert_eq!(codes, expected, "{steps}\n{rest}\n{found:#?}");
}

fn work(steps: &str) -> String {
    format!("state work {{ {steps}; on done goto=a }}")
}

#[test]
fn a_queue_needs_a_variable_of_its_own_another_state_and_a_state_to_stand_in() {
    let shared = found(r#"queue flag in="[true]" start=work max=1"#, &work("show x"));
    assert_found(&shared, &[("misplaced", "flag")]);
    assert_found(&found(&QUEUE.replace("work", "a"), ""), &[("invalid-value", "a")]);
    assert_codes(&QUEUE.replace(" max=2", ""), &work("show x"), &["missing-key"]);
    assert_codes(&format!(r#"each n in="[1]" {{ {QUEUE} }}"#), &work("show x"), &["misplaced"]);
    assert_codes(r#"each n in="[1]" parallel=2 { call c.kdl }"#, "", &["misplaced"]);
    let into = format!("var text type=string shared=#true\n{}", work("git snapshot into=text"));
    assert_found(&found(QUEUE, &into), &[("misplaced", "text")]);
}

#[test]
fn some_steps_are_only_for_items_and_some_are_not_for_them() {
    let clean = r#"sh x at="'HEAD'" clean=#true expect=any"#;
    assert_codes(QUEUE, &work(clean), &[]);
    assert_codes(QUEUE, &work("sh x clean=#true expect=any"), &["missing-key"]);
    for step in [clean, "git land", "git catch-up"] {
        assert_codes(step, "", &["misplaced"]);
    }
    for step in [
        "git cleanup",
        "git fast-forward",
        r#"git worktree path=p branch=b from="'HEAD'""#,
        "call c.kdl",
    ] {
        assert_codes(QUEUE, &work(step), &["misplaced"]);
    }
    let inner = work(&QUEUE.replace("work", "z"));
    assert_codes(QUEUE, &inner, &["misplaced"]);
}

#[test]
fn loops_within_an_item_and_around_the_queue_need_bounds_that_no_other_item_resets() {
    let looping = |bound: &str| {
        format!("state work {{ sh x; on fail {bound} goto=work; on done fail goto=a }}")
    };
    assert_codes(QUEUE, &looping("max=2"), &[]);
    assert_codes(QUEUE, &looping("when=flag"), &["unbounded-loop"]);
    assert_codes(QUEUE, &looping("max=2 per=flag"), &["unbounded-loop"]);
    let again = format!("{QUEUE}; on done when=flag goto=a");
    assert_codes(&again, &work("agent maker text=x"), &["unbounded-loop"]);
}

#[test]
fn a_requirement_holds_within_each_item_whatever_the_others_do_to_a_shared_variable() {
    let guarded = |steps: &str| {
        format!(
            r#"require tested from=work to="agent/maker" through="sh/*"
            var own type=bool default=#false
            {}"#,
            work(&format!("{steps}; agent maker text=x"))
        )
    };
    assert_codes(QUEUE, &guarded(r#"set own="true"; show x; sh x expect=any when=own"#), &[]);
    for steps in [
        r#"sh x expect=any when="job == 1""#,
        r#"set flag="true"; show x; sh x expect=any when=flag"#,
        // After a fault of the command, another item may change `flag` before the resume.
        r#"set flag="true"; sh x expect=any when=flag"#,
    ] {
        assert_codes(QUEUE, &guarded(steps), &["requirement-broken"]);
    }
}

#[test]
fn a_hidden_value_is_shown_neither_as_a_shared_variable_nor_as_an_item() {
    let judged = |text: &str| {
        let step = format!(r#"agent judge text="{{{{{text}}}}}""#);
        format!(
            r#"var marks type="list<int>" shared=#true; let next="job + 1"
            role judge {{ hides marks }}
            {}"#,
            work(&step)
        )
    };
    assert_codes(QUEUE, &judged("next"), &[]);
    assert_codes(QUEUE, &judged("#each marks}}x{{/each"), &["hidden-read"]);
    for text in ["job", "next"] {
        assert_codes(&QUEUE.replace("[1, 2]", "marks"), &judged(text), &["hidden-read"]);
    }
}
