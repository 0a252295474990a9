use super::collections::{coerce_to_map, element_of};
use super::{Checker, Typed, errors};
use crate::language::diagnostic::{Code, Problem, Span};
use crate::language::expr::syntax::{Syntax, SyntaxKind};
use crate::language::expr::{BinaryOp, Term, TermKind, Type};

impl Checker<'_> {
    pub(super) fn not(&mut self, operand: &Syntax) -> Typed {
        (TermKind::Not(Box::new(self.check(operand, Some(&Type::Bool)))), Type::Bool)
    }

    pub(super) fn negate(&mut self, operand: &Syntax) -> Typed {
        let operand = self.infer(operand);
        let is_number = operand.ty.is_number();
        let ty = if is_number { operand.ty.clone() } else { self.reject(&operand, "a number") };
        (TermKind::Negate(Box::new(operand)), ty)
    }

    pub(super) fn conditional(
        &mut self,
        test: &Syntax,
        a: &Syntax,
        b: &Syntax,
        expected: Option<&Type>,
    ) -> Typed {
        let test = Box::new(self.check(test, Some(&Type::Bool)));
        let (mut a, mut b) = (self.check(a, expected), self.check(b, expected));
        let ty = self.common_type(&mut [&mut a, &mut b], expected);
        (TermKind::Conditional(test, Box::new(a), Box::new(b)), ty)
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: &Syntax,
        right: &Syntax,
        expected: Option<&Type>,
    ) -> Typed {
        use BinaryOp::*;
        let operand = match op {
            And | Or => Some(&Type::Bool),
            Add => element_of(expected).and(expected).map(Type::required),
            _ => None,
        };
        let mut left = self.check(left, operand);
        let mut right = match (op, &right.kind) {
            // Knowing the left side gives a better hint for an enum's value that lacks its quotes.
            (Equal | NotEqual, SyntaxKind::Name(name)) => {
                let (kind, ty) = self.name(name, right.span, Some(&left.ty));
                Term { kind, ty, span: right.span }
            }
            _ => self.check(right, operand),
        };
        let ty = match op {
            And | Or => Type::Bool,
            Equal | NotEqual => self.equality(&mut left, &mut right),
            Less | LessEqual | Greater | GreaterEqual => self.ordering(&left, &right),
            In => self.membership(&left, &mut right),
            Add if matches!(left.ty, Type::List(_)) && !right.ty.is_optional() => {
                self.common_type(&mut [&mut left, &mut right], operand)
            }
            _ => self.arithmetic(op, &left, &right),
        };
        (TermKind::Binary(op, Box::new(left), Box::new(right)), ty)
    }

    fn equality(&mut self, left: &mut Term, right: &mut Term) -> Type {
        coerce_to_map(left, &right.ty);
        coerce_to_map(right, &left.ty);
        errors::check_enum_literals(left, &right.ty, self.problems);
        self.comparable(&left.ty, right, left.span.to(right.span));
        Type::Bool
    }

    /// Reports a `term` that could never equal a value of `ty`.
    pub(super) fn comparable(&mut self, ty: &Type, term: &Term, span: Span) {
        errors::check_enum_literals(term, ty, self.problems);
        let never_null = |ty: &Type| !ty.is_optional() && !ty.is_wildcard() && *ty != Type::Json;
        let help = match (ty.required(), term.ty.required()) {
            _ if ty.is_null() && never_null(&term.ty) || term.ty.is_null() && never_null(ty) => {
                "only an optional can be `null`"
            }
            (Type::Enum(a), Type::Enum(b))
                if a.declared && b.declared && a.missing_values(b).count() == b.values.len() =>
            {
                "they have no value in common"
            }
            (a, b) if a.join(b).is_none() => "both sides must have the same type",
            _ => return,
        };
        let message = format!("`{ty}` cannot be compared with `{}`", term.ty);
        self.report(Problem::new(Code::TypeMismatch, span, message).help(help));
    }

    fn ordering(&mut self, left: &Term, right: &Term) -> Type {
        let declared = |term: &&Term| matches!(&term.ty, Type::Enum(ty) if ty.declared);
        if let Some(term) = [left, right].into_iter().find(declared) {
            let problem = errors::unexpected_type(term, "a number or a string");
            self.report(problem.help("an enum has no order; compare places in a list, as with `values('NAME').indexOf(…)`"));
        } else if left.ty.is_number() {
            self.require(right, right.ty.is_number(), "a number");
        } else if left.ty.is_text() {
            self.require(right, right.ty.is_text(), "a string");
        } else {
            self.reject(left, "a number or a string");
        }
        Type::Bool
    }

    fn membership(&mut self, item: &Term, collection: &mut Term) -> Type {
        coerce_to_map(collection, &Type::map(Type::Never));
        let span = item.span.to(collection.span);
        match &collection.ty {
            Type::List(element) => {
                let list = Type::list(item.ty.clone());
                errors::check_enum_literals(collection, &list, self.problems);
                self.comparable(element, item, span);
            }
            Type::Map(_) => self.comparable(&Type::String, item, span),
            ty if ty.is_text() => {
                let problem = errors::unexpected_type(collection, "a list or a map");
                self.report(problem.help("to search a string, write `text.contains(part)`"));
            }
            _ => drop(self.reject(collection, "a list or a map")),
        }
        Type::Bool
    }

    fn arithmetic(&mut self, op: BinaryOp, left: &Term, right: &Term) -> Type {
        let ty = match (&left.ty, op) {
            (Type::Int, _) => Type::Int,
            (Type::Double, _) if op != BinaryOp::Remainder => Type::Double,
            (Type::List(_), BinaryOp::Add) => left.ty.clone(),
            (ty, BinaryOp::Add) if ty.is_text() => Type::String,
            (_, BinaryOp::Add) => return self.reject(left, "a number, a string or a list"),
            (_, BinaryOp::Remainder) => return self.reject(left, "`int`"),
            _ => return self.reject(left, "a number"),
        };
        if ty.accepts(&right.ty) { ty } else { self.report(errors::mismatch(right, &ty)) }
    }
}
