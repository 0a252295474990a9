//! Resolves the names of an expression and gives each part its type.

mod calls;
mod collections;
mod errors;
mod methods;
mod operators;

use super::syntax::{Syntax, SyntaxKind};
use super::{MAX_PROBLEMS, NameKind, Scope, Term, TermKind, Type, Value};
use crate::language::diagnostic::{Alternatives, Code, Problem, Span};
use crate::shared::suggest::nearest;

pub(super) use errors::{not_in_enum, unknown_field};

const CONSTANTS: [&str; 3] = ["true", "false", "null"];

/// A term that lacks only its span.
type Typed = (TermKind, Type);

pub(super) struct Checker<'a> {
    scope: &'a dyn Scope,
    problems: &'a mut Vec<Problem>,
    locals: Vec<(String, Type)>,
    /// Only the names that are read matter, so no number of mistakes stops it.
    pub reads_only: bool,
}

impl<'a> Checker<'a> {
    pub fn new(scope: &'a dyn Scope, problems: &'a mut Vec<Problem>) -> Self {
        Self { scope, problems, locals: Vec::new(), reads_only: false }
    }

    /// What is expected is handed down into literals and branches, so that a mistake is reported
    /// at the smallest part that makes it.
    pub fn check(&mut self, syntax: &Syntax, expected: Option<&Type>) -> Term {
        let span = syntax.span;
        let has_given_up = self.problems.len() > MAX_PROBLEMS && !self.reads_only;
        if has_given_up || !self.scope.spend(expected.map_or(0, Type::check_steps), span) {
            return Term { kind: TermKind::Invalid(Vec::new()), span, ty: Type::Unknown };
        }
        let (kind, ty) = match &syntax.kind {
            SyntaxKind::Literal(value) => literal(value),
            SyntaxKind::Name(name) => self.name(name, span, expected),
            SyntaxKind::List(items) => self.list(items, expected),
            SyntaxKind::Record(fields) => self.record(fields, span, expected),
            SyntaxKind::Field(target, name) => self.field(target, name),
            SyntaxKind::Index(target, index) => self.index(target, index),
            SyntaxKind::Not(operand) => self.not(operand),
            SyntaxKind::Negate(operand) => self.negate(operand),
            SyntaxKind::Binary(op, left, right) => self.binary(*op, left, right, expected),
            SyntaxKind::Conditional(test, a, b) => self.conditional(test, a, b, expected),
            SyntaxKind::Call(name, arguments) => self.call(name, arguments),
            SyntaxKind::Method(receiver, name, rest) => self.method(receiver, name, rest, expected),
        };
        self.finish(Term { kind, span, ty }, expected)
    }

    fn infer(&mut self, syntax: &Syntax) -> Term {
        self.check(syntax, None)
    }

    fn finish(&mut self, mut term: Term, expected: Option<&Type>) -> Term {
        // The type of a name, or of a part of one, was measured where it was made.
        let is_new =
            !matches!(term.kind, TermKind::Name(_) | TermKind::Local(_) | TermKind::Field(..));
        if !self.scope.spend(term.ty.check_steps(), term.span) {
            term.ty = Type::Unknown;
        } else if is_new && !term.ty.is_within_limits() {
            let message = "the type of this value is too large or too deeply nested";
            term.ty = self.report(Problem::new(Code::Limit, term.span, message));
        } else if let Some(expected) = expected.filter(|expected| !expected.accepts(&term.ty)) {
            term.ty = self.report(errors::mismatch(&term, expected));
        }
        term
    }

    fn name(&mut self, name: &str, span: Span, expected: Option<&Type>) -> Typed {
        if let Some((_, ty)) = self.locals.iter().rfind(|(local, _)| local == name) {
            self.scope.note(NameKind::Local, name, span, ty);
            return (TermKind::Local(name.to_owned()), ty.clone());
        }
        if let Some(ty) = self.scope.value(name) {
            self.scope.note(NameKind::Value, name, span, &ty);
            return (TermKind::Name(name.to_owned()), ty);
        }
        let mut known = self.scope.value_names();
        known.extend(self.locals.iter().map(|(local, _)| local.clone()));
        let mut problem = Problem::unknown_name("value", name, span, &known);
        if let Some(Type::Enum(wanted)) = expected.map(Type::required)
            && wanted.values.iter().any(|value| value == name)
        {
            problem = problem.help(format!("an enum's value is written in quotes: `'{name}'`"));
        } else if self.scope.table(name).is_some() {
            problem = problem.help(format!("`{name}` is a table; call it as `{name}(…)`"));
        } else if nearest(name, &known).is_none() && nearest(name, CONSTANTS).is_some() {
            problem = problem.suggest(Alternatives::new("constant", name, CONSTANTS));
        }
        (TermKind::Invalid(Vec::new()), self.report(problem))
    }

    /// Gives the type of whatever made the mistake.
    fn report(&mut self, problem: Problem) -> Type {
        self.problems.push(problem);
        Type::Unknown
    }

    fn require(&mut self, term: &Term, fits: bool, wanted: &str) {
        if !fits {
            self.reject(term, wanted);
        }
    }

    /// Reports that `term` is not what was wanted, unless it has been reported before.
    fn reject(&mut self, term: &Term, wanted: &str) -> Type {
        if term.ty.is_wildcard() {
            term.ty.clone()
        } else {
            self.report(errors::unexpected_type(term, wanted))
        }
    }
}

fn literal(value: &Value) -> Typed {
    let ty = match value {
        Value::Bool(_) => Type::Bool,
        Value::Int(_) => Type::Int,
        Value::Double(_) => Type::Double,
        Value::String(text) => Type::of_literals(vec![text.to_string()]),
        _ => Type::optional(Type::Never),
    };
    (TermKind::Literal(value.clone()), ty)
}
