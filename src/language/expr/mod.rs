//! Values, types, expressions, templates and schemas.
//!
//! Nothing here touches files, the clock or randomness, and nothing knows what a state or a step
//! is: names come from a [`Scope`] when checking and from an [`Env`] when evaluating.

mod budget;
mod builtin;
mod check;
mod eval;
mod expression;
mod keywords;
mod lexer;
mod parser;
mod pattern;
mod schema;
mod scope;
mod syntax;
mod template;
mod term;
mod types;
mod value;

pub(crate) use budget::Budget;
pub(crate) use builtin::{Builtin, is_builtin};
pub(crate) use expression::Expr;
pub(crate) use lexer::is_identifier;
pub(crate) use schema::Schema;
pub(crate) use scope::{Env, EvalError, NameKind, Scope, Signature};
pub(crate) use template::Template;
pub(crate) use term::{BinaryOp, Comprehension, Macro, Term, TermKind};
pub(crate) use types::{EnumType, RecordType, Type};
pub(crate) use value::Value;

#[cfg(test)]
mod tests;

/// Checking stops after this many mistakes, since each may search every name for a suggestion.
pub(crate) const MAX_PROBLEMS: usize = 100;
