//! A workflow as it was at a git revision, with its prompts, schemas and callees of that time.

use std::sync::Arc;

use super::{Failure, Result, Session};
use crate::language::spec::{self, Files, Pinned, Workflow};
use crate::language::{bundled, check};
use crate::shared::text::normalize;

pub(super) fn load(session: &Session, revision: &str, file: &str) -> Result<Arc<Workflow>> {
    let repo = session.repo()?;
    let tree = repo.tree(revision)?;
    let path = session.absolute(file);
    let inside = path.strip_prefix(repo.root());
    let name = inside.ok().filter(|_| !file.starts_with(bundled::PREFIX)).ok_or_else(|| {
        Failure::usage(format!("`{file}` is no file of this repository, so it has no revisions"))
    })?;
    let name = name.to_string_lossy();

    // Each load tells which further files the workflow names.
    let mut files = Pinned::new();
    loop {
        let known = files.len();
        for wanted in spec::load(&name, Files::Pinned(&files)).sources.unread {
            let text = match wanted.strip_prefix(bundled::PREFIX) {
                Some(path) => bundled::read(path).map(str::to_owned),
                None => repo.read_at(&tree, &wanted)?.map(String::from_utf8).transpose().map_err(
                    |_| Failure::usage(format!("`{wanted}` at {revision} is not UTF-8 text")),
                )?,
            };
            files.extend(text.map(|text| (wanted, normalize(&text))));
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
