//! What a newer base or source means for one workflow. It is worked out in memory, and then applied.

use std::collections::BTreeSet;
use std::path::Path;

use super::copy::is_overlay_of;
use super::merge::{Action, FileUpdate, merge};
use super::origin::{Origin, path_in_copy};
use super::record::{ForkKind, Record};
use super::{Result, SourceUpgrade, WORKFLOWS, disk, file_of, stem, team_name, team_workflows};
use crate::authoring::compare::{Difference, compare};
use crate::language::check;
use crate::language::diagnostic::Diagnostics;
use crate::language::spec::{self, Files, GitFile, Pinned};
use crate::language::syntax::Language;
use crate::shared::text::normalize;

#[derive(Default)]
pub(crate) struct Upgrade {
    pub name: String,
    pub file: String,
    /// A workflow that only uses sources has no kind and no origin.
    pub kind: Option<ForkKind>,
    pub origin: Option<String>,
    /// The base's files that are not as recorded.
    pub base_files: Vec<String>,
    /// The other fetched files that have changed.
    pub source_files: Vec<String>,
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
    spec::load(file, Files::Disk(root)).base
}

/// `name` is a git source, a file, or the name of one of the team's workflows.
pub(crate) fn file_named(root: &Path, name: &str) -> Option<String> {
    match Language::of(name) {
        _ if GitFile::is_meant(name) => Some(name.to_owned()),
        Some(_) if root.join(name).is_file() => Some(name.to_owned()),
        Some(_) => file_of(root, stem(name)),
        None => file_of(root, name),
    }
}

impl Upgrade {
    pub fn plan(root: &Path, name: &str, sources: &SourceUpgrade<'_>) -> Result<Self> {
        let file = file_named(root, name)
            .ok_or_else(|| format!("there is no `{name}` in `{WORKFLOWS}`"))?;
        let mut upgrade = Self { name: stem(&file).to_owned(), file, ..Self::default() };
        let base = upgrade.follow_base(root, sources.files())?;
        let file = &upgrade.file;
        if base.is_none() {
            if !sources.workflows.contains(file) {
                return Err(match team_name(root, file).map(Record::path) {
                    Some(record) => format!("`{file}` extends nothing, and `{record}` is missing"),
                    None => format!("`{file}` is not in `{WORKFLOWS}`, and names no git source"),
                }
                .into());
            }
            upgrade.diagnostics = check::check(file, sources.files()).1;
            upgrade.differences = Some(Vec::new());
        }
        let (changed, found) = sources.effect_on(file, &base.unwrap_or_default());
        upgrade.source_files = changed;
        if !found.is_empty() {
            let all = upgrade.differences.get_or_insert_default();
            all.extend(found);
            all.sort_by_key(|difference| difference.weight);
        }
        Ok(upgrade)
    }

    /// Gives the files of the new base, if this is one of the team's forks.
    fn follow_base(&mut self, root: &Path, files: Files<'_>) -> Result<Option<Pinned>> {
        if team_name(root, &self.file).is_none() {
            return Ok(None);
        }
        let old = Record::read(root, &self.name)?;
        let kind = old.as_ref().map_or(ForkKind::Overlay, |old| old.kind);
        let recorded = old.as_ref().map(|old| old.origin.clone());
        let origin = match kind {
            ForkKind::Copy => recorded,
            ForkKind::Overlay => base_named_by(root, &self.file).or(recorded),
        };
        let Some(origin) = origin else { return Ok(None) };
        let base = Origin::open(files, &origin)?;
        let after = match kind {
            ForkKind::Copy => base.with_scenarios(root, files)?,
            ForkKind::Overlay => Pinned::clone(&base.workflow.files),
        };
        let before = old.as_ref().map_or_else(|| after.clone(), Record::files);
        let mut base_files: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
        base_files.retain(|file| before.get(*file) != after.get(*file));
        self.base_files = base_files.into_iter().cloned().collect();
        self.differences = old.as_ref().and_then(|old| {
            if before == after {
                return Some(Vec::new());
            }
            check::reopen(&old.origin, &before).ok().map(|old| compare(&old, &base.workflow))
        });
        match kind {
            ForkKind::Copy => self.merge_files(root, files, &origin, &before, &after)?,
            ForkKind::Overlay => self.diagnostics = check::check(&self.file, files).1,
        }
        // Until it is mended, a broken overlay is told again what changed under it.
        let is_unresolved = |change: &FileUpdate| change.action == Action::Unresolved;
        let is_blocked = self.changes.iter().any(is_unresolved)
            || (kind == ForkKind::Overlay && !self.is_sound());
        let new = Record::new(kind, &origin, &after);
        if is_blocked {
            self.changes.retain(is_unresolved);
            self.records.clear();
        } else if old.as_ref() != Some(&new) {
            self.records.push((self.name.clone(), new));
        }
        (self.kind, self.origin) = (Some(kind), Some(origin));
        Ok(Some(after))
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

    /// A copy is mended after its merge. Anything else is mended before its sources move.
    pub fn lets_sources_move(&self) -> bool {
        self.kind == Some(ForkKind::Copy) || self.is_sound()
    }

    fn merge_files(
        &mut self,
        root: &Path,
        files: Files<'_>,
        origin: &str,
        before: &Pinned,
        after: &Pinned,
    ) -> Result<()> {
        if path_in_copy(root, origin, origin)?.as_ref() != Some(&self.file) {
            let file = &self.file;
            let message =
                format!("`{origin}` cannot be merged into `{file}`, which has another syntax");
            return Err(message.into());
        }
        let mut others = Record::other_copies(root, &self.name)?;
        let (mut result, mut updated_copies) = (after.clone(), BTreeSet::new());
        let loaded = spec::load(&self.file, files).sources;
        result.extend(loaded.iter().map(|source| (source.name.clone(), source.text.to_string())));
        for source in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
            let Some(target) = path_in_copy(root, origin, source)? else { continue };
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
