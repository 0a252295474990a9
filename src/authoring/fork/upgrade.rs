//! What a newer base means for one fork. It is worked out in memory, and then applied.

use std::collections::BTreeSet;
use std::path::Path;

use super::copy::is_overlay_of;
use super::merge::{Action, FileUpdate, merge};
use super::origin::{Origin, path_in_copy};
use super::record::{ForkKind, Record};
use super::{Result, WORKFLOWS, disk, file_of, stem, team_workflows};
use crate::authoring::compare::{Difference, compare};
use crate::language::check;
use crate::language::diagnostic::Diagnostics;
use crate::language::spec::{self, Files, Pinned};
use crate::language::syntax::Language;
use crate::shared::text::normalize;

pub(crate) struct Upgrade {
    pub name: String,
    pub file: String,
    pub kind: ForkKind,
    pub origin: String,
    /// The base's files that are not as recorded.
    pub base_files: Vec<String>,
    /// From the old base to the new, unless there is no old one that this release can load.
    pub differences: Option<Vec<Difference>>,
    pub changes: Vec<FileUpdate>,
    /// Of the fork as it is afterwards. There are none while it has conflicts.
    pub diagnostics: Diagnostics,
    records: Vec<(String, Record)>,
}

/// The team's workflows that have a base.
pub(crate) fn names(root: &Path) -> Vec<String> {
    let recorded = Record::names(root);
    let is_fork = |(name, file): &(String, String)| {
        recorded.contains(name) || base_named_by(root, file).is_some()
    };
    team_workflows(root).into_iter().filter(is_fork).map(|(name, _)| name).collect()
}

fn base_named_by(root: &Path, file: &str) -> Option<String> {
    let loaded = spec::load(file, Files::Disk(root));
    let base = loaded.workflow?.parent.clone()?;
    Some(loaded.sources.get(base.name.span.file).name.clone())
}

impl Upgrade {
    pub fn plan(root: &Path, name: &str) -> Result<Self> {
        let name = if Language::of(name).is_some() { stem(name) } else { name };
        let file =
            file_of(root, name).ok_or_else(|| format!("there is no `{name}` in `{WORKFLOWS}`"))?;
        let old = Record::read(root, name)?;
        let kind = old.as_ref().map_or(ForkKind::Overlay, |old| old.kind);
        let recorded = old.as_ref().map(|old| old.origin.clone());
        let origin = match kind {
            ForkKind::Copy => recorded,
            ForkKind::Overlay => base_named_by(root, &file).or(recorded),
        };
        let origin = origin.ok_or_else(|| {
            format!("`{file}` extends nothing, and `{}` is missing", Record::path(name))
        })?;
        let base = Origin::open(root, &origin)?;
        let after = match kind {
            ForkKind::Copy => base.with_scenarios(root)?,
            ForkKind::Overlay => Pinned::clone(&base.workflow.files),
        };
        let before = old.as_ref().map_or_else(|| after.clone(), Record::files);
        let mut base_files: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
        base_files.retain(|file| before.get(*file) != after.get(*file));
        let differences = old.as_ref().and_then(|old| {
            if before == after {
                return Some(Vec::new());
            }
            check::reopen(&old.origin, &before).ok().map(|old| compare(&old, &base.workflow))
        });
        let mut upgrade = Self {
            name: name.to_owned(),
            base_files: base_files.into_iter().cloned().collect(),
            differences,
            changes: Vec::new(),
            diagnostics: Diagnostics::default(),
            records: Vec::new(),
            file,
            kind,
            origin,
        };
        match kind {
            ForkKind::Copy => upgrade.merge_files(root, &before, &after)?,
            ForkKind::Overlay => {
                upgrade.diagnostics = check::check(&upgrade.file, Files::Disk(root)).1
            }
        }
        // Until it is mended, a broken overlay is told again what changed under it.
        let is_unresolved = |change: &FileUpdate| change.action == Action::Unresolved;
        let is_blocked = upgrade.changes.iter().any(is_unresolved)
            || (kind == ForkKind::Overlay && !upgrade.is_sound());
        let new = Record::new(kind, &upgrade.origin, &after);
        if is_blocked {
            upgrade.changes.retain(is_unresolved);
            upgrade.records.clear();
        } else if old.as_ref() != Some(&new) {
            upgrade.records.push((name.to_owned(), new));
        }
        Ok(upgrade)
    }

    /// The records come last: merging a file again that was merged already changes nothing.
    pub fn apply(&self, root: &Path) -> Result<()> {
        for change in &self.changes {
            match &change.text {
                Some(text) => disk::replace(root, &change.file, text)?,
                None if change.action == Action::Removed => disk::remove(root, &change.file)?,
                None => {}
            }
        }
        self.records.iter().try_for_each(|(name, record)| record.write(root, name))
    }

    pub fn has_conflicts(&self) -> bool {
        self.changes.iter().any(|change| !change.conflicts.is_empty())
    }

    pub fn is_sound(&self) -> bool {
        !self.has_conflicts() && !self.diagnostics.has_errors()
    }

    fn merge_files(&mut self, root: &Path, before: &Pinned, after: &Pinned) -> Result<()> {
        if path_in_copy(root, &self.origin, &self.origin)?.as_ref() != Some(&self.file) {
            let (file, origin) = (&self.file, &self.origin);
            let message =
                format!("`{origin}` cannot be merged into `{file}`, which has another syntax");
            return Err(message.into());
        }
        let mut others = Record::other_copies(root, &self.name)?;
        let (mut result, mut updated_copies) = (after.clone(), BTreeSet::new());
        let loaded = spec::load(&self.file, Files::Disk(root)).sources;
        result.extend(loaded.iter().map(|source| (source.name.clone(), source.text.to_string())));
        for source in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
            let Some(target) = path_in_copy(root, &self.origin, source)? else { continue };
            if is_overlay_of(root, &target, source)? {
                continue;
            }
            let (mut old, new) = (before.get(source).cloned(), after.get(source));
            // A shared file has one base, which every copy that has it must know.
            for (name, other) in &mut others {
                let Some(base) = other.base_of(root, source, &target) else { continue };
                if let Some(new) = new.filter(|new| **new != base) {
                    other.set(source, new);
                    updated_copies.insert(name.clone());
                }
                old.get_or_insert(base);
            }
            let saved = disk::read(root, &target)?;
            let change = merge(&target, old.as_deref(), saved.as_deref(), new.map(String::as_str))?;
            let text = change.as_ref().and_then(|change| change.text.clone()).or(saved);
            result.extend(text.map(|text| (target, normalize(&text))));
            self.changes.extend(change);
        }
        self.records.extend(others.into_iter().filter(|(name, _)| updated_copies.contains(name)));
        if !self.has_conflicts() {
            self.diagnostics = check::check(&self.file, Files::Pinned(&result)).1;
        }
        self.keep_used_files(root);
        Ok(())
    }

    /// What a fork with mistakes uses is not known, so it keeps all.
    fn keep_used_files(&mut self, root: &Path) {
        if self.changes.iter().all(|change| change.action != Action::Removed) {
            return;
        }
        let is_sound = self.is_sound();
        let is_dropped = |file: &str| {
            self.changes.iter().any(|it| it.file == file && it.action == Action::Removed)
        };
        let mut used: BTreeSet<String> = self.diagnostics.files().map(Into::into).collect();
        for (name, file) in team_workflows(root) {
            let is_fork = || Record::names(root).contains(&name);
            if file != self.file && (is_fork() || !(is_dropped(&file) || used.contains(&file))) {
                let sources = spec::load(&file, Files::Disk(root)).sources;
                used.extend(sources.iter().map(|source| source.name.clone()));
            }
        }
        let tested: BTreeSet<&str> =
            used.iter().filter_map(|file| Some(file.rsplit_once('.')?.0)).collect();
        for change in self.changes.iter_mut().filter(|change| change.action == Action::Removed) {
            let subject = change.file.rsplit_once(".test.").map(|(subject, _)| subject);
            let is_tested = subject.is_some_and(|it| tested.contains(it));
            if !is_sound || is_tested || used.contains(&change.file) {
                change.action = Action::Kept;
            }
        }
    }
}
