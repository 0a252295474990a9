use crate::language::{all, assert_found, errors, kdl_errors};
use crate::support::one_state;

#[test]
fn a_misspelt_key_is_one_error_that_names_the_right_key() {
    let found =
        kdl_errors("input \"task\" tpye=\"string\"", "run \"echo\" \"{{task}}\" expect=\"any\"");
    assert_found(&found, &[("unknown-key", "tpye")]);
    assert_eq!(found[0].help, "did you mean `type`?");
}

#[test]
fn a_misspelt_step_is_still_checked() {
    let found = kdl_errors("role \"r\"", "agnet \"r\" text=\"{{nothing}}\"");
    assert_found(&found, &[("unknown-key", "agnet"), ("unknown-name", "nothing")]);
}

#[test]
fn repeated_keys_and_declarations_are_errors() {
    let found =
        kdl_errors("input \"a\" type=\"int\" default=1 default=2\nvar \"a\" type=\"int\"", "");
    assert_found(&found, &[("duplicate", "default"), ("duplicate", "\"a\"")]);
}

#[test]
fn a_key_written_as_a_child_is_explained() {
    let found = kdl_errors("role \"r\" { timeout \"10m\" }", "");
    assert_found(&found, &[("unknown-key", "timeout")]);
    assert!(found[0].help.contains("timeout=…"));
}

#[test]
fn bare_words_that_need_quotes_or_a_hash_are_named_and_the_rest_is_checked() {
    let found = kdl_errors(
        "role \"r\" timeout=10m { writes src/** }\nvar \"v\" type=\"bool\" default=true",
        "set \"w\" to=\"1\"",
    );
    assert_found(
        &found,
        &[("syntax", "10m"), ("syntax", "src/**"), ("syntax", "true"), ("unknown-name", "\"w\"")],
    );
    assert_eq!([&found[0].help, &found[2].help], ["write `\"10m\"`", "write `#true`"]);
}

#[test]
fn what_is_never_closed_is_shown_where_it_opens() {
    assert_found(&errors(&[("w.kdl", "state \"s\" {\n  end \"success\"\n")]), &[("syntax", "{")]);
    assert_found(&errors(&[("w.kdl", "a 1\n/* b")]), &[("syntax", "/")]);
    assert_found(&errors(&[("w.kdl", "a 1\nb \"c")]), &[("syntax", "\"")]);
}

#[test]
fn kdl_1_is_read_with_a_warning() {
    let text = one_state("var \"v\" type=\"bool\" default=true", "set \"v\" to=r#\"!v\"#");
    let found = all(&[("w.kdl", &text)]);
    assert_eq!(
        found.iter().map(|(severity, found)| (*severity, found.code)).collect::<Vec<_>>(),
        [(wf::Severity::Warning, "old-syntax")]
    );
}

#[test]
fn comments_of_every_kind_and_length_are_skipped() {
    let long = format!(
        "/* {} /* inner */ */\n/-role \"r\" {{ nonsense }}\n// }} \"",
        "word \n".repeat(50_000)
    );
    assert_found(&kdl_errors(&long, ""), &[]);
}

#[test]
fn nesting_past_the_limits_is_refused() {
    let deep = |open: &str| format!("{}{}", open.repeat(5000), "}".repeat(5000));
    assert_found(&errors(&[("w.kdl", &deep("a {"))]), &[("limit", "{")]);
    assert_found(&errors(&[("w.kdl", &deep("a /-{"))]), &[("limit", "{")]);
}

#[test]
fn a_mistake_inside_a_string_of_several_lines_is_pointed_at() {
    let found = kdl_errors(
        "input \"n\" type=\"int\"\nlet \"l\" value=\"\"\"\n    n > 0\n    && \\\"日本語\\\" == nn\n    \"\"\"",
        "",
    );
    assert_found(&found, &[("unknown-name", "nn")]);
}

#[test]
fn a_step_after_a_route_is_misplaced() {
    let text = "workflow \"w\" format=1 start=\"s\"\nstate \"s\" {\n on \"done\" goto=\"e\"\n wait \"1s\"\n}\nstate \"e\" { end \"success\" }";
    assert_found(&errors(&[("w.kdl", text)]), &[("misplaced", "wait \"1s\"")]);
}

#[test]
fn typical_mistakes_are_told_in_plain_words_where_they_are() {
    for (step, at, help) in [
        ("show 'hi'", "'hi'", "write `\"hi\"`"),
        ("show 0X1F", "0X1F", "write `\"0X1F\"`"),
        ("show #\"a\"# doc=r\"b\"", "r", "write `#\"…\"#`"),
        (r#"show "C:\Users""#, "\\", "or a raw string"),
        ("show (text)\"a\"", "text", "remove it"),
        ("show \"say \"hi\"\"", "h", "a node is"),
        ("show \"a\" doc=;", ";", "a node is"),
        ("show \"a\" {} b", "b", "a node is"),
        ("show \"\"\"\n a\n  \"\"\"", "\"", "the same spaces"),
    ] {
        let found = kdl_errors("", step);
        assert_found(&found, &[("syntax", at)]);
        assert!(found[0].help.contains(help), "{found:?}");
    }
}

#[test]
fn comments_and_typos_do_not_shift_the_mistakes_after_them() {
    let found = kdl_errors("", "/* é */ run /-x 10m \"a\\ \n b\" \"{{nn}}\"");
    assert_found(&found, &[("syntax", "10m"), ("unknown-name", "nn")]);
}
