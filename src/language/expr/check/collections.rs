//! Building lists and records, and taking them apart.

use std::collections::BTreeMap;

use super::{Checker, Typed, errors, unknown_field};
use crate::language::diagnostic::{Code, Problem, Span, Spanned};
use crate::language::expr::syntax::{Syntax, SyntaxKind};
use crate::language::expr::{Builtin, NameKind, RecordType, Term, TermKind, Type, Value};

/// The element type that is expected of a list.
pub(super) fn element_of(expected: Option<&Type>) -> Option<&Type> {
    if let Type::List(element) = expected?.required() { Some(element) } else { None }
}

impl Checker<'_> {
    pub(super) fn list(&mut self, items: &[Syntax], expected: Option<&Type>) -> Typed {
        let expected = element_of(expected);
        let mut terms = Vec::new();
        for item in items {
            terms.push(self.check(item, expected));
        }
        let element = self.common_type(&mut Vec::from_iter(&mut terms), expected);
        (TermKind::List(terms), Type::list(element))
    }

    /// One type for all of `terms`, each of which is known to fit `expected`.
    pub(super) fn common_type(&mut self, terms: &mut [&mut Term], expected: Option<&Type>) -> Type {
        let map = terms.iter().map(|term| term.ty.required()).find(|ty| matches!(ty, Type::Map(_)));
        if let Some(map) = map.cloned() {
            terms.iter_mut().for_each(|term| coerce_to_map(term, &map));
        }
        let mut common = Type::Never;
        for term in terms {
            let joined = common.join(&term.ty).filter(|ty| expected.is_none_or(|e| e.accepts(ty)));
            common = joined.or_else(|| expected.cloned()).unwrap_or_else(|| {
                self.report(errors::unexpected_type(term, &format!("`{common}` as before")))
            });
        }
        common
    }

    pub(super) fn record(
        &mut self,
        fields: &[(Spanned<String>, Syntax)],
        span: Span,
        expected: Option<&Type>,
    ) -> Typed {
        let expected = expected.map(Type::required);
        let before = self.problems.len();
        let mut misspelt = false;
        let mut terms: Vec<(String, Term)> = Vec::new();
        for (name, value) in fields {
            let wanted = match expected {
                Some(Type::Map(element)) => Some(&**element),
                Some(Type::Record(record)) => record.fields.get(&name.value).or_else(|| {
                    misspelt = true;
                    self.report(unknown_field(record, &name.value, name.span));
                    None
                }),
                _ => None,
            };
            if terms.iter().any(|(earlier, _)| *earlier == name.value) {
                let message = format!("the field `{}` is given twice", name.value);
                self.report(Problem::new(Code::Duplicate, name.span, message));
            }
            terms.push((name.value.clone(), self.check(value, wanted)));
        }
        let types: BTreeMap<_, _> =
            terms.iter().map(|(k, term)| (k.clone(), term.ty.clone())).collect();
        if let Some(Type::Record(record)) = expected.filter(|_| !misspelt) {
            self.require_fields(record, &types, span);
        }
        let ty = match expected {
            Some(Type::Map(element)) => Type::Map(element.clone()),
            Some(Type::Record(_)) if self.problems.len() > before => Type::Unknown,
            _ => Type::of_fields(types),
        };
        (TermKind::Record(terms), ty)
    }

    fn require_fields(&mut self, record: &RecordType, given: &BTreeMap<String, Type>, span: Span) {
        let null = Type::optional(Type::Never);
        let absent = record.fields.iter().filter(|(name, _)| !given.contains_key(*name));
        let missing = absent.filter(|(_, ty)| !ty.accepts(&null));
        let missing: Vec<_> = missing.map(|(name, ty)| format!("`{name}: {ty}`")).collect();
        if !missing.is_empty() {
            let message = format!("this record lacks {}", missing.join(", "));
            self.report(Problem::new(Code::TypeMismatch, span, message));
        }
    }

    pub(super) fn field(&mut self, target: &Syntax, name: &Spanned<String>) -> Typed {
        // Taking one field of a value does not cost what its whole type does.
        let term = |(kind, ty)| Term { kind, ty, span: target.span };
        let target = match &target.kind {
            SyntaxKind::Name(name) => term(self.name(name, target.span, None)),
            SyntaxKind::Field(inner, name) => term(self.field(inner, name)),
            _ => self.infer(target),
        };
        let ty = self.field_type(&target, &name.value, name.span);
        self.scope.note(NameKind::Field, &name.value, name.span, &ty);
        (TermKind::Field(Box::new(target), name.value.clone()), ty)
    }

    pub(super) fn field_type(&mut self, target: &Term, name: &str, span: Span) -> Type {
        match &target.ty {
            Type::Record(record) => match record.fields.get(name) {
                Some(ty) => ty.clone(),
                None => self.report(unknown_field(record, name, span)),
            },
            Type::Map(element) => (**element).clone(),
            ty if name == "length" && Builtin::Size.is_method_of(ty) => {
                self.report(errors::unexpected_type(target, "a record").help("write `size(…)`"))
            }
            ty if Builtin::parse(name).is_some_and(|method| method.is_method_of(ty)) => {
                let message = format!("`{name}` is a method of `{ty}`, not a field");
                let help = format!("write `{name}()`");
                self.report(Problem::new(Code::TypeMismatch, span, message).help(help))
            }
            _ => self.reject(target, &format!("a record with the field `{name}`")),
        }
    }

    pub(super) fn index(&mut self, target: &Syntax, index: &Syntax) -> Typed {
        let target = self.infer(target);
        let key = match &target.ty {
            Type::List(_) => Some(&Type::Int),
            Type::Map(_) | Type::Record(_) => Some(&Type::String),
            _ => None,
        };
        let index = self.check(index, key);
        let ty = match (&target.ty, &index.kind, &index.ty) {
            (Type::List(element) | Type::Map(element), ..) => (**element).clone(),
            (Type::Record(_), TermKind::Literal(Value::String(name)), _) => {
                let ty = self.field_type(&target, name, index.span);
                return (TermKind::Field(Box::new(target), name.to_string()), ty);
            }
            (Type::Record(_), _, Type::Enum(names)) => {
                self.any_field(&target, &names.values, index.span)
            }
            (Type::Record(_), ..) => self.reject(&index, "a field's name, as a literal or an enum"),
            _ => self.reject(&target, "a list or a map"),
        };
        (TermKind::Index(Box::new(target), Box::new(index)), ty)
    }

    /// The type of a field that an enum chooses.
    fn any_field(&mut self, target: &Term, names: &[String], span: Span) -> Type {
        let types: Vec<_> = names.iter().map(|name| self.field_type(target, name, span)).collect();
        types.iter().try_fold(Type::Never, |all, ty| all.join(ty)).unwrap_or_else(|| {
            let message = "the fields that this may name have different types";
            self.report(Problem::new(Code::TypeMismatch, span, message))
        })
    }
}

/// Lets a record literal stand for a map, as `{}` does beside one.
pub(super) fn coerce_to_map(term: &mut Term, map: &Type) {
    if let (TermKind::Record(fields), Type::Map(element)) = (&term.kind, map.required())
        && let Some(ty) = fields.iter().try_fold((**element).clone(), |all, (_, f)| all.join(&f.ty))
    {
        term.ty = Type::map(ty);
    }
}
