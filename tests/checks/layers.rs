//! Each part of `src/` imports only what the code map allows.

use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

/// The longest name that covers a file has its rule.
const MAY_IMPORT: [(&str, &[&str]); 10] = [
    ("shared", &[]),
    ("language", &["shared"]),
    // The property test of the proofs holds them against runs of the machine.
    ("language/check/soundness", &["shared", "engine::machine"]),
    ("engine", &["shared", "language"]),
    ("host", &["shared"]),
    ("runtime", &["shared", "language", "engine", "host"]),
    ("authoring", &["shared", "language", "engine"]),
    ("authoring/fork", &["shared", "language", "engine", "host::git"]),
    ("authoring/scenario", &["shared", "language", "engine", "host::git"]),
    ("frontends", &["shared", "language", "engine", "host", "runtime", "authoring"]),
];

/// The Rust files below `src/`'s folders, by their names from there.
fn sources() -> Vec<(String, String)> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let paths = WalkDir::new(&src).min_depth(2).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |path: &Path| {
        let name = path.strip_prefix(&src).unwrap().to_str().unwrap().to_owned();
        (name, fs::read_to_string(path).unwrap())
    };
    let rust = paths.filter(|path| path.extension().is_some_and(|it| it == "rs"));
    let sources: Vec<_> = rust.map(|path| read(&path)).collect();
    assert!(sources.len() > 100, "only {} files were found", sources.len());
    sources
}

fn forbidden_imports(file: &str, text: &str) -> Vec<String> {
    let rules = MAY_IMPORT.iter().filter(|(part, _)| file.starts_with(&format!("{part}/")));
    let Some((_, allowed)) = rules.max_by_key(|(part, _)| part.len()) else {
        return vec![format!("{file} is in no part")];
    };
    let own = file.split('/').next().unwrap();
    let depth = file.trim_end_matches("/mod.rs").split('/').count();
    // A group straight after `crate::`, or a climb to the root, would hide which part is meant.
    let paths = Regex::new(&format!(r"\bcrate::([\w:]*)|(?:super::){{{depth}}}")).unwrap();
    let is_allowed = |path: &str| allowed.iter().chain([&own]).any(|part| path.starts_with(part));
    paths
        .captures_iter(text)
        .filter(|found| !found.get(1).is_some_and(|path| is_allowed(path.as_str())))
        .map(|found| format!("{file} imports {}", &found[0]))
        .collect()
}

#[test]
fn each_part_imports_only_those_below_it() {
    let found = sources().into_iter().flat_map(|(file, text)| forbidden_imports(&file, &text));
    assert_eq!(found.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn an_import_is_found_however_it_is_written() {
    for text in ["use crate::runtime::Run;", "use crate::{runtime};", "super::super::runtime::x()"]
    {
        assert_eq!(forbidden_imports("host/git/mod.rs", text).len(), 1, "{text}");
    }
    assert_eq!(forbidden_imports("extra/mod.rs", ""), ["extra/mod.rs is in no part"]);
}

#[test]
fn the_engine_knows_no_files_clock_or_randomness() {
    let impure = Regex::new(r"\b(fs|env|tokio|uuid|Instant|SystemTime)::").unwrap();
    let engine = sources().into_iter().filter(|(file, _)| file.starts_with("engine/"));
    let engine = engine.filter(|(file, _)| !file.ends_with("/tests.rs"));
    let found = engine.filter(|(_, text)| impure.is_match(text)).map(|(file, _)| file);
    assert_eq!(found.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn tasks_are_carried_out_apart_from_the_store() {
    let store = Regex::new(r"\b(store|rusqlite)::").unwrap();
    let with_store = sources().into_iter().filter(|(_, text)| store.is_match(text));
    let files: Vec<String> = with_store.map(|(file, _)| file).collect();
    assert!(files.iter().any(|file| file.starts_with("runtime/runner/")), "{files:?}");
    assert!(!files.iter().any(|file| file.starts_with("runtime/executor/")), "{files:?}");
}
