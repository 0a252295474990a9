use crate::language::{Found, assert_found, errors};

fn yaml_errors(declarations: &str, steps: &str) -> Vec<Found> {
    let text = format!(
        "workflow: w\nformat: 1\nstart: s\n{declarations}\nstates:\n  s:\n    steps:\n{steps}\n      - end: success\n"
    );
    errors(&[("w.yaml", &text)])
}

#[test]
fn misspelt_keys_are_one_error_each_at_every_level() {
    let found = yaml_errors("inptus:\n  task: {tpye: string}\ngaol: task", "      - {wiat: 1s}");
    assert_found(
        &found,
        &[
            ("unknown-key", "inptus"),
            ("unknown-key", "tpye"),
            ("unknown-key", "gaol"),
            ("unknown-key", "wiat"),
        ],
    );
    assert_eq!(found[3].help, "did you mean `wait`?");
}

#[test]
fn a_repeated_key_is_an_error() {
    assert_found(&yaml_errors("start: s", ""), &[("duplicate", "start")]);
}

#[test]
fn an_expression_that_reads_as_a_tag_gets_the_hint_to_quote_it() {
    let found = yaml_errors("lets:\n  l:\n    value: !a && b", "");
    assert_found(&found, &[("syntax", "!")]);
    assert!(found[0].help.contains("quotes"));
}

#[test]
fn an_unquoted_template_gets_the_hint_to_quote_it() {
    let found = yaml_errors("", "      - wait: {{time}}");
    assert!(found[0].code == "syntax" && found[0].help.contains("quotes"), "{found:?}");
}

#[test]
fn scalars_stay_as_typed() {
    let declarations =
        "enums:\n  e: [on, no, 1.10]\nvars:\n  v: {type: list<e>, default: [on, no, 1.10]}";
    assert_found(&yaml_errors(declarations, ""), &[]);
}

#[test]
fn anchors_and_merge_keys_are_followed() {
    let declarations =
        "inputs:\n  a: &number {type: int, default: 1}\n  b: {<<: *number, default: two}";
    assert_found(&yaml_errors(declarations, ""), &[("type-mismatch", "two")]);
}

#[test]
fn aliases_that_multiply_are_refused() {
    let levels: String =
        (1..30).map(|n| format!("k{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    let found = errors(&[("w.yaml", &format!("k0: &a0 text\n{levels}"))]);
    assert_eq!(found.iter().map(|found| found.code).collect::<Vec<_>>(), ["limit"]);
}

#[test]
fn nesting_past_the_limit_is_refused() {
    for text in ["[".repeat(100_000), "- ".repeat(100_000)] {
        assert_eq!(
            errors(&[("w.yaml", &text)]).iter().map(|found| found.code).collect::<Vec<_>>(),
            ["limit"]
        );
    }
}

#[test]
fn a_mistake_inside_a_folded_scalar_is_pointed_at() {
    let declarations =
        "inputs:\n  n: {type: int}\nlets:\n  l:\n    value: >\n      n > 0 &&\n      nn < 3";
    assert_found(&yaml_errors(declarations, ""), &[("unknown-name", "nn")]);
}

#[test]
fn a_second_document_is_refused() {
    assert_eq!(errors(&[("w.yaml", "workflow: a\n---\nworkflow: b\n")])[0].code, "syntax");
}
