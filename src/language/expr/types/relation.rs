//! Which types fit which.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{EnumType, RecordType, Type};

/// More literals than this are just strings, which keeps long lists cheap to check.
const MAX_LITERALS: usize = 256;

impl Type {
    /// Whether a value of type `from` may stand where this type is expected.
    pub fn accepts(&self, from: &Type) -> bool {
        match (self, from) {
            (Type::Unknown | Type::Json, _) | (_, Type::Unknown | Type::Never) => true,
            (Type::Optional(to), from) => to.accepts(from.required()),
            (Type::Bool, Type::Bool) | (Type::Int, Type::Int) => true,
            (Type::Double, from) => from.is_number(),
            (Type::String | Type::Path | Type::Duration, from) => from.is_text(),
            (Type::Enum(to), Type::Enum(from)) => {
                Arc::ptr_eq(to, from) || to.missing_values(from).next().is_none()
            }
            (Type::List(to), Type::List(from)) | (Type::Map(to), Type::Map(from)) => {
                to.accepts(from)
            }
            (Type::Record(to), Type::Record(from)) => {
                Arc::ptr_eq(to, from) || to.mismatch(from).is_none()
            }
            _ => false,
        }
    }

    /// The narrowest type that accepts both.
    pub fn join(&self, other: &Type) -> Option<Type> {
        Some(match (self, other) {
            (Type::Unknown, _) | (_, Type::Unknown) => Type::Unknown,
            (Type::Never, ty) | (ty, Type::Never) => ty.clone(),
            (Type::Optional(a), b) | (b, Type::Optional(a)) => {
                Type::optional(a.join(b.required())?)
            }
            (Type::List(a), Type::List(b)) => Type::list(a.join(b)?),
            (Type::Map(a), Type::Map(b)) => Type::map(a.join(b)?),
            (Type::Record(a), Type::Record(b)) if Arc::ptr_eq(a, b) => self.clone(),
            (Type::Record(a), Type::Record(b)) => {
                let fields = a.joined_fields(b)?;
                let same = [(self, a), (other, b)].into_iter().find(|(_, r)| r.fields == fields);
                same.map_or_else(|| Type::of_fields(fields), |(ty, _)| ty.clone())
            }
            (Type::Enum(a), Type::Enum(b)) if b.declared && !a.declared => other.join(self)?,
            (Type::Path | Type::Duration, Type::String) => Type::String,
            _ if self.accepts(other) => self.clone(),
            _ if other.accepts(self) => other.clone(),
            (Type::Enum(a), Type::Enum(b)) => {
                let values: Vec<String> =
                    a.values.iter().chain(a.missing_values(b)).cloned().collect();
                if values.len() > MAX_LITERALS { Type::String } else { Type::of_literals(values) }
            }
            _ => return None,
        })
    }
}

impl EnumType {
    /// The values of `other` that this one does not have.
    pub(in crate::language::expr) fn missing_values<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = &'a String> {
        let own: FxHashSet<_> = self.values.iter().collect();
        other.values.iter().filter(move |value| !own.contains(value))
    }
}

impl RecordType {
    /// The first field of this record that `from` does not supply.
    pub(in crate::language::expr) fn mismatch(
        &self,
        from: &RecordType,
    ) -> Option<(&String, &Type)> {
        self.fields.iter().find(|(name, ty)| match from.fields.get(*name) {
            Some(found) => !ty.accepts(found),
            None => !ty.is_optional() && **ty != Type::Unknown,
        })
    }

    /// A field that only one of the two has becomes optional.
    fn joined_fields(&self, other: &Self) -> Option<BTreeMap<String, Type>> {
        let all = self.fields.iter().chain(&other.fields);
        let names: BTreeMap<_, _> = all.collect();
        let joined = names.into_iter().map(|(name, ty)| {
            let ty = match (self.fields.get(name), other.fields.get(name)) {
                (Some(a), Some(b)) => a.join(b)?,
                _ => Type::optional(ty.clone()),
            };
            Some((name.clone(), ty))
        });
        joined.collect()
    }
}
