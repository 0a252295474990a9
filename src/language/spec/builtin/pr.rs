//! The operations of the `pr` step.

use super::{Builtin, PLAIN, REMOTE};
use crate::language::syntax::{Key, Kind, Operation};

const PULL: &str = "{number: int, url: string, state: string, head: string, checks: string, \
    review: string, auto_merge: bool, failed: list<{name: string, url: string, summary: string}>, \
    comments: list<{author: string, path: string, body: string}>}";

pub(super) static STEPS: &[Builtin] = &[
    Builtin {
        label: "pr/open",
        result: "{number: int, url: string, made: bool}",
        outcomes: &["fail"],
        changes: true,
        either: &["template", "body"],
        ..PLAIN
    },
    Builtin {
        label: "pr/find",
        result: "{number: int, url: string}",
        outcomes: &["merged", "closed"],
        ..PLAIN
    },
    Builtin { label: "pr/update", changes: true, ..PLAIN },
    Builtin { label: "pr/status", result: PULL, outcomes: &["merged", "closed"], ..PLAIN },
    Builtin {
        label: "pr/wait",
        result: PULL,
        outcomes: &["merged", "closed", "failed", "changes", "conflict", "behind", "stalled"],
        ..PLAIN
    },
    Builtin { label: "pr/auto-merge", outcomes: &["fail"], changes: true, ..PLAIN },
    Builtin { label: "pr/merge", outcomes: &["fail"], changes: true, ..PLAIN },
    Builtin { label: "pr/close", outcomes: &["merged"], changes: true, ..PLAIN },
];

const NUMBER: Key = Key::required("number", Kind::Expr("int"), "The pull request's number.");
const TITLE: Key = Key::optional("title", Kind::Template, "The title.");
const BODY: Key = Key::optional("body", Kind::Template, "The description.");
const TEMPLATE: Key =
    Key::optional("template", Kind::TemplateFile, "The file that holds the description.");

pub(in crate::language::spec) const OPERATIONS: &[Operation] = &[
    Operation {
        name: "open",
        keys: &[
            Key { required: true, ..TITLE },
            BODY,
            TEMPLATE,
            Key::optional(
                "base",
                Kind::Template,
                "The branch to merge into, by default the remote's default.",
            ),
            REMOTE,
        ],
    },
    Operation { name: "find", keys: &[REMOTE] },
    Operation { name: "update", keys: &[NUMBER, TITLE, BODY, TEMPLATE, REMOTE] },
    Operation { name: "status", keys: &[NUMBER, REMOTE] },
    Operation {
        name: "wait",
        keys: &[
            NUMBER,
            Key::optional(
                "until",
                Kind::OneOf(&["ready", "finished"]),
                "Whether being ready to merge ends the wait.",
            ),
            Key::optional("poll", Kind::Duration, "The first pause between two looks."),
            Key::optional("grace", Kind::Duration, "How long the first check may take to appear."),
            Key::optional("limit", Kind::Duration, "After this long the outcome is `stalled`."),
            REMOTE,
        ],
    },
    Operation {
        name: "auto-merge",
        keys: &[NUMBER, Key::optional("enable", Kind::Expr("bool"), "False turns it off."), REMOTE],
    },
    Operation { name: "merge", keys: &[NUMBER, REMOTE] },
    Operation { name: "close", keys: &[NUMBER, REMOTE] },
];
