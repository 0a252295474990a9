//! Reading the values that a person gives as text.

use std::collections::BTreeMap;

use super::{Result, RunError};
use crate::language::expr::Value;
use crate::language::spec::Variable;
use crate::shared::suggest::suggestion;
use crate::shared::text::normalize;

/// Each value as its variable's type. `kind` is what to call those.
pub(crate) fn read<'a>(
    given: &[(String, String)],
    kind: &str,
    variables: impl Iterator<Item = &'a Variable>,
) -> Result<BTreeMap<String, Value>> {
    let variables: BTreeMap<&str, &Variable> =
        variables.map(|variable| (variable.name.value.as_str(), variable)).collect();
    let read = |(name, text): &(String, String)| {
        let Some(variable) = variables.get(name.as_str()) else {
            let suggestion = suggestion(name, variables.keys());
            return Err(format!("the workflow has no {kind} `{name}`; {suggestion}"));
        };
        let mismatch = |reason| format!("`{name}` takes a `{}`: {reason}", variable.ty);
        Ok((name.clone(), variable.read(&normalize(text)).map_err(mismatch)?))
    };
    given.iter().map(|pair| read(pair).map_err(RunError::Usage)).collect()
}

/// Fails unless each of these variables has a default or one of the values.
pub(crate) fn require<'a>(
    variables: impl Iterator<Item = &'a Variable>,
    values: &BTreeMap<String, Value>,
) -> Result<()> {
    let missing =
        variables.filter(|it| it.default.is_none() && !values.contains_key(&it.name.value));
    let line = |Variable { name, ty, doc, .. }: &Variable| {
        format!("\n  --set {}=<{ty}>  {}", name.value, doc.as_deref().unwrap_or_default())
    };
    let lines: String = missing.map(|variable| line(variable).trim_end().to_owned()).collect();
    if lines.is_empty() {
        return Ok(());
    }
    Err(RunError::Usage(format!("a value that has no default is missing; add:{lines}")))
}
