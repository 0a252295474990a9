//! JSON Schemas, as static types and as run-time checks.

mod extract;
mod fan_out;
mod infer;

use std::sync::{Arc, OnceLock};

use jsonschema::{Draft, ValidationError, Validator};
use serde_json::Value as Json;

use super::{Type, Value};

const MAX_VIOLATIONS: usize = 20;

#[derive(Debug, Clone)]
pub(crate) struct Schema(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    /// Made from the type when it is first needed, unless it came from a file.
    json: OnceLock<Json>,
    ty: Type,
    draft: Draft,
    validator: OnceLock<Result<Validator, String>>,
}

impl Schema {
    /// `pointer` is empty or like `/$defs/x`, and `name` is what messages call the type.
    pub fn compile(document: &Json, pointer: &str, name: &str) -> Result<Schema, String> {
        let mut json = extract::extract(document, pointer)?;
        // The order of keys in a file must not show as a change.
        json.sort_all_objects();
        fan_out::check(&json)?;
        let ty = infer::infer(&json, name);
        let draft = Draft::default().detect(document);
        if draft == Draft::Unknown {
            return Err("`$schema` names no known draft of JSON Schema".to_owned());
        }
        let schema =
            Schema(Arc::new(Inner { json: json.into(), ty, draft, validator: OnceLock::new() }));
        schema.validator().map_err(String::clone)?;
        Ok(schema)
    }

    pub fn of_type(ty: &Type) -> Schema {
        let (json, draft) = (OnceLock::new(), Draft::default());
        Schema(Arc::new(Inner { json, ty: ty.clone(), draft, validator: OnceLock::new() }))
    }

    pub fn ty(&self) -> &Type {
        &self.0.ty
    }

    /// The schema on its own, with only the definitions that it needs.
    pub fn json(&self) -> &Json {
        self.0.json.get_or_init(|| {
            let mut json = self.0.ty.json_schema();
            json.sort_all_objects();
            json
        })
    }

    /// What is wrong with `value`, without quoting it: it may be hidden from whoever reads this.
    pub fn violations(&self, value: &Json) -> Vec<String> {
        let validator = match self.validator() {
            Ok(validator) => validator,
            Err(reason) => return vec![reason.clone()],
        };
        let errors = validator.iter_errors(value).take(MAX_VIOLATIONS);
        let describe = |error: ValidationError| {
            let path = json_path(value, error.instance_path().as_str());
            format!("{path:.200}: {:.400}", error.masked_with("the value").to_string())
        };
        let mut found: Vec<String> = errors.map(describe).collect();
        // A schema's integers have no bounds, but an `int` has.
        if found.is_empty()
            && let Some(part) = self.ty().mismatch(&Value::from(value.clone()))
        {
            found.push(format!("${}: the value does not fit `{}`", part.path, part.expected));
        }
        found
    }

    fn validator(&self) -> Result<&Validator, &String> {
        let build = || {
            let built = jsonschema::options().with_draft(self.0.draft).build(self.json());
            built.map_err(|error| {
                let (place, reason) = (error.instance_path(), error.to_string());
                format!("the schema is not valid at `#{place}`: {reason:.300}")
            })
        };
        self.0.validator.get_or_init(build).as_ref()
    }
}

/// Turns `/findings/2/title` into `$.findings[2].title`.
fn json_path(root: &Json, pointer: &str) -> String {
    let mut path = "$".to_owned();
    let mut here = Some(root);
    for step in pointer.split('/').skip(1) {
        path += &match here {
            Some(Json::Array(_)) => format!("[{step}]"),
            _ => format!(".{:.40}", step.replace("~1", "/").replace("~0", "~")),
        };
        here = here.and_then(|value| value.pointer(&format!("/{step}")));
    }
    path
}
