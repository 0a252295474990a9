//! Where a workflow's files mention each name and each other, for an editor.

use std::cell::RefCell;
use std::sync::Arc;

use indexmap::IndexMap;

use super::Workflow;
use crate::language::diagnostic::{FileId, Span, Spanned};
use crate::language::expr::{NameKind, Type};
use crate::language::syntax::Node;

#[derive(Default)]
pub(crate) struct Survey {
    /// The workflow, its bases and its callees, each by its own file.
    pub units: IndexMap<FileId, Unit>,
    /// Each place that names a file.
    pub links: Vec<(Span, FileId)>,
    /// The units that are being loaded, from the outermost.
    pub(super) open: Vec<FileId>,
}

/// One workflow, which need not be sound or even whole.
#[derive(Default)]
pub(crate) struct Unit {
    /// Its own file and those that it imports, as they are written.
    pub documents: Vec<Node>,
    pub mentions: Mentions,
    pub workflow: Option<Arc<Workflow>>,
}

/// The names that expressions and templates read, each with its type there.
#[derive(Default)]
pub(crate) struct Mentions(pub RefCell<Vec<(NameKind, Spanned<String>, Type)>>);

impl Mentions {
    pub fn note(&self, kind: NameKind, name: &str, at: Span, ty: &Type) {
        self.0.borrow_mut().push((kind, Spanned::new(name.to_owned(), at), ty.clone()));
    }
}

impl Survey {
    pub(super) fn current(&mut self) -> &mut Unit {
        self.units.entry(self.open.last().copied().unwrap_or_default()).or_default()
    }
}
