//! The operations of the `git` step.

use super::{Builtin, PLAIN, REMOTE};
use crate::language::syntax::{Key, Kind, Operation};

pub(super) static STEPS: &[Builtin] = &[
    Builtin {
        label: "git/status",
        result: "{files: list<path>, branch: string, head: string}",
        ..PLAIN
    },
    Builtin {
        label: "git/snapshot",
        outside_text: false,
        result: "string",
        needs: &[("undo", "since"), ("since", "undo"), ("keep", "undo")],
        ..PLAIN
    },
    Builtin {
        label: "git/diff",
        result: "{files: list<path>, added: list<path>, deleted: list<path>, patch: string}",
        ..PLAIN
    },
    Builtin {
        label: "git/restore",
        result: "{files: list<path>, saved: string}",
        changes: true,
        ..PLAIN
    },
    Builtin {
        label: "git/commit",
        outside_text: false,
        result: "{id: string, made: bool}",
        outcomes: &["fail"],
        changes: true,
        ..PLAIN
    },
    Builtin {
        label: "git/fetch",
        result: "{remote: string, base: string, head: string, theirs: string}",
        changes: true,
        ..PLAIN
    },
    Builtin {
        label: "git/worktree",
        result: "{path: string, branch: string, made: bool}",
        outcomes: &["fail"],
        changes: true,
        ..PLAIN
    },
    Builtin {
        label: "git/rebase",
        result: "{head: string, moved: bool, files: list<path>}",
        outcomes: &["conflict", "fail"],
        changes: true,
        ..PLAIN
    },
    Builtin {
        label: "git/push",
        result: "{branch: string, head: string}",
        outcomes: &["diverged", "fail"],
        changes: true,
        ..PLAIN
    },
    Builtin {
        label: "git/cleanup",
        result: "{path: string, removed: bool}",
        outcomes: &["fail"],
        changes: true,
        ..PLAIN
    },
    Builtin {
        label: "git/fast-forward",
        result: "{head: string, moved: bool}",
        outcomes: &["fail"],
        changes: true,
        ..PLAIN
    },
];

const SNAPSHOT: Kind = Kind::Expr("string");
const LIST: Kind = Kind::Expr("list<string>");
const PATHS: Key = Key::optional("paths", LIST, "Only files that match one of these globs.");
const EXCEPT: Key = Key::optional("except", LIST, "No file that matches one of these globs.");

pub(in crate::language::spec) const OPERATIONS: &[Operation] = &[
    Operation { name: "status", keys: &[] },
    Operation {
        name: "snapshot",
        keys: &[
            Key::optional("except", LIST, "Globs of files that the snapshot leaves out."),
            Key::optional("undo", LIST, "Files that the snapshot has as they were in `since`."),
            Key::optional("since", SNAPSHOT, "The snapshot that `undo` goes back to."),
            Key::optional(
                "keep",
                Kind::Expr("string"),
                "A regular expression for blocks that are not undone.",
            ),
        ],
    },
    Operation {
        name: "diff",
        keys: &[
            Key::required("from", SNAPSHOT, "The earlier snapshot."),
            Key::optional("to", SNAPSHOT, "The later snapshot, by default the work tree."),
            PATHS,
            EXCEPT,
            Key::optional("save", Kind::Path, "Where to write the patch."),
        ],
    },
    Operation {
        name: "restore",
        keys: &[Key::required("from", SNAPSHOT, "The snapshot to go back to."), PATHS, EXCEPT],
    },
    Operation {
        name: "commit",
        keys: &[Key::required("message", Kind::Template, "The commit message."), PATHS, EXCEPT],
    },
    Operation { name: "fetch", keys: &[REMOTE] },
    Operation {
        name: "worktree",
        keys: &[
            Key::required("path", Kind::Path, "The worktree's folder."),
            Key::required("branch", Kind::Template, "The branch that it is on."),
            Key::required("from", Kind::Expr("string"), "Where the branch starts, if it is new."),
            Key::optional(
                "copy",
                LIST,
                "Globs of git-ignored files of which a new worktree needs its own copy.",
            ),
            REMOTE,
        ],
    },
    Operation {
        name: "rebase",
        keys: &[
            Key::required("onto", Kind::Expr("string"), "The commit to go on from."),
            Key::optional("mark", Kind::Flag, "Leave a conflict marked in the files, uncommitted."),
        ],
    },
    Operation {
        name: "push",
        keys: &[
            Key::optional(
                "rewrite",
                Kind::Flag,
                "Replace commits that were once this branch's own.",
            ),
            Key::optional(
                "default-branch",
                Kind::Flag,
                "Allow it for the remote's default branch.",
            ),
            REMOTE,
        ],
    },
    Operation {
        name: "cleanup",
        keys: &[
            Key::optional("remote-branch", Kind::Expr("bool"), "Delete the remote's branch too."),
            REMOTE,
        ],
    },
    Operation { name: "fast-forward", keys: &[REMOTE] },
];
