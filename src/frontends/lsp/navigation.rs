//! From a name to its declarations and its uses.

use std::collections::HashSet;
use std::path::Path;

use lsp_types::{Location, Position, TextDocumentPositionParams};

use super::index::{Index, Symbol, Use};
use super::position::Place;
use super::texts::Texts;
use super::workspace::Workspace;
use crate::language::diagnostic::Span;

impl Workspace {
    /// A declaration that replaces another comes first.
    pub fn definitions(&self, params: &TextDocumentPositionParams) -> Option<Vec<Location>> {
        let ((path, cursor), texts) = (self.documents.cursor(params)?, self.texts().repaired());
        let mut found = Vec::new();
        for index in self.main_root(&path)?.indexes(&texts) {
            let Some(at) = index.span_at(&path, cursor) else { continue };
            let declarations = index.symbols_at(at).flat_map(Symbol::declarations);
            let spans = Vec::from_iter(index.file_named_at(at).into_iter().chain(declarations));
            found.extend(spans.into_iter().map(|span| index.reveal(span, &texts)));
        }
        Some(self.locations(found))
    }

    pub fn references(
        &self,
        params: &TextDocumentPositionParams,
        with_declarations: bool,
    ) -> Option<Vec<Location>> {
        let ((path, cursor), texts) = (self.documents.cursor(params)?, self.texts().repaired());
        let (indexes, mut found) = (self.all_indexes(&texts), Vec::new());
        for (index, symbol) in same_symbol(&indexes, &path, cursor) {
            let uses =
                symbol.uses.iter().filter(|(_, how)| with_declarations || **how != Use::Declares);
            found.extend(uses.map(|(span, _)| index.reveal(*span, &texts)));
        }
        found.sort_by(|a, b| (&a.path, a.range.start).cmp(&(&b.path, b.range.start)));
        Some(self.locations(found))
    }

    /// They are made for each request, so that they never describe a file that has changed since.
    pub fn all_indexes(&self, texts: &Texts) -> Vec<Index> {
        self.entries.values().flat_map(|entry| entry.root.indexes(texts)).collect()
    }

    fn locations(&self, places: Vec<Place>) -> Vec<Location> {
        let mut seen = HashSet::new();
        let is_new = |it: &&Place| {
            seen.insert((it.path.clone(), it.range.start.line, it.range.start.character))
        };
        places.iter().filter(is_new).filter_map(|place| self.documents.location(place)).collect()
    }
}

/// Each workflow has symbols of its own. Two are the same if they share a place, as those of a fork
/// and its base do, or those of two workflows that import one part.
pub(super) fn same_symbol<'a>(
    indexes: &'a [Index],
    path: &Path,
    cursor: Position,
) -> Vec<(&'a Index, &'a Symbol)> {
    let at_cursor =
        |index: &'a Index| Some((index, index.symbols_at(index.span_at(path, cursor)?).next()?));
    let Some((index, first)) = indexes.iter().find_map(at_cursor) else { return Vec::new() };
    let places = |index: &'a Index, symbol: &'a Symbol| {
        symbol.uses.keys().map(move |span: &Span| (index.path(span.file), span.start))
    };
    let all = indexes.iter().flat_map(|index| index.symbols().map(move |symbol| (index, symbol)));
    let mut left = Vec::from_iter(
        all.filter(|(_, it)| (it.namespace, &it.name) == (first.namespace, &first.name)),
    );
    let (mut known, mut found) = (HashSet::<_>::from_iter(places(index, first)), Vec::new());
    while let Some(next) =
        left.iter().position(|(index, it)| places(index, it).any(|at| known.contains(&at)))
    {
        let (index, symbol) = left.swap_remove(next);
        known.extend(places(index, symbol));
        found.push((index, symbol));
    }
    found
}
