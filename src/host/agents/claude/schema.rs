//! Fits a step's schema to the tool through which Claude Code gives structured output.

use serde_json::{Value, json};

use crate::host::agents::Ending;

/// The schema travels as one argument, and Linux allows 128 KiB for that.
const LIMIT: usize = 120 << 10;
const FIELD: &str = "value";

/// Claude Code refuses a schema with any keyword but these three kinds, which are those of draft 7
/// and `$defs`.
const HOLD_NAMED_SCHEMAS: &str = "$defs definitions dependencies patternProperties properties";
const HOLD_SCHEMAS: &str = "additionalItems additionalProperties allOf anyOf contains else if \
    items not oneOf propertyNames then";
const HOLD_VALUES: &str = "$comment $id $ref $schema const contentEncoding contentMediaType \
    default description enum examples exclusiveMaximum exclusiveMinimum format maxItems maxLength \
    maxProperties maximum minItems minLength minProperties minimum multipleOf pattern readOnly \
    required title type uniqueItems writeOnly";

pub(super) struct ToolSchema {
    text: String,
    /// A tool takes a plain object, so any other answer travels in a field of one.
    is_wrapped: bool,
}

impl ToolSchema {
    pub(super) fn new(schema: &Value) -> Result<Self, Ending> {
        let is_understood = has_only_known_keywords(schema);
        let is_wrapped = !is_understood
            || schema["type"] != "object"
            || ["oneOf", "anyOf", "allOf"].iter().any(|key| schema.get(key).is_some());
        let mut schema = if is_understood { schema.clone() } else { described(schema) };
        if let Some(root) = schema.as_object_mut().filter(|_| is_wrapped) {
            root.remove("$id");
        }
        adapt(&mut schema, is_wrapped);
        if is_wrapped {
            schema = json!({
                "type": "object",
                "properties": { FIELD: schema },
                "required": [FIELD],
                "additionalProperties": false,
            });
        }
        let text = schema.to_string();
        if text.len() > LIMIT {
            return Err(Ending::Unusable(format!(
                "the step's schema is past the limit of {} KiB for Claude Code; shorten it",
                LIMIT >> 10
            )));
        }
        Ok(ToolSchema { text, is_wrapped })
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// The answer as the step's own schema describes it.
    pub(super) fn answer_in(&self, output: &Value) -> Option<String> {
        let answer = if self.is_wrapped { output.get(FIELD) } else { Some(output) };
        answer.map(Value::to_string)
    }
}

fn has_only_known_keywords(schema: &Value) -> bool {
    match schema {
        Value::Array(schemas) => schemas.iter().all(has_only_known_keywords),
        Value::Object(fields) => fields.iter().all(|(key, value)| {
            let is_among = |keywords: &str| keywords.split(' ').any(|keyword| keyword == key);
            match value.as_object() {
                Some(named) if is_among(HOLD_NAMED_SCHEMAS) => {
                    named.values().all(has_only_known_keywords)
                }
                _ if is_among(HOLD_SCHEMAS) => has_only_known_keywords(value),
                _ => is_among(HOLD_VALUES),
            }
        }),
        _ => true,
    }
}

/// The model still reads the whole schema, and the runner still checks the answer against it.
fn described(schema: &Value) -> Value {
    let mut loose = json!({ "description": format!("Must match this JSON Schema: {schema}") });
    if let Some(kind) = schema.get("type") {
        loose["type"] = kind.clone();
    }
    loose
}

/// Drops `$schema`, since Claude Code refuses drafts after 7, and keeps references pointing at the
/// same place if the root has `moved`.
fn adapt(schema: &mut Value, moved: bool) {
    match schema {
        Value::Object(fields) => {
            fields.retain(|key, value| key != "$schema" || !value.is_string());
            let moved = moved && !fields.get("$id").is_some_and(Value::is_string);
            if let Some(Value::String(target)) = fields.get_mut("$ref")
                && moved
                && (target == "#" || target.starts_with("#/"))
            {
                target.insert_str(1, &format!("/properties/{FIELD}"));
            }
            fields.values_mut().for_each(|inner| adapt(inner, moved));
        }
        Value::Array(items) => items.iter_mut().for_each(|inner| adapt(inner, moved)),
        _ => {}
    }
}
