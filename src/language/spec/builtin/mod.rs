//! The steps that `wf` carries out itself. Each is described once, and the loader, the checks and
//! the machine treat them all alike.

pub(super) mod git;
pub(super) mod pr;

use crate::language::syntax::{Key, Kind};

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

const REMOTE: Key =
    Key::optional("remote", Kind::Template, "The remote, by default the only one or `origin`.");

static BUILTINS: &[Builtin] = &[
    Builtin { label: "brief", ..PLAIN },
    Builtin { label: "nonce", result: "string", outside_text: false, ..PLAIN },
    Builtin { label: "show", argument: Some(("text", Kind::Template)), ..PLAIN },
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
];

impl Builtin {
    fn all() -> impl Iterator<Item = &'static Builtin> {
        [BUILTINS, git::STEPS, pr::STEPS].into_iter().flatten()
    }

    pub fn find(label: &str) -> Option<&'static Builtin> {
        Self::all().find(|builtin| builtin.label == label)
    }

    pub fn labels() -> impl Iterator<Item = &'static str> {
        Self::all().map(|builtin| builtin.label)
    }
}
