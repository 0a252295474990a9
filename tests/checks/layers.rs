//! Each part of `src/` imports only what the code map allows.

use std::collections::BTreeMap;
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
    let engine =
        sources().into_iter().filter(|(file, _)| file.starts_with("engine/") && !is_test(file));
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

/// Each may use only those before it, so there is no cycle.
const HOST: [&str; 16] = [
    "secrets",
    "http",
    "sandbox",
    "process",
    "git",
    "inline_tests",
    "scope",
    "workspace",
    "porcelain",
    "worktree",
    "archive",
    "delivery",
    "forge",
    "tracker",
    "agents",
    "notify",
];

/// The files of `host`'s modules without their tests, each with its module's place in `HOST`.
fn host_sources() -> Vec<(usize, String, String)> {
    let ranked = |(file, text): (String, String)| {
        let module = file.strip_prefix("host/")?.split(['/', '.']).next()?;
        if module == "mod" || is_test(&file) {
            return None;
        }
        let rank = HOST.iter().position(|it| *it == module);
        Some((rank.unwrap_or_else(|| panic!("{module} has no place in HOST")), file, text))
    };
    sources().into_iter().filter_map(ranked).collect()
}

fn is_test(file: &str) -> bool {
    file.contains("/tests/") || file.ends_with("/tests.rs")
}

#[test]
fn the_hosts_modules_import_only_those_before_them() {
    let word = Regex::new(r"(?:^|[{,])\s*(\w+)").unwrap();
    let (mut imports, mut forbidden) = (0, Vec::new());
    for (rank, file, text) in host_sources() {
        let depth = file.trim_end_matches("/mod.rs").split('/').count() - 1;
        let paths = format!(r"(?:crate::host::|(?:super::){{{depth}}})(\w+|\{{[^;]*)");
        for path in Regex::new(&paths).unwrap().captures_iter(&text) {
            for name in word.captures_iter(&path[1]) {
                imports += 1;
                if HOST[rank + 1..].contains(&&name[1]) {
                    forbidden.push(format!("{file} imports {}", &name[1]));
                }
            }
        }
    }
    assert!(imports > 100, "only {imports} imports were found");
    assert_eq!(forbidden, [""; 0]);
}

/// A method that a later module adds to `Repo` can be called with no import.
#[test]
fn nor_do_they_call_what_later_ones_add_to_a_repository() {
    let sources = host_sources();
    let block = Regex::new(r"(?ms)^impl Repo \{$.*?^\}").unwrap();
    let method = Regex::new(r"pub(?:\(crate\))? fn (\w+)").unwrap();
    let call = Regex::new(r"\b(?:self|repo|checkout)(?:\(\))?\s*\.(\w+)\(").unwrap();
    let mut ranks = BTreeMap::new();
    for (rank, _, text) in &sources {
        let methods = block.find_iter(text).flat_map(|it| method.captures_iter(it.as_str()));
        ranks.extend(methods.map(|name| (name[1].to_owned(), *rank)));
    }
    assert!(ranks.len() > 50, "only {} methods were found", ranks.len());
    let mut forbidden = Vec::new();
    for (rank, file, text) in &sources {
        let calls = block.find_iter(text).flat_map(|it| call.captures_iter(it.as_str()));
        let later = calls.filter(|name| ranks.get(&name[1]).is_some_and(|other| other > rank));
        forbidden.extend(later.map(|name| format!("{file} calls {}", &name[1])));
    }
    assert_eq!(forbidden, [""; 0]);
}

#[test]
fn only_the_process_module_makes_a_child() {
    let makes = Regex::new(r"\bCommand::(new|from)\b|\btokio::process\b|\bCommand as\b").unwrap();
    let sources =
        sources().into_iter().filter(|(file, text)| !is_test(file) && makes.is_match(text));
    let mut files: Vec<String> = sources.map(|(file, _)| file).collect();
    files.sort();
    // The first replaces its own process, and the last hands what the second has made to tokio.
    assert_eq!(files, ["confine", "spawn", "supervisor"].map(|it| format!("host/process/{it}.rs")));
}
