//! A mistake in an import, a pattern, a command or a group is shown where it was written.

use crate::language::{all, assert_found, errors, kdl_errors};
use crate::support::one_state;

fn states(text: &str) -> Vec<crate::language::Found> {
    errors(&[("w.kdl", &format!("workflow w format=1 start=a\n{text}\nstate z {{ end success }}"))])
}

#[test]
fn a_part_in_either_syntax_is_taken_in_once_with_its_own_files() {
    let main = one_state("import \"lib/a.kdl\" \"lib/b.yaml\"", "agent author text=\"{{n}}\"");
    let files = [
        ("w.kdl", main.as_str()),
        ("lib/a.kdl", "import b.yaml\nrole author prompt=author.md"),
        ("lib/b.yaml", "lets: {n: 1 + 1}"),
        ("lib/author.md", "Write."),
    ];
    assert_eq!(all(&files), []);
}

#[test]
fn a_bad_import_is_one_error() {
    for (part, expected) in [
        ("let n=\"1 + typo\"", ("unknown-name", "typo")),
        ("import part.kdl", ("recursion", "part.kdl")),
        ("import w.kdl", ("recursion", "w.kdl")),
        ("import gone.kdl", ("missing-file", "gone.kdl")),
        ("workflow other format=1 start=s", ("misplaced", "part.kdl")),
        ("let n=\"1\"; state s { end success }", ("duplicate", "s")),
        ("let n=\"1\"; drop state s", ("misplaced", "drop")),
    ] {
        let main = one_state("import part.kdl", "show \"{{n}}\"").replace("\"s\"", "s");
        assert_found(&errors(&[("w.kdl", &main), ("part.kdl", part)]), &[expected]);
    }
}

#[test]
fn a_mistake_in_a_pattern_is_reported_once_at_its_own_word() {
    let uses = "state a like=p { args n=\"1\"; on done goto=b }; state b like=p { args n=\"22\"; on done goto=z }";
    let pattern = |step| states(&format!("pattern p {{ param n; {step} }}\n{uses}"));
    assert_found(&pattern("show x when=\"$n + $n > typo\""), &[("unknown-name", "typo")]);
    assert_found(&pattern("show x when=$n"), &[("type-mismatch", "1"), ("type-mismatch", "22")]);
    assert_found(&pattern("sh \"rm -r $n/$HOME\" expect=any"), &[("misplaced", "$n")]);
    assert_found(&pattern("show \"$n in $stat costs $5\""), &[("unknown-name", "$stat")]);
}

#[test]
fn a_state_must_give_its_pattern_just_its_parameters() {
    for (state, expected) in [
        ("like=p", ("missing-key", "state a")),
        ("like=p { args nxt=z }", ("unknown-name", "nxt")),
        ("like=p { args next=nowhere }", ("unknown-name", "nowhere")),
        ("like=p { args next=\"\" }", ("missing-key", "on done")),
        ("like=q", ("unknown-name", "q")),
        ("{ args next=z }", ("missing-key", "args")),
    ] {
        let text = format!("pattern p {{ param next; on done goto=$next }}\nstate a {state}");
        assert_found(&states(&text), &[expected]);
    }
}

#[test]
fn a_command_carries_its_trust_and_no_other_step_gets_it() {
    let declarations = "role r; command c eval=said trust=\"It was read.\"";
    let steps = |sh| format!("agent r text=x into=said; {sh} expect=any");
    assert_found(&kdl_errors(declarations, &steps("sh like=c")), &[]);
    assert_found(&kdl_errors(declarations, &steps("sh like=d")), &[("unknown-name", "d")]);
    assert_found(&kdl_errors(declarations, &steps("sh eval=said")), &[("shell-injection", "said")]);
}

#[test]
fn a_role_is_like_an_earlier_one_with_what_that_hides() {
    let roles = "var secret type=int default=1; role a { hides secret }; role b like=a";
    assert_found(&kdl_errors(roles, "agent b text=\"{{secret}}\""), &[("hidden-read", "secret")]);
    assert_found(&kdl_errors("role a like=a", "agent a text=x"), &[("unknown-name", "a")]);
}

#[test]
fn a_conversation_is_followed_through_each_copy_of_a_pattern() {
    let found = states(
        r#"var secret type=int default=1; var s type=session?; role open; role blind { hides secret }
        pattern p { param text; agent open text=$text session=s }
        state a like=p { args text=Hello.; on done goto=b }
        state b like=p { args text="{{secret}}"; on done goto=c }
        state c { agent blind text=x continues=s; on done goto=z }"#,
    );
    assert_found(&found, &[("hidden-read", "secret")]);
}

#[test]
fn a_recorded_question_cannot_show_a_hidden_value() {
    let ask = |record| {
        states(&format!(
            "var secret type=int default=1; role r {{ hides secret }}
            state a {{ agent r text=x; ask \"{{{{secret}}}}?\" {{ choice go goto=z {record} }} }}"
        ))
    };
    assert_found(&ask(""), &[("hidden-read", "secret")]);
    assert_found(&ask("record=none"), &[]);
}

#[test]
fn a_mistake_in_a_group_is_named() {
    for (group, expected) in [
        ("start=nowhere", ("unknown-name", "nowhere")),
        ("within=other", ("unknown-name", "other")),
        ("within=g", ("recursion", "g")),
        ("{ on fial goto=z }", ("dead-route", "fial")),
        ("{ var e type=e }; enum e x y", ("missing-key", "var e")),
        ("{ keep { write f text=x mode=append } }", ("misplaced", "append")),
    ] {
        let text =
            format!("group g {group}\nstate a group=g {{ run x expect=any; on done goto=z }}");
        assert_found(&states(&text), &[expected]);
    }
    let member = |group| states(&format!("group Work\nstate a group={group} {{ on done goto=z }}"));
    assert_found(&member("work"), &[("unknown-name", "work")]);
    assert_found(&member("Elsewhere"), &[]);
}

#[test]
fn a_loop_that_starts_its_group_afresh_is_not_bounded_by_the_groups_counts() {
    let looping = |start| {
        states(&format!(
            "group g start={start}
            state a group=g {{ on done goto=b }}
            state b {{ run x; on fail max=2 goto=b; on done fail goto=z }}"
        ))
    };
    assert_found(&looping("a"), &[]);
    assert_found(&looping("b"), &[("unbounded-loop", "on fail max=2 goto=b")]);
}

#[test]
fn a_short_line_with_several_names_takes_no_other_key() {
    let found = kdl_errors("var a type=int; var b type=int", "set a=\"1\" b=\"2\" when=\"true\"");
    assert_found(&found, &[("misplaced", "when")]);
}

#[test]
fn a_duration_is_checked_and_a_workflow_may_keep_its_own_types_of_the_new_names() {
    let input =
        |default| kdl_errors(&format!("input d type=duration default={default}"), "wait \"{{d}}\"");
    assert_found(&input("\"1h 30m\""), &[]);
    assert_found(&input("soon"), &[("type-mismatch", "soon")]);
    let own = "enum session am pm; type duration is=int; input s type=session default=am; input d type=duration default=3";
    assert_found(&kdl_errors(own, "show \"{{s}}{{d}}\""), &[]);
}

#[test]
fn copies_past_the_limit_are_refused() {
    let pattern = format!("pattern p {{ show {}; on done goto=z }}\n", "x".repeat(100_000));
    let uses = |count| (0..count).map(|n| format!("state a{n} like=p\n")).collect::<String>();
    let is_refused =
        |count| states(&(pattern.clone() + &uses(count))).iter().any(|it| it.code == "limit");
    assert_eq!([is_refused(20), is_refused(21)], [false, true]);
}
