//! Runs: starting them, carrying out their tasks and storing them. It never knows the terminal or HTML.

pub(crate) mod background;
pub(crate) mod backoff;
mod digest;
mod error;
pub(crate) mod executor;
mod folder;
pub(crate) mod inputs;
mod issue;
mod lock;
mod progress;
mod project;
pub(crate) mod remote;
mod request;
pub(crate) mod runner;
pub(crate) mod settings;
mod setup;
pub(crate) mod store;
pub(crate) mod timeline;
pub(crate) mod watch;

pub(crate) use digest::Digest;
pub(crate) use error::RunError;
pub(crate) use folder::{RunFolder, StepFile};
pub(crate) use issue::RunIssue;
pub(crate) use progress::{Progress, Silent};
pub(crate) use project::Project;
pub(crate) use request::*;

type Result<T, E = RunError> = std::result::Result<T, E>;
