//! Checks a settings file against the workflows that can be run here.

use std::path::Path;

use super::Validated;
use crate::frontends::cli::{Result, Session};
use crate::frontends::discovery::RunnableWorkflows;
use crate::language::spec::Files;
use crate::runtime::settings;

/// There is nothing to report if there is no such file.
pub(super) fn check(session: &Session, path: &Path) -> Result<Option<Validated>> {
    let diagnostics = match session.config(path) {
        Ok(None) => return Ok(None),
        Ok(Some(config)) => config
            .check(&RunnableWorkflows::find(session, Files::Disk(&session.cwd))?, &session.root()),
        Err(diagnostics) => diagnostics,
    };
    Ok(Some(Validated { name: session.shown(path), checked: None, diagnostics }))
}

pub(in crate::frontends::cli) fn committed(session: &Session) -> Result<Option<Validated>> {
    check(session, &session.root().join(settings::COMMITTED))
}
