//! Fits a step's schema to the tool through which Claude Code gives structured output.

use serde_json::{Value, json};

use crate::agents::Ending;

/// The schema travels as one argument, and Linux allows 128 KiB for that.
const LIMIT: usize = 120 << 10;
const FIELD: &str = "value";

pub(super) struct ToolSchema {
    text: String,
    /// A tool takes a plain object, so any other answer travels in a field of one.
    is_wrapped: bool,
}

impl ToolSchema {
    pub(super) fn new(schema: &Value) -> Result<Self, Ending> {
        let is_wrapped = schema["type"] != "object"
            || ["oneOf", "anyOf", "allOf"].iter().any(|key| schema.get(key).is_some());
        let mut schema = schema.clone();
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
