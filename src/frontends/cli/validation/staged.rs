//! Checks a commit as it is staged, whatever has been saved since.

use std::io;
use std::path::Path;

use super::canonical;
use super::select::{Validated, affected};
use crate::frontends::cli::{Result, Session};
use crate::frontends::discovery;
use crate::host::git::Staged;
use crate::language::spec::{Files, GitFile, PinnedSources, ReadSource, SourceError};

struct Reader<'a> {
    session: &'a Session,
    staged: Staged,
    pins: PinnedSources,
}

pub(in crate::frontends::cli) fn staged(session: &Session) -> Result<Vec<Validated>> {
    let (staged, pins) = (Staged::of(&session.repo()?)?, PinnedSources::of(&session.cwd));
    let names = Vec::from_iter(staged.changed.iter().map(|path| session.shown(path)));
    let mut workflows = discovery::all(session)?;
    workflows.retain(|name| !staged.untracked.contains(&session.absolute(name)));
    let reader = Reader { session, staged, pins };
    affected(session, workflows, &names, Files::WithSources(&session.cwd, &reader))
}

impl ReadSource for Reader<'_> {
    fn read(&self, file: &GitFile) -> Result<String, SourceError> {
        self.pins.read(file)
    }

    fn substitute(&self, path: &Path) -> Option<io::Result<String>> {
        let path = canonical(self.session, &path.to_string_lossy());
        if self.staged.untracked.contains(&path) {
            return Some(Err(io::Error::other("it is not staged, so `git add` it")));
        }
        let bytes = self.staged.edited.contains(&path).then(|| self.staged.read(&path))?;
        Some(bytes.map_err(io::Error::other).and_then(|it| io::read_to_string(it.as_slice())))
    }
}
