//! The built-in steps that have no operations.

use super::*;
use crate::language::spec::grammar::{DOC, INTO, OUTPUT, PATTERNS, REQUIRED_INTO, WHEN};

steps! {
    Brief = "brief" -> () {
        goal: Option<String> = (KeyKind::Template, "What the run is for."),
        done: Option<String> = (KeyKind::Template, "What is finished."),
        open: Option<String> = (KeyKind::Template, "What is left."),
        clarifications: Option<String> = (KeyKind::Template, "What the person has added."),
        user_constraints: Option<String> = (KeyKind::Template, "What the person has ruled out."),
        decisions: Option<String> = (KeyKind::Template, "What has been settled."),
        current_focus: Option<String> = (KeyKind::Template, "What is being worked on."),
        append: Flag = (KeyKind::Flag, "Add a line to each field, rather than replace it."),
    } [WHEN, DOC] changes_tree: false;

    Nonce = "nonce" -> String {} [REQUIRED_INTO, WHEN, DOC]
    is_untrusted: false, changes_tree: false;

    Show = "show" (text: String = KeyKind::Template) -> () {} [WHEN, DOC] changes_tree: false;

    Wait = "wait" (duration: String = KeyKind::Duration) -> () {} [WHEN, DOC] changes_tree: false;

    ListFiles = "files" (globs: Vec<String> = KeyKind::Glob) -> Paths {
        from: Option<Vec<String>> = (PATTERNS.kind, PATTERNS.doc),
        at: Option<String> = (TEXT, "Look in this snapshot, not on disk."),
    } [INTO, WHEN, DOC] changes_tree: false;

    ReadFile = "read" (path: String = KeyKind::Path) -> FileContents {
        at: Option<String> = (TEXT, "Read from this snapshot, not from disk."),
    } [OUTPUT, INTO, WHEN, DOC] changes_tree: false;

    WriteFile = "write" (path: String = KeyKind::Path) -> () {
        template: Option<String> = (KeyKind::TemplateFile, "The file that holds the text."),
        text: Option<String> = (KeyKind::Template, "The text."),
        mode: Option<WriteMode> = (WriteMode::KIND, "What becomes of text that is there."),
    } [WHEN, DOC] exactly_one_of: &["template", "text"];

    DeleteFile = "delete" (path: String = KeyKind::Path) -> () {} [WHEN, DOC];
}

words!(WriteMode { Replace = "replace", Append = "append", Create = "create" });

records! {
    FileContents { exists: bool, text: String }
    CommandOutput { code: i64, stdout: String, stderr: String }
}
