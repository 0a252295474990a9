use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::format;
use crate::authoring::scenario;
use crate::language::bundled;
use crate::language::spec::grammar::FILE;
use crate::language::syntax::{TokenKind, tokens};

fn formatted(text: &str) -> String {
    format("flow.kdl", text, &FILE).unwrap_or_else(|found| panic!("{found}\n{text}"))
}

#[test]
fn blank_space_is_made_regular() {
    let cases = [
        ("\n\n  role   a\t\n\n\n\nrole b", "role a\n\nrole b\n"),
        (
            "state a{\n\n\tend  success  message = \"a  b\";\n\n  }",
            "state a {\n    end success message=\"a  b\"\n}\n",
        ),
        ("state a{show x;end success;}", "state a { show x; end success }\n"),
        ("state a {   }", "state a {}\n"),
        (
            "state a\\\ndoc=b{\nshow x \\\n           when=y\n}",
            "state a \\\n    doc=b {\n    show x \\\n        when=y\n}\n",
        ),
        ("role a \\\n\n\nrole b", "role a \\\n\nrole b\n"),
        (
            "table t {\nrow a=1   b=2\nrow a=100 b=3\n}",
            "table t {\n    row a=1   b=2\n    row a=100 b=3\n}\n",
        ),
        ("", ""),
    ];
    for (before, after) in cases {
        assert_eq!(formatted(before), after);
    }
}

#[test]
fn comments_stay_where_they_are() {
    let before =
        "// a  \nstate a {// b\n/* c\n  d */ show x   // e\n/-   show (t)y {\nz\n}\n// f\n}";
    let after = "// a\nstate a { // b\n    /* c\n  d */ show x   // e\n    /- show (t)y {\n        z\n    }\n    // f\n}\n";
    assert_eq!(formatted(before), after);
}

#[test]
fn a_string_of_several_lines_moves_with_its_node() {
    let before = "state a {\nsh #\"\"\"\n\tmake \\\n\t  all\n \n\t\"\"\"#\n}";
    let after = "state a {\n    sh #\"\"\"\n        make \\\n          all\n\n        \"\"\"#\n}\n";
    assert_eq!(formatted(before), after);
}

#[test]
fn the_strings_of_kdl_1_keep_their_lines() {
    let before = "state \"a\" {\nsh r#\"x\n  y\"#  clean=true\n}";
    assert_eq!(formatted(before), "state \"a\" {\n    sh r#\"x\n  y\"# clean=true\n}\n");
}

#[test]
fn a_byte_order_mark_and_crlf_are_kept() {
    assert_eq!(formatted("\u{feff}role  a\r\nrole b"), "\u{feff}role a\r\nrole b\r\n");
}

#[test]
fn a_file_with_errors_has_no_layout() {
    for text in ["state a {", "role \"a", "role a tierr=b", "role a tier=true", "role “a”"] {
        assert!(format("flow.kdl", text, &FILE).unwrap_err().has_errors(), "{text}");
    }
}

#[test]
fn the_bundled_files_are_formatted() {
    let files = bundled::under("workflows").filter(|(name, _)| name.ends_with(".kdl"));
    for (name, text) in files {
        let grammar = if scenario::is_scenario_file(name) { &scenario::GRAMMAR } else { &FILE };
        assert!(format(name, text, grammar).unwrap() == text, "run `wf fmt workflows/{name}`");
    }
}

fn one_of(texts: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::sample::select(texts).prop_map(str::to_owned)
}

/// Valid files in which everything that may stand between two words does.
fn files() -> impl Strategy<Value = String> {
    let gap = || {
        one_of(&[" ", " ", "   ", "\t", "\u{a0}", " /* c */ ", " \\\n ", "\\ // c\n", " /- x=1 "])
    };
    let end = || {
        one_of(&[
            "\n",
            ";",
            " ;\n",
            "\n\n\n  ",
            "// c \n",
            "; /* c\n */\n",
            " \\\n\n",
            " \\\n;\n",
            "\n/-\nx (t)y { z; }\n",
            "\r\n",
            " \\\n// c\n",
        ])
    };
    let value = || {
        one_of(&[
            "x",
            "\"a  b;{\"",
            "#\"// \\\"#",
            "1.10",
            "#true",
            "\"日本 😀\"",
            "\"\"\"\n\t a\n\n\t   b \n\t \"\"\"",
            "\"\"\"\n  a \\\n b\n  \"\"\"",
            "#\"\"\"\na\\\n   \n\"\"\"#",
        ])
    };
    let equals = || one_of(&["=", "=", " = ", " /* c */= ", "= \\\n"]);
    let line = move |name: &'static str| {
        (gap(), value(), gap(), equals(), value())
            .prop_map(move |(a, arg, b, equals, doc)| format!("{name}{a}{arg}{b}doc{equals}{doc}"))
    };
    let block = move |head: BoxedStrategy<String>, inner: BoxedStrategy<String>| {
        let lines = prop::collection::vec((inner, end()), 0..3);
        (head, one_of(&["{", " {\n", "  { // c\n\n"]), lines).prop_map(|(head, open, lines)| {
            let lines: String = lines.into_iter().map(|(line, end)| line + &end).collect();
            format!("{head}{open}{lines}}}")
        })
    };
    let step = line("show")
        .boxed()
        .prop_recursive(3, 8, 3, move |inner| block(line("each in=x").boxed(), inner));
    let state = block(line("state").boxed(), step.boxed());
    prop::collection::vec((state, end()), 0..3)
        .prop_map(|states| states.into_iter().map(|(state, end)| state + &end).collect())
}

fn comments(text: &str) -> Vec<String> {
    let all = tokens(text).into_iter();
    let comments =
        all.filter(|it| matches!(it.kind, TokenKind::LineComment | TokenKind::BlockComment));
    comments.map(|token| text[token.range].trim_end().replace('\r', "")).collect()
}

/// The document as the `kdl` crate reads it, without its layout.
fn meaning(document: &kdl::KdlDocument) -> String {
    let node = |node: &kdl::KdlNode| {
        let entries =
            node.entries().iter().map(|it| (it.name().map(|key| key.value()), it.value()));
        let children = node.children().map(meaning);
        format!("{:?} {:?} {children:?};", node.name().value(), Vec::from_iter(entries))
    };
    document.nodes().iter().map(node).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn formatting_keeps_comments_and_meaning_and_is_idempotent(text in files()) {
        let once = formatted(&text);
        prop_assert_eq!(&formatted(&once), &once);
        prop_assert_eq!(comments(&once), comments(&text));
        let read = |text: &str| meaning(&kdl::KdlDocument::parse_v2(text).unwrap());
        prop_assert_eq!(read(&once), read(&text));
    }
}
