//! The files of a git source at one commit, as a repository keeps them in `.wf/sources`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::files::ReadSource;
use super::git_source::{GitFile, GitSource, SourceError};
use crate::shared::files::{file_names, read_text};
use crate::shared::text::normalize;

const FOLDER: &str = ".wf/sources";

/// It is one JSON file, so that it changes in one step and nothing takes it for a workflow.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct PinnedSource {
    #[serde(flatten)]
    pub source: GitSource,
    /// What the revision was found as, such as `refs/tags/v1`.
    #[serde(rename = "ref")]
    pub reference: String,
    pub commit: String,
    /// Of all the rest, so that an edit shows.
    checksum: String,
    /// Line by line, so that git shows a change as it is.
    files: BTreeMap<String, Vec<String>>,
}

impl PinnedSource {
    /// Of the text of its files.
    pub const MAX_BYTES: u64 = 16 << 20;

    pub fn new(
        source: GitSource,
        reference: String,
        commit: String,
        files: &BTreeMap<String, String>,
    ) -> Self {
        let lines = |text: &str| text.split('\n').map(Into::into).collect();
        let files = files.iter().map(|(path, text)| (path.clone(), lines(text))).collect();
        let pin = Self { source, reference, commit, checksum: String::new(), files };
        Self { checksum: pin.expected_checksum(), ..pin }
    }

    /// From the root of the repository.
    pub fn path(source: &GitSource) -> String {
        let repository = source.url.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let words = format!("{}-{}", repository.trim_end_matches(".git"), source.rev);
        let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '-' };
        let words: String = words.chars().map(plain).take(60).collect();
        format!("{FOLDER}/{words}-{}.json", &sha256(&source.to_string())[..12])
    }

    /// `json` is what the file at `path` holds.
    pub fn parse(path: &str, json: &str) -> Result<Self, SourceError> {
        let is_intact =
            |pin: &Self| pin.checksum == pin.expected_checksum() && Self::path(&pin.source) == path;
        serde_json::from_str(&normalize(json)).ok().filter(is_intact).ok_or_else(|| {
            let help = "restore it from git, or delete it and run `wf upgrade`; \
                        changes of your own belong in a fork";
            SourceError::new(format!("`{path}` was changed after `wf upgrade` wrote it"), help)
        })
    }

    pub fn text(&self, path: &str) -> Option<String> {
        Some(self.files.get(path)?.join("\n"))
    }

    fn expected_checksum(&self) -> String {
        let Self { source, reference, commit, files, .. } = self;
        sha256(&serde_json::json!([source.url, source.rev, reference, commit, files]).to_string())
    }
}

fn sha256(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Those of the repository that a folder is in, each read once.
pub(crate) struct PinnedSources {
    folder: PathBuf,
    known: RefCell<BTreeMap<String, Rc<PinnedSource>>>,
}

impl PinnedSources {
    pub fn of(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), known: RefCell::default() }
    }

    pub fn get(&self, source: &GitSource) -> Result<Option<Rc<PinnedSource>>, SourceError> {
        self.at(PinnedSource::path(source))
    }

    /// Those that are intact.
    pub fn all(&self) -> Vec<Rc<PinnedSource>> {
        let names = file_names(&self.root().join(FOLDER)).into_iter();
        names.filter_map(|name| self.at(format!("{FOLDER}/{name}")).ok()?).collect()
    }

    fn at(&self, path: String) -> Result<Option<Rc<PinnedSource>>, SourceError> {
        if let Some(pin) = self.known.borrow().get(&path) {
            return Ok(Some(pin.clone()));
        }
        // As JSON, an empty line takes ten bytes.
        let pin = match read_text(&self.root().join(&path), 11 * PinnedSource::MAX_BYTES) {
            Ok(json) => Rc::new(PinnedSource::parse(&path, &json)?),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => {
                let message = format!("`{path}` cannot be read: {error}");
                return Err(SourceError::new(message, "restore it from git"));
            }
        };
        self.known.borrow_mut().insert(path, pin.clone());
        Ok(Some(pin))
    }

    fn root(&self) -> PathBuf {
        let folder = self.folder.canonicalize().unwrap_or_else(|_| self.folder.clone());
        folder.ancestors().find(|it| it.join(".git").exists()).unwrap_or(&folder).to_owned()
    }
}

impl ReadSource for PinnedSources {
    fn read(&self, file: &GitFile) -> Result<String, SourceError> {
        self.get(&file.source)?.ok_or_else(|| SourceError::not_fetched(file))?.read(file)
    }
}

impl ReadSource for PinnedSource {
    fn read(&self, file: &GitFile) -> Result<String, SourceError> {
        self.text(&file.path).ok_or_else(|| SourceError::not_fetched(file))
    }
}
