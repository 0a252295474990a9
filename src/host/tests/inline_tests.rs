use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use regex::Regex;

use super::Fixture;
use crate::host::inline_tests::splice::splice;
use crate::host::inline_tests::{Keep, Unmatched};

fn keep() -> Keep<'static> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^#\[(cfg\(test\)|test)\]|^(pub(\(.*\))? )?mod \w+;$").unwrap()
    });
    Keep { pattern: &PATTERN, unmatched: Unmatched::Kept }
}

fn file(code: &str, test: &str) -> String {
    format!(
        "fn f() {{ {code} }}\n\n#[cfg(test)]\nmod tests {{\n    {test}\n}}\nfn g() {{ {code} }}\n"
    )
}

#[test]
fn a_block_ends_at_its_own_bracket() {
    let bodies = [
        "let s = \"}\\\"\n}\n\";",
        "let s = r#\"\"}\n}\n#[test]\n\\\"#;",
        r"let c = ['}', '\'', '\u{7d}', '\\', '中', b'{'];",
        "let c = '\"';",
        "fn h<'a>(x: &'a str) -> &'a str { x }",
        "// } don't \"",
        "/* } /* } */\n}\n */",
    ];
    for (body, newline) in bodies.iter().flat_map(|body| [(body, "\n"), (body, "\r\n")]) {
        let file = |code, test| file(code, test).replace('\n', newline);
        assert_eq!(splice(&file("1", ""), &file("2", body), keep()), Some(file("1", body)));
    }
}

#[test]
fn changes_on_one_side_only_give_that_sides_exact_text() {
    let old = file("1", "a");
    assert_eq!(splice(&old, &file("2", "a"), keep()), Some(old.clone()));
    let new = format!("mod extra;\n\n{}", file("1", "b"));
    assert_eq!(splice(&old, &new, keep()), Some(new));
    assert_eq!(splice("fn a() {}", "const S: &str = \"\n#[test]\n\";", keep()), None);
}

#[test]
fn new_blocks_are_appended_with_their_attributes_and_old_ones_stay() {
    let old = "\u{feff}mod a;\n#[test]\nfn gone() {}\nfn f() {}";
    let new = "pub mod a;\nfn g() {}\n/// Doc.\n#[cfg(any(\n  x,\n))]\n#[test]\nfn t() {}\n";
    assert_eq!(
        splice(old, new, keep()).unwrap(),
        "\u{feff}pub mod a;\n#[test]\nfn gone() {}\nfn f() {}\n\n\
         /// Doc.\n#[cfg(any(\n  x,\n))]\n#[test]\nfn t() {}\n"
    );
}

#[test]
fn undone_blends_files_empties_new_modules_and_touches_nothing() {
    let f = Fixture::new("echo 'fn old() {}' > lib.rs; git add .; git commit -qm lib");
    f.write("lib.rs", "mod plain;\nmod tested;\nfn new() {}\n");
    f.sh("echo 'fn p() {}' > plain.rs; echo x > new.txt; echo x > README; rm src/a src/b");
    f.write("tested.rs", "fn q() {}\n#[test]\nfn t() {}\n");
    let (before, now) = (f.state(), f.snapshot());
    let files = ["lib.rs", "plain.rs", "tested.rs", "new.txt", "src/a"].map(String::from);
    let read = |tree: &str, name| {
        f.repo.read_at(tree, name).unwrap().map(|bytes| String::from_utf8(bytes).unwrap())
    };
    let tree = f.repo.undone(&now, "HEAD", &files, Some(keep())).unwrap();
    for (name, text) in [
        ("lib.rs", Some("fn old() {}\n\nmod plain;\n\nmod tested;\n")),
        ("plain.rs", Some("")),
        ("tested.rs", Some("#[test]\nfn t() {}\n")),
        ("new.txt", None),
        ("src/a", Some("a\n")),
        ("src/b", None),
        ("README", Some("x\n")),
    ] {
        assert_eq!(read(&tree, name).as_deref(), text, "{name}");
    }
    let plain = f.repo.undone(&now, "HEAD", &files, None).unwrap();
    assert_eq!(read(&plain, "lib.rs").unwrap(), "fn old() {}\n");
    assert_eq!(read(&plain, "tested.rs"), None);
    assert_eq!(f.state(), before);
}

const SOUP: &str = r##"(#\[test\]|mod a;|r#"|"#|/\*|\*/|///|[\n\n\n{}()\[\];"'\\é中 ]){0,30}"##;

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn broken_code_causes_no_panic_and_blends_with_itself_to_itself(old in SOUP, new in SOUP) {
        let keep = keep();
        splice(&old, &new, keep);
        prop_assert!(splice(&old, &old, keep).is_none_or(|text| text == old));
        let old = format!("mod a;\n{old}");
        prop_assert_eq!(splice(&old, &old, keep), Some(old));
    }
}

#[test]
fn dropping_gives_the_new_code_with_exactly_the_old_blocks() {
    let f = Fixture::new("");
    let (one, two) = ("#[test]\nfn one() {}\n", "#[test]\nfn two() {}\n");
    let [old, new] = ["fn old() {}\n", "fn new() {}\n"];
    let join = |parts: &[&str]| Some(parts.concat());
    // A file as it was, as it is, and as the old tests are to find it.
    let cases = [
        ("changed.rs", Some(file("1", "a")), Some(file("2", "b")), Some(file("2", "a"))),
        ("only_tests.rs", Some(file("1", "a")), Some(file("1", "b")), Some(file("1", "a"))),
        ("lost_block.rs", join(&[old, one]), join(&[new]), join(&[new, "\n", one])),
        ("more_blocks.rs", join(&[old, one]), join(&[new, two, one]), join(&[new, one])),
        ("first_block.rs", join(&[old]), join(&[new, two]), join(&[new])),
        ("no_blocks.rs", join(&[old]), join(&[new]), join(&[new])),
        ("added.rs", None, join(&[new, two]), join(&[new])),
        ("added_plain.rs", None, join(&[new]), join(&[new])),
        ("deleted.rs", join(&[old, one]), None, join(&[one])),
        ("deleted_plain.rs", join(&[old]), None, None),
    ];
    cases.iter().for_each(|(name, text, ..)| text.iter().for_each(|text| f.write(name, text)));
    let base = f.snapshot();
    f.sh("rm *.rs; echo edited > README");
    cases.iter().for_each(|(name, _, text, _)| text.iter().for_each(|text| f.write(name, text)));
    let files: Vec<String> = cases.iter().map(|case| case.0.to_owned()).collect();
    let keep = Keep { unmatched: Unmatched::Dropped, ..keep() };
    let tree = f.repo.undone(&base, &f.snapshot(), &files, Some(keep)).unwrap();
    let read = |name| f.repo.read_at(&tree, name).unwrap().map(|it| String::from_utf8(it).unwrap());
    for (name, .., expected) in cases {
        assert_eq!(read(name), expected, "{name}");
    }
    assert_eq!(read("README").unwrap(), "r\n");
}
