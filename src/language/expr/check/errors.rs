//! The wording of type errors.

use crate::language::diagnostic::{Alternatives, Code, Problem, Span};
use crate::language::expr::{EnumType, RecordType, Term, TermKind, Type};
use crate::shared::suggest::one_of;

const OPTIONAL_HELP: &str =
    "it may be none: give a default with `.orValue(…)`, or test `.hasValue()` and take `.value()`";
const UNTYPED_HELP: &str =
    "its schema is too loose to give it a type, so it can only be passed on or printed";

pub(super) fn unexpected_type(term: &Term, wanted: &str) -> Problem {
    let message = format!("expected {wanted}, found `{}`", term.ty);
    let problem = Problem::new(Code::TypeMismatch, term.span, message);
    match &term.ty {
        Type::Optional(_) if !term.ty.is_null() => problem.help(OPTIONAL_HELP),
        Type::Json => problem.help(UNTYPED_HELP),
        _ => problem,
    }
}

pub(super) fn mismatch(term: &Term, expected: &Type) -> Problem {
    if let (Type::Enum(wanted), Type::Enum(found)) = (expected.required(), &term.ty)
        && !found.declared
        && let Some(unknown) = wanted.missing_values(found).next()
    {
        return not_in_enum(unknown, wanted, term.span);
    }
    let problem = unexpected_type(term, &format!("`{expected}`"));
    let help = match (expected.required(), &term.ty) {
        (Type::Bool, Type::List(_) | Type::Map(_)) => "test its size, as with `size(…) > 0`",
        (Type::Bool, Type::Int) => "compare it, as with `> 0`",
        (Type::Bool, found) if found.is_text() => "compare it, as with `!= ''`",
        (Type::String, Type::Int | Type::Double | Type::Bool) => "convert it with `string(…)`",
        (Type::Int, Type::String | Type::Double) => "convert it with `int(…)`",
        (wanted, found) if let Some(help) = difference(wanted, found) => return problem.help(help),
        _ => return problem,
    };
    problem.help(help)
}

/// Where two types part ways, if their names do not show it.
fn difference(wanted: &Type, found: &Type) -> Option<String> {
    match (wanted.required(), found) {
        (Type::List(a), Type::List(b)) | (Type::Map(a), Type::Map(b)) => difference(a, b),
        (Type::Enum(a), found) if found.is_text() => {
            Some(format!("only {} will do", one_of(&a.values)))
        }
        (Type::Record(a), Type::Record(b)) => {
            let (name, ty) = a.mismatch(b)?;
            let Some(found) = b.fields.get(name) else {
                return Some(format!("it lacks the field `{name}`"));
            };
            let detail = difference(ty, found).map(|more| format!(": {more}")).unwrap_or_default();
            Some(format!("its field `{name}` is `{found}`, not `{ty}`{detail}"))
        }
        _ => None,
    }
}

pub fn not_in_enum(value: &str, wanted: &EnumType, span: Span) -> Problem {
    let name = wanted.name.as_ref().map_or("this enum".to_owned(), |name| format!("`{name}`"));
    Problem::new(Code::TypeMismatch, span, format!("`{value:.60}` is not a value of {name}"))
        .suggest(Alternatives::new("option", value, &wanted.values))
}

pub fn unknown_field(record: &RecordType, name: &str, span: Span) -> Problem {
    let owner = record.name.as_ref().map_or("this record".to_owned(), |name| format!("`{name}`"));
    Problem::new(Code::UnknownName, span, format!("{owner} has no field `{name}`")).suggest(
        Alternatives::new("field", name, record.fields.keys()).details(record.fields.values()),
    )
}

/// The string literals in `term` that the declared enum `ty` could never equal.
pub(super) fn check_enum_literals(term: &Term, ty: &Type, found: &mut Vec<Problem>) {
    match (&term.kind, ty.required()) {
        (TermKind::Literal(value), Type::Enum(wanted)) if wanted.declared => {
            let unknown = value.as_str().filter(|text| !wanted.values.iter().any(|v| v == text));
            found.extend(unknown.map(|text| not_in_enum(text, wanted, term.span)));
        }
        (TermKind::Conditional(_, a, b), _) => {
            check_enum_literals(a, ty, found);
            check_enum_literals(b, ty, found);
        }
        (TermKind::List(items), Type::List(element)) => {
            items.iter().for_each(|item| check_enum_literals(item, element, found));
        }
        (TermKind::Record(fields), Type::Record(record)) => {
            for (name, field) in fields {
                record.fields.get(name).inspect(|ty| check_enum_literals(field, ty, found));
            }
        }
        _ => {}
    }
}
