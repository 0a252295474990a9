//! YAML text to a spanned tree, with aliases and `<<` resolved.

use std::collections::HashMap;

use granit_parser::{Event, Parser, ScalarStyle};
use serde_json::Value as Json;

use crate::language::diagnostic::{Code, FileId, Problem, Span, Spanned, Text};
use crate::language::expr::MAX_PROBLEMS;
use crate::language::syntax::conform::repeated_key;
use crate::language::syntax::{
    CURLY_QUOTES, Fallible, MAX_NESTING, MAX_WORDS, curly_quotes, too_deep, too_many_words,
};

const MAX_DEPTH: usize = 3 * MAX_NESTING;
/// Aliases may repeat this many bytes in all, counting 16 for each value beside its text.
const MAX_ALIAS_BYTES: usize = 1 << 20;
/// Counted the same way. An anchor inside another is kept once for each.
const MAX_ANCHOR_BYTES: usize = 4 << 20;

#[derive(Debug, Clone)]
pub(super) enum Yaml {
    Scalar { text: Text, plain: bool },
    List(Vec<Yaml>, Span),
    Map(Vec<Entry>, Span),
}

pub(super) type Entry = (Text, Yaml);

impl Yaml {
    pub fn span(&self) -> Span {
        match self {
            Yaml::Scalar { text, .. } => text.span,
            Yaml::List(_, span) | Yaml::Map(_, span) => *span,
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Yaml::Scalar { text, plain: true } if matches!(text.as_str(), "" | "~" | "null"))
    }

    pub fn to_json(&self) -> Json {
        match self {
            Yaml::Scalar { .. } if self.is_empty() => Json::Null,
            // A number that JSON would print another way, such as `1.10`, stays as typed.
            Yaml::Scalar { text, plain } => match text.as_str().parse::<Json>() {
                Ok(value) if *plain && value.to_string().as_str() == text.as_str() => value,
                _ => text.as_str().into(),
            },
            Yaml::List(items, _) => items.iter().map(Yaml::to_json).collect(),
            Yaml::Map(entries, _) => {
                let mut map: serde_json::Map<_, _> = entries
                    .iter()
                    .map(|(key, value)| (key.as_str().to_owned(), value.to_json()))
                    .collect();
                map.sort_keys();
                map.into()
            }
        }
    }

    /// The weight that an alias of this value takes from the budget, and its depth.
    fn measure(&self) -> (usize, usize) {
        let add = |(weight, depth): (usize, usize), (more, inner): (usize, usize)| {
            (weight + more, depth.max(inner + 1))
        };
        match self {
            Yaml::Scalar { text, .. } => (16 + text.value.len(), 0),
            Yaml::List(items, _) => items.iter().map(Yaml::measure).fold((16, 1), add),
            Yaml::Map(entries, _) => entries.iter().fold((16, 1), |sum, (key, value)| {
                add(add(sum, (key.value.len(), 0)), value.measure())
            }),
        }
    }
}

pub(super) fn parse(file: FileId, text: &str, problems: &mut Vec<Problem>) -> Option<Yaml> {
    let mut builder = Builder {
        file,
        text,
        open: Vec::new(),
        anchors: HashMap::new(),
        alias_bytes: 0,
        anchor_bytes: 0,
        word_count: 0,
        root: None,
        problems,
    };
    if let Err(problem) = builder.read() {
        problems.push(*problem);
        return None;
    }
    Some(builder.root.unwrap_or(Yaml::Map(Vec::new(), Span::new(file, 0..0))))
}

struct OpenCollection {
    is_map: bool,
    anchor: usize,
    span: Span,
    items: Vec<Yaml>,
}

struct Builder<'a> {
    file: FileId,
    text: &'a str,
    open: Vec<OpenCollection>,
    anchors: HashMap<usize, Yaml>,
    alias_bytes: usize,
    anchor_bytes: usize,
    word_count: usize,
    root: Option<Yaml>,
    problems: &'a mut Vec<Problem>,
}

impl Builder<'_> {
    fn read(&mut self) -> Fallible<()> {
        let mut parser = Parser::new_from_str(self.text);
        while let Some(next) = parser.next_event() {
            let (event, location) = next.map_err(|error| self.scan_error(&error))?;
            let span = Span::new(self.file, location.byte_range().unwrap_or_default());
            if event.tag().is_some() {
                let start = location.tag_start().and_then(|mark| mark.byte_offset());
                let start = start.unwrap_or(span.start);
                let span = Span::new(self.file, start..start + 1);
                let problem = Problem::new(Code::Syntax, span, "YAML reads `!` as a tag");
                let help = "tags mean nothing here: put the whole value in quotes";
                return Err(problem.help(help).into());
            }
            self.event(event, span)?;
        }
        Ok(())
    }

    fn scan_error(&self, error: &granit_parser::ScanError) -> Problem {
        let at = error.marker().byte_offset().unwrap_or(0);
        let span = Span::new(self.file, at..at);
        if error.info().contains("limit") {
            return too_deep(span, MAX_DEPTH);
        }
        if let Some(colon) = self.text.find(":\u{a0}").filter(|colon| *colon <= at) {
            let span = Span::new(self.file, colon + 1..colon + 3);
            let problem = Problem::new(Code::Syntax, span, "a no-break space follows this key");
            return problem.help("replace it with a plain space");
        }
        let help =
            "indent with spaces, and quote text that starts with a symbol or holds `: ` or ` #`";
        Problem::new(Code::Syntax, span, format!("not valid YAML: {}", error.info())).help(help)
    }

    fn event(&mut self, event: Event<'_>, span: Span) -> Fallible<()> {
        match event {
            Event::Scalar { value, style, anchor_id, .. } => {
                let raw = self.text.get(span.start..span.end).unwrap_or_default();
                let plain = matches!(style, ScalarStyle::Plain { .. });
                // The parser spells a value that was left out as `~`.
                let is_omitted = plain && value == "~" && raw != "~";
                let value = if is_omitted { String::new() } else { value.into_owned() };
                if plain && is_in_curly_quotes(&value) && self.problems.len() < MAX_PROBLEMS {
                    self.problems.push(curly_quotes(span));
                }
                let text = Text::decoded(value, raw, span);
                self.finish(Yaml::Scalar { text, plain }, anchor_id)
            }
            Event::SequenceStart { anchor_id, .. } => self.begin(false, anchor_id, span),
            Event::MappingStart { anchor_id, .. } => self.begin(true, anchor_id, span),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(OpenCollection { is_map, anchor, span, items }) = self.open.pop() else {
                    return Ok(());
                };
                let value = if is_map {
                    Yaml::Map(self.entries(items)?, span)
                } else {
                    Yaml::List(items, span)
                };
                self.finish(value, anchor)
            }
            Event::Alias { anchor_id, .. } => {
                let Some(value) = self.anchors.get(&anchor_id) else {
                    return fail(Code::Recursion, span, "this alias stands inside its own anchor");
                };
                let (weight, depth) = value.measure();
                self.alias_bytes += weight;
                if self.alias_bytes > MAX_ALIAS_BYTES {
                    return fail(Code::Limit, span, "aliases repeat more than 1 MiB in all");
                }
                if self.open.len() + depth > MAX_DEPTH {
                    return Err(Box::new(too_deep(span, MAX_DEPTH)));
                }
                self.finish(value.clone(), 0)
            }
            _ => Ok(()),
        }
    }

    fn begin(&mut self, is_map: bool, anchor: usize, span: Span) -> Fallible<()> {
        if self.open.len() == MAX_DEPTH {
            return Err(Box::new(too_deep(span, MAX_DEPTH)));
        }
        self.open.push(OpenCollection { is_map, anchor, span, items: Vec::new() });
        Ok(())
    }

    fn finish(&mut self, value: Yaml, anchor: usize) -> Fallible<()> {
        self.word_count += 1;
        if self.word_count > MAX_WORDS {
            return Err(Box::new(too_many_words(value.span())));
        }
        if anchor != 0 {
            self.anchor_bytes += value.measure().0;
            if self.anchor_bytes > MAX_ANCHOR_BYTES {
                return fail(Code::Limit, value.span(), "anchors hold more than 4 MiB in all");
            }
            self.anchors.insert(anchor, value.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.items.push(value),
            None if self.root.is_none() => self.root = Some(value),
            None if value.is_empty() => {}
            None => {
                return fail(Code::Syntax, value.span(), "a file holds one YAML document");
            }
        }
        Ok(())
    }

    fn entries(&mut self, items: Vec<Yaml>) -> Fallible<Vec<Entry>> {
        let (mut entries, mut merged) = (Vec::new(), Vec::new());
        let mut seen: HashMap<String, Span> = HashMap::new();
        let mut items = items.into_iter();
        while let (Some(key), Some(value)) = (items.next(), items.next()) {
            let Yaml::Scalar { text: key, plain } = key else {
                let problem = Problem::new(Code::Syntax, key.span(), "a key must be plain text");
                return Err(Box::new(problem.help("put quotes around text that starts with `{{`")));
            };
            if let Some(first) = seen.insert(key.value.clone(), key.span) {
                self.problems.push(repeated_key(&Spanned::new(key.value, key.span), first));
            } else if plain && key.as_str() == "<<" {
                merged = merged_entries(value)?;
            } else {
                entries.push((key, value));
            }
        }
        merged.retain(|(key, _)| seen.insert(key.value.clone(), key.span).is_none());
        entries.extend(merged);
        Ok(entries)
    }
}

/// Prose may start with a quotation, which then closes before the end.
fn is_in_curly_quotes(text: &str) -> bool {
    let mut chars = text.chars();
    let Some(opening) = chars.next().filter(|c| CURLY_QUOTES.contains(c)) else { return false };
    let is_closed = chars.next_back().is_some_and(|c| CURLY_QUOTES.contains(&c));
    !chars.any(|c| if is_closed { c == opening } else { CURLY_QUOTES.contains(&c) })
}

fn merged_entries(value: Yaml) -> Fallible<Vec<Entry>> {
    match value {
        Yaml::Map(entries, _) => Ok(entries),
        Yaml::List(items, _) => {
            Ok(items.into_iter().map(merged_entries).collect::<Fallible<Vec<_>>>()?.concat())
        }
        other => fail(Code::Syntax, other.span(), "`<<` takes a mapping, or a list of them"),
    }
}

fn fail<T>(code: Code, span: Span, message: &str) -> Fallible<T> {
    Err(Problem::new(code, span, message).into())
}
