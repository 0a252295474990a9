//! Holds the precheck to the `kdl` crate.

use kdl::KdlDocument;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::{Patched, Source, Version, precheck, read};
use crate::language::diagnostic::FileId;

fn one_of(pieces: &'static str) -> impl Strategy<Value = String> + Clone {
    select(Vec::from_iter(pieces.split('§').map(String::from)))
}

fn several(piece: impl Strategy<Value = String>, most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(piece, 0..=most).prop_map(|all| all.concat())
}

fn documents(value: BoxedStrategy<String>, space: &'static str) -> impl Strategy<Value = String> {
    let entry = (one_of(space), one_of("§§§k=§\"a key\"=§é-1=§/-§/-k="), value);
    let entries = several(entry.prop_map(|(space, key, value)| space + &key + &value), 3);
    let head = (one_of("a§node-1§\"a b\"§日本§-§r"), entries).prop_map(|(a, b)| a + &b).boxed();
    let end = || one_of("\n§\n§;§; §\n\n  § // note \" {\n§\r\n§\u{2028}");
    let leaf = (head.clone(), end()).prop_map(|(head, end)| head + &end);
    // The crate refuses a `;` after a node under `/-`, which the specification allows.
    let leaf = prop_oneof![4 => leaf, 1 => head.clone().prop_map(|head| format!("/-{head}\n"))];
    let node = leaf.prop_recursive(2, 6, 2, move |node| {
        (head.clone(), one_of(" {§ {\n§ /-{"), several(node, 2), end())
            .prop_map(|(head, open, inside, end)| format!("{head}{open}{inside}}}{end}"))
    });
    several(node, 2)
}

#[test]
fn patches_change_neither_values_nor_spans_and_leave_nothing_for_the_crate_to_refuse() {
    let inside = || {
        several(one_of(r#"a§é§ §  §\n§\t§\\§\"§\s§\u{1F600}§\b§\   §#§'§//§/*§{§\q§\u{d800}"#), 3)
    };
    let lines = || several((one_of("  §  §   §§\t"), inside()).prop_map(|(a, b)| a + &b + "\n"), 3);
    let value = prop_oneof![
        3 => one_of("x§a.b§-§--x§+§é§a,b§<a>§#true§#false§#null§#inf§#-inf§#nan"),
        3 => one_of("0§-12§+7§007§1_000§0xfF§-0o17§0b1_0§1.5§1.10§-2e3§1_0.0_1E-2"),
        1 => one_of("true§nan§10m§1.§.5§1e§0x§0b2§a/b§[a]§a#b§#yes§\"open"),
        3 => inside().prop_map(|text| format!("\"{text}\"")),
        2 => inside().prop_map(|text| format!("##\"a{text}\"##")),
        2 => lines().prop_map(|text| format!("\"\"\"\n{text}  \"\"\"")),
        1 => lines().prop_map(|text| format!("#\"\"\"\n{text}  \"\"\"#")),
    ];
    let space = " § § §\t§\u{a0}§ /* a /* b */ */ § \\\n  § \\ // more\n";
    let (texts, mut runner) = (documents(value.boxed(), space), TestRunner::deterministic());
    let (file, mut valid) = (FileId(0), 0);
    for text in (0..3000).map(|_| texts.new_tree(&mut runner).unwrap().current()) {
        let (patches, problems) = precheck(Version::Two, file, &text);
        if let Some(patched) = patches.map(|patches| Patched::new(&text, patches).text) {
            assert!(KdlDocument::parse_v2(&patched).is_ok(), "{text:?} became {patched:?}");
        }
        let Ok(document) = KdlDocument::parse_v2(&text) else {
            assert!(!problems.is_empty(), "{text:?}");
            continue;
        };
        let unpatched = Source { file, text: &text, patched: Patched::new(&text, Vec::new()) };
        assert!(problems.is_empty(), "{text:?}: {problems:?}");
        assert_eq!(
            read(file, &text, &mut Vec::new()),
            Some(unpatched.nodes(&document)),
            "{text:?}"
        );
        valid += usize::from(text.len() > 20);
    }
    assert!(valid > 600, "only {valid} were valid and of some length");
}

#[test]
fn kdl_1_and_what_the_crate_wrongly_refuses_keep_their_values() {
    let long = format!("0.{}", "1234567890".repeat(5));
    for (text, values) in [
        (
            r##"a true null r"\d" r#""b""# "\/\n" 0x1f"##,
            &["true", "null", "\\d", "\"b\"", "/\n", "31"][..],
        ),
        ("a \"b\n c\" r\"d\ne\"", &["b\n c", "d\ne"]),
        ("/-b; a/-c d /-{ e }", &["d"]),
        ("a #\"\"\"\n \"\n \"\"\"#", &["\""]),
        ("a \"\"\"\n  \"\"\\\n\"b\n  \"\"\"", &["\"\"\"b"]),
        (&format!("a {long} 1.10"), &[&long, "1.10"]),
    ] {
        let mut problems = Vec::new();
        let nodes = read(FileId(0), text, &mut problems).unwrap();
        assert!(!problems.iter().any(|problem| problem.is_error()), "{text}: {problems:?}");
        assert_eq!(Vec::from_iter(nodes[0].args.iter().map(|arg| arg.as_str())), values);
    }
}
