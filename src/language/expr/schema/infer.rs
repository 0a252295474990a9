//! The static type of a schema: one that every value that passes the schema has.

use std::sync::Arc;

use serde_json::Value as Json;

use crate::language::expr::types::MAX_TYPE_DEPTH;
use crate::language::expr::{EnumType, RecordType, Type};

/// Definitions that each use the next one twice would otherwise take for ever.
const MAX_PARTS: usize = 5000;

pub(super) fn infer(root: &Json, name: &str) -> Type {
    let mut inference = Inference { root, following: vec!["#"], parts: 0 };
    named(inference.ty(root, 0), name)
}

fn named(ty: Type, name: &str) -> Type {
    let name = Some(name.to_owned());
    match ty {
        Type::Record(ty) => Type::Record(Arc::new(RecordType { name, ..Arc::unwrap_or_clone(ty) })),
        Type::Enum(ty) => Type::Enum(Arc::new(EnumType { name, ..Arc::unwrap_or_clone(ty) })),
        other => other,
    }
}

struct Inference<'a> {
    root: &'a Json,
    /// The references that are being followed.
    following: Vec<&'a str>,
    parts: usize,
}

impl<'a> Inference<'a> {
    fn ty(&mut self, schema: &'a Json, depth: usize) -> Type {
        self.parts += 1;
        if depth > MAX_TYPE_DEPTH || self.parts > MAX_PARTS {
            return Type::Json;
        }
        if let Some(target) = schema["$ref"].as_str() {
            return self.reference(target, depth);
        }
        if let Some(ty) = enumeration(schema) {
            return ty;
        }
        let kinds = match &schema["type"] {
            Json::String(kind) => vec![kind.as_str()],
            Json::Array(kinds) => kinds.iter().filter_map(Json::as_str).collect(),
            _ if schema["properties"].is_object() => vec!["object"],
            _ => Vec::new(),
        };
        let alternatives = schema["anyOf"].as_array().or(schema["oneOf"].as_array());
        match (alternatives, schema["allOf"].as_array().map(Vec::as_slice)) {
            _ if !kinds.is_empty() => {
                union_of(kinds.iter().map(|kind| self.kind(kind, schema, depth)))
            }
            (Some(schemas), _) => union_of(schemas.iter().map(|each| self.ty(each, depth + 1))),
            (None, Some([only])) => self.ty(only, depth + 1),
            _ => Type::Json,
        }
    }

    fn reference(&mut self, target: &'a str, depth: usize) -> Type {
        let name = target.strip_prefix("#/$defs/").filter(|_| !self.following.contains(&target));
        let Some(name) = name else { return Type::Json };
        self.following.push(target);
        let ty = self.ty(&self.root["$defs"][name], depth + 1);
        self.following.pop();
        named(ty, name)
    }

    fn kind(&mut self, kind: &str, schema: &'a Json, depth: usize) -> Type {
        match kind {
            "null" => Type::optional(Type::Never),
            "boolean" => Type::Bool,
            "integer" => Type::Int,
            "number" => Type::Double,
            "string" => Type::String,
            "array" if schema.get("prefixItems").is_some() => Type::list(Type::Json),
            "array" => Type::list(self.ty(&schema["items"], depth + 1)),
            "object" => self.object(schema, depth),
            _ => Type::Json,
        }
    }

    fn object(&mut self, schema: &'a Json, depth: usize) -> Type {
        let Some(properties) = schema["properties"].as_object() else {
            return match &schema["additionalProperties"] {
                _ if schema.get("patternProperties").is_some() => Type::Json,
                element @ Json::Object(_) => Type::map(self.ty(element, depth + 1)),
                Json::Bool(false) => Type::record([]),
                _ => Type::Json,
            };
        };
        let required = schema["required"].as_array().map(Vec::as_slice).unwrap_or_default();
        Type::record(properties.iter().map(|(name, property)| {
            let ty = self.ty(property, depth + 1);
            let is_required = required.iter().any(|listed| listed == name);
            (name.as_str(), if is_required { ty } else { Type::optional(ty) })
        }))
    }
}

fn enumeration(schema: &Json) -> Option<Type> {
    let listed = schema["enum"].as_array().map(Vec::as_slice);
    let all = schema.get("const").map(std::slice::from_ref).or(listed)?;
    let present: Vec<&Json> = all.iter().filter(|value| !value.is_null()).collect();
    let strings: Option<Vec<String>> =
        present.iter().map(|v| v.as_str().map(str::to_owned)).collect();
    let ty = match strings {
        Some(values) if values.is_empty() => Type::Never,
        Some(values) => Type::enumeration(None, values),
        None if present.iter().all(|value| value.is_i64()) => Type::Int,
        None if present.iter().all(|value| value.is_boolean()) => Type::Bool,
        None => return None,
    };
    Some(if present.len() < all.len() { Type::optional(ty) } else { ty })
}

/// Alternatives have a type if they differ only in being null, or in their enums' values.
fn union_of(types: impl Iterator<Item = Type>) -> Type {
    let mut all = Type::Never;
    for ty in types {
        let mixed =
            matches!((all.required(), ty.required()), (Type::Record(a), Type::Record(b)) if a != b);
        all = all.join(&ty).filter(|_| !mixed).unwrap_or(Type::Json);
    }
    match all.required() {
        Type::Enum(union) if !union.declared => {
            let declared = Type::enumeration(None, union.values.clone());
            if all.is_optional() { Type::optional(declared) } else { declared }
        }
        _ => all,
    }
}
