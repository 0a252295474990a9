//! Which workflows `wf validate` checks, and the forms that its report takes.

pub(super) mod github;
pub(super) mod sarif;
mod select;
mod settings;
mod staged;

use std::collections::HashSet;
use std::path::PathBuf;

pub(super) use select::{Validated, changed, named, runnable_here, whole_repository};
pub(super) use settings::committed as committed_settings;
pub(super) use staged::staged;

use super::Session;
use crate::language::diagnostic::{Diagnostic, Diagnostics};

/// What to show of each workflow, so that a mistake in a file that several use is shown once.
pub(super) fn distinct(session: &Session, validated: &[Validated]) -> Vec<Diagnostics> {
    let mut seen = HashSet::new();
    let mut is_new = |it: Diagnostic| {
        seen.insert((canonical(session, &it.file), it.line, it.column, it.code, it.message))
    };
    let each = validated.iter().map(|one| one.diagnostics.filtered(&mut is_new));
    each.filter(|diagnostics| !diagnostics.is_empty()).collect()
}

/// The diagnostics, with files named from the root of the repository, as code hosts want them.
pub(super) fn from_root(session: &Session, shown: &[Diagnostics]) -> Vec<Diagnostic> {
    let rename = |file: &mut String| *file = session.name_from_root(file);
    let mut all: Vec<Diagnostic> = shown.iter().flat_map(Diagnostics::iter).collect();
    for diagnostic in &mut all {
        rename(&mut diagnostic.file);
        diagnostic.related.iter_mut().for_each(|related| rename(&mut related.file));
    }
    all
}

fn full_message(Diagnostic { message, label, help, .. }: &Diagnostic) -> String {
    crate::frontends::full_message(message, label.as_deref(), help.as_deref())
}

/// One path for all the names of a file, which need not exist.
pub(super) fn canonical(session: &Session, name: &str) -> PathBuf {
    session.cwd.join(name).canonicalize().unwrap_or_else(|_| session.absolute(name))
}
