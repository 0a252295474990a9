//! Cuts one schema out of a document, with all that it refers to.

use serde_json::{Map, Value as Json};

use super::fan_out::IN_PLACE;
use crate::shared::suggest::suggestion;

const MAX_DEFINITIONS: usize = 500;
/// Keywords that hold a schema or a list of schemas, beside [`IN_PLACE`].
const APPLICATORS: [&str; 9] = [
    "items",
    "prefixItems",
    "additionalItems",
    "unevaluatedItems",
    "contains",
    "additionalProperties",
    "unevaluatedProperties",
    "propertyNames",
    "contentSchema",
];
/// Keywords that hold schemas by name.
const NAMED_APPLICATORS: [&str; 4] =
    ["properties", "patternProperties", "dependentSchemas", "dependencies"];
const DROPPED: [&str; 5] = ["$schema", "$id", "id", "$defs", "definitions"];

/// In the result, every `$ref` is `#` or `#/$defs/NAME`.
pub(super) fn extract(document: &Json, pointer: &str) -> Result<Json, String> {
    let mut extractor = Extractor { root: pointer, referenced: Vec::new() };
    let mut root = find(document, pointer)?.clone();
    extractor.rewrite(&mut root)?;
    let mut definitions = Map::new();
    while let Some((pointer, name)) = extractor.referenced.get(definitions.len()).cloned() {
        let mut definition = find(document, &pointer)?.clone();
        extractor.rewrite(&mut definition)?;
        definitions.insert(name, definition);
    }
    if let Some(root) = root.as_object_mut().filter(|_| !definitions.is_empty()) {
        root.insert("$defs".to_owned(), definitions.into());
    }
    Ok(root)
}

fn find<'a>(document: &'a Json, pointer: &str) -> Result<&'a Json, String> {
    document.pointer(pointer).ok_or_else(|| {
        let (parent, name) = pointer.rsplit_once('/').unwrap_or(("?", pointer));
        let hint = match document.pointer(parent).and_then(Json::as_object) {
            Some(siblings) => suggestion(name, siblings.keys()),
            None => "a pointer looks like `#/$defs/name`".to_owned(),
        };
        format!("the schema has nothing at `#{pointer}`; {hint}")
    })
}

struct Extractor<'a> {
    root: &'a str,
    /// The pointers that were referred to, each with its name under `$defs`.
    referenced: Vec<(String, String)>,
}

impl Extractor<'_> {
    fn rewrite(&mut self, schema: &mut Json) -> Result<(), String> {
        if let Json::Array(schemas) = schema {
            return schemas.iter_mut().try_for_each(|schema| self.rewrite(schema));
        }
        let Json::Object(keywords) = schema else { return Ok(()) };
        keywords.retain(|keyword, _| !DROPPED.contains(&keyword.as_str()));
        for (keyword, value) in keywords {
            match (keyword.as_str(), value) {
                ("$ref", Json::String(target)) => *target = self.redirect(target)?,
                ("$dynamicRef" | "$recursiveRef", _) => {
                    return Err(format!("`{keyword}` is not supported; use `$ref`"));
                }
                (keyword, Json::Object(schemas)) if NAMED_APPLICATORS.contains(&keyword) => {
                    schemas.values_mut().try_for_each(|schema| self.rewrite(schema))?;
                }
                (keyword, schema) if APPLICATORS.contains(&keyword) => self.rewrite(schema)?,
                (keyword, schema) if IN_PLACE.contains(&keyword) => self.rewrite(schema)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn redirect(&mut self, target: &str) -> Result<String, String> {
        let pointer = target.strip_prefix('#').ok_or_else(|| {
            format!("the `$ref` to `{target}` leaves the file; copy that schema into `$defs`")
        })?;
        if pointer == self.root {
            return Ok("#".to_owned());
        }
        if let Some((_, name)) = self.referenced.iter().find(|(known, _)| known == pointer) {
            return Ok(format!("#/$defs/{name}"));
        }
        if self.referenced.len() == MAX_DEFINITIONS {
            return Err(format!("the schema refers to more than {MAX_DEFINITIONS} definitions"));
        }
        let last = pointer.rsplit('/').next().filter(|last| !last.is_empty()).unwrap_or("root");
        let mut name = last.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        while self.referenced.iter().any(|(_, used)| *used == name) {
            name.push('_');
        }
        let target = format!("#/$defs/{name}");
        self.referenced.push((pointer.to_owned(), name));
        Ok(target)
    }
}
