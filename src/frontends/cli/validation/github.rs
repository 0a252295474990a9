//! A diagnostic as a workflow command of GitHub Actions, which shows it beside its line.

use super::full_message;
use crate::language::diagnostic::{Diagnostic, Related};

pub(in crate::frontends::cli) fn annotation(found: &Diagnostic) -> String {
    let Diagnostic { file, line, column, end_line, end_column, .. } = found;
    let mut location = format!("file={},line={line},endLine={end_line}", escape_property(file));
    // An annotation of several lines may have no columns.
    if line == end_line {
        location += &format!(",col={column},endColumn={end_column}");
    }
    let mut message = full_message(found);
    for Related { file, line, column, message: note, .. } in &found.related {
        message += &format!("\n{file}:{line}:{column}: {note}");
    }
    format!("::{} {location},title={}::{}", found.severity, found.code, escape_data(&message))
}

fn escape_data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}
