//! A seeded mutation fuzzer for all that `wf validate` reads. `WF_FUZZ_CASES` sets the length of a
//! run, and `WF_FUZZ_SEED` starts another.

use std::collections::BTreeMap;
use std::fs;
use std::panic::catch_unwind;

const KDL: &str = include_str!("../../fixtures/fuzz/all.kdl");
const YAML: &str = include_str!("../../fixtures/fuzz/all.yaml");
const PROMPT: &str = include_str!("../../fixtures/fuzz/prompt.md");
const SCHEMA: &str = include_str!("../../fixtures/fuzz/schema.json");
const EXPRESSION: &str = "found.items.filter(i, i.level == 'high' && has(i.line)).map(i, {a: i.title.find(r'\\d+').orValue(\"\\u00e9\"), b: [-1, 0x2][n % 2] * 3}).size() > weigh('low', 1).weight ? json(values('level')) : '''x'''";
const TYPE: &str = "{a: list<map<level?>>, b: {c: int, d: report}?, e: double}";

const PIECES: &str = "\"§\"\"\"\n§#\"§\"#§r#\"§#true§true§/-§/*§*/§//§\\§\\\n§\\u{§\\u§{§}§(§)§[§]§<§>§;§=§\n§\r§\t§  §é§😀§\u{2028}§\u{a0}§\u{feff}§\u{85}\
    §{{§}}§{{{§{{!§{{!--§--}}§{{else}}§{{^}}§{{#if n}}§{{/if}}§{{#each found.items}}§{{/each}}§{{> prompt.md}}§~§../§@root.§@§this§ as |a b|\
    §&a §*a§<<: §- §: §? §|\n§>-\n§---\n§!§'§,§.§?§|§0§-1§1e999§9223372036854775808§4294967295§null§[]§{}§ in §.map(x, x)§\"$ref\": \"#\",";

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    fn pick<'a>(&mut self, pieces: impl Iterator<Item = &'a str>) -> &'a str {
        let pieces = Vec::from_iter(pieces);
        pieces[self.below(pieces.len())]
    }

    fn mutate(&mut self, original: &str) -> String {
        let mut text = original.to_owned();
        let in_word = |c: char| c.is_alphanumeric() || c == '_';
        for _ in 0..[1, 1, 2, 5][self.below(4)] {
            let at = text.floor_char_boundary(self.below(text.len() + 1));
            let near = at..text.floor_char_boundary(at + self.below(12));
            let word = text[..at].trim_end_matches(in_word).len()
                ..text.len() - text[at..].trim_start_matches(in_word).len();
            let line = text[..at].rfind('\n').map_or(0, |end| end + 1)
                ..text[at..].find('\n').map_or(text.len(), |end| at + end + 1);
            let words = original.split(|c| !in_word(c)).filter(|word| !word.is_empty());
            let (range, new) = match self.below(9) {
                0 => (near, String::new()),
                1 => (at..at, self.pick(PIECES.split('§')).to_owned()),
                2 => (word, self.pick(PIECES.split('§')).to_owned()),
                3 => (at..at, text[near].repeat([1, 2, 120][self.below(3)])),
                4 | 5 => (word, self.pick(words).to_owned()),
                6 => (line, String::new()),
                7 => (line.start..line.start, self.pick(original.split_inclusive('\n')).to_owned()),
                _ if self.below(4) == 0 => (at..text.len(), String::new()),
                _ => (near, self.pick(PIECES.split('§')).to_owned()),
            };
            text.replace_range(range, &new);
        }
        text
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// Mutates `part` of the file `name`, and validates the workflow that uses it.
fn fuzz(name: &str, whole: &str, part: &str) {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    for (name, text) in
        [("all.kdl", KDL), ("prompt.md", PROMPT), ("schema.json", SCHEMA), (name, whole)]
    {
        write(name, text);
    }
    let workflow = folder.path().join(if name == "all.yaml" { name } else { "all.kdl" });
    let found = wf::validate(&workflow);
    assert!(
        found.iter().all(|found| found.severity != wf::Severity::Error),
        "{}",
        found.render(false)
    );

    let mut random = Random(setting("WF_FUZZ_SEED", 1));
    let mut codes = BTreeMap::new();
    for _ in 0..setting("WF_FUZZ_CASES", 200) {
        let mutant = random.mutate(part);
        write(name, &whole.replace(part, &mutant));
        let run = catch_unwind(|| {
            let found = wf::validate(&workflow);
            assert_eq!(found.render(false).is_empty(), found.is_empty());
            let errors =
                Vec::from_iter(found.iter().filter(|one| one.severity == wf::Severity::Error));
            assert!(
                errors.iter().all(|one| (one.line, one.column) <= (one.end_line, one.end_column))
            );
            errors.first().map_or("valid", |first| first.code.name())
        });
        *codes.entry(run.unwrap_or_else(|_| panic!("in {name}: {mutant:?}"))).or_insert(0) += 1;
    }
    println!("{}: {codes:?}", std::thread::current().name().unwrap_or(name));
    assert!(
        codes.len() >= 3 && codes.contains_key("valid"),
        "the mutants get no further than {codes:?}"
    );
}

#[test]
fn mutated_kdl_is_valid_or_has_diagnostics() {
    fuzz("all.kdl", KDL, KDL);
}

#[test]
fn mutated_yaml_is_valid_or_has_diagnostics() {
    fuzz("all.yaml", YAML, YAML);
}

#[test]
fn a_mutated_expression_is_valid_or_has_diagnostics() {
    fuzz("all.kdl", &format!("{KDL}let extra value=###\"{EXPRESSION}\"###"), EXPRESSION);
}

#[test]
fn a_mutated_type_is_valid_or_has_diagnostics() {
    fuzz("all.kdl", &format!("{KDL}type extra is=###\"{TYPE}\"###"), TYPE);
}

#[test]
fn a_mutated_template_is_valid_or_has_diagnostics() {
    fuzz("prompt.md", PROMPT, PROMPT);
}

#[test]
fn a_mutated_schema_is_valid_or_has_diagnostics() {
    fuzz("schema.json", SCHEMA, SCHEMA);
}
