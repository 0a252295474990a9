//! Refuses a schema whose references multiply: checking one value against it would take for ever.

use serde_json::Value as Json;

const MAX_VISITS: usize = 100_000;
const MAX_DEPTH: usize = 100;
/// Keywords whose schemas all look at the same value.
pub(super) const IN_PLACE: [&str; 7] = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];
const IN_PLACE_BY_NAME: [&str; 2] = ["dependentSchemas", "dependencies"];

/// `root` is an extracted schema.
pub(super) fn check(root: &Json) -> Result<(), String> {
    let definitions = root["$defs"].as_object().into_iter().flat_map(|all| all.values());
    let mut pending: Vec<(&Json, usize)> = definitions.chain([root]).map(|one| (one, 0)).collect();
    for _ in 0..=MAX_VISITS {
        let Some((schema, depth)) = pending.pop() else { return Ok(()) };
        if depth > MAX_DEPTH {
            return Err(format!(
                "its `$ref`s go round in a circle, or more than {MAX_DEPTH} deep, on one value"
            ));
        }
        let target =
            schema["$ref"].as_str().and_then(|target| root.pointer(target.strip_prefix('#')?));
        let listed = IN_PLACE
            .iter()
            .filter_map(|keyword| schema.get(keyword))
            .flat_map(|inner| inner.as_array().map_or(std::slice::from_ref(inner), Vec::as_slice));
        let named = IN_PLACE_BY_NAME.iter().filter_map(|keyword| schema[keyword].as_object());
        let inner = target.into_iter().chain(listed).chain(named.flat_map(|all| all.values()));
        pending.extend(inner.map(|inner| (inner, depth + 1)));
    }
    Err(format!("its `$ref`s multiply to more than {MAX_VISITS} schemas"))
}
