//! What a repository keeps in `.wf`: the workflows that a bare name means, and the settings.

use std::path::{Path, PathBuf};

use super::view::{plain, say};
use super::{Failure, Session};
use crate::language::diagnostic::Diagnostics;
use crate::language::spec::Workflow;
use crate::language::syntax::Language;
use crate::runtime::settings::{self, AppliedSetting, Config, Key, ResolvedSettings};
use crate::runtime::store::{Isolation, Run};

impl Session {
    /// The root of the work tree, or outside a repository the current folder.
    pub fn root(&self) -> PathBuf {
        self.repo().map_or_else(|_| self.cwd.clone(), |repo| repo.root().to_owned())
    }

    /// A path as it is typed in the current folder.
    pub fn shown(&self, path: &Path) -> String {
        let root = self.root();
        let mut folders = self.cwd.ancestors().take_while(|it| it.starts_with(&root)).enumerate();
        let near = folders.find_map(|(up, folder)| {
            Some(Path::new(&"../".repeat(up)).join(path.strip_prefix(folder).ok()?))
        });
        near.as_deref().unwrap_or(path).to_string_lossy().into_owned()
    }

    /// Each of the team's workflows, as its name and its file.
    pub fn team_workflows(&self) -> Vec<(String, String)> {
        let entries =
            self.root().join(settings::WORKFLOWS).read_dir().into_iter().flatten().flatten();
        let files = entries.map(|entry| entry.path()).filter(|path| path.is_file());
        let mut found: Vec<_> = files
            .map(|path| self.shown(&path))
            .map(|file| (settings::workflow_name(&file), file))
            .filter(|(name, file)| Language::of(file).is_some() && !name.ends_with(".test"))
            .collect();
        found.sort();
        found
    }

    /// The team's file for this name. A file that is itself so named comes first.
    pub fn team_workflow(&self, name: &str) -> Result<Option<String>, Failure> {
        if self.cwd.join(name).is_file() || name.contains(['/', ':']) {
            return Ok(None);
        }
        let all = self.team_workflows().into_iter();
        let mut files = all.filter(|(known, _)| known == name).map(|(_, file)| file);
        match (files.next(), files.next()) {
            (Some(one), Some(other)) => Err(Failure::usage(format!(
                "`{name}` could be {one} or {other}; remove one, or name the file"
            ))),
            (file, _) => Ok(file),
        }
    }

    pub fn config(&self, path: &Path) -> Result<Option<Config>, Diagnostics> {
        Config::open(path, &self.shown(path))
    }

    /// What the settings files add, for the workflow in `file`, to the keys that flags have settled.
    pub fn settings(
        &self,
        file: &str,
        workflow: &Workflow,
        flags: Vec<Key>,
    ) -> Result<ResolvedSettings, Failure> {
        let root = self.root();
        let paths = settings::paths(self.repo().ok(), &root);
        let files = paths.filter_map(|path| self.config(&path).transpose());
        let refusal = |diagnostics| Failure {
            diagnostics,
            ..Failure::usage("the settings have errors; mend them, or add --no-settings")
        };
        let files = files.collect::<Result<Vec<_>, _>>().map_err(refusal)?;
        ResolvedSettings::of(&files, flags, &settings::workflow_name(file), workflow, &root)
            .map_err(refusal)
    }

    /// What the settings of a run's checkout say of its workspace by now, unless it was started
    /// without them or they have errors. What is new to the run is announced.
    pub fn isolation_now(&self, run: &Run) -> Option<Isolation> {
        let setup = run.setup().ok().filter(|setup| setup.isolation.follows_settings)?;
        let there = Session::new(Some(setup.checkout.clone()), false).ok()?;
        let paths = settings::paths(there.repo().ok(), &setup.checkout);
        let files =
            paths.filter_map(|path| there.config(&path).transpose()).collect::<Result<Vec<_>, _>>();
        let chosen = ResolvedSettings::for_workspace(
            files.ok()?,
            &settings::workflow_name(&setup.file),
            &setup.checkout,
        )?;
        let (now, before) = (isolation(&chosen), &setup.isolation);
        if (&now.may_write, &now.pass_env, &now.setup)
            != (&before.may_write, &before.pass_env, &before.setup)
        {
            announce(&chosen.applied);
        }
        Some(now)
    }
}

pub(super) fn announce<'a>(applied: impl IntoIterator<Item = &'a AppliedSetting>) {
    applied.into_iter().for_each(|applied| say(plain(&applied.to_string())));
}

pub(super) fn isolation(
    ResolvedSettings { may_write, pass_env, setup, .. }: &ResolvedSettings,
) -> Isolation {
    Isolation {
        may_write: may_write.clone(),
        pass_env: pass_env.clone(),
        setup: setup.clone(),
        ..Isolation::default()
    }
}
