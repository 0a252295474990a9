//! A full copy of a workflow.

use std::path::Path;

use super::origin::{Origin, place};
use super::record::{Kind, Record};
use super::{Forked, Result, WORKFLOWS, disk, file_of, stem};
use crate::language::spec::Pinned;
use crate::shared::suggest::one_of;
use crate::shared::text::normalize;

/// Writes nothing unless it can write all. The record comes last, so a copy that was cut off can
/// be made again.
pub(crate) fn copy(root: &Path, origin: &Origin) -> Result<Forked> {
    let (name, from) = (origin.name(), &origin.workflow.file);
    let file = place(root, from, from)?.unwrap_or_default();
    if let Some(taken) = file_of(root, name)
        && (taken != file || Record::read(root, name)?.is_some())
    {
        return Err(exists(name, &taken).into());
    }
    let others = Record::other_copies(root, name)?;
    let files = origin.with_scenarios(root)?;
    let mut record = Record::new(Kind::Copy, from, &files);
    let (mut new, mut shared, mut in_the_way) = (Pinned::new(), Vec::new(), Vec::new());
    for (source, text) in files {
        let Some(target) = place(root, from, &source)? else { continue };
        let earlier = others.iter().find_map(|(_, other)| other.base_of(root, &source, &target));
        match (disk::read(root, &target)?, earlier) {
            (None, _) => drop(new.insert(target, text)),
            (Some(_), Some(base)) => {
                record.set(&source, &base);
                shared.push(target);
            }
            (Some(there), _) if normalize(&there) == text => shared.push(target),
            (Some(_), _) if target != file && is_overlay_of(root, &target, &source)? => {
                shared.push(target);
            }
            (Some(_), _) => in_the_way.push(target),
        }
    }
    if !in_the_way.is_empty() {
        let files = one_of(&in_the_way);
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
    Ok(record.is_some_and(|record| record.kind == Kind::Overlay && record.origin == source))
}

pub(super) fn exists(name: &str, file: &str) -> String {
    format!("the team has its own `{name}` already; edit `{file}`, or remove it to start again")
}
