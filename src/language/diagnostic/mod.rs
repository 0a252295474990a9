//! Mistakes in a spec: where they are, what they are called, and how they are shown.

mod code;
mod excerpts;
mod render;
mod source;
mod span;
mod text;

pub use code::Code;
pub use render::{Diagnostic, Diagnostics, Related, Severity};
pub(crate) use source::Sources;
pub(crate) use span::{FileId, Span, Spanned};
pub(crate) use text::Text;

use crate::shared::suggest::suggestion;

/// A mistake, placed by span. [`Diagnostics`] turns it into files, lines and columns.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Problem {
    pub code: Code,
    pub message: String,
    pub span: Span,
    pub label: Option<String>,
    pub related: Vec<Spanned<String>>,
    pub help: Option<String>,
}

impl Problem {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), span, label: None, related: Vec::new(), help: None }
    }

    /// The words under the caret.
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = Some(label.into());
        self
    }

    /// Another place that explains the mistake, in this file or another.
    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push(Spanned::new(label.into(), span));
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn is_error(&self) -> bool {
        self.code.severity() == Severity::Error
    }

    /// A name that nothing declares, with the nearest one that does exist.
    pub fn unknown_name<S: AsRef<str>>(
        kind: &str,
        name: &str,
        span: Span,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        Self::new(Code::UnknownName, span, format!("there is no {kind} `{name}`"))
            .help(suggestion(name, known))
    }
}
