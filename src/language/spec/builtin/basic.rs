//! The built-in steps that have no operations.

use super::*;
use crate::language::spec::grammar::{DOC, INTO, OUTPUT, PATTERNS, REQUIRED_INTO, WHEN};

steps! {
    Brief = "brief" -> () {
        goal: Option<String> = (KeyKind::Template, "What the run is for."),
        done: Option<String> = (KeyKind::Template, "The work that is finished."),
        open: Option<String> = (KeyKind::Template, "The work that is left."),
        clarifications: Option<String> = (KeyKind::Template, "What the user has clarified."),
        user_constraints: Option<String> = (KeyKind::Template, "The limits that the user has set."),
        decisions: Option<String> = (KeyKind::Template, "The decisions made so far."),
        current_focus: Option<String> = (KeyKind::Template, "What is being worked on."),
        append: Flag = (KeyKind::Flag, "Adds a line to each field instead of replacing it."),
    } [WHEN, DOC] changes_tree: false;

    Nonce = "nonce" -> String {} [REQUIRED_INTO, WHEN, DOC]
    is_untrusted: false, changes_tree: false;

    Show = "show" (text: String = KeyKind::Template) -> () {} [WHEN, DOC] changes_tree: false;

    Wait = "wait" (duration: String = KeyKind::Duration) -> () {} [WHEN, DOC] changes_tree: false;

    ListFiles = "files" (globs: Vec<String> = KeyKind::Glob) -> Paths {
        from: Option<Vec<String>> = (PATTERNS.kind, PATTERNS.doc),
        at: Option<String> = (TEXT, "A snapshot to search instead of the work tree."),
    } [INTO, WHEN, DOC] changes_tree: false;

    ReadFile = "read" (path: String = KeyKind::Path) -> FileContents {
        at: Option<String> = (TEXT, "A snapshot to read from instead of the work tree."),
    } [OUTPUT, INTO, WHEN, DOC] changes_tree: false;

    WriteFile = "write" (path: String = KeyKind::Path) -> () {
        template: Option<String> =
            (KeyKind::TemplateFile, "The template file that gives the contents."),
        text: Option<String> = (KeyKind::Template, "The contents, written in place."),
        mode: Option<WriteMode> =
            (WriteMode::KIND, "How to treat an existing file. The default is `replace`. With \
                               `create`, the outcome is `fail` if the file has other contents."),
    } [WHEN, DOC] exactly_one_of: &["template", "text"];

    DeleteFile = "delete" (path: String = KeyKind::Path) -> () {} [WHEN, DOC];
}

words!(WriteMode { Replace = "replace", Append = "append", Create = "create" });

records! {
    FileContents { exists: bool, text: String }
    CommandOutput { code: i64, stdout: String, stderr: String }
}
