//! Codex sends a schema in the API's strict mode, which refuses all but a subset of JSON Schema.

use serde_json::Value;

const PLAIN_KEYWORDS: [&str; 10] = [
    "type",
    "title",
    "description",
    "enum",
    "required",
    "additionalProperties",
    "minimum",
    "maximum",
    "minItems",
    "maxItems",
];
/// The API's limits on nested objects, and on the text of names and values.
const DEEPEST: usize = 10;
const LONGEST: usize = 15_000;

/// The schema to send, if it keeps the rules of strict mode.
pub(super) fn strict(schema: &Value) -> Option<Value> {
    let mut schema = schema.clone();
    schema.as_object_mut()?.retain(|key, _| key != "$schema" && key != "$id");
    let fits = schema["type"] == "object" && schema.to_string().len() <= LONGEST;
    (fits && is_strict(&schema, 1)).then_some(schema)
}

fn is_strict(schema: &Value, depth: usize) -> bool {
    let Some(keywords) = schema.as_object().filter(|_| depth <= DEEPEST) else { return false };
    let inner = |schema: &Value| is_strict(schema, depth + 1);
    let lists = |list: &Value, name: &str| {
        list == name || list.as_array().is_some_and(|list| list.iter().any(|item| item == name))
    };
    let is_closed = schema["additionalProperties"] == false && schema["properties"].is_object();
    (keywords.contains_key("type") || keywords.contains_key("anyOf"))
        && (!lists(&schema["type"], "object") || is_closed)
        && (!lists(&schema["type"], "array") || keywords.contains_key("items"))
        && keywords.iter().all(|(keyword, value)| match keyword.as_str() {
            "properties" => value.as_object().is_some_and(|fields| {
                fields.iter().all(|(name, field)| lists(&schema["required"], name) && inner(field))
            }),
            "items" => inner(value),
            "anyOf" => depth > 1 && value.as_array().is_some_and(|all| all.iter().all(inner)),
            plain => PLAIN_KEYWORDS.contains(&plain),
        })
}
