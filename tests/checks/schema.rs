//! The schema for editors agrees with the loader.

use std::fs;

use granit_parser::{Event, Parser, ScalarStyle};
use serde_json::{Value, json};
use wf::Code;

use crate::checks::examples::{Example, explanations};
use crate::support::{Sandbox, code_blocks, project};

const EVERYTHING: &str = include_str!("everything.yaml");
const CALLEE: &str = include_str!("callee.yaml");

fn validator() -> jsonschema::Validator {
    let schema = Sandbox::without_repository().wf(&["schema"]).expect(0).json();
    jsonschema::meta::validate(&schema).unwrap();
    jsonschema::validator_for(&schema).unwrap()
}

/// YAML as an editor reads it, with plain numbers, booleans and nulls as such.
fn to_json(yaml: &str) -> Value {
    let mut open: Vec<Vec<Value>> = vec![Vec::new()];
    for event in Parser::new_from_str(yaml) {
        let value = match event.unwrap().0 {
            Event::SequenceStart { .. } | Event::MappingStart { .. } => {
                open.push(Vec::new());
                continue;
            }
            Event::SequenceEnd { .. } => open.pop().unwrap().into(),
            Event::MappingEnd { .. } => {
                let items = open.pop().unwrap();
                items.chunks(2).map(|pair| (pair[0].as_str().unwrap(), pair[1].clone())).collect()
            }
            Event::Scalar { value: text, style: ScalarStyle::Plain { .. }, .. }
                if matches!(&*text, "" | "~") =>
            {
                Value::Null
            }
            Event::Scalar { value: text, style: ScalarStyle::Plain { .. }, .. } => {
                serde_json::from_str(&text).unwrap_or_else(|_| json!(text))
            }
            Event::Scalar { value: text, .. } => json!(text),
            _ => continue,
        };
        open.last_mut().unwrap().push(value);
    }
    open.remove(0).remove(0)
}

#[test]
fn the_schema_accepts_every_yaml_fixture_that_the_loader_does() {
    let examples =
        explanations().into_iter().map(|it| Example::of(&it, "right", "yaml").unwrap().text);
    let mut in_manual = code_blocks("docs/reference/language.md", "yaml");
    in_manual.retain(|block| block.starts_with("workflow"));
    assert!(!in_manual.is_empty());
    let poem = fs::read_to_string(project("tests/engine/poem/poem.yaml")).unwrap();
    let validator = validator();
    for text in examples.chain(in_manual).chain([poem, EVERYTHING.into(), CALLEE.into()]) {
        validator.validate(&to_json(&text)).unwrap_or_else(|error| panic!("{error}\n{text}"));
    }
}

/// The pointer to every mapping.
fn mappings(value: &Value, at: String, found: &mut Vec<String>) {
    match value {
        Value::Object(entries) => {
            entries.iter().for_each(|(key, inner)| mappings(inner, format!("{at}/{key}"), found));
            found.push(at);
        }
        Value::Array(items) => {
            items
                .iter()
                .enumerate()
                .for_each(|(i, inner)| mappings(inner, format!("{at}/{i}"), found));
        }
        _ => {}
    }
}

/// The document with one key taken out or one put in, in each way, and what was done.
fn mutants(document: &Value) -> Vec<(String, Value)> {
    let strays = ["nonsense", "goto", "into", "from", "steps", "timeout", "values", "wait", "doc"];
    let (mut pointers, mut all) = (Vec::new(), Vec::new());
    mappings(document, String::new(), &mut pointers);
    // The keys of a row are the table's own columns, which no schema can know.
    for pointer in pointers.iter().filter(|pointer| !pointer.contains("/rows/")) {
        let present = document.pointer(pointer).unwrap().as_object().unwrap();
        let absent = strays.into_iter().filter(|key| !present.contains_key(*key));
        for key in present.keys().map(String::as_str).chain(absent) {
            let mut mutant = document.clone();
            let entries = mutant.pointer_mut(pointer).unwrap().as_object_mut().unwrap();
            let removed = entries.remove(key).is_some();
            if !removed {
                entries.insert(key.into(), json!("1s"));
            }
            all.push((
                format!("{} {pointer}/{key}", if removed { "without" } else { "with" }),
                mutant,
            ));
        }
    }
    all
}

#[test]
fn the_schema_refuses_each_misplaced_or_missing_key_that_the_loader_does_and_nothing_that_loads() {
    let (sandbox, validator) = (Sandbox::without_repository(), validator());
    sandbox.write("callee.yaml", CALLEE);
    sandbox.write("part.yaml", include_str!("part.yaml"));
    let load = |document: &Value| {
        sandbox.write("w.yaml", document.to_string());
        wf::validate(sandbox.repo.join("w.yaml"))
    };
    let mut document = to_json(EVERYTHING);
    document.sort_all_objects();
    assert!(!load(&document).has_errors(), "{}", load(&document));

    let (mut refused, mut loaded, mut disagreements) = (0, 0, Vec::new());
    for (change, mutant) in mutants(&document) {
        let found = load(&mutant);
        let about_keys = |it: wf::Diagnostic| {
            matches!(it.code, Code::UnknownKey | Code::MissingKey)
                && !["column `", "row gives no", "`args` needs", "`choice` with"]
                    .iter()
                    .any(|about| it.message.contains(about))
        };
        let must_accept = if found.iter().any(about_keys) {
            refused += 1;
            false
        } else if !found.has_errors() {
            loaded += 1;
            true
        } else {
            continue;
        };
        if validator.is_valid(&mutant) != must_accept {
            disagreements.push((change, must_accept));
        }
    }
    assert!(disagreements.is_empty(), "{disagreements:?}");
    assert!(refused > 300 && loaded > 50, "{refused} refused, {loaded} loaded");
}

#[test]
fn the_schema_refuses_a_step_that_cannot_stand_in_a_check() {
    let mut document = to_json(EVERYTHING);
    document["states"]["work"]["steps"][5]["checks"][0]["steps"][0] = json!({ "end": "success" });
    assert!(!validator().is_valid(&document));
}
