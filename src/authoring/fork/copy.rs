//! A full copy of a workflow.

use std::path::Path;

use super::origin::{Origin, path_in_copy};
use super::record::{ForkKind, Record};
use super::{Forked, Result, WORKFLOWS, disk, file_of, stem};
use crate::language::spec::{Files, Pinned};
use crate::shared::suggest::one_of;
use crate::shared::text::normalize;

/// Writes nothing unless it can write all. The record comes last, so a copy that was cut off can
/// be made again.
pub(crate) fn copy(root: &Path, origin: &Origin) -> Result<Forked> {
    let (name, from) = (origin.name(), &origin.workflow.file);
    let file = path_in_copy(root, from, from)?.unwrap_or_default();
    if let Some(existing) = file_of(root, name)
        && (existing != file || Record::read(root, name)?.is_some())
    {
        return Err(already_forked(name, &existing).into());
    }
    let others = Record::other_copies(root, name)?;
    let files = origin.with_scenarios(root, Files::Disk(root))?;
    let mut record = Record::new(ForkKind::Copy, from, &files);
    let (mut new, mut shared, mut conflicting) = (Pinned::new(), Vec::new(), Vec::new());
    for (source, text) in files {
        let Some(target) = path_in_copy(root, from, &source)? else { continue };
        let earlier = others.iter().find_map(|(_, other)| other.base_of(root, &source, &target));
        match (disk::read(root, &target)?, earlier) {
            (None, _) => drop(new.insert(target, text)),
            (Some(_), Some(base)) => {
                record.set(&source, &base);
                shared.push(target);
            }
            (Some(existing), _) if normalize(&existing) == text => shared.push(target),
            (Some(_), _) if target != file && is_overlay_of(root, &target, &source)? => {
                shared.push(target);
            }
            (Some(_), _) => conflicting.push(target),
        }
    }
    if !conflicting.is_empty() {
        let files = one_of(&conflicting);
        return Err(format!("nothing was copied, so as not to overwrite {files}").into());
    }
    new.iter().try_for_each(|(target, text)| disk::create(root, target, text))?;
    record.write(root, name)?;
    let (record, written) = (Record::path(name), new.into_keys().collect());
    Ok(Forked { name: name.to_owned(), file, origin: from.clone(), record, written, shared })
}

/// A callee that the team has an overlay of is called as that, and follows its base by itself.
pub(super) fn is_overlay_of(root: &Path, target: &str, source: &str) -> Result<bool> {
    if target.rsplit_once('/').is_none_or(|(folder, _)| folder != WORKFLOWS) {
        return Ok(false);
    }
    let record = Record::read(root, stem(target))?;
    Ok(record.is_some_and(|record| record.kind == ForkKind::Overlay && record.origin == source))
}

pub(super) fn already_forked(name: &str, file: &str) -> String {
    format!("the team has its own `{name}` already; edit `{file}`, or remove it to start again")
}
