use std::ops::Range;
use std::sync::Arc;

use super::{FileId, Span};

/// Every file that one load has read, so that spans can be shown.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sources {
    files: Vec<Source>,
    /// The names of the files that were wanted, and could not be read.
    pub unread: Vec<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct Source {
    pub name: String,
    pub text: Arc<str>,
    line_starts: Vec<usize>,
}

impl Sources {
    pub fn add(&mut self, name: impl Into<String>, text: &str) -> FileId {
        self.files.push(Source::new(name, text));
        FileId(self.files.len() - 1)
    }

    pub fn get(&self, file: FileId) -> &Source {
        &self.files[file.0]
    }

    /// What is written there.
    pub fn text(&self, span: Span) -> &str {
        self.get(span.file).text.get(span.start..span.end).unwrap_or_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Source> {
        self.files.iter()
    }

    /// The name of every file that was read or looked for.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|source| &source.name).chain(&self.unread).map(String::as_str)
    }
}

impl Source {
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        let ends =
            text.match_indices(['\n', '\r']).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
        let breaks = ends.map(|(offset, _)| offset + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        Self { name: name.into(), text: text.into(), line_starts }
    }

    /// The bytes of a line, counted from 0, without its line break.
    pub fn line(&self, index: usize) -> Option<Range<usize>> {
        let end = self.line_starts.get(index + 1).map_or(self.text.len(), |next| next - 1);
        Some(*self.line_starts.get(index)?..end)
    }

    /// The line that holds this byte, counted from 0, and where that line starts.
    pub fn line_of(&self, offset: usize) -> (usize, usize) {
        let index = self.line_starts.partition_point(|start| *start <= offset) - 1;
        (index, self.line_starts[index])
    }

    /// The line and the column in characters, both from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let offset = self.text.floor_char_boundary(offset);
        let (line, start) = self.line_of(offset);
        (line + 1, self.text[start..offset].chars().count() + 1)
    }
}
