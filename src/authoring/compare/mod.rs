//! How two workflows differ, in words.
//!
//! Comments, `doc=`, layout, syntax and the names of files are no difference. Whatever could let
//! more through counts as weaker, since a person who is told too much loses only a moment.

mod bypass;
mod calls;
mod declarations;
mod groups;
mod outline;
mod pairing;
mod prompts;
mod repeats;
mod states;

use serde::Serialize;

use self::repeats::{Repeats, Source};
use crate::language::spec::Workflow;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Strictness {
    Weaker,
    Stricter,
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct Difference {
    pub weight: Strictness,
    /// The later workflow's name, or that of the one that it calls.
    pub workflow: String,
    /// The kind of declaration, such as `state`.
    pub kind: &'static str,
    pub name: String,
    /// The further states that have the same difference.
    pub others: Vec<String>,
    /// One sentence, with no markup but backticks.
    pub text: String,
    /// A unified diff of a prompt or a schema, or nothing.
    pub detail: String,
}

/// What got weaker comes first. Called workflows are compared too.
pub(crate) fn compare(before: &Workflow, after: &Workflow) -> Vec<Difference> {
    let mut found = Vec::new();
    let mut pairs = vec![(before, after)];
    let mut next = 0;
    while let Some((before, after)) = pairs.get(next).copied() {
        let subject = ("workflow", String::new());
        let mut diff =
            Comparison { before, after, subject, found: &mut found, repeats: Repeats::default() };
        declarations::compare(&mut diff);
        calls::newly_unconfined(&mut diff);
        diff.repeats.name_all(diff.found);
        for (old, new) in calls::paired_callees(before, after) {
            if !pairs.iter().any(|pair| std::ptr::eq(pair.0, old) && std::ptr::eq(pair.1, new)) {
                pairs.push((old, new));
            }
        }
        next += 1;
    }
    found.sort_by_key(|difference| difference.weight);
    found
}

/// Gathers the differences between two workflows, one declaration at a time.
struct Comparison<'a> {
    before: &'a Workflow,
    after: &'a Workflow,
    subject: (&'static str, String),
    found: &'a mut Vec<Difference>,
    repeats: Repeats,
}

impl Comparison<'_> {
    fn note(&mut self, weight: Strictness, text: String) {
        self.note_with(weight, text, String::new());
    }

    fn note_with(&mut self, weight: Strictness, text: String, detail: String) {
        let (kind, name) = self.subject.clone();
        let (workflow, others) = (self.after.name.value.clone(), Vec::new());
        self.found.push(Difference { weight, workflow, kind, name, others, text, detail });
    }

    /// Notes something of one line of a state or a group. `words` follow "In PLACE, ".
    fn note_in(&mut self, weight: Strictness, source: Source, words: String) {
        self.note_around(weight, Some(source), ["In ".into(), words], String::new());
    }
}
