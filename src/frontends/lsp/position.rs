//! Between byte offsets and the protocol's positions, whose columns count UTF-16 code units.

use std::path::PathBuf;

use lsp_types::{Position, Range};

use crate::language::diagnostic::{Source, Span};

/// A range of a file that has lost any byte order mark.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Place {
    pub path: PathBuf,
    pub range: Range,
}

pub(super) fn position(source: &Source, offset: usize) -> Position {
    let offset = source.text.floor_char_boundary(offset);
    let (line, start) = source.line_of(offset);
    Position::new(line as u32, source.text[start..offset].encode_utf16().count() as u32)
}

pub(super) fn range(source: &Source, span: Span) -> Range {
    Range::new(
        position(source, span.start),
        position(source, source.text.ceil_char_boundary(span.end)),
    )
}

/// A position past the end of its line, or of the text, means that end.
pub(super) fn offset(source: &Source, position: Position) -> usize {
    let Some(line) = source.line(position.line as usize) else { return source.text.len() };
    let mut units = 0;
    let is_past = |(_, c): &(usize, char)| {
        units += c.len_utf16();
        units > position.character as usize
    };
    let found = source.text[line.clone()].char_indices().find(is_past);
    found.map_or(line.end, |(at, _)| line.start + at)
}
