//! What a fork's base was when the fork was made or last upgraded. It holds the base's whole text,
//! since a newer `wf` no longer does, and is JSON, so that nothing takes it for a workflow.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::origin::path_in_copy;
use super::{Result, disk, stem};
use crate::language::check::{self, Checked};
use crate::language::spec::Pinned;
use crate::shared::files::file_names;
use crate::shared::text::normalize;

const FOLDER: &str = ".wf/origins";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ForkKind {
    Copy,
    Overlay,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    pub kind: ForkKind,
    /// The base's own file.
    pub origin: String,
    /// By their names in the base, and line by line, so that git shows a change as it is.
    files: BTreeMap<String, Vec<String>>,
}

impl Record {
    pub fn new(kind: ForkKind, origin: &str, files: &Pinned) -> Self {
        let mut record = Self { kind, origin: origin.to_owned(), files: BTreeMap::new() };
        files.iter().for_each(|(name, text)| record.set(name, text));
        record
    }

    pub fn path(name: &str) -> String {
        format!("{FOLDER}/{name}.json")
    }

    pub fn names(root: &Path) -> Vec<String> {
        let files = file_names(&root.join(FOLDER));
        files.iter().filter_map(|file| file.strip_suffix(".json")).map(Into::into).collect()
    }

    pub fn read(root: &Path, name: &str) -> Result<Option<Self>> {
        let path = Self::path(name);
        let Some(text) = disk::read(root, &path)? else { return Ok(None) };
        serde_json::from_str(&normalize(&text))
            .map_err(|error| format!("`{path}` is damaged ({error}); restore it from git").into())
    }

    /// The records of the copies other than this one.
    pub fn other_copies(root: &Path, name: &str) -> Result<Vec<(String, Self)>> {
        let mut copies = Vec::new();
        for other in Self::names(root).into_iter().filter(|other| other != name) {
            let record = Self::read(root, &other)?.filter(|record| record.kind == ForkKind::Copy);
            copies.extend(record.map(|record| (other, record)));
        }
        Ok(copies)
    }

    pub fn write(&self, root: &Path, name: &str) -> Result<()> {
        disk::replace_json(root, &Self::path(name), self)
    }

    pub fn files(&self) -> Pinned {
        self.files.iter().map(|(name, lines)| (name.clone(), lines.join("\n"))).collect()
    }

    pub fn set(&mut self, file: &str, text: &str) {
        self.files.insert(file.to_owned(), text.split('\n').map(Into::into).collect());
    }

    /// The text that this copy's `target` started from, if that is its copy of `file`.
    pub fn base_of(&self, root: &Path, file: &str, target: &str) -> Option<String> {
        let lines = self.files.get(file)?;
        (path_in_copy(root, &self.origin, file).ok()?? == target).then(|| lines.join("\n"))
    }
}

/// The workflow that a file is a copy of, as it was when it was copied or last upgraded.
pub(crate) fn copied_from(root: &Path, file: &str) -> Result<Option<Checked>> {
    if !file.starts_with(".wf/") {
        return Ok(None);
    }
    for name in Record::names(root) {
        let record = match Record::read(root, &name) {
            Ok(Some(record)) if record.kind == ForkKind::Copy => record,
            // Another fork's damage is reported with that fork.
            Err(error) if name == stem(file) => return Err(error),
            _ => continue,
        };
        let is_source = |source: &&String| record.base_of(root, source, file).is_some();
        if let Some(source) = record.files.keys().find(is_source) {
            return Ok(check::reopen(source, &record.files()).ok());
        }
    }
    Ok(None)
}
