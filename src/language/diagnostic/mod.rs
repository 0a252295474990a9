//! Mistakes in a spec: where they are, what they are called, and how they are shown.

mod alternatives;
mod code;
mod excerpts;
mod render;
mod source;
mod span;
mod text;

use std::io;

pub(crate) use alternatives::Alternatives;
pub use code::Code;
pub use render::{Diagnostic, Diagnostics, Related, Severity};
pub(crate) use source::{Source, Sources};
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
    pub alternatives: Option<Box<Alternatives>>,
    /// The file has a meaning in spite of it. As with a failed proof, no run starts, but a stored one goes on.
    pub is_deferred: bool,
}

impl Problem {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        let (message, related) = (message.into(), Vec::new());
        let (label, help, alternatives) = (None, None, None);
        Self { code, message, span, label, related, help, alternatives, is_deferred: false }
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

    /// Helps with the nearest of the alternatives, or else with all of them.
    pub fn suggest(self, alternatives: Alternatives) -> Self {
        self.help(suggestion(&alternatives.written, &alternatives.names)).offer(alternatives)
    }

    /// Keeps the alternatives for an editor, and leaves the help as it is.
    pub fn offer(self, alternatives: impl Into<Option<Alternatives>>) -> Self {
        Self { alternatives: alternatives.into().map(Box::new), ..self }
    }

    pub fn deferred(self) -> Self {
        Self { is_deferred: true, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.code.severity() == Severity::Error
    }

    /// Why the text of the file `name` could not be had.
    pub fn unreadable(name: &str, span: Span, error: &io::Error) -> Self {
        let code = match error.kind() {
            io::ErrorKind::InvalidData => {
                let problem = Self::new(Code::Syntax, span, format!("`{name}` is not UTF-8 text"));
                return problem.help("save it as UTF-8");
            }
            io::ErrorKind::FileTooLarge => Code::Limit,
            _ => Code::MissingFile,
        };
        Self::new(code, span, format!("`{name}` cannot be read: {error}"))
    }

    /// A name that nothing declares, with the nearest one that does exist.
    pub fn unknown_name<S: AsRef<str>>(
        kind: &str,
        name: &str,
        span: Span,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        Self::new(Code::UnknownName, span, format!("there is no {kind} `{name}`"))
            .suggest(Alternatives::new(kind, name, known))
    }
}
