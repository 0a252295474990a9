//! Holds the reader to the `kdl` crate.

use kdl::{KdlDocument, KdlValue};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value as Json, json};

use super::{Version, read_as};
use crate::language::diagnostic::FileId;
use crate::language::syntax::Node;

fn ours(nodes: &[Node]) -> Json {
    let node = |node: &Node| {
        let args: Vec<_> = node.args.iter().map(|arg| arg.as_str()).collect();
        let props: Vec<_> = node.props.iter().map(|p| (&p.key.value, p.value.as_str())).collect();
        json!([node.kind(), args, props, ours(&node.children)])
    };
    nodes.iter().map(node).collect()
}

fn theirs(document: &KdlDocument) -> Json {
    let node = |node: &kdl::KdlNode| {
        let (mut args, mut props) = (Vec::new(), Vec::new());
        for entry in node.entries() {
            let value = match entry.value() {
                KdlValue::String(text) => text.clone(),
                KdlValue::Integer(number) => number.to_string(),
                KdlValue::Float(_) => entry.format().unwrap().value_repr.clone(),
                KdlValue::Bool(flag) => flag.to_string(),
                KdlValue::Null => "null".to_owned(),
            };
            match entry.name() {
                Some(key) => props.push((key.value(), value)),
                None => args.push(value),
            }
        }
        json!([node.name().value(), args, props, node.children().map_or(json!([]), theirs)])
    };
    document.nodes().iter().map(node).collect()
}

/// Whether the text is valid.
#[track_caller]
fn assert_agreement(version: Version, text: &str) -> bool {
    let (nodes, mistakes) = read_as(version, FileId(0), text);
    let expected = match version {
        Version::One => KdlDocument::parse_v1(text),
        Version::Two => KdlDocument::parse_v2(text),
    };
    let found = nodes.filter(|_| mistakes.is_empty()).map(|nodes| ours(&nodes));
    assert_eq!(found, expected.ok().map(|document| theirs(&document)), "{text:?}: {mistakes:?}");
    found.is_some()
}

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

fn count_valid(version: Version, documents: impl Strategy<Value = String>, cases: usize) -> usize {
    let mut runner = TestRunner::deterministic();
    let texts = (0..cases).map(|_| documents.new_tree(&mut runner).unwrap().current());
    texts.filter(|text| assert_agreement(version, text) && text.len() > 20).count()
}

#[test]
fn generated_documents_are_read_as_the_kdl_crate_reads_them() {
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
    let valid = count_valid(Version::Two, documents(value.boxed(), space), 3000);
    assert!(valid > 600, "only {valid} were valid and of some length");
}

#[test]
fn generated_kdl_1_is_read_as_the_kdl_crate_reads_it() {
    let value = one_of(
        "true§false§null§12§0x1f§1.5§\"a\"§\"a\\/\\n\"§\"a\n b\"§r\"\\d\"§r#\"a\"b\"#§\"\"§#true§#\"a\"#",
    );
    let valid = count_valid(Version::One, documents(value.boxed(), " §\t§ \\\n "), 1000);
    assert!(valid > 200, "only {valid} were valid and of some length");
}

#[test]
fn the_bundled_workflows_are_read_as_the_kdl_crate_reads_them() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/workflows")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path());
    let texts = paths.filter(|path| path.extension().is_some_and(|end| end == "kdl"));
    let valid = |path| assert_agreement(Version::Two, &std::fs::read_to_string(path).unwrap());
    assert_eq!(texts.map(valid).min(), Some(true));
}
