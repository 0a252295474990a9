//! Checks a settings file against the workflows that can be run here.

use std::path::Path;

use super::Validated;
use crate::frontends::cli::{Result, Session};
use crate::frontends::discovery::RunnableWorkflows;
use crate::language::spec::Files;
use crate::runtime::settings::{self, Config};

/// There is nothing to report if there is no such file.
pub(super) fn check(session: &Session, path: &Path, files: Files<'_>) -> Result<Option<Validated>> {
    let name = session.shown(path);
    let config = match files.substitute(path) {
        Some(Ok(text)) => Config::parse(&name, text).map(Some),
        Some(Err(_)) => Ok(None),
        None => session.config(path),
    };
    let diagnostics = match config {
        Ok(None) => return Ok(None),
        Ok(Some(config)) => {
            config.check(&RunnableWorkflows::find(session, files)?, &session.root())
        }
        Err(diagnostics) => diagnostics,
    };
    Ok(Some(Validated { name, checked: None, diagnostics }))
}

pub(in crate::frontends::cli) fn committed(
    session: &Session,
    files: Files<'_>,
) -> Result<Option<Validated>> {
    check(session, &session.root().join(settings::COMMITTED), files)
}
