use crate::language::{all, assert_found, errors, kdl_errors};
use crate::support::{Sandbox, one_state};

#[test]
fn mistakes_of_every_kind_come_in_one_pass_also_from_prompts_and_schemas() {
    let spec = one_state(
        "input \"task\" type=\"strng\"\ninput \"n\" type=\"int\" default=\"x\"\ntype \"t\" schema=\"t.json\"\nrole \"author\"",
        "agent \"autor\" prompt=\"promt.md\"\nagent \"author\" prompt=\"prompt.md\" when=\"n + 1\"",
    );
    let found = errors(&[
        ("w.kdl", &spec),
        ("prompt.md", "Do {{task}}\n{{#if tsak}}!{{/if}}"),
        ("t.json", "{\n  \"type\": oops\n}"),
    ]);
    let expected = [
        ("unknown-name", "strng"),
        ("type-mismatch", "\"x\""),
        ("unknown-name", "\"autor\""),
        ("missing-file", "\"promt.md\""),
        ("type-mismatch", "n + 1"),
        ("syntax", ""),
        ("unknown-name", "tsak"),
    ];
    assert_found(&found, &expected);
    assert_eq!(
        [&found[2].help, &found[3].help],
        ["did you mean `author`?", "did you mean `prompt.md`?"]
    );
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let spec = one_state(
        "type \"t\" schema=\"t.json\"\nrole \"r\"",
        "agent \"r\" prompt=\"p.md\" output=\"t\" when=\"'宽字' == typo\"",
    );
    let files = [
        ("w.kdl", spec.as_str()),
        ("p.md", "一\n二 {{slip}}\n"),
        ("t.json", "{\n\"type\": \"object\"\n}\n"),
    ];
    let saved: Vec<_> = files
        .iter()
        .map(|(name, text)| (*name, format!("\u{feff}{}", text.replace('\n', "\r\n"))))
        .collect();
    let found =
        errors(&saved.iter().map(|(name, text)| (*name, text.as_str())).collect::<Vec<_>>());
    assert_found(&found, &[("unknown-name", "typo"), ("unknown-name", "slip")]);
    assert_eq!(found, errors(&files));
}

#[test]
fn a_file_in_another_encoding_is_refused_by_name() {
    let sandbox = Sandbox::without_repository();
    sandbox.write("w.kdl", [0xff, 0xfe, b'w', 0]);
    sandbox.wf(&["validate", "w.kdl"]).expect(1).says("`w.kdl` is not UTF-8 text");
}

#[test]
fn a_spec_past_the_size_limit_is_refused() {
    assert_eq!(errors(&[("w.kdl", &" ".repeat((1 << 20) + 1))])[0].code, "limit");
}

#[test]
fn files_are_found_relative_to_the_file_that_names_them() {
    let (outer, inner) = (
        one_state("", "call \"sub/inner.kdl\""),
        one_state("role \"r\"", "agent \"r\" prompt=\"../text/p.md\""),
    );
    let files = [
        ("w.kdl", outer.as_str()),
        ("sub/inner.kdl", &inner),
        ("text/p.md", "{{> \"part.md\"}}"),
        ("text/part.md", "{{here}}"),
    ];
    assert_found(&errors(&files), &[("unknown-name", "here")]);
}

#[test]
fn calls_lets_and_types_cannot_recurse() {
    assert_found(&kdl_errors("", "call \"./w.kdl\""), &[("recursion", "\"./w.kdl\"")]);
    assert_found(
        &kdl_errors("let \"a\" value=\"b\"\nlet \"b\" value=\"a + 1\"", ""),
        &[("recursion", "a")],
    );
    assert_found(&kdl_errors("type \"t\" is=\"list<t>\"", ""), &[("recursion", "\"list<t>\"")]);
}

#[test]
fn a_let_may_read_one_that_is_declared_later_and_gets_its_type() {
    assert_found(
        &kdl_errors("let \"a\" value=\"!b\"\nlet \"b\" value=\"1\"", ""),
        &[("type-mismatch", "b")],
    );
}

#[test]
fn a_call_is_held_to_the_inputs_of_its_callee() {
    let callee = one_state("input \"n\" type=\"int\"", "");
    let with = |body: &str| {
        errors(&[
            ("w.kdl", &one_state("", &format!("call \"c.kdl\" {{ {body} }}"))),
            ("c.kdl", &callee),
        ])
    };
    assert_found(&with(""), &[("missing-key", "call \"c.kdl\"")]);
    assert_found(&with("with \"n\" value=\"'x'\""), &[("type-mismatch", "'x'")]);
    assert_found(&with("with \"m\" value=\"1\""), &[("unknown-name", "\"m\"")]);
}

#[test]
fn table_cells_are_read_as_their_columns_types() {
    let table = "enum \"e\" \"low\" \"high\"\ntable \"t\" {\n given \"a\" type=\"e\"\n given \"n\" type=\"int\"\n gives \"b\" type=\"bool\"\n \
                 row a=\"low|hihg\" b=#true\n row n=\"3..1\" b=#true\n row m=1 b=#true\n row n=1\n}";
    let expected = [
        ("type-mismatch", "\"low|hihg\""),
        ("type-mismatch", "\"3..1\""),
        ("unknown-key", "m"),
        ("missing-key", "row"),
    ];
    assert_found(&kdl_errors(table, ""), &expected);
}

#[test]
fn steps_that_run_in_parallel_must_be_read_only() {
    let each = |parallel: &str| {
        kdl_errors(
            "role \"r\" { writes \"**\" }",
            &format!("each \"i\" in=\"[1]\" {parallel} {{ agent \"r\" text=\"{{{{i}}}}\" }}"),
        )
    };
    assert_found(&each("parallel=2"), &[("misplaced", "agent \"r\"")]);
    assert_found(&each("parallel=1"), &[]);
}

#[test]
fn literal_paths_globs_and_durations_are_checked() {
    let found =
        kdl_errors("role \"r\" timeout=\"soon\" { writes \"src/[\" }", "write \"../x\" text=\"\"");
    assert_found(
        &found,
        &[
            ("invalid-value", "\"soon\""),
            ("invalid-value", "\"src/[\""),
            ("invalid-value", "\"../x\""),
        ],
    );
}

#[test]
fn a_choice_cannot_take_the_name_of_a_fault() {
    assert_found(
        &kdl_errors("", "ask \"?\" { choice \"timeout\" }"),
        &[("invalid-value", "\"timeout\"")],
    );
}

#[test]
fn a_role_is_never_shown_what_it_hides() {
    let declarations = "var \"secret\" type=\"list<string>\" default=\"[]\"\nvar \"told\" type=\"int\" default=0\n\
                        let \"count\" value=\"size(secret)\"\nrole \"r\" { hides \"secret\" }";
    let hidden = |steps: &str, at: &str| {
        assert_found(&kdl_errors(declarations, steps), &[("hidden-read", at)])
    };
    hidden("agent \"r\" text=\"{{json secret}}\"", "secret");
    hidden("agent \"r\" text=\"{{count}}\"", "count");
    hidden("each \"part\" in=\"secret\" { agent \"r\" text=\"{{part}}\" }", "part");
    hidden("brief open=\"{{count}}\"", "count");
    assert_found(
        &kdl_errors(declarations, "set \"told\" to=\"count\"\nagent \"r\" text=\"{{told}}\""),
        &[],
    );
}

#[test]
fn the_json_report_has_each_diagnostics_place() {
    let sandbox = Sandbox::without_repository();
    sandbox
        .write("w.kdl", "workflow \"w\" format=1 start=\"t\"\nstate \"s\" { end \"success\" }\n");
    let json = sandbox.wf(&["validate", "w.kdl", "--format", "json"]).expect(1).json();
    let found = &json["diagnostics"][0];
    let fields =
        ["code", "severity", "file", "line", "column"].map(|field| found[field].to_string());
    assert_eq!(fields, ["\"unknown-name\"", "\"error\"", "\"w.kdl\"", "1", "29"]);
}

#[test]
fn characters_that_cannot_be_seen_are_named() {
    assert_found(&errors(&[("w.kdl", "\u{1b}[32mworkflow")]), &[("syntax", "\u{1b}")]);
    assert_found(&errors(&[("w.yaml", "workflow:\u{a0}w\nformat: 1\n")]), &[("syntax", "\u{a0}")]);
}

#[test]
fn an_unconfined_step_needs_a_reason() {
    for step in
        [r#"agent "r" text="Go.""#, r#"run "make" expect="any""#, r#"sh "make" expect="any""#]
    {
        let with = |reason: &str| kdl_errors("role \"r\"", &format!("{step} unconfined={reason}"));
        assert_found(&with(r#""It starts containers.""#), &[]);
        for reason in [r#""""#, r#"" \t""#, "#true", "#false"] {
            assert_found(&with(reason), &[("invalid-value", reason)]);
        }
    }
    assert_found(
        &kdl_errors("", r#"show "x" unconfined="Why.""#),
        &[("unknown-key", "unconfined")],
    );
    let yaml = "workflow: w\nformat: 1\nstart: s\nstates:\n  s:\n    steps:\n      \
                - {sh: make, expect: any, unconfined: ' '}\n      - end: success\n";
    assert_found(&errors(&[("w.yaml", yaml)]), &[("invalid-value", "' '")]);
}

#[test]
fn the_base_and_the_mirror_are_typed_and_read_before_the_first_step() {
    let with = |keys: &str, declarations: &str, steps: &str| -> Vec<_> {
        let spec = one_state(declarations, steps).replace("start=", &format!("{keys} start="));
        all(&[("w.kdl", &spec)]).into_iter().map(|(_, found)| found).collect()
    };
    // Nothing else reads these, and neither draws `unused`.
    let inputs = r#"input "rev" type="string"; input "folder" type="string""#;
    assert_found(&with(r#"base="rev" mirror="[folder]""#, inputs, ""), &[]);
    assert_found(
        &with(r#"base="[rev]" mirror="folder""#, inputs, ""),
        &[("type-mismatch", "[rev]"), ("type-mismatch", "folder")],
    );
    assert_found(&with(r#"base="HEAD""#, "", ""), &[("unknown-name", "HEAD")]);
    for keys in [r#"base="later""#, r#"mirror="[later]""#] {
        assert_found(&with(keys, "", r#"nonce into="later""#), &[("unset-variable", "later")]);
    }
}
