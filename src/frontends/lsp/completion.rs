//! Completion. A name that exists nowhere is put at the cursor, and whatever the loader then says
//! it expected there is offered. So the offers are exactly what `wf validate` accepts.

use std::path::Path;

use indexmap::IndexMap;
use lsp_types::{
    CompletionItem, CompletionItemKind, Documentation, Range, TextDocumentPositionParams, TextEdit,
};

use super::index::{Index, Namespace};
use super::position::{offset, position};
use super::repair::{closers, repair};
use super::workspace::Workspace;
use crate::language::diagnostic::{Alternatives, Source};
use crate::language::syntax::{Language, TokenKind, tokens};
use crate::shared::text::normalize;

const PROBE: &str = "wfcursorprobe";

/// The word at the cursor, and the text around it.
struct Spot<'a> {
    before: &'a str,
    /// The end of `before` that is on the cursor's line.
    line: &'a str,
    after: &'a str,
    language: Option<Language>,
    /// Whether this is KDL outside any string.
    is_bare: bool,
}

impl Workspace {
    pub fn completions(&self, params: &TextDocumentPositionParams) -> Option<Vec<CompletionItem>> {
        let (path, cursor) = self.documents.cursor(params)?;
        let source = Source::new("", &normalize(&self.documents.0.get(&path)?.text));
        let (root, at) = (self.main_root(&path)?, offset(&source, cursor));
        let spot = Spot::new(&path, &source.text, at)?;
        let word = Range::new(position(&source, spot.before.len()), position(&source, at));
        let word = self.documents.range(&path, word);

        let (mut texts, mut items) = (self.texts().repaired(), IndexMap::new());
        for closes_line in [false, true] {
            for ending in spot.endings() {
                texts
                    .unsaved
                    .insert(path.clone(), repair(&path, &spot.probed(ending, closes_line)));
                let (found, index) = root.survey(&texts);
                for expected in found.parts().0.iter().filter_map(|it| it.alternatives.as_deref()) {
                    for item in spot.items(expected, index.as_ref(), word) {
                        items.entry(item.label.clone()).or_insert(item);
                    }
                }
            }
            if !items.is_empty() {
                break;
            }
        }
        Some(items.into_values().collect())
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-')
}

impl<'a> Spot<'a> {
    /// There is none in a comment, or in a template's prose.
    fn new(path: &Path, text: &'a str, at: usize) -> Option<Self> {
        let typed = text[text[..at].trim_end_matches(is_word).len()..at].trim_start_matches('-');
        let (before, after) = (&text[..at - typed.len()], text[at..].trim_start_matches(is_word));
        let (line, language) = (before.rsplit('\n').next()?, Language::of(&path.to_string_lossy()));
        let mut is_bare = language == Some(Language::Kdl);
        if is_bare {
            let token =
                tokens(text).into_iter().find(|it| it.range.start < at && at <= it.range.end);
            match token.map(|it| (it.kind, at == it.range.end)) {
                Some(
                    (TokenKind::LineComment | TokenKind::BlockComment, _)
                    | (TokenKind::String, true),
                ) => return None,
                Some((TokenKind::String | TokenKind::BrokenString, _)) => is_bare = false,
                _ => {}
            }
        }
        let spot = Self { before, line, after, language, is_bare };
        (language.is_some() || spot.is_in_tag()).then_some(spot)
    }

    fn is_in_tag(&self) -> bool {
        self.before.rsplit_once("{{").is_some_and(|(_, tag)| !tag.contains("}}"))
    }

    /// What could follow the word, each of which makes it another kind of name.
    fn endings(&self) -> Vec<&'static str> {
        let line = self.line.trim_start();
        let starts_node = line.is_empty() || line.trim_end().ends_with(['{', ';']);
        let further = match self.language {
            Some(Language::Kdl) if self.is_bare => {
                (!starts_node && line.ends_with(' ') && !self.after.starts_with('='))
                    .then_some("=x")
            }
            _ if self.is_in_tag() => line.ends_with(['{', '(', '#']).then_some(" x"),
            Some(Language::Yaml)
                if starts_node || line == "- " || line.ends_with(", ") && line.contains('{') =>
            {
                (!self.after.starts_with(':')).then_some(": x")
            }
            _ => (!self.after.starts_with('(')).then_some("()"),
        };
        std::iter::once("").chain(further).collect()
    }

    /// With `closes_line`, the rest of the line gives way to what would close it here.
    fn probed(&self, ending: &str, closes_line: bool) -> String {
        let Self { before, line, after, .. } = self;
        let later_lines = &after[after.find('\n').unwrap_or(after.len())..];
        let after = if closes_line { closers(line) + later_lines } else { (*after).to_owned() };
        format!("{before}{PROBE}{ending}{after}")
    }

    fn items(
        &self,
        expected: &Alternatives,
        index: Option<&Index>,
        word: Range,
    ) -> Vec<CompletionItem> {
        // In `agent/PROBE`, only what follows `agent/` is left to type.
        let Some((typed, _)) = expected.written.split_once(PROBE) else { return Vec::new() };
        let kind = expected.kind.rsplit(' ').next().unwrap_or_default();
        let item = |(at, name): (usize, &String)| {
            let rest =
                name.strip_prefix(typed).filter(|it| !it.is_empty() && !it.contains(PROBE))?;
            if kind == "key" && self.has_key(name) {
                return None;
            }
            let symbol = Namespace::named(kind).and_then(|namespace| index?.find(namespace, name));
            let described = symbol.zip(index).map(|(symbol, index)| index.describe(symbol));
            let (detail, doc) =
                described.map_or((expected.details.get(at).cloned(), None), |(a, b)| (Some(a), b));
            Some(CompletionItem {
                label: rest.to_owned(),
                kind: Some(item_kind(kind)),
                detail: detail.filter(|it| !it.is_empty()).or_else(|| Some(expected.kind.clone())),
                documentation: doc.map(Documentation::String),
                text_edit: Some(TextEdit::new(word, self.written(rest, kind)).into()),
                ..CompletionItem::default()
            })
        };
        expected.names.iter().enumerate().filter_map(item).collect()
    }

    fn has_key(&self, key: &str) -> bool {
        let line = [self.line, self.after.split('\n').next().unwrap_or_default()];
        self.is_bare && line.iter().any(|part| part.contains(&format!(" {key}=")))
    }

    /// A name as it must be typed here.
    fn written(&self, name: &str, kind: &str) -> String {
        let is_plain = name.chars().all(|c| is_word(c) || matches!(c, '.' | ':'));
        match (self.language, kind) {
            (Some(Language::Yaml), "key") if !self.after.starts_with(':') => format!("{name}: "),
            _ if !self.is_bare => name.to_owned(),
            (_, "key") if !self.after.starts_with('=') => format!("{name}="),
            _ if matches!(name, "true" | "false") && !self.line.ends_with('#') => {
                format!("#{name}")
            }
            _ if !is_plain && self.line.ends_with([' ', '=']) => format!("{name:?}"),
            _ => name.to_owned(),
        }
    }
}

fn item_kind(kind: &str) -> CompletionItemKind {
    match kind {
        "node" | "line" | "block" => CompletionItemKind::KEYWORD,
        "key" => CompletionItemKind::PROPERTY,
        "field" => CompletionItemKind::FIELD,
        "method" => CompletionItemKind::METHOD,
        "function" | "helper" | "operation" => CompletionItemKind::FUNCTION,
        "value" | "variable" | "input" => CompletionItemKind::VARIABLE,
        "outcome" | "option" => CompletionItemKind::ENUM_MEMBER,
        "type" => CompletionItemKind::STRUCT,
        "file" => CompletionItemKind::FILE,
        _ => CompletionItemKind::REFERENCE,
    }
}
