//! Checking data from outside against a type.

use serde_json::{Map, Value as Json, json};

use super::Type;
use crate::language::expr::Value;
use crate::shared::suggest::{nearest, suggestion};

/// The first part of a value that does not fit.
pub(in crate::language::expr) struct Mismatch<'a> {
    /// Such as `.findings[2].title`.
    pub path: String,
    pub expected: &'a Type,
    found: Option<&'a Value>,
}

impl Type {
    /// A record may hold more fields than its type names.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        let Some(Mismatch { path, expected, found }) = self.mismatch(value) else { return Ok(()) };
        let path = path.strip_prefix('.').unwrap_or(&path);
        let Some(found) = found else {
            return Err(format!("the field `{path}` is missing; expected `{expected}`"));
        };
        let place = if path.is_empty() { String::new() } else { format!("at `{path}`: ") };
        Err(match (expected.required(), found.as_str()) {
            (Type::Enum(enumeration), Some(text)) => {
                let hint = suggestion(text, &enumeration.values);
                format!("{place}{} is not a value of `{expected}`; {hint}", found.describe())
            }
            (Type::Duration, _) => {
                format!("{place}{} is no duration like `90s`, `10m` or `1h 30m`", found.describe())
            }
            _ => format!("{place}expected `{expected}`, found {}", found.describe()),
        })
    }

    pub(in crate::language::expr) fn mismatch<'a>(
        &'a self,
        value: &'a Value,
    ) -> Option<Mismatch<'a>> {
        let under =
            |step: String, inner: Mismatch<'a>| Mismatch { path: step + &inner.path, ..inner };
        let fits = match (self.required(), value) {
            (Type::Unknown | Type::Json, _) | (Type::Bool, Value::Bool(_)) => true,
            (_, Value::Null) => self.is_optional(),
            (Type::Int, _) => value.as_int().is_some(),
            (Type::Double, _) => value.as_double().is_some(),
            (Type::String | Type::Path, Value::String(_)) => true,
            (Type::Duration, Value::String(text)) => humantime::parse_duration(text).is_ok(),
            (Type::Enum(ty), Value::String(text)) => ty.values.iter().any(|value| value == &**text),
            (Type::List(ty), Value::List(items)) => {
                let mut items = items.iter().enumerate();
                return items.find_map(|(i, v)| ty.mismatch(v).map(|m| under(format!("[{i}]"), m)));
            }
            (Type::Map(ty), Value::Map(entries)) => {
                let mut entries = entries.iter();
                return entries
                    .find_map(|(k, v)| ty.mismatch(v).map(|m| under(format!(".{k:.40}"), m)));
            }
            (Type::Record(record), Value::Map(entries)) => {
                return record.fields.iter().find_map(|(name, ty)| {
                    let inner = match entries.get(name) {
                        Some(field) => ty.mismatch(field)?,
                        None => Mismatch { found: None, ..ty.mismatch(&Value::Null)? },
                    };
                    Some(under(format!(".{name}"), inner))
                });
            }
            _ => false,
        };
        (!fits).then(|| Mismatch { path: String::new(), expected: self, found: Some(value) })
    }

    /// Reads a value as a person types it on the command line.
    pub fn read(&self, text: &str) -> Result<Value, String> {
        let typed = Value::from(text);
        let wrong = |what: &str| format!("expected {what}, found {}", typed.describe());
        let value = match self {
            Type::Optional(_) if text == "null" => Value::Null,
            Type::Optional(inner) => return inner.read(text),
            Type::String | Type::Path | Type::Duration | Type::Enum(_) | Type::Unknown => typed,
            Type::Int => Value::Int(text.trim().parse().map_err(|_| wrong("a whole number"))?),
            Type::Bool => Value::Bool(text.trim().parse().map_err(|_| wrong("`true` or `false`"))?),
            _ => crate::shared::json::parse_unambiguous(text)
                .map_err(|error| format!("expected `{self}` written as JSON: {error}"))?,
        };
        self.check_spelling(&value)?;
        self.check(&value)?;
        Ok(value)
    }

    /// A misspelt optional field would otherwise be dropped without a word.
    fn check_spelling(&self, value: &Value) -> Result<(), String> {
        match (self.required(), value) {
            (Type::List(ty), Value::List(items)) => {
                items.iter().try_for_each(|v| ty.check_spelling(v))
            }
            (Type::Map(ty), Value::Map(map)) => map.values().try_for_each(|v| ty.check_spelling(v)),
            (Type::Record(record), Value::Map(map)) => map.iter().try_for_each(|(name, field)| {
                if let Some(ty) = record.fields.get(name) {
                    return ty.check_spelling(field);
                }
                let absent = record.fields.keys().filter(|known| !map.contains_key(*known));
                nearest(name, absent).map_or(Ok(()), |near| {
                    Err(format!("`{self}` has no field `{name}`; did you mean `{near}`?"))
                })
            }),
            _ => Ok(()),
        }
    }

    /// Nothing, zero or false. An enum has no such value: to pick one would be to pick a route.
    pub fn empty(&self) -> Option<Value> {
        Some(match self {
            Type::Bool => false.into(),
            Type::Int | Type::Double => Value::Int(0),
            Type::String | Type::Path => "".into(),
            Type::Duration => "0s".into(),
            Type::List(_) => Vec::<Value>::new().into(),
            Type::Map(_) => Value::record([]),
            Type::Record(record) => {
                let fields = record.fields.iter().map(|(name, ty)| Some((&**name, ty.empty()?)));
                Value::record(fields.collect::<Option<Vec<_>>>()?)
            }
            Type::Enum(_) => return None,
            Type::Optional(_) | Type::Json | Type::Unknown | Type::Never => Value::Null,
        })
    }

    pub fn json_schema(&self) -> Json {
        match self {
            Type::Unknown | Type::Json => json!({}),
            Type::Never => json!({"not": {}}),
            Type::Bool => json!({"type": "boolean"}),
            Type::Int => json!({"type": "integer"}),
            Type::Double => json!({"type": "number"}),
            Type::Enum(ty) if ty.declared => json!({"type": "string", "enum": ty.values}),
            Type::String | Type::Path | Type::Duration | Type::Enum(_) => json!({"type": "string"}),
            Type::List(ty) => json!({"type": "array", "items": ty.json_schema()}),
            Type::Map(ty) => json!({"type": "object", "additionalProperties": ty.json_schema()}),
            Type::Optional(ty) => json!({"anyOf": [ty.json_schema(), {"type": "null"}]}),
            Type::Record(record) => {
                let fields = record.fields.iter();
                let properties: Map<_, _> =
                    fields.clone().map(|(name, ty)| (name.clone(), ty.json_schema())).collect();
                let required: Vec<_> =
                    fields.filter(|(_, ty)| !ty.is_optional()).map(|(name, _)| name).collect();
                json!({
                    "type": "object",
                    "properties": properties,
                    "required": required,
                    "additionalProperties": false,
                })
            }
        }
    }
}
