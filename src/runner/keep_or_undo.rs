//! The question that `wf` itself asks after a kill, about changes that may be the person's own.

use super::Result;
use crate::machine::{Offer, Question};
use crate::store::{OpenQuestion, Run};

const KEEP: &str = "keep";
const UNDO: &str = "undo";

/// The question that was open, and the person's choice.
pub(super) type Answered<'a> = Option<(&'a OpenQuestion, &'a str)>;

pub(super) struct KeepOrUndo<'a> {
    pub text: &'a str,
    /// The list of the changes.
    pub details: &'a str,
    pub if_kept: &'a str,
    pub if_undone: &'a str,
}

pub(super) enum Decision {
    Keep,
    Undo,
    Open(OpenQuestion),
}

impl KeepOrUndo<'_> {
    /// An answer counts only while the changes are still those that its question listed.
    pub(super) fn decide(&self, run: &Run, answered: Answered<'_>) -> Result<Decision> {
        let offer = |(name, doc): (&str, &str)| Offer {
            name: name.into(),
            needs_text: false,
            doc: Some(doc.into()),
        };
        let question = Question {
            text: self.text.into(),
            about: String::new(),
            details: self.details.into(),
            choices: [(KEEP, self.if_kept), (UNDO, self.if_undone)].map(offer).into(),
        };
        Ok(match answered.filter(|(asked, _)| asked.question == question) {
            Some((_, UNDO)) => Decision::Undo,
            Some(_) => Decision::Keep,
            None => {
                let same = run.standing()?.question.filter(|open| open.question == question);
                let id = format!("q-{}", &uuid::Uuid::new_v4().simple().to_string()[..4]);
                Decision::Open(same.unwrap_or(OpenQuestion { id, task: None, question }))
            }
        })
    }
}
