//! A team's own versions of workflows under `.wf`, and bringing them up to date with their bases.
//!
//! Files are named relative to the root of the work tree.

mod convert;
mod copy;
pub(crate) mod disk;
mod examples;
mod fetch;
mod merge;
mod origin;
mod overlay;
mod record;
mod sources;
mod upgrade;

pub(crate) use convert::convert;
pub(crate) use copy::copy;
pub(crate) use merge::Action;
pub(crate) use origin::Origin;
pub(crate) use overlay::{overlay, overlay_of_unfetched};
pub(crate) use record::copied_from;
pub(crate) use sources::{PinChange, SourceUpgrade};
pub(crate) use upgrade::{Upgrade, file_named, names};

use std::path::Path;

use crate::authoring::scenario::is_scenario_file;
use crate::host::git::GitError;
use crate::language::diagnostic::Diagnostics;
use crate::language::spec::split_prefix;
use crate::language::syntax::Language;
use crate::shared::files::file_names;

const WORKFLOWS: &str = ".wf/workflows";

#[derive(Debug, thiserror::Error)]
pub(crate) enum ForkError {
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Invalid(String, Diagnostics),
    #[error(transparent)]
    Git(#[from] GitError),
}

type Result<T> = std::result::Result<T, ForkError>;

impl From<String> for ForkError {
    fn from(message: String) -> Self {
        Self::Refused(message)
    }
}

/// What forking did.
#[derive(Debug, serde::Serialize)]
pub(crate) struct Forked {
    pub name: String,
    pub file: String,
    pub origin: String,
    pub record: String,
    pub written: Vec<String>,
    /// Files that were there already, and are used as they are.
    pub shared: Vec<String>,
}

/// The name and the file of each of the team's workflows.
fn team_workflows(root: &Path) -> Vec<(String, String)> {
    let mut files = file_names(&root.join(WORKFLOWS));
    files.retain(|file| Language::of(file).is_some() && !is_scenario_file(file));
    files.iter().map(|file| (stem(file).to_owned(), format!("{WORKFLOWS}/{file}"))).collect()
}

fn file_of(root: &Path, name: &str) -> Option<String> {
    team_workflows(root).into_iter().find(|(known, _)| known == name).map(|(_, file)| file)
}

/// The name that means this file, if it is one of the team's workflows.
fn team_name<'a>(root: &Path, file: &'a str) -> Option<&'a str> {
    Some(stem(file)).filter(|name| file_of(root, name).as_deref() == Some(file))
}

fn stem(file: &str) -> &str {
    let name = split_prefix(file).1.rsplit('/').next().unwrap_or(file);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
