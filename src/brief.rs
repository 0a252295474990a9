//! The Mission Brief: a short record of what a run is for, which heads every agent's system prompt.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::expr::Value;

pub(crate) const FIELDS: [&str; 7] =
    ["goal", "done", "open", "clarifications", "user_constraints", "decisions", "current_focus"];

/// In Unicode scalar values.
const LONGEST_FIELD: usize = 2000;
const CUT_MARK: &str = "…[truncated]";

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Brief {
    texts: [String; 7],
}

/// New text for some fields. The others stay as they are.
#[derive(Debug, Clone, Default)]
pub(crate) struct Update {
    pub fields: Vec<(String, String)>,
    /// Add each text as a line, rather than replace the field.
    pub append: bool,
}

impl Update {
    /// What a `brief` step with these operands changes.
    pub fn of_step(operands: &Value) -> Self {
        let field =
            |name: &&str| Some(((*name).to_owned(), operands.field(name)?.as_str()?.to_owned()));
        let append = operands.field("append") == Some(&Value::Bool(true));
        Self { fields: FIELDS.iter().filter_map(field).collect(), append }
    }
}

impl Brief {
    pub fn fields(&self) -> impl Iterator<Item = (&'static str, &str)> {
        FIELDS.into_iter().zip(self.texts.iter().map(String::as_str))
    }

    pub fn apply(&mut self, update: &Update) {
        for (field, old) in FIELDS.into_iter().zip(&mut self.texts) {
            let Some((_, text)) = update.fields.iter().rfind(|(name, _)| name == field) else {
                continue;
            };
            if !update.append {
                old.clear();
            } else if !old.is_empty() && !text.is_empty() && !old.ends_with('\n') {
                old.push('\n');
            }
            old.push_str(text);
            if let Some((offset, _)) = old.char_indices().nth(LONGEST_FIELD) {
                old.replace_range(offset.., CUT_MARK);
            }
        }
    }

    /// The fields that hold anything, as Markdown.
    pub fn render(&self) -> Option<String> {
        let filled = self.fields().filter(|(_, text)| !text.trim().is_empty());
        let sections: Vec<String> =
            filled.map(|(name, text)| format!("## {name}\n\n{}", text.trim_end())).collect();
        (!sections.is_empty()).then(|| format!("# Mission Brief\n\n{}", sections.join("\n\n")))
    }
}

impl Serialize for Brief {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(FIELDS.len()))?;
        self.fields().try_for_each(|(name, text)| map.serialize_entry(name, text))?;
        map.end()
    }
}
