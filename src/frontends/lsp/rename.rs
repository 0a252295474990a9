//! Renaming. It is tried out first, and refused if it would break or change anything.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use lsp_types::{
    PrepareRenameResponse, Range, TextDocumentPositionParams, TextEdit, WorkspaceEdit,
};

use super::index::{Index, Namespace, Symbol};
use super::navigation::same_symbol;
use super::position::range;
use super::root::Root;
use super::texts::Texts;
use super::workspace::{Entry, Workspace};
use crate::frontends::discovery::is_settings;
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
        self.check_syntax(&texts)?;
        let indexes = self.all_indexes(&texts);
        let symbols = same_symbol(&indexes, &path, cursor);
        let found = occurrences(&symbols, &texts)?;
        let is_quoted = |(source, ranges): &(&Source, BTreeSet<(usize, usize)>)| {
            ranges.iter().all(|(start, _)| source.text[..*start].ends_with('"'))
        };
        let signs = if found.values().all(is_quoted) { "_- " } else { "_-" };
        if new.trim().is_empty() || !new.chars().all(|c| c.is_alphanumeric() || signs.contains(c)) {
            return Err("this name may hold only letters, digits, `_` and `-`".to_owned());
        }
        if let Some(parameter) = symbols.iter().find_map(|(index, it)| index.pasted_through(it)) {
            return Err(format!("a pattern also uses this name as text, through `${parameter}`"));
        }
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

    /// The name may stand in whatever cannot be read.
    fn check_syntax(&self, texts: &Texts) -> Result<(), String> {
        let mut errors = self.entries.values().flat_map(|entry| errors(&entry.root, texts));
        let broken = errors.find(|error| error.code == Code::Syntax);
        broken.map_or(Ok(()), |error| Err(format!("mend this first: {}", shown(&error))))
    }

    fn try_out(&self, found: &Occurrences<'_>, new: &str, texts: &Texts) -> Result<(), String> {
        let mut renamed = texts.clone();
        for (path, (source, ranges)) in found {
            let mut text = source.text.to_string();
            ranges.iter().rev().for_each(|(start, end)| text.replace_range(start..end, new));
            renamed.unsaved.insert(path.clone(), text);
        }
        let is_concerned = |it: &&Entry| found.keys().any(|path| it.files.contains(path));
        for Entry { root, .. } in self.entries.values().filter(is_concerned) {
            let before = errors(root, texts);
            let is_new = |it: &&Diagnostic| {
                !before
                    .iter()
                    .any(|old| (old.code, &old.file, old.line) == (it.code, &it.file, it.line))
            };
            if let Some(error) = errors(root, &renamed).iter().find(is_new) {
                return Err(format!("renaming would cause an error: {}", shown(error)));
            }
        }
        Ok(())
    }
}

fn errors(root: &Root, texts: &Texts) -> Vec<Diagnostic> {
    root.check(texts).0.iter().filter(|it| it.severity == Severity::Error).collect()
}

fn shown(Diagnostic { message, file, line, .. }: &Diagnostic) -> String {
    format!("{message} ({file}:{line})")
}

fn occurrences<'a>(
    symbols: &[(&'a Index, &Symbol)],
    texts: &Texts,
) -> Result<Occurrences<'a>, String> {
    let (_, Symbol { name, namespace, .. }) = symbols.first().ok_or(NOTHING)?;
    if matches!(
        namespace,
        Namespace::Outcome | Namespace::Check | Namespace::Column | Namespace::Local
    ) {
        return Err("this kind of name cannot be renamed, since not every use of it can be found"
            .to_owned());
    }
    if symbols.iter().all(|(_, symbol)| symbol.declarations().is_empty()) {
        return Err(format!("nothing declares `{name}`"));
    }
    let mut found = Occurrences::new();
    for (index, symbol) in symbols {
        for span in symbol.uses.keys() {
            let entry = found.entry(index.path(span.file).to_owned());
            let (_, ranges) = entry.or_insert((index.source(span.file), BTreeSet::new()));
            ranges.insert((span.start, span.end));
        }
    }
    let Some((_, (fixed, _))) = found.iter().find(|(path, _)| texts.is_copy(path)) else {
        return Ok(found);
    };
    let mut refusal = format!("`{name}` also stands in `{}`, which cannot be edited", fixed.name);
    if let Some((_, (settings, _))) = found.iter().find(|(path, _)| is_settings(path)) {
        refusal += &format!("; a line of {} applies to both", settings.name);
    }
    Err(refusal)
}
