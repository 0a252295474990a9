//! Diagnostics as a SARIF 2.1.0 log.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::full_message;
use crate::language::check::explain::Explanation;
use crate::language::diagnostic::{Code, Diagnostic, Related};

pub(in crate::frontends::cli) fn log(found: &[Diagnostic]) -> Value {
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "wf",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Explanation::all().map(rule).collect::<Vec<_>>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": found.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}

fn rule(explanation: Explanation) -> Value {
    json!({
        "id": explanation.code,
        "shortDescription": { "text": explanation.summary },
        "fullDescription": { "text": explanation.meaning.replace('\n', " ") },
        "help": { "text": explanation.text("kdl"), "markdown": explanation.markdown },
        "defaultConfiguration": { "level": explanation.severity },
    })
}

fn result(found: &Diagnostic) -> Value {
    let place = location(&found.file, [found.line, found.column, found.end_line, found.end_column]);
    // The ids keep the items distinct, as the schema asks, when a path passes one place twice.
    let related = |(id, it): (usize, &Related)| {
        json!({
            "id": id,
            "message": message(&it.message),
            "physicalLocation": location(&it.file, [it.line, it.column, it.end_line, it.end_column]),
        })
    };
    json!({
        "ruleId": found.code,
        "ruleIndex": Code::ALL.iter().position(|code| *code == found.code),
        "level": found.severity,
        "message": message(&full_message(found)),
        "locations": [{ "physicalLocation": place }],
        "relatedLocations": found.related.iter().enumerate().map(related).collect::<Vec<_>>(),
    })
}

/// In a message, single braces would mark a placeholder.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}

fn location(file: &str, [line, column, end_line, end_column]: [usize; 4]) -> Value {
    json!({
        "artifactLocation": { "uri": uri(file) },
        "region": {
            "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column,
        },
    })
}

fn uri(file: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    format!("{scheme}{}", utf8_percent_encode(file, ESCAPED))
}
