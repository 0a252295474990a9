//! A workflow as it was at a git revision, with its parts, prompts, schemas, callees and sources of that time.

use std::sync::Arc;

use super::{Failure, Result, Session};
use crate::host::git::CommittedFile;
use crate::language::spec::{self, Files, GitFile, Pinned, PinnedSource, Workflow, split_prefix};
use crate::language::{bundled, check};
use crate::shared::text::normalize;

/// More than any file of a workflow, or any pin, may take.
const MAX_BYTES: u64 = 256 << 20;

pub(super) fn load(session: &Session, revision: &str, file: &str) -> Result<Arc<Workflow>> {
    let repo = session.repo()?;
    let tree = repo.tree(revision)?;
    let path = session.absolute(file);
    let inside = path.strip_prefix(repo.root());
    let name = inside.ok().filter(|_| split_prefix(file).0.is_empty()).ok_or_else(|| {
        Failure::usage(format!("`{file}` is no file of this repository, so it has no revisions"))
    })?;
    let name = name.to_string_lossy();
    let read = |path: &str| {
        let refusal = |reason: &str| Failure::usage(format!("`{path}` at {revision} {reason}"));
        match repo.committed_file(&tree, path, MAX_BYTES)? {
            CommittedFile::Found(bytes) => {
                String::from_utf8(bytes).map(Some).map_err(|_| refusal("is not UTF-8 text"))
            }
            CommittedFile::Missing => Ok(None),
            CommittedFile::Outside => Err(refusal("is a link that leads out of the repository")),
            CommittedFile::TooLarge => Err(refusal("is too large")),
        }
    };

    // Each load tells which further files the workflow names.
    let mut files = Pinned::new();
    loop {
        let known = files.len();
        for wanted in spec::load(&name, Files::Pinned(&files)).sources.unread {
            let text = if let Ok(fetched) = GitFile::parse(&wanted) {
                let path = PinnedSource::path(&fetched.source);
                let pin = read(&path)?.map(|json| PinnedSource::parse(&path, &json)).transpose();
                let pin =
                    pin.map_err(|it| Failure::usage(format!("at {revision}, {}", it.message)))?;
                pin.and_then(|pin| pin.text(&fetched.path))
            } else if let Some(path) = wanted.strip_prefix(bundled::PREFIX) {
                bundled::read(path).map(normalize)
            } else {
                read(&wanted)?.as_deref().map(normalize)
            };
            files.extend(text.map(|text| (wanted, text)));
        }
        if files.is_empty() {
            return Err(Failure::usage(format!("there is no `{name}` at {revision}")));
        }
        if files.len() == known {
            let failure = Failure::usage(format!("`{name}` has errors at {revision}"));
            let workflow = check::load_unproved(&name, Files::Pinned(&files));
            return workflow.map_err(|diagnostics| failure.with(diagnostics));
        }
    }
}
