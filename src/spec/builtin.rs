//! The steps that `wf` carries out itself. Each is described once, and the loader, the checks and
//! the machine treat them all alike.

use crate::syntax::{Key, Kind, Operation};

#[derive(Debug)]
pub(crate) struct Builtin {
    /// The step's kind, and after a `/` its operation.
    pub label: &'static str,
    /// The name and kind of the operand that the step's arguments make.
    pub argument: Option<(&'static str, Kind)>,
    /// The type of the result, or empty.
    pub result: &'static str,
    /// Outcomes beside `done`.
    pub outcomes: &'static [&'static str],
    /// Whether it changes the work tree or the repository.
    pub changes: bool,
    /// Whether its result may hold text that an agent chose, such as the name of a file.
    pub outside_text: bool,
    /// Keys of which exactly one is needed.
    pub either: &'static [&'static str],
    /// Pairs in which the first key needs the second.
    pub needs: &'static [(&'static str, &'static str)],
}

const PLAIN: Builtin = Builtin {
    label: "",
    argument: None,
    result: "",
    outcomes: &[],
    changes: false,
    outside_text: true,
    either: &[],
    needs: &[],
};

static BUILTINS: &[Builtin] = &[
    Builtin { label: "brief", ..PLAIN },
    Builtin { label: "nonce", result: "string", outside_text: false, ..PLAIN },
    Builtin { label: "wait", argument: Some(("duration", Kind::Duration)), ..PLAIN },
    Builtin {
        label: "files",
        argument: Some(("globs", Kind::Glob)),
        result: "list<path>",
        ..PLAIN
    },
    Builtin {
        label: "read",
        argument: Some(("path", Kind::Path)),
        result: "{exists: bool, text: string}",
        ..PLAIN
    },
    Builtin {
        label: "write",
        argument: Some(("path", Kind::Path)),
        changes: true,
        either: &["template", "text"],
        ..PLAIN
    },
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
];

const SNAPSHOT: Kind = Kind::Expr("string");
const LIST: Kind = Kind::Expr("list<string>");
const PATHS: Key = Key::optional("paths", LIST, "Only files that match one of these globs.");
const EXCEPT: Key = Key::optional("except", LIST, "No file that matches one of these globs.");

pub(super) const GIT: &[Operation] = &[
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
];

impl Builtin {
    pub fn find(label: &str) -> Option<&'static Builtin> {
        BUILTINS.iter().find(|builtin| builtin.label == label)
    }

    pub fn labels() -> impl Iterator<Item = &'static str> {
        BUILTINS.iter().map(|builtin| builtin.label)
    }
}
