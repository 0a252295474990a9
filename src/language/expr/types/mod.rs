//! Static types.

mod conformance;
mod notation;
mod relation;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::language::diagnostic::Alternatives;

const MAX_PARTS: usize = 20_000;
pub(super) const MAX_TYPE_DEPTH: usize = 32;

/// Typing is structural: the names of enums and records only serve messages.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Type {
    /// The type of a mistake that was already reported. It matches everything.
    Unknown,
    /// Has no values: the element of `[]`, and what `null` is an optional of.
    Never,
    Bool,
    Int,
    Double,
    String,
    Path,
    Duration,
    Enum(Arc<EnumType>),
    List(Arc<Type>),
    Map(Arc<Type>),
    Record(Arc<RecordType>),
    Optional(Arc<Type>),
    /// From a schema too loose to type. It can be passed on or printed.
    Json,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct EnumType {
    pub name: Option<String>,
    pub values: Vec<String>,
    /// False when it was inferred from string literals.
    pub declared: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct RecordType {
    pub name: Option<String>,
    pub fields: BTreeMap<String, Type>,
}

impl Type {
    pub fn list(element: Type) -> Type {
        Type::List(Arc::new(element))
    }

    pub fn map(element: Type) -> Type {
        Type::Map(Arc::new(element))
    }

    /// Optionals do not nest, since there is only one `null`.
    pub fn optional(inner: Type) -> Type {
        match inner {
            Type::Optional(_) | Type::Unknown => inner,
            _ => Type::Optional(Arc::new(inner)),
        }
    }

    pub fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Type)>) -> Type {
        Type::of_fields(fields.into_iter().map(|(name, ty)| (name.to_owned(), ty)).collect())
    }

    pub fn enumeration(name: Option<&str>, values: Vec<String>) -> Type {
        Type::Enum(Arc::new(EnumType { name: name.map(str::to_owned), values, declared: true }))
    }

    /// What an agent step says of its conversation.
    pub fn session() -> Type {
        let fields = [("id", Type::String), ("resumable", Type::Bool), ("finished", Type::Bool)];
        Type::record(fields)
    }

    pub(super) fn of_fields(fields: BTreeMap<String, Type>) -> Type {
        Type::Record(Arc::new(RecordType { name: None, fields }))
    }

    pub(super) fn of_literals(values: Vec<String>) -> Type {
        Type::Enum(Arc::new(EnumType { name: None, values, declared: false }))
    }

    /// The type without its `?`.
    pub fn required(&self) -> &Type {
        if let Type::Optional(inner) = self { inner } else { self }
    }

    /// The values of an enum, for the first part of `a|b` that is none of them.
    pub fn alternatives_to(&self, text: &str) -> Option<Alternatives> {
        let Type::Enum(it) = self.required() else { return None };
        let mut parts = text.split('|').map(str::trim);
        let wrong = parts.find(|part| !it.values.iter().any(|value| value == part))?;
        Some(Alternatives::new("option", wrong, &it.values))
    }

    pub fn is_optional(&self) -> bool {
        matches!(self, Type::Optional(_))
    }

    /// Whether its values are strings.
    pub fn is_text(&self) -> bool {
        matches!(self, Type::String | Type::Path | Type::Duration | Type::Enum(_))
    }

    pub(super) fn is_number(&self) -> bool {
        matches!(self, Type::Int | Type::Double)
    }

    /// Whether this is the type of `null` itself.
    pub(super) fn is_null(&self) -> bool {
        self.is_optional() && *self.required() == Type::Never
    }

    /// Whether any use of it is let through.
    pub(super) fn is_wildcard(&self) -> bool {
        matches!(self, Type::Unknown | Type::Never)
    }

    /// Whether it is small enough to walk. Types share parts, so each `let` could double one.
    pub(super) fn is_within_limits(&self) -> bool {
        self.measure(0, &mut Size::default())
    }

    /// What it costs to compare it with another type.
    pub fn check_steps(&self) -> usize {
        let mut size = Size::default();
        self.measure(0, &mut size);
        size.parts + size.enum_values
    }

    /// Adds to `size`, and stops at a limit.
    fn measure(&self, depth: usize, size: &mut Size) -> bool {
        size.parts += 1;
        if depth > 3 * MAX_TYPE_DEPTH || size.parts > MAX_PARTS {
            return false;
        }
        match self {
            Type::List(ty) | Type::Map(ty) | Type::Optional(ty) => ty.measure(depth + 1, size),
            Type::Record(record) => record.fields.values().all(|ty| ty.measure(depth + 1, size)),
            Type::Enum(enumeration) => {
                size.enum_values += enumeration.values.len();
                true
            }
            _ => true,
        }
    }
}

#[derive(Default)]
struct Size {
    parts: usize,
    enum_values: usize,
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Unknown => f.write_str("unknown"),
            Type::Never => f.write_str("nothing"),
            Type::Bool => f.write_str("bool"),
            Type::Int => f.write_str("int"),
            Type::Double => f.write_str("double"),
            Type::String => f.write_str("string"),
            Type::Path => f.write_str("path"),
            Type::Duration => f.write_str("duration"),
            Type::Json => f.write_str("json"),
            Type::Enum(enumeration) => match &enumeration.name {
                Some(name) => f.write_str(name),
                None if enumeration.declared => f.write_str(&enumeration.values.join("|")),
                None => f.write_str("string"),
            },
            Type::List(element) => write!(f, "list<{element}>"),
            Type::Map(element) => write!(f, "map<{element}>"),
            Type::Optional(_) if self.is_null() => f.write_str("null"),
            Type::Optional(inner) => write!(f, "{inner}?"),
            Type::Record(record) => match &record.name {
                Some(name) => f.write_str(name),
                None => {
                    let fields = record.fields.iter().map(|(name, ty)| format!("{name}: {ty}"));
                    write!(f, "{{{}}}", fields.collect::<Vec<_>>().join(", "))
                }
            },
        }
    }
}
