//! Renaming. It is tried out first, and refused if it would break or change anything.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use lsp_types::{
    PrepareRenameResponse, Range, TextDocumentPositionParams, TextEdit, WorkspaceEdit,
};

use super::index::{Index, Namespace, Symbol};
use super::navigation::same_symbol;
use super::position::range;
use super::texts::Texts;
use super::workspace::Workspace;
use crate::language::diagnostic::{Code, Diagnostic, Severity, Source, Span};

const NOTHING: &str = "there is nothing to rename here";

/// By file, its text and the byte ranges of the name in it.
type Occurrences<'a> = BTreeMap<PathBuf, (&'a Source, BTreeSet<(usize, usize)>)>;

impl Workspace {
    pub fn prepare_rename(
        &self,
        params: &TextDocumentPositionParams,
    ) -> Result<PrepareRenameResponse, String> {
        let ((path, cursor), texts) =
            (self.documents.cursor(params).ok_or(NOTHING)?, self.texts().repaired());
        for index in self.main_root(&path).ok_or(NOTHING)?.indexes(&texts) {
            let Some(at) = index.span_at(&path, cursor) else { continue };
            let Some(symbol) = index.symbols_at(at).next() else { continue };
            occurrences(&[(&index, symbol)], &texts)?;
            let here =
                symbol.uses.keys().find(|span| span.to(at) == **span && span.file == at.file);
            let here = index.place(*here.ok_or(NOTHING)?).range;
            return Ok(PrepareRenameResponse::Range(self.documents.range(&path, here)));
        }
        Err(NOTHING.to_owned())
    }

    pub fn rename(
        &self,
        params: &TextDocumentPositionParams,
        new: &str,
    ) -> Result<WorkspaceEdit, String> {
        let ((path, cursor), texts) = (self.documents.cursor(params).ok_or(NOTHING)?, self.texts());
        if new.is_empty() || !new.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-')) {
            return Err("a new name may hold only letters, digits, `_` and `-`".to_owned());
        }
        let indexes = self.all_indexes(&texts.clone().repaired());
        let symbols = same_symbol(&indexes, &path, cursor);
        let found = occurrences(&symbols, &texts)?;
        // In a fork, a name of the base is no mistake: it would replace what the base declares.
        if symbols.iter().any(|(index, symbol)| symbol.name != new && index.is_taken(symbol, new)) {
            return Err(format!("`{new}` is in use already"));
        }
        self.try_out(&found, new, &texts)?;
        let edits = |path: &Path, source: &Source, ranges: &BTreeSet<(usize, usize)>| {
            let range = |(start, end): &(usize, usize)| -> Range {
                self.documents
                    .range(path, range(source, Span::new(Default::default(), *start..*end)))
            };
            ranges.iter().map(|it| TextEdit::new(range(it), new.to_owned())).collect()
        };
        let changes = found.iter().filter_map(|(path, (source, ranges))| {
            Some((self.documents.uri(path)?, edits(path, source, ranges)))
        });
        Ok(WorkspaceEdit::new(HashMap::from_iter(changes)))
    }

    fn try_out(&self, found: &Occurrences<'_>, new: &str, texts: &Texts) -> Result<(), String> {
        let mut renamed = texts.clone();
        for (path, (source, ranges)) in found {
            let mut text = source.text.to_string();
            ranges.iter().rev().for_each(|(start, end)| text.replace_range(start..end, new));
            renamed.unsaved.insert(path.clone(), text);
        }
        let shown = |it: &Diagnostic| format!("{} ({}:{})", it.message, it.file, it.line);
        for entry in
            self.entries.values().filter(|it| found.keys().any(|path| it.files.contains(path)))
        {
            let errors = |texts: &Texts| {
                Vec::from_iter(
                    entry.root.check(texts).0.iter().filter(|it| it.severity == Severity::Error),
                )
            };
            let before = errors(texts);
            // The name may stand in what could not be read.
            if let Some(error) = before.iter().find(|it| it.code == Code::Syntax) {
                return Err(format!("mend this first: {}", shown(error)));
            }
            let is_new = |it: &&Diagnostic| {
                !before
                    .iter()
                    .any(|old| (old.code, &old.file, old.line) == (it.code, &it.file, it.line))
            };
            if let Some(error) = errors(&renamed).iter().find(is_new) {
                return Err(format!("renaming would cause an error: {}", shown(error)));
            }
        }
        Ok(())
    }
}

fn occurrences<'a>(
    symbols: &[(&'a Index, &Symbol)],
    texts: &Texts,
) -> Result<Occurrences<'a>, String> {
    let (_, Symbol { name, namespace, .. }) = symbols.first().ok_or(NOTHING)?;
    if matches!(namespace, Namespace::Outcome | Namespace::Check | Namespace::Local) {
        return Err("this kind of name cannot be renamed, since not every use of it can be found"
            .to_owned());
    }
    if symbols.iter().all(|(_, symbol)| symbol.declarations().is_empty()) {
        return Err(format!("nothing declares `{name}`"));
    }
    let mut found = Occurrences::new();
    for (index, span) in
        symbols.iter().flat_map(|(index, it)| it.uses.keys().map(move |span| (index, span)))
    {
        let (path, source) = (index.path(span.file), index.source(span.file));
        if texts.is_copy(path) {
            return Err(format!(
                "`{name}` also stands in `{}`, which cannot be edited",
                source.name
            ));
        }
        found
            .entry(path.to_owned())
            .or_insert((source, BTreeSet::new()))
            .1
            .insert((span.start, span.end));
    }
    Ok(found)
}
