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
use crate::frontends::discovery::FileKind;
use crate::language::diagnostic::{Alternatives, Source};
use crate::language::syntax::{Language, TokenKind, tokens};
use crate::shared::text::normalize;

const PROBE: &str = "wfcursorprobe";

/// The text around the cursor.
struct Spot<'a> {
    source: &'a Source,
    before: &'a str,
    /// The cursor's line, up to the word that is being typed.
    line: &'a str,
    /// The rest of that word.
    tail: &'a str,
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
        let spot = Spot::new(&path, &source, at)?;

        // Settings are held against the workflows only if each line is whole.
        let completers: &[&str] = match root.kind {
            FileKind::Settings => &["", " x", " agent=x"],
            _ => &[""],
        };
        let (mut texts, mut items) = (self.texts().repaired(), IndexMap::new());
        for completer in std::iter::once(None).chain(completers.iter().copied().map(Some)) {
            if !items.is_empty() && root.kind != FileKind::Settings {
                break;
            }
            for ending in spot.endings() {
                texts.unsaved.insert(path.clone(), repair(&path, &spot.probed(ending, completer)));
                let (found, index) = root.survey(&texts);
                for expected in found.parts().0.iter().filter_map(|it| it.alternatives.as_deref()) {
                    let Some(replaced) = spot.replaced(expected) else { continue };
                    let replaced = self.documents.range(&path, replaced);
                    for item in spot.items(expected, index.as_ref(), replaced) {
                        items.entry(item.label.clone()).or_insert(item);
                    }
                }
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
    fn new(path: &Path, source: &'a Source, at: usize) -> Option<Self> {
        let text = &*source.text;
        let (before, rest) = text.split_at(at);
        let (tail, after) = rest.split_at(rest.find(|c| !is_word(c)).unwrap_or(rest.len()));
        let word = before[before.trim_end_matches(is_word).len()..].trim_start_matches('-');
        let line = &before[source.line_of(at).1..at - word.len()];
        let language = Language::of(&path.to_string_lossy());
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
        let spot = Self { source, before, line, tail, after, language, is_bare };
        (language.is_some() || spot.is_in_tag()).then_some(spot)
    }

    fn is_in_tag(&self) -> bool {
        self.before.rsplit_once("{{").is_some_and(|(_, tag)| !tag.contains("}}"))
    }

    /// What could follow the name, each of which makes it another kind of name.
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

    /// With a `completer`, the rest of the line gives way to what would close it here, and to that.
    fn probed(&self, ending: &str, completer: Option<&str>) -> String {
        let Self { before, line, tail, after, language, .. } = self;
        let later_lines = &after[after.find(['\n', '\r']).unwrap_or(after.len())..];
        let closed = completer.map(|more| closers(line, *language) + more + later_lines);
        format!("{before}{PROBE}{tail}{ending}{}", closed.as_deref().unwrap_or(after))
    }

    /// The text that the loader took for the name. In `10-n` that is `n`, and in `goto=a-b` all three.
    fn replaced(&self, expected: &Alternatives) -> Option<Range> {
        let (typed, rest) = expected.written.split_once(PROBE)?;
        let (start, at) = (self.before.strip_suffix(typed)?.len(), self.before.len());
        // At the start of a word, something is put before it.
        let is_inside = !typed.is_empty() && self.source.text[at..].starts_with(rest);
        let end = if is_inside { at + rest.len() } else { at };
        Some(Range::new(position(self.source, start), position(self.source, end)))
    }

    fn items(
        &self,
        expected: &Alternatives,
        index: Option<&Index>,
        replaced: Range,
    ) -> Vec<CompletionItem> {
        let kind = expected.kind.rsplit(' ').next().unwrap_or_default();
        let item = |(at, name): (usize, &String)| {
            let is_hidden =
                kind == "file" && name.starts_with('.') && !expected.written.starts_with('.');
            if name.is_empty()
                || name.contains(PROBE)
                || is_hidden
                || kind == "key" && self.has_key(name)
            {
                return None;
            }
            let symbol = Namespace::named(kind).and_then(|namespace| index?.find(namespace, name));
            let described = symbol.zip(index).map(|(symbol, index)| index.describe(symbol));
            let (detail, doc) =
                described.map_or((expected.details.get(at).cloned(), None), |(a, b)| (Some(a), b));
            Some(CompletionItem {
                label: name.clone(),
                kind: Some(item_kind(kind)),
                detail: detail.filter(|it| !it.is_empty()).or_else(|| Some(expected.kind.clone())),
                documentation: doc.map(Documentation::String),
                text_edit: Some(TextEdit::new(replaced, self.written(name, kind)).into()),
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
            _ if matches!(name, "true" | "false") => format!("#{name}"),
            _ if !is_plain && kind != "field" => format!("{name:?}"),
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
