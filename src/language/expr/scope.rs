use super::{Budget, Type, Value};
use crate::language::diagnostic::Span;

/// The names that an expression or a template may use. The lists of names are only asked for to
/// make a suggestion.
pub(crate) trait Scope {
    fn value(&self, name: &str) -> Option<Type>;
    fn value_names(&self) -> Vec<String>;
    fn table(&self, name: &str) -> Option<Signature>;
    fn table_names(&self) -> Vec<String>;
    fn named_type(&self, name: &str) -> Option<Type>;
    fn type_names(&self) -> Vec<String>;

    /// Counts the work of checking, and says whether to go on. A scope that says no reports why.
    fn spend(&self, _steps: usize, _at: Span) -> bool {
        true
    }

    /// Hears of each name that has been resolved, and of its type there.
    fn note(&self, _kind: NameKind, _name: &str, _at: Span, _ty: &Type) {}
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum NameKind {
    Value,
    /// The variable of a comprehension.
    Local,
    Field,
    Table,
    Type,
}

/// How a table is called.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Signature {
    pub givens: Vec<(String, Type)>,
    pub gives: Type,
}

/// What the names of a [`Scope`] stand for during a run.
pub(crate) trait Env {
    fn value(&self, name: &str) -> Result<Value, EvalError>;
    fn table(&self, name: &str, givens: &[Value]) -> Result<Value, EvalError>;
    /// The same budget for an evaluation and all those that it starts.
    fn budget(&self) -> &Budget;
}

/// Why a well-typed expression or template has no value.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub(crate) struct EvalError {
    pub message: String,
}

impl EvalError {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into() }
    }
}
