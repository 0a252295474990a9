use std::collections::BTreeMap;
use std::sync::Arc;

use super::{EvalResult, Evaluator, failure, ill_typed, lists};
use crate::language::expr::{Builtin, RecordType, Term, Type, Value};

impl<'a> Evaluator<'a> {
    pub(super) fn builtin(
        &mut self,
        term: &Term,
        builtin: Builtin,
        arguments: &'a [Term],
    ) -> EvalResult {
        if let (Builtin::OrValue | Builtin::Or, [optional, other]) = (builtin, arguments) {
            let value = self.eval(optional)?;
            return if value.is_null() { self.eval(other) } else { Ok(value) };
        }
        let values = self.all(arguments)?;
        self.apply(term, builtin, arguments, &values)
    }

    fn apply(
        &mut self,
        term: &Term,
        builtin: Builtin,
        arguments: &[Term],
        values: &[Value],
    ) -> EvalResult {
        match (builtin, values) {
            (Builtin::HasValue, [value]) => Ok((!value.is_null()).into()),
            (Builtin::Value, [Value::Null]) => Err(failure(
                term,
                "the optional is none; test `.hasValue()` first, or use `.orValue(…)`",
            )),
            (Builtin::Value, [value]) | (Builtin::String, [value @ Value::String(_)]) => {
                Ok(value.clone())
            }
            (Builtin::String, [value]) => Ok(value.to_string().into()),
            (Builtin::Fail, [message]) => Err(failure(term, message)),
            (Builtin::Json, [value]) => {
                self.budget.charge_value(value)?;
                let json = serde_json::to_string(value).map_err(|error| failure(term, error))?;
                self.budget.bytes(json.len())?;
                Ok(json.into())
            }
            (Builtin::Int, [value]) => {
                let number = match value {
                    Value::String(text) => {
                        self.budget.bytes(text.len())?;
                        text.parse().ok()
                    }
                    Value::Double(number) => Value::Double(number.trunc()).as_int(),
                    other => other.as_int(),
                };
                let reason = || format!("{} is not a whole number of 64 bits", value.describe());
                number.map(Value::Int).ok_or_else(|| failure(term, reason()))
            }
            (Builtin::Size, [Value::Map(entries)]) => Ok(entries.len().into()),
            (Builtin::Merge, [Value::Map(base), changes]) => {
                let Some(Type::Record(ty)) = arguments.last().map(|changes| &changes.ty) else {
                    return Err(ill_typed(term));
                };
                self.budget.steps(4 * (base.len() + ty.fields.len()))?;
                Ok(merge(base, changes, ty))
            }
            (_, [Value::List(items), rest @ ..]) => {
                lists::method(term, builtin, items, rest, self.budget)
            }
            (_, [Value::String(text), rest @ ..]) => self.string_method(term, builtin, text, rest),
            _ => Err(ill_typed(term)),
        }
    }
}

/// Takes only the fields that the type names, since a value may carry others of any type.
fn merge(base: &BTreeMap<String, Value>, changes: &Value, record: &RecordType) -> Value {
    let mut merged = base.clone();
    for (name, ty) in &record.fields {
        let value = changes.field(name).cloned().unwrap_or_default();
        if !value.is_null() || !ty.is_optional() || ty.is_null() {
            merged.insert(name.clone(), value);
        }
    }
    Value::Map(Arc::new(merged))
}
