use indexmap::IndexMap;

use crate::language::diagnostic::{FileId, Span};
use crate::language::syntax::Node;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::frontends::lsp) enum Namespace {
    State,
    Role,
    Value,
    /// The variables of comprehensions.
    Local,
    Type,
    Table,
    Column,
    Pattern,
    Parameter,
    Command,
    Group,
    Requirement,
    Check,
    Outcome,
    Fragment,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::frontends::lsp) enum Use {
    Reads,
    /// It declares the name if nothing else does, as `into` does.
    Implies,
    Declares,
}

/// A name of one workflow.
pub(in crate::frontends::lsp) struct Symbol {
    pub unit: FileId,
    pub namespace: Namespace,
    pub name: String,
    /// Those of a base come before those of its fork.
    pub uses: IndexMap<Span, Use>,
    /// The line that counts, without its children.
    pub declaration: Option<Node>,
}

impl Namespace {
    /// That of the names which this kind of node declares, or which messages call by this word.
    pub fn named(kind: &str) -> Option<Self> {
        Some(match kind {
            "state" => Self::State,
            "role" => Self::Role,
            "input" | "var" | "let" | "each" | "value" | "variable" => Self::Value,
            "enum" | "type" => Self::Type,
            "table" | "function" => Self::Table,
            "pattern" => Self::Pattern,
            "command" => Self::Command,
            "group" => Self::Group,
            "require" => Self::Requirement,
            "check" => Self::Check,
            "fragment" => Self::Fragment,
            _ => return None,
        })
    }
}

impl Symbol {
    pub fn new(unit: FileId, namespace: Namespace, name: &str) -> Self {
        Self { unit, namespace, name: name.to_owned(), uses: IndexMap::new(), declaration: None }
    }

    /// One that replaces another comes first.
    pub fn declarations(&self) -> Vec<Span> {
        let those = |wanted| {
            self.uses.iter().filter(move |(_, how)| **how == wanted).map(|(span, _)| *span)
        };
        let declared: Vec<Span> = those(Use::Declares).rev().collect();
        if declared.is_empty() { those(Use::Implies).collect() } else { declared }
    }
}
