use std::sync::Arc;

use super::FileId;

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
        let breaks = text.match_indices('\n').map(|(offset, _)| offset + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        self.files.push(Source { name: name.into(), text: text.into(), line_starts });
        FileId(self.files.len() - 1)
    }

    pub fn get(&self, file: FileId) -> &Source {
        &self.files[file.0]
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
    /// The line and the column in characters, both from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_starts.partition_point(|start| *start <= offset);
        (line, self.text[self.line_starts[line - 1]..offset].chars().count() + 1)
    }
}
