//! Tells once what differs in several states, as it does after one edit of a pattern, a command or a group.

use std::collections::HashMap;

use super::outline::{Outline, quoted, start_of};
use super::{Comparison, Difference, Strictness};
use crate::language::diagnostic::Span;
use crate::language::spec::{Workflow, grammar};

/// The line that differs, as it was and as it is, and which part of it does.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Source {
    pub lines: [Option<Span>; 2],
    pub part: String,
}

#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Words([String; 2], String),
    /// Each state fills a pattern's line in with its own arguments, so the words may differ.
    PatternLine(Source),
}

struct Repeat {
    /// Among the differences.
    index: usize,
    /// What stands before and after the names of the states.
    words: [String; 2],
    /// The pattern, if the other states have other words.
    pattern: Option<String>,
}

#[derive(Default)]
pub(super) struct Repeats {
    all: HashMap<(Strictness, Identity), Repeat>,
    /// The pattern of the state that is being compared, if it takes that as it did, and its lines.
    pattern: Option<(String, [Vec<Span>; 2])>,
}

impl Source {
    pub fn new(old: Option<&Outline>, new: Option<&Outline>, part: &str) -> Self {
        Self { lines: [old, new].map(|line| Some(line?.written.span)), part: part.to_owned() }
    }
}

impl Comparison<'_> {
    pub(super) fn enter(&mut self, kind: &'static str, name: &str) {
        self.subject = (kind, name.to_owned());
        let taken = |workflow| (kind == "state").then(|| instance(workflow, name))?;
        let both = taken(self.before)
            .zip(taken(self.after))
            .filter(|(old, new)| (&old.pattern, &old.arguments) == (&new.pattern, &new.arguments));
        self.repeats.pattern = both.map(|(old, new)| (new.pattern, [old.lines, new.lines]));
    }

    /// Notes a sentence that has the subject's name between its two parts.
    pub(super) fn note_around(
        &mut self,
        weight: Strictness,
        source: Option<Source>,
        words: [String; 2],
        detail: String,
    ) {
        let ([lead, rest], (kind, name)) = (&words, &self.subject);
        if *kind != "state" {
            return self.note_with(
                weight,
                format!("{lead}the {kind} {}, {rest}.", quoted(name)),
                detail,
            );
        }
        let pattern = self.repeats.pattern.as_ref();
        let is_patterns = |source: &Source| {
            let holds =
                |(line, all): (&Option<Span>, &Vec<Span>)| line.is_none_or(|it| all.contains(&it));
            pattern.is_some_and(|(_, lines)| source.lines.iter().zip(lines).all(holds))
        };
        let identity = match source.filter(is_patterns) {
            Some(source) => Identity::PatternLine(source),
            None => Identity::Words(words.clone(), detail.clone()),
        };
        let key = (weight, identity);
        if let Some(repeat) = self.repeats.all.get_mut(&key) {
            let first = &mut self.found[repeat.index];
            if first.name != *name && first.others.last() != Some(name) {
                first.others.push(name.clone());
            }
            if !first.detail.contains(&detail) {
                first.detail += &detail;
            }
            if repeat.words != words {
                repeat.pattern = pattern.map(|(name, _)| name.clone());
            }
            return;
        }
        self.repeats.all.insert(key, Repeat { index: self.found.len(), words, pattern: None });
        self.note_with(weight, String::new(), detail);
    }
}

impl Repeats {
    /// Writes each sentence, now that all its states are known.
    pub fn name_all(self, found: &mut [Difference]) {
        for Repeat { index, words: [lead, rest], pattern } in self.all.into_values() {
            let Difference { name, others, text, .. } = &mut found[index];
            let (first, others) =
                (quoted(name), Vec::from_iter(others.iter().map(|it| quoted(it))));
            *text = match pattern {
                Some(pattern) => format!(
                    "{lead}{first}, {rest}. That comes from the pattern {}, and so holds for {} too.",
                    quoted(&pattern),
                    listed(&others)
                ),
                None => format!("{lead}{}, {rest}.", listed(&[vec![first], others].concat())),
            };
        }
    }
}

fn listed(names: &[String]) -> String {
    match names {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

/// A pattern, as one state takes it.
struct Instance {
    pattern: String,
    arguments: Vec<Outline>,
    lines: Vec<Span>,
}

fn instance(workflow: &Workflow, state: &str) -> Option<Instance> {
    let find =
        |kind, name: &str| workflow.written.children_named(kind).find(|it| it.arg_str() == name);
    let state = find("state", state)?;
    let pattern = find("pattern", state.prop("like")?.as_str())?;
    let mut arguments = Outline::of(state, grammar::FILE.child("state")?.1).children;
    arguments.retain(|line| line.kind == "args");
    let mut lines = Vec::new();
    pattern.walk(&mut |line| lines.push(start_of(line.name.span)));
    Some(Instance { pattern: pattern.arg_str().to_owned(), arguments, lines })
}
