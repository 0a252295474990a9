//! Why a run went the way that it did, in words.

use std::fmt;

use crate::engine::machine::{Event, Fact, Lookup, PassedOver};
use crate::language::spec::{CONVERGED, DIVERGED, EXHAUSTED};
use crate::shared::text::one_line;

/// Words, each followed by a name or an expression that may be empty.
#[derive(Default)]
pub(crate) struct Sentence(pub Vec<(String, String)>);

impl Sentence {
    fn code(mut self, words: impl Into<String>, code: &str) -> Self {
        self.0.push((words.into(), one_line(code, 400)));
        self
    }

    fn words(self, words: impl Into<String>) -> Self {
        self.code(words, "")
    }

    fn facts(self, lead: &str, facts: &[Fact]) -> Self {
        facts.iter().enumerate().fold(self, |sentence, (at, Fact { of, is })| {
            sentence.code(if at == 0 { lead } else { ", " }, of).code(" = ", is)
        })
    }
}

impl fmt::Display for Sentence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(words, code)| match code.as_str() {
            "" => f.write_str(words),
            code => write!(f, "{words}`{code}`"),
        })
    }
}

/// The decision that an event records, and then its grounds. Other events have none.
pub(crate) fn reasons(event: &Event) -> Vec<Sentence> {
    let new = Sentence::default;
    match event {
        Event::Route { outcome, to, when, count, facts, passed_over, .. } => {
            let mut taken = new().code("To ", to).code(", on ", outcome);
            if let Some(when) = when {
                taken = taken.code(", since ", when).words(" holds").facts(", with ", facts);
            }
            let count = count.map(|(count, max)| format!(" (time {count} of at most {max})"));
            let taken = taken.words(count.unwrap_or_default() + ".");
            std::iter::once(taken).chain(passed_over.iter().map(not_taken)).collect()
        }
        Event::Row(Lookup { table, row, givens, gives }) => {
            let matched = new().code("Table ", table).words(format!(", row {row}"));
            vec![matched.facts(": ", givens).facts(" gives ", gives).words(".")]
        }
        Event::Converge { measure, previous, count, max, outcome } => {
            let before = previous.map(|it| format!(", from {it}")).unwrap_or_default();
            let meaning = match outcome.as_str() {
                CONVERGED => "Nothing remains.".to_owned(),
                DIVERGED => "That is no fewer.".to_owned(),
                EXHAUSTED => format!("The rounds are used up: {count} of {max}."),
                _ => format!("Round {count} of at most {max} follows."),
            };
            let rest = format!(": {measure} left{before}. {meaning}");
            vec![new().code("Convergence is ", outcome).words(rest)]
        }
        Event::Stopped { status, .. } => vec![new().code("The run stops as ", status).words(".")],
        _ => Vec::new(),
    }
}

/// What goes before the text of an [`Event::Brief`].
pub(crate) fn brief_change(by: Option<&str>, field: &str, text: &str, append: bool) -> String {
    let verb = if append { "added to" } else { "changed" };
    let rest = if text.is_empty() { " It is cleared." } else { "" };
    format!("{} {verb} the brief: {field}.{rest}", by.unwrap_or("The workflow"))
}

pub(crate) fn same_rows(lookups: &[Lookup]) -> Sentence {
    let named = lookups.iter().enumerate().fold(Sentence::default(), |sentence, (at, it)| {
        let lead = if at == 0 { "As before: " } else { ", " };
        sentence.code(lead, &it.table).words(format!(" row {}", it.row))
    });
    named.words(".")
}

fn not_taken(PassedOver { to, when, facts, used_up }: &PassedOver) -> Sentence {
    let sentence = Sentence::default().code("Not to ", to);
    if let Some(max) = used_up {
        return sentence.words(format!(": its max of {max} is used up."));
    }
    let when = when.as_deref().unwrap_or_default();
    sentence.code(": ", when).words(" is false").facts(", with ", facts).words(".")
}
