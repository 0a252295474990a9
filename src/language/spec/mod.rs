//! The typed model of a workflow, and how a file becomes one.
//!
//! Every name in a loaded [`Workflow`] exists and every expression has its type. Whether its paths
//! are sound is for `check` to say.

mod budget;
pub(crate) mod builtin;
mod conflict;
mod editor_schema;
mod expand;
mod files;
mod git_source;
pub(crate) mod grammar;
mod imports;
mod loader;
mod lower;
mod model;
mod overlay;
mod pinned_source;
mod survey;

pub(crate) use builtin::{Builtin, BuiltinKind};
pub(crate) use conflict::MERGE_LABELS;
pub(crate) use editor_schema::editor_schema;
pub(crate) use expand::PLACEHOLDER;
pub(crate) use files::{Files, Pinned, ReadSource, changed_files, normalize_path, split_prefix};
pub(crate) use git_source::{GitFile, GitSource, SourceError};
pub(crate) use imports::is_part;
pub(crate) use loader::{Loaded, load, survey};
pub(crate) use model::*;
pub(crate) use pinned_source::{PinnedSource, PinnedSources};
pub(crate) use survey::{Mentions, Survey, Unit};
