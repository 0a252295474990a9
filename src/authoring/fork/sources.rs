//! What an upgrade does to a repository's pinned sources. It is worked out in memory, and then applied.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use serde::Serialize;

use super::fetch::Fetcher;
use super::record::{ForkKind, Record};
use super::{ForkError, Result, disk, team_name};
use crate::authoring::compare::{Difference, compare};
use crate::language::check;
use crate::language::diagnostic::{Diagnostics, Problem};
use crate::language::spec::{
    self, Files, GitFile, GitSource, Loaded, Pinned, PinnedSource, PinnedSources, ReadSource,
    SourceError,
};
use crate::language::syntax::Language;

pub(crate) struct SourceUpgrade<'a> {
    root: &'a Path,
    on_disk: PinnedSources,
    old: Vec<Rc<PinnedSource>>,
    new: BTreeMap<GitSource, PinnedSource>,
    unused: Vec<Rc<PinnedSource>>,
    /// The workflows that use a source that was fetched, or whose mistakes may hide one.
    pub workflows: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct PinChange<'a> {
    #[serde(flatten)]
    pub source: &'a GitSource,
    pub file: String,
    /// The commits. A new source has none before, and one that nothing uses has none after.
    pub before: Option<String>,
    pub after: Option<&'a str>,
}

impl<'a> SourceUpgrade<'a> {
    /// Fetches the sources of the `wanted` workflows. A source has one commit in a repository, so
    /// the `others` that share one come along.
    pub fn fetch(
        root: &'a Path,
        mut wanted: Vec<String>,
        others: &[String],
        allow_rewritten: bool,
    ) -> Result<Self> {
        let on_disk = PinnedSources::of(root);
        let fetcher = Fetcher::new(&on_disk, allow_rewritten);
        let others = others.iter().filter(|file| !wanted.contains(file));
        let mut others: Vec<_> = others
            .map(|file| (file, load(root, file, Files::WithSources(root, &on_disk))))
            .collect();
        let (mut workflows, mut all_load) = (Vec::new(), true);
        while !wanted.is_empty() {
            for file in wanted {
                let loads = load(root, &file, Files::WithSources(root, &fetcher));
                if fetcher.has_failed() {
                    let failed = loads.into_iter().find(has_errors);
                    let found = failed.map(|it| Diagnostics::new(it.problems, it.sources));
                    let message =
                        format!("`{file}` cannot get its sources, so nothing was changed");
                    return Err(ForkError::Invalid(message, found.unwrap_or_default()));
                }
                all_load &= !loads.iter().any(has_errors);
                if sources_of(&loads).next().is_some() || loads.iter().any(may_hide_source) {
                    workflows.push(file);
                }
            }
            let sharing = others
                .extract_if(.., |(_, loads)| sources_of(loads).any(|it| fetcher.has_fetched(&it)));
            wanted = sharing.map(|(file, _)| file.clone()).collect();
        }
        let new = fetcher.into_pins();
        // What a workflow with mistakes uses is not known.
        all_load &= !others.iter().flat_map(|(_, loads)| loads).any(has_errors);
        let used: BTreeSet<_> = others.iter().flat_map(|(_, loads)| sources_of(loads)).collect();
        let old = on_disk.all();
        let mut unused = old.clone();
        unused.retain(|it| all_load && !new.contains_key(&it.source) && !used.contains(&it.source));
        Ok(Self { root, on_disk, old, new, unused, workflows })
    }

    pub fn changes(&self) -> Vec<PinChange<'_>> {
        let fetched = self.new.values().map(|pin| (&pin.source, Some(pin.commit.as_str())));
        let all = fetched.chain(self.unused.iter().map(|pin| (&pin.source, None)));
        all.map(|(source, after)| PinChange {
            source,
            file: PinnedSource::path(source),
            before: self.old_pin(source).map(|pin| pin.commit.clone()),
            after,
        })
        .collect()
    }

    pub fn apply(&self) -> Result<()> {
        for (source, pin) in &self.new {
            if self.old_pin(source) != Some(pin) {
                disk::replace_json(self.root, &PinnedSource::path(source), pin)?;
            }
        }
        let mut unused = self.unused.iter();
        unused.try_for_each(|pin| disk::remove(self.root, &PinnedSource::path(&pin.source)))
    }

    fn old_pin(&self, source: &GitSource) -> Option<&PinnedSource> {
        self.old.iter().map(Rc::as_ref).find(|pin| pin.source == *source)
    }

    /// As they are after the upgrade.
    pub(super) fn files(&self) -> Files<'_> {
        Files::WithSources(self.root, self)
    }

    /// The fetched files of a workflow that have changed, apart from those of its `base`, and what
    /// that does to the workflow.
    pub(super) fn effect_on(&self, file: &str, base: &Pinned) -> (Vec<String>, Vec<Difference>) {
        if !self.workflows.iter().any(|it| it == file) {
            return Default::default();
        }
        let earlier = Earlier { upgrade: self, base };
        let has_changed = |name: &String| {
            GitFile::parse(name).is_ok_and(|file| earlier.read(&file).ok() != self.read(&file).ok())
        };
        let loaded = spec::load(file, self.files()).sources;
        let changed = loaded.iter().map(|it| it.name.clone()).filter(has_changed).collect();
        let differences = |name: &str| {
            let before =
                check::load_unproved(name, Files::WithSources(self.root, &earlier)).ok()?;
            Some(compare(&before, &*check::load_unproved(name, self.files()).ok()?))
        };
        // If it loads only before or only after, the fetched workflows are compared by themselves.
        let found = differences(file).unwrap_or_else(|| {
            let fetched =
                loaded.names().filter(|it| GitFile::is_meant(it) && Language::of(it).is_some());
            let mut found = Vec::new();
            for difference in fetched.filter_map(differences).flatten() {
                found.extend((!found.contains(&difference)).then_some(difference));
            }
            found
        });
        (changed, found)
    }
}

impl ReadSource for SourceUpgrade<'_> {
    fn read(&self, file: &GitFile) -> std::result::Result<String, SourceError> {
        match self.new.get(&file.source) {
            Some(pin) => pin.read(file),
            None => self.on_disk.read(file),
        }
    }
}

/// The sources as they were, but for the files of `base`, whose changes are told by themselves.
struct Earlier<'a> {
    upgrade: &'a SourceUpgrade<'a>,
    base: &'a Pinned,
}

impl ReadSource for Earlier<'_> {
    fn read(&self, file: &GitFile) -> std::result::Result<String, SourceError> {
        if let Some(text) = self.base.get(&file.to_string()) {
            return Ok(text.clone());
        }
        // Where the team has written another revision, the one that it no longer uses is the earlier.
        let SourceUpgrade { old, new, .. } = self.upgrade;
        let pins = old.iter().filter(|pin| pin.source.url == file.source.url);
        let pin = pins.min_by_key(|it| (it.source != file.source, new.contains_key(&it.source)));
        pin.ok_or_else(|| SourceError::not_fetched(file))?.read(file)
    }
}

/// A workflow, and what it is a copy of.
fn load(root: &Path, file: &str, files: Files<'_>) -> Vec<Loaded> {
    let record = team_name(root, file).and_then(|name| Record::read(root, name).ok()?);
    let origin = record.filter(|it| it.kind == ForkKind::Copy).map(|it| it.origin);
    origin.as_deref().into_iter().chain([file]).map(|name| spec::load(name, files)).collect()
}

fn has_errors(loaded: &Loaded) -> bool {
    loaded.problems.iter().any(Problem::is_error)
}

/// A wrong URL, or a mistake before it, keeps the loader from asking for a source.
fn may_hide_source(loaded: &Loaded) -> bool {
    let mut specs = loaded.sources.iter().filter(|file| Language::of(&file.name).is_some());
    has_errors(loaded) && specs.any(|file| file.text.contains(GitFile::PREFIX))
}

fn sources_of(loads: &[Loaded]) -> impl Iterator<Item = GitSource> {
    let names = loads.iter().flat_map(|loaded| loaded.sources.names());
    names.filter_map(|name| Some(GitFile::parse(name).ok()?.source))
}
