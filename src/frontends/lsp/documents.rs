//! The files that the editor has open, and what it calls each file.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use lsp_types::{Location, Position, Range, TextDocumentPositionParams, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use super::position::Place;
use crate::language::spec::normalize_path;

pub(super) struct Document {
    pub uri: Uri,
    pub version: i32,
    /// As the editor sent it.
    pub text: String,
}

#[derive(Default)]
pub(super) struct Documents(pub HashMap<PathBuf, Document>);

/// One path for all the names of a file, which need not exist.
pub(super) fn canonical(path: &Path) -> PathBuf {
    let in_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    let found = path.canonicalize().ok().or_else(in_folder);
    found.unwrap_or_else(|| normalize_path(&path.to_string_lossy()).into())
}

pub(super) fn path_of(uri: &Uri) -> Option<PathBuf> {
    uri.scheme().filter(|scheme| scheme.eq_lowercase("file"))?;
    let bytes = Vec::from_iter(percent_decode_str(uri.path().as_str()));
    Some(canonical(OsStr::from_bytes(&bytes).as_ref()))
}

fn uri_of(path: &Path) -> Option<Uri> {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    format!("file://{}", percent_encode(path.as_os_str().as_bytes(), ESCAPED)).parse().ok()
}

impl Documents {
    pub fn uri(&self, path: &Path) -> Option<Uri> {
        self.0.get(path).map(|it| it.uri.clone()).or_else(|| uri_of(path))
    }

    /// The file, and the position in it once it has lost any byte order mark.
    pub fn cursor(&self, params: &TextDocumentPositionParams) -> Option<(PathBuf, Position)> {
        let (path, mut position) = (path_of(&params.text_document.uri)?, params.position);
        position.character = position.character.saturating_sub(self.mark_width(&path, position));
        Some((path, position))
    }

    /// The range as the editor counts it.
    pub fn range(&self, path: &Path, Range { start, end }: Range) -> Range {
        let shift = |it: Position| Position::new(it.line, it.character + self.mark_width(path, it));
        Range::new(shift(start), shift(end))
    }

    pub fn location(&self, Place { path, range }: &Place) -> Option<Location> {
        Some(Location::new(self.uri(path)?, self.range(path, *range)))
    }

    fn mark_width(&self, path: &Path, position: Position) -> u32 {
        let has_mark = self.0.get(path).is_some_and(|it| it.text.starts_with('\u{feff}'));
        u32::from(has_mark && position.line == 0)
    }
}
