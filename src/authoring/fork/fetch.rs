//! Reads the files of git sources from their repositories, as the loader asks for them.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use crate::authoring::scenario;
use crate::host::git::{CommittedFile, Download, GitError};
use crate::language::spec::{
    GitFile, GitSource, Pinned, PinnedSource, PinnedSources, ReadSource, SourceError,
};
use crate::shared::text::{hide_credentials, normalize, one_line};

const MAX_SOURCES: usize = 32;

type Result<T> = std::result::Result<T, SourceError>;

pub(super) struct Fetcher<'a> {
    pinned: &'a PinnedSources,
    allow_rewritten: bool,
    fetched: RefCell<BTreeMap<GitSource, Result<FetchedSource>>>,
    has_failed: Cell<bool>,
}

struct FetchedSource {
    download: Download,
    /// Those that were asked for, and their scenarios.
    files: Pinned,
}

impl<'a> Fetcher<'a> {
    pub fn new(pinned: &'a PinnedSources, allow_rewritten: bool) -> Self {
        Self { pinned, allow_rewritten, fetched: RefCell::default(), has_failed: Cell::new(false) }
    }

    pub fn has_fetched(&self, source: &GitSource) -> bool {
        self.fetched.borrow().contains_key(source)
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed.get()
    }

    pub fn into_pins(self) -> BTreeMap<GitSource, PinnedSource> {
        let pin = |(source, fetched): (GitSource, Result<FetchedSource>)| {
            let FetchedSource { download: Download { reference, commit, .. }, files } =
                fetched.ok()?;
            Some((source.clone(), PinnedSource::new(source, reference, commit, &files)))
        };
        self.fetched.into_inner().into_iter().filter_map(pin).collect()
    }

    fn fetch(&self, source: &GitSource) -> Result<FetchedSource> {
        let pin = self.pinned.get(source)?;
        let found = Download::fetch(&source.url, &source.rev).map_err(|it| failed(source, &it))?;
        let download = found.ok_or_else(|| {
            let message = format!("{} has no branch, tag or commit `{}`", source.url, source.rev);
            let known = pin.as_ref().map(|pin| format!(", such as the pinned {}", pin.commit));
            let help = "name a branch or tag that it has, or a commit by its whole id";
            SourceError::new(message, format!("{help}{}", known.unwrap_or_default()))
        })?;
        if let Some(pin) = pin.filter(|pin| pin.commit != download.commit && !self.allow_rewritten)
        {
            let (old, new) = (&pin.commit, &download.commit);
            let help = format!(
                "`wf upgrade --allow-rewritten --dry-run` shows what changed, and without `--dry-run` \
                 takes it; to stay where you are, write `#{old}` for `#{}`",
                source.rev
            );
            if pin.reference.starts_with("refs/tags/") {
                let message = format!("the tag of `{source}` has moved from {old} to {new}");
                return Err(SourceError::new(message, help));
            }
            if !download.descends_from(old).map_err(|it| failed(source, &it))? {
                let message = format!("`{source}` was rewritten: its history no longer has {old}");
                return Err(SourceError::new(message, help));
            }
        }
        Ok(FetchedSource { download, files: Pinned::new() })
    }

    fn read_with_scenarios(&self, file: &GitFile) -> Result<String> {
        let GitFile { source, path } = file;
        let mut all = self.fetched.borrow_mut();
        if all.len() == MAX_SOURCES && !all.contains_key(source) {
            let message = format!("the workflows name more than {MAX_SOURCES} sources");
            return Err(SourceError::new(message, "take more of their files from the same ones"));
        }
        let fetched = all.entry(source.clone()).or_insert_with(|| self.fetch(source));
        let fetched = fetched.as_mut().map_err(|error| error.clone())?;
        if let Some(text) = fetched.files.get(path) {
            return Ok(text.clone());
        }
        let text = fetched.keep(source, path)?.ok_or_else(|| {
            let commit = &fetched.download.commit;
            let message = format!("`{source}` has no file `{path}` at its commit {commit}");
            let help = "if it has moved, write its new path, or name a revision that has it";
            SourceError::new(message, help)
        })?;
        for beside in scenario::names_beside(path) {
            fetched.keep(source, &beside)?;
        }
        Ok(text)
    }
}

impl ReadSource for Fetcher<'_> {
    fn read(&self, file: &GitFile) -> Result<String> {
        self.read_with_scenarios(file).inspect_err(|_| self.has_failed.set(true))
    }
}

impl FetchedSource {
    fn keep(&mut self, source: &GitSource, path: &str) -> Result<Option<String>> {
        let used: u64 = self.files.values().map(|text| text.len() as u64).sum();
        let refuse = |reason: &str| {
            let help = "ask the source's authors to mend that, or name another revision";
            Err(SourceError::new(format!("`{source}:{path}` {reason}"), help))
        };
        let found = self.download.file(path, PinnedSource::MAX_BYTES - used);
        let text = match found.map_err(|it| failed(source, &it))? {
            CommittedFile::Found(bytes) => match String::from_utf8(bytes) {
                Ok(text) => normalize(&text),
                Err(_) => return refuse("is not UTF-8 text"),
            },
            CommittedFile::Missing => return Ok(None),
            CommittedFile::Outside => return refuse("is a link that leads out of its repository"),
            CommittedFile::TooLarge => {
                let limit = PinnedSource::MAX_BYTES >> 20;
                return refuse(&format!("brings its source's files to more than {limit} MiB"));
            }
        };
        self.files.insert(path.to_owned(), text.clone());
        Ok(Some(text))
    }
}

/// Git may print a URL with the login that the user's own settings put into it.
fn failed(source: &GitSource, error: &GitError) -> SourceError {
    let reason = one_line(&hide_credentials(&error.to_string()), 600);
    let help = format!(
        "check the URL, the network and your login, until `git ls-remote {}` works and asks nothing",
        source.url
    );
    SourceError::new(format!("`{source}` cannot be fetched: {reason}"), help)
}
