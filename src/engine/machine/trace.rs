//! Which parts of a workflow a run has used.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::Lookup;
use crate::language::diagnostic::{FileId, Span};
use crate::language::spec::{State, Step, Table, Workflow};

/// The step that a task is for. Steps that a YAML merge makes share a span, and can differ in `into`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Origin(Span, Option<Span>);

/// A route or a table's row. It goes by position, since YAML aliases share their spans.
/// The copies of a route that states share count as one.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Branch {
    pub file: FileId,
    pub is_row: bool,
    /// The state or the table.
    pub owner: String,
    pub index: usize,
}

/// What evaluation has come upon during one input.
#[derive(Default)]
pub(super) struct Coverage {
    pub branches: RefCell<BTreeSet<Branch>>,
    /// Those that are not in the log yet.
    pub lookups: RefCell<Vec<Lookup>>,
}

impl Origin {
    pub fn of(step: &Step) -> Self {
        Self(step.span, step.into.as_ref().map(|name| name.span))
    }
}

impl Branch {
    pub fn route(workflow: &Workflow, state: &State, index: usize) -> Self {
        if let Some(line) = state.routes[index].shared {
            let owner = format!("shared by file {}", line.file.0);
            return Self { file: workflow.name.span.file, is_row: false, owner, index: line.start };
        }
        let owner = state.name.value.clone();
        Self { file: workflow.name.span.file, is_row: false, owner, index }
    }

    pub fn row(workflow: &Workflow, table: &Table, index: usize) -> Self {
        Self { file: workflow.name.span.file, is_row: true, owner: table.name.value.clone(), index }
    }
}
