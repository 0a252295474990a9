//! The tools of an agent step.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;

use super::{ToolSpec, parse};
use crate::engine::brief::Update;
use crate::host::agents::tools::{LESSONS, SEARCH, UPDATE};
use crate::runtime::store::Caller;
use crate::shared::BRIEF_FIELDS;

/// What each of the brief's fields is for, in their order.
const MEANINGS: [&str; BRIEF_FIELDS.len()] = [
    "The person's request, word for word.",
    "What is finished.",
    "What is left to do.",
    "What the person has added or made clear since.",
    "What the person requires or forbids.",
    "What was decided, and why.",
    "What is being worked on now.",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Search {
    query: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Lessons {
    lessons: Vec<String>,
}

pub(super) fn tools() -> Vec<ToolSpec> {
    vec![update(), search(), lessons()]
}

pub(super) fn update() -> ToolSpec {
    let field = |(name, meaning)| (name, json!({"type": "string", "description": meaning}));
    ToolSpec {
        name: UPDATE,
        about: "Replaces the named fields of the run's Mission Brief, which every later step reads. \
                The others stay as they are. Each is Markdown, cut after 2,000 characters, and an \
                empty string clears it. It is an error in a subtask, and outside a run.",
        arguments: BRIEF_FIELDS.into_iter().zip(MEANINGS).map(field).collect(),
        required: &[],
        is_read_only: false,
        call: |_, arguments| {
            let caller = Caller::find()?;
            let fields: BTreeMap<String, Option<String>> = parse(arguments)?;
            let named = fields.into_iter().filter_map(|(name, text)| Some((name, text?)));
            let brief = caller.update_brief(&Update::checked(named.collect())?)?;
            Ok(brief.render().unwrap_or_else(|| "The brief is now empty.".into()))
        },
    }
}

fn search() -> ToolSpec {
    ToolSpec {
        name: SEARCH,
        about: "Finds a word or a phrase, in any script, in the person's comments and the transcripts \
                of the run's other steps. Each excerpt has a label, comment:N or transcript:N, that \
                can be cited in the brief.",
        arguments: json!({"query": {"type": "string", "description": "Plain text, not a pattern."}}),
        required: &["query"],
        is_read_only: true,
        call: |_, arguments| {
            Ok(Caller::find()?.search(&parse::<Search>(arguments)?.query)?.to_string())
        },
    }
}

fn lessons() -> ToolSpec {
    ToolSpec {
        name: LESSONS,
        about: "Passes on to later steps what they would otherwise have to find out again, such as a \
                trap in the project or a command that works. Keep each to a sentence or two.",
        arguments: json!({"lessons": {"type": "array", "items": {"type": "string"}}}),
        required: &["lessons"],
        is_read_only: false,
        call: |_, arguments| {
            Caller::find()?.add_lessons(&parse::<Lessons>(arguments)?.lessons)?;
            Ok("Recorded.".into())
        },
    }
}
