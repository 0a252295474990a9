//! The grammar as a JSON Schema, for YAML editors. It follows the layouts that `syntax::yaml` reads.

use serde_json::{Map, Value, json};

use super::BuiltinKind;
use super::grammar::{FILE, VERDICTS};
use crate::language::syntax::{Group, Key, KeyKind, Layout, Shape};
use crate::shared::BRIEF_FIELDS;

/// Stands for a node's arguments among the names of its keys, as it may in a file.
const ARGS: &str = "values";

pub(crate) fn editor_schema() -> Value {
    let mut writer = Writer { definitions: Map::new() };
    let (headers, sections): (Vec<&Group>, Vec<&Group>) =
        FILE.groups.iter().partition(|group| group.layout == Layout::Header);
    let mut schema = writer.tagged(headers[0].shapes[0]);
    for group in sections {
        schema["properties"][group.key] = writer.group(&FILE, group);
    }
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("A wf workflow");
    schema["$comment"] = json!("Printed by `wf schema`.");
    schema["definitions"] = writer.definitions.into();
    schema.sort_all_objects();
    schema
}

/// What lowering asks for beyond the grammar's required keys: one out of each of these sets.
fn alternatives(shape: &Shape) -> Vec<&'static [&'static str]> {
    match shape.name {
        "agent" => vec![&[ARGS, "role"], &["prompt", "text"]],
        "workflow" => vec![&["start", "extends"]],
        "also" => vec![&["prompt", "text"]],
        "sh" => vec![&[ARGS, "eval"]],
        "type" => vec![&["schema", "is"]],
        "files" | "writes" | "hides-files" => vec![&[ARGS, "from"]],
        "gate" => vec![&["checks"]],
        "check" => vec![&["that", "steps"]],
        "ask" => vec![&["choices"]],
        "each" => vec![&["steps"]],
        "table" => vec![&["gives"]],
        "brief" => vec![&BRIEF_FIELDS],
        name => {
            let keys = BuiltinKind::find(name).map(|kind| kind.description().exactly_one_of);
            keys.filter(|keys| !keys.is_empty()).into_iter().collect()
        }
    }
}

fn is_allowed_in(child: &Shape, parent: &Shape) -> bool {
    match child.name {
        "end" | "converge" => !matches!(parent.name, "each" | "check"),
        "ask" => parent.name != "check",
        _ => true,
    }
}

struct Writer {
    definitions: Map<String, Value>,
}

impl Writer {
    /// A mapping in which the shape's name is one key. Its other keys stand beside or under that.
    fn tagged(&mut self, shape: &'static Shape) -> Value {
        let under = |schema: Value| json!({ "properties": { shape.name: schema } });
        let has = |name: &str| match name {
            ARGS if shape.args.max == 1 => under(value_with(shape, name)),
            _ => json!({ "anyOf": [has_key(shape, name), under(value_with(shape, name))] }),
        };
        let mut rules = required_rules(shape, 0, has);
        for operation in shape.operations {
            let own = || operation.keys.iter().chain(shape.keys);
            let names: Vec<&str> = own().map(|key| key.name).chain([shape.name]).collect();
            let required: Vec<&str> =
                own().filter(|key| key.required).map(|key| key.name).collect();
            let builtin = BuiltinKind::find(&format!("{}/{}", shape.name, operation.name));
            let pairs = builtin.into_iter().flat_map(|builtin| builtin.description().needs);
            let dependencies: Map<_, _> =
                pairs.map(|(key, needed)| (key.to_string(), json!([needed]))).collect();
            rules.push(json!({
                "if": under(json!({ "enum": [operation.name, [operation.name]] })),
                "then": {
                    "properties": operation.keys.iter().map(property).collect::<Map<_, _>>(),
                    "propertyNames": { "enum": names },
                    "required": required,
                    "dependencies": dependencies,
                },
            }));
        }
        let mut schema = self.body(shape);
        schema["properties"][shape.name] = self.value(shape, 0);
        schema["required"] = json!([shape.name]);
        let long = with_rules(schema, rules);
        let Some(key) = shape.short_key else { return long };
        let pairs = json!({
            "type": "object",
            "minProperties": 1,
            "additionalProperties": scalar(),
            "not": { "required": [key] },
        });
        let mut short = self.body(shape);
        (short["properties"][shape.name], short["required"]) = (pairs, json!([shape.name]));
        json!({ "anyOf": [long, short] })
    }

    /// All of a node but its kind and its first `given` arguments.
    fn complete_value(&mut self, shape: &'static Shape, given: usize) -> Value {
        let rules = required_rules(shape, given, |name| value_with(shape, name));
        let long = with_rules(self.value(shape, given), rules);
        if shape.short_key.is_some() { json!({ "anyOf": [long, scalar()] }) } else { long }
    }

    /// What stands after a node's own key: nothing, its keys, its arguments, or its only children.
    fn value(&mut self, shape: &'static Shape, given: usize) -> Value {
        let mut forms = vec![self.body(shape), json!({ "type": "null" })];
        match (shape.args.max.saturating_sub(given), shape.groups) {
            (0, [only]) if shape.args.max == 0 => {
                forms.push(json!({ "type": "array", "allOf": [self.group(shape, only)] }));
            }
            (0, _) => {}
            (max, _) => forms.push(arguments(shape, max)),
        }
        json!({ "description": shape.doc, "anyOf": forms })
    }

    fn body(&mut self, shape: &'static Shape) -> Value {
        let mut properties: Map<_, _> = shape.all_keys().map(property).collect();
        for group in shape.groups {
            properties.insert(group.key.into(), self.group(shape, group));
        }
        if shape.args.max > 1 {
            let values = json!({ "anyOf": [arguments(shape, shape.args.max), { "type": "null" }] });
            properties.insert(ARGS.into(), values);
        }
        json!({ "type": "object", "properties": properties, "additionalProperties": shape.open })
    }

    fn group(&mut self, parent: &Shape, group: &'static Group) -> Value {
        let shape = group.shapes[0];
        let given = usize::from(group.layout == Layout::Named);
        if matches!(group.layout, Layout::Tagged | Layout::Header) {
            let allowed = group.shapes.iter().filter(|child| is_allowed_in(child, parent));
            let kinds: Vec<Value> =
                allowed.map(|child| self.define(child, |writer| writer.tagged(child))).collect();
            return json!({ "type": ["array", "null"], "items": { "anyOf": kinds } });
        }
        let one = self.define(shape, |writer| writer.complete_value(shape, given));
        let mut schema = match group.layout {
            Layout::Named => json!({ "type": ["object", "null"], "additionalProperties": one }),
            Layout::Bodies => json!({ "type": ["array", "null"], "items": one }),
            Layout::Arguments => {
                json!({ "anyOf": [one, { "type": ["array", "null"], "items": one }] })
            }
            _ => json!({ "allOf": [one] }),
        };
        schema["description"] = json!(shape.doc);
        schema
    }

    fn define(&mut self, shape: &Shape, write: impl FnOnce(&mut Self) -> Value) -> Value {
        if !self.definitions.contains_key(shape.name) {
            // Held first, since steps nest.
            self.definitions.insert(shape.name.into(), Value::Null);
            let schema = write(self);
            self.definitions.insert(shape.name.into(), schema);
        }
        json!({ "$ref": format!("#/definitions/{}", shape.name) })
    }
}

fn scalar() -> Value {
    json!({ "type": ["string", "number", "boolean"] })
}

fn with_rules(mut schema: Value, rules: Vec<Value>) -> Value {
    if !rules.is_empty() {
        schema["allOf"] = rules.into();
    }
    schema
}

fn required_rules(shape: &Shape, given: usize, has: impl Fn(&str) -> Value) -> Vec<Value> {
    let required = shape.keys.iter().filter(|key| key.required).map(|key| key.name);
    let arguments = (shape.args.min > given).then_some(ARGS);
    let one_of =
        |names: &[&str]| json!({ "anyOf": names.iter().map(|name| has(name)).collect::<Vec<_>>() });
    required.chain(arguments).map(&has).chain(alternatives(shape).into_iter().map(one_of)).collect()
}

/// A mapping with this key. A group with nothing in it does not count.
fn has_key(shape: &Shape, name: &str) -> Value {
    let mut schema = json!({ "type": "object", "required": [name] });
    if name == ARGS || shape.groups.iter().any(|group| group.key == name) {
        schema["properties"] = json!({ name: { "not": { "enum": [null, [], {}] } } });
    }
    schema
}

/// A value after a node's own key that gives it `name`.
fn value_with(shape: &Shape, name: &str) -> Value {
    let as_list = matches!(shape.groups, [only] if only.key == name && shape.args.max == 0);
    if name == ARGS || as_list {
        let plain = json!({ "type": ["string", "number", "boolean", "array"], "minItems": 1 });
        json!({ "anyOf": [plain, has_key(shape, name)] })
    } else {
        has_key(shape, name)
    }
}

fn arguments(shape: &Shape, max: usize) -> Value {
    let mut schema = json!({
        "type": ["string", "number", "boolean", "array"],
        "items": { "type": ["string", "number", "boolean", "null"] },
    });
    if max < usize::MAX {
        schema["maxItems"] = json!(max);
    }
    let words: Vec<&str> = match shape.name {
        "end" => VERDICTS.into(),
        _ => shape.operations.iter().map(|operation| operation.name).collect(),
    };
    if words.is_empty() {
        return schema;
    }
    json!({ "anyOf": [{ "enum": words }, { "type": "array", "maxItems": 1, "items": { "enum": words } }] })
}

fn property(key: &Key) -> (String, Value) {
    let mut schema = match key.kind {
        KeyKind::Data => json!({}),
        KeyKind::Flag => json!({ "enum": [true, false, "true", "false"] }),
        KeyKind::OneOf(words) => json!({ "enum": words }),
        KeyKind::Count => json!({ "type": ["integer", "string"], "minimum": 0 }),
        // Scalars stay as typed, so each of these is text to the loader.
        _ => json!({ "type": ["string", "number", "boolean", "null"] }),
    };
    schema["description"] = json!(key.doc);
    (key.name.to_owned(), schema)
}
