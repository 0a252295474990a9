//! The wording of type errors.

use crate::language::diagnostic::{Code, Problem, Span};
use crate::language::expr::{EnumType, RecordType, Term, TermKind, Type};
use crate::shared::suggest::{one_of, suggestion};

const UNWRAP: &str =
    "it may be none: give a default with `.orValue(…)`, or test `.hasValue()` and take `.value()`";
const LOOSE: &str =
    "its schema is too loose to give it a type, so it can only be passed on or printed";

pub(super) fn unwanted(term: &Term, wanted: &str) -> Problem {
    let message = format!("expected {wanted}, found `{}`", term.ty);
    let problem = Problem::new(Code::TypeMismatch, term.span, message);
    match &term.ty {
        Type::Optional(_) if !term.ty.is_null() => problem.help(UNWRAP),
        Type::Json => problem.help(LOOSE),
        _ => problem,
    }
}

pub(super) fn mismatch(term: &Term, expected: &Type) -> Problem {
    if let (Type::Enum(wanted), Type::Enum(found)) = (expected.required(), &term.ty)
        && !found.declared
        && let Some(stray) = wanted.lacks(found).next()
    {
        return outside_enum(stray, wanted, term.span);
    }
    let problem = unwanted(term, &format!("`{expected}`"));
    let help = match (expected.required(), &term.ty) {
        (Type::Bool, Type::List(_) | Type::Map(_)) => {
            "test its size, as with `size(…) > 0`".to_owned()
        }
        (Type::Bool, Type::Int) => "compare it, as with `> 0`".to_owned(),
        (Type::Bool, found) if found.is_text() => "compare it, as with `!= ''`".to_owned(),
        (Type::String, Type::Int | Type::Double | Type::Bool) => {
            "convert it with `string(…)`".to_owned()
        }
        (Type::Int, Type::String | Type::Double) => "convert it with `int(…)`".to_owned(),
        (wanted, found) => match difference(wanted, found) {
            Some(help) => help,
            None => return problem,
        },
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
            let (name, ty) = a.misfit(b)?;
            let Some(found) = b.fields.get(name) else {
                return Some(format!("it lacks the field `{name}`"));
            };
            let detail = difference(ty, found).map(|more| format!(": {more}")).unwrap_or_default();
            Some(format!("its field `{name}` is `{found}`, not `{ty}`{detail}"))
        }
        _ => None,
    }
}

pub(in crate::language::expr) fn outside_enum(
    value: &str,
    wanted: &EnumType,
    span: Span,
) -> Problem {
    let name = wanted.name.as_ref().map_or("this enum".to_owned(), |name| format!("`{name}`"));
    Problem::new(Code::TypeMismatch, span, format!("`{value:.60}` is not a value of {name}"))
        .help(suggestion(value, &wanted.values))
}

pub(in crate::language::expr) fn no_field(record: &RecordType, name: &str, span: Span) -> Problem {
    let owner = record.name.as_ref().map_or("this record".to_owned(), |name| format!("`{name}`"));
    Problem::new(Code::UnknownName, span, format!("{owner} has no field `{name}`"))
        .help(suggestion(name, record.fields.keys()))
}

/// The string literals in `term` that the declared enum `ty` could never equal.
pub(super) fn stray_literals(term: &Term, ty: &Type, found: &mut Vec<Problem>) {
    match (&term.kind, ty.required()) {
        (TermKind::Literal(value), Type::Enum(wanted)) if wanted.declared => {
            let stray = value.as_str().filter(|text| !wanted.values.iter().any(|v| v == text));
            found.extend(stray.map(|text| outside_enum(text, wanted, term.span)));
        }
        (TermKind::Conditional(_, a, b), _) => {
            stray_literals(a, ty, found);
            stray_literals(b, ty, found);
        }
        (TermKind::List(items), Type::List(element)) => {
            items.iter().for_each(|item| stray_literals(item, element, found));
        }
        (TermKind::Record(fields), Type::Record(record)) => {
            for (name, field) in fields {
                record.fields.get(name).inspect(|ty| stray_literals(field, ty, found));
            }
        }
        _ => {}
    }
}
