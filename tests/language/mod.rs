//! What `wf validate` says about workflow files.

mod docs;
mod kdl;
mod loading;
mod parse_count;
mod proofs;
mod queues;
mod reuse;
mod slips;
mod yaml;

use crate::support::one_state;
use std::fs;

/// One diagnostic: its code, the text under its caret, and its help.
#[derive(Debug, PartialEq)]
struct Found {
    code: &'static str,
    at: String,
    help: String,
}

/// The errors in the first of these files.
fn errors(files: &[(&str, &str)]) -> Vec<Found> {
    all(files)
        .into_iter()
        .filter(|(severity, _)| *severity == wf::Severity::Error)
        .map(|(_, found)| found)
        .collect()
}

fn all(files: &[(&str, &str)]) -> Vec<(wf::Severity, Found)> {
    let dir = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = dir.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let diagnostics = wf::validate(dir.path().join(files[0].0));
    assert_eq!(diagnostics.render(false).is_empty(), diagnostics.is_empty());
    let found = |diagnostic: wf::Diagnostic| {
        let text = fs::read_to_string(&diagnostic.file).unwrap_or_default();
        let line = text
            .trim_start_matches('\u{feff}')
            .lines()
            .nth(diagnostic.line - 1)
            .unwrap_or_default();
        let length = if diagnostic.end_line == diagnostic.line {
            diagnostic.end_column - diagnostic.column
        } else {
            usize::MAX
        };
        let at = line.chars().skip(diagnostic.column - 1).take(length).collect();
        (
            diagnostic.severity,
            Found { code: diagnostic.code.name(), at, help: diagnostic.help.unwrap_or_default() },
        )
    };
    diagnostics.iter().map(found).collect()
}

/// Asserts the codes, and the text that each points at.
#[track_caller]
fn assert_found(found: &[Found], expected: &[(&str, &str)]) {
    let short: Vec<_> = found.iter().map(|found| (found.code, found.at.as_str())).collect();
    assert_eq!(short, expected, "{found:#?}");
}

fn kdl_errors(declarations: &str, steps: &str) -> Vec<Found> {
    errors(&[("w.kdl", &one_state(declarations, steps))])
}
