//! How two workflows differ, in words.
//!
//! Comments, `doc=`, layout, syntax and the names of files are no difference. Whatever could let
//! more through counts as weaker, since a person who is told too much loses only a moment.

mod bypass;
mod calls;
mod declarations;
mod outline;
mod pairing;
mod prompts;
mod states;

use serde::Serialize;

use self::outline::Outline;
use crate::language::spec::Workflow;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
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
        let mut diff =
            Comparison { before, after, subject: ("workflow", String::new()), found: &mut found };
        declarations::compare(&mut diff);
        calls::newly_unconfined(&mut diff);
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
}

impl Comparison<'_> {
    fn note(&mut self, weight: Strictness, text: String) {
        self.note_with(weight, text, String::new());
    }

    fn note_with(&mut self, weight: Strictness, text: String, detail: String) {
        let (kind, name) = self.subject.clone();
        let workflow = self.after.name.value.clone();
        self.found.push(Difference { weight, workflow, kind, name, text, detail });
    }

    /// Notes each key that differs. `what` starts the sentence.
    fn keys(
        &mut self,
        what: &str,
        old: &Outline,
        new: &Outline,
        weigh: impl Fn(&Self, &outline::KeyChange) -> Strictness,
    ) {
        for change in old.changes_to(new) {
            self.note(weigh(self, &change), format!("{what} {change}."));
        }
    }
}
