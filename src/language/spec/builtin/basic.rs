//! The built-in steps that have no operations.

use super::*;
use crate::language::spec::grammar::{DOC, INTO, OUTPUT, PATTERNS, REQUIRED_INTO, WHEN};

steps! {
    Brief = "brief" -> () {
        goal: Option<String> = (Kind::Template, "What the run is for."),
        done: Option<String> = (Kind::Template, "What is finished."),
        open: Option<String> = (Kind::Template, "What is left."),
        clarifications: Option<String> = (Kind::Template, "What the person has added."),
        user_constraints: Option<String> = (Kind::Template, "What the person has ruled out."),
        decisions: Option<String> = (Kind::Template, "What has been settled."),
        current_focus: Option<String> = (Kind::Template, "What is being worked on."),
        append: Flag = (Kind::Flag, "Add a line to each field, rather than replace it."),
    } [WHEN, DOC];

    Nonce = "nonce" -> String {} [REQUIRED_INTO, WHEN, DOC] outside_text: false;

    Show = "show" (text: String = Kind::Template) -> () {} [WHEN, DOC];

    Wait = "wait" (duration: String = Kind::Duration) -> () {} [WHEN, DOC];

    ListFiles = "files" (globs: Vec<String> = Kind::Glob) -> Paths {
        from: Option<Vec<String>> = (PATTERNS.kind, PATTERNS.doc),
        at: Option<String> = (TEXT, "Look in this snapshot, not on disk."),
    } [INTO, WHEN, DOC];

    ReadFile = "read" (path: String = Kind::Path) -> FileContents {
        at: Option<String> = (TEXT, "Read from this snapshot, not from disk."),
    } [OUTPUT, INTO, WHEN, DOC];

    WriteFile = "write" (path: String = Kind::Path) -> () {
        template: Option<String> = (Kind::TemplateFile, "The file that holds the text."),
        text: Option<String> = (Kind::Template, "The text."),
        mode: Option<WriteMode> = (WriteMode::KIND, "What becomes of text that is there."),
    } [WHEN, DOC] changes: true, either: &["template", "text"];
}

words!(WriteMode { Replace = "replace", Append = "append", Create = "create" });

records! {
    FileContents { exists: bool, text: String }
    CommandOutput { code: i64, stdout: String, stderr: String }
}
