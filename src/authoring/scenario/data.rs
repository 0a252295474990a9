//! Values as a scenario writes them: YAML on one line, with dull fields left out.

use std::sync::Arc;

use crate::language::diagnostic::{FileId, Text};
use crate::language::expr::{Type, Value};
use crate::language::syntax::{self, Group, Key, KeyKind, Language, Layout, Shape};
use crate::shared::suggest::suggestion;

static DOCUMENT: Shape =
    Shape::new("data", "").groups(&[Group::new("data", Layout::Body, &[&HOLDER])]);
static HOLDER: Shape = Shape::new("data", "").keys(&[Key::required("value", KeyKind::Data, "")]);

/// Reads `text` as a `ty`. A field that is left out is empty, zero, false or null.
pub(super) fn read(text: &str, ty: &Type) -> Result<Value, String> {
    if ty.required().is_text() || !text.trim_start().starts_with(['{', '[']) {
        return ty.read(text);
    }
    complete(&parse(text)?, ty)
}

/// Reads `computed` as a `ty`, with the fields that it lacks taken from `text`.
pub(super) fn read_over(text: Option<&str>, computed: &Value, ty: &Type) -> Result<Value, String> {
    let value = match (text.map(parse).transpose()?, computed) {
        (None, _) => computed.clone(),
        (Some(Value::Map(under)), Value::Map(over)) => Value::record(
            under.iter().chain(over.iter()).map(|(name, value)| (name.as_str(), value.clone())),
        ),
        _ => return Err("`result` and `computed` go together only if both are records".into()),
    };
    complete(&value, ty)
}

fn complete(value: &Value, ty: &Type) -> Result<Value, String> {
    let value = fill(value, ty, "")?;
    ty.check(&value).map(|()| value)
}

fn parse(text: &str) -> Result<Value, String> {
    let document = format!("data:\n value:\n{}\n", textwrap::indent(text, "  "));
    let mut problems = Vec::new();
    let tree =
        syntax::parse(Language::Yaml, FileId::default(), &document, &DOCUMENT, &mut problems);
    if let Some(problem) = problems.first() {
        return Err(format!("it is neither JSON nor YAML: {}", problem.message));
    }
    let json = tree.as_ref().and_then(|tree| tree.children.first()?.prop("value"));
    serde_json::from_str(json.map_or("", Text::as_str)).map_err(|error| error.to_string())
}

fn fill(value: &Value, ty: &Type, path: &str) -> Result<Value, String> {
    let inside = |name: &str| format!("{path}.{name}").trim_start_matches('.').to_owned();
    Ok(match (ty.required(), value) {
        (Type::List(ty), Value::List(items)) => {
            let items =
                items.iter().enumerate().map(|(at, item)| fill(item, ty, &format!("{path}[{at}]")));
            items.collect::<Result<Vec<_>, _>>()?.into()
        }
        (Type::Map(ty), Value::Map(entries)) => {
            let entry = |(name, value): (&String, &Value)| {
                Ok((name.clone(), fill(value, ty, &inside(name))?))
            };
            Value::Map(Arc::new(entries.iter().map(entry).collect::<Result<_, String>>()?))
        }
        (Type::Record(record), Value::Map(given)) => {
            if let Some(name) = given.keys().find(|name| !record.fields.contains_key(*name)) {
                let advice = suggestion(name, record.fields.keys());
                return Err(format!("there is no field `{}`; {advice}", inside(name)));
            }
            let mut fields = Vec::new();
            for (name, ty) in &record.fields {
                let value = match given.get(name) {
                    Some(value) => fill(value, ty, &inside(name))?,
                    None if ty.is_optional() => continue,
                    None => zero(ty, &inside(name))?,
                };
                fields.push((name.as_str(), value));
            }
            Value::record(fields)
        }
        _ => value.clone(),
    })
}

pub(super) fn zero(ty: &Type, path: &str) -> Result<Value, String> {
    if let Type::Record(_) = ty {
        return fill(&Value::record([]), ty, path);
    }
    let missing = || format!("the field `{path}` must be given, since a `{ty}` has no empty value");
    ty.empty().ok_or_else(missing)
}
