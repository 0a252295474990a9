//! How a run stands, in a few lines of bounded length, for someone who has been away.

use crate::engine::brief::Brief;
use crate::host::secrets::SECRETS;
use crate::runtime::store::{OpenQuestion, RunStatus};
use crate::shared::text::{one_line, pluralize};

const LONGEST_MESSAGE: usize = 400;
const LONGEST_QUESTION: usize = 200;
const LONGEST_ITEM: usize = 80;
const MOST_QUESTIONS: usize = 5;
const MOST_ITEMS: usize = 8;

/// Each text is one line.
pub(crate) struct Digest {
    pub message: Option<String>,
    pub done: Option<String>,
    pub questions: Vec<String>,
    pub open: Option<String>,
}

impl Digest {
    pub fn new(run_status: &RunStatus, brief: &Brief) -> Self {
        let field = |name| brief.fields().find(|it| it.0 == name).map_or("", |it| it.1);
        let asked = &run_status.questions;
        let mut questions: Vec<_> = asked.iter().take(MOST_QUESTIONS).map(question).collect();
        if asked.len() > MOST_QUESTIONS {
            let more = pluralize((asked.len() - MOST_QUESTIONS) as u64, "more question");
            questions.push(format!("And {more}."));
        }
        Self {
            message: Some(short(&run_status.message, LONGEST_MESSAGE)).filter(|it| !it.is_empty()),
            done: list("Done", field("done")),
            questions,
            open: list("Still to do", field("open")),
        }
    }

    pub fn lines(self) -> impl Iterator<Item = String> {
        self.message.into_iter().chain(self.done).chain(self.questions).chain(self.open)
    }
}

fn question(open: &OpenQuestion) -> String {
    let about = short(&open.question.about, LONGEST_ITEM);
    let about =
        if open.question.names_its_subject() { String::new() } else { format!(" ({about})") };
    format!("Question {}{about}: {}", open.id, short(&open.question.text, LONGEST_QUESTION))
}

/// A field's lines, without their bullets.
fn list(label: &str, field: &str) -> Option<String> {
    let item = |line: &str| {
        let bare = ["- ", "* "].iter().find_map(|bullet| line.trim_start().strip_prefix(bullet));
        short(bare.unwrap_or(line), LONGEST_ITEM)
    };
    let mut items: Vec<_> = field.lines().map(item).filter(|item| !item.is_empty()).collect();
    if items.len() > MOST_ITEMS {
        let more = items.drain(MOST_ITEMS..).count();
        items.push(format!("and {more} more"));
    }
    (!items.is_empty()).then(|| format!("{label}: {}", items.join("; ")))
}

/// Masked first, since a secret that is cut in two would not be found.
fn short(text: &str, chars: usize) -> String {
    one_line(&SECRETS.mask(text), chars)
}
