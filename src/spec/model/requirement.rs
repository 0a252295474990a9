use crate::diagnostic::{Span, Spanned};
use crate::expr::Expr;

/// Every path from `from` to `to` passes `through`.
#[derive(Debug, Clone)]
pub(crate) struct Requirement {
    pub name: Spanned<String>,
    /// Empty for the start of the run.
    pub from: Vec<Place>,
    pub to: Vec<Place>,
    pub through: Vec<Place>,
    pub when: Option<Expr>,
}

#[derive(Debug, Clone)]
pub(crate) struct Place {
    pub target: Target,
    /// The outcome by which the place must be left. Without one, any but a fault will do.
    pub outcome: Option<String>,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Target {
    State(String),
    /// Steps of one kind: all of them, or those with this role, operation or verdict.
    Steps {
        kind: String,
        detail: Option<String>,
    },
}
