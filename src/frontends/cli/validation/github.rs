//! A diagnostic as a workflow command of GitHub Actions, which shows it beside its line.

use super::full_message;
use crate::language::diagnostic::Diagnostic;

pub(in crate::frontends::cli) fn annotation(found: &Diagnostic) -> String {
    let mut location = format!(
        "file={},line={},endLine={}",
        escape_property(&found.file),
        found.line,
        found.end_line
    );
    // An annotation of several lines may have no columns.
    if found.line == found.end_line {
        location += &format!(",col={},endColumn={}", found.column, found.end_column);
    }
    let mut message = full_message(found);
    for related in &found.related {
        message +=
            &format!("\n{}:{}:{}: {}", related.file, related.line, related.column, related.message);
    }
    format!("::{} {location},title={}::{}", found.severity, found.code, escape_data(&message))
}

fn escape_data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}
