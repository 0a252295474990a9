//! Where a command works: its repository, the runs and settings there, and what a workflow's name means.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::settings::{self, Config, Key, RemoteSettings, ResolvedSettings};
use super::setup::Setup;
use super::store::{Run, Store};
use super::{Progress, Result, RunError, SettingsSource, remote};
use crate::host::archive::Archive;
use crate::host::git::{GitError, Repo};
use crate::host::workspace::Workspace;
use crate::language::bundled;
use crate::language::check::{self, Checked};
use crate::language::diagnostic::Diagnostics;
use crate::language::spec::{Files, GitFile, Workflow};
use crate::language::syntax::Language;
use crate::shared::suggest::{nearest, one_of};

pub(crate) struct Project {
    /// It is absolute, and has no links.
    pub cwd: PathBuf,
    repo: OnceCell<Repo>,
}

impl Project {
    pub fn at(folder: &Path) -> Result<Self> {
        let refusal =
            |error| RunError::Usage(format!("cannot work in {}: {error}", folder.display()));
        Ok(Self { cwd: folder.canonicalize().map_err(refusal)?, repo: OnceCell::new() })
    }

    pub fn repo(&self) -> Result<Repo> {
        if let Some(repo) = self.repo.get() {
            return Ok(repo.clone());
        }
        let repo = Repo::discover(&self.cwd)?;
        Ok(self.repo.get_or_init(|| repo).clone())
    }

    pub fn store(&self) -> Result<Store> {
        let repo = self.repo()?;
        Ok(Store::new(Workspace::store_of(repo.root()).as_deref().unwrap_or(repo.common_dir())))
    }

    /// A remote run is fetched first.
    pub fn open_run(&self, id: Option<&str>, progress: &dyn Progress) -> Result<Run> {
        let store = self.store()?;
        let id = &id.map_or_else(|| store.latest(), |id| Ok(id.to_owned()))?;
        if store.folder(id).is_err() || store.is_mirror(id) {
            self.refresh(Some(id), progress);
        }
        Ok(store.open(Some(id))?)
    }

    /// Fetches this remote run, or all of them.
    pub fn refresh(&self, id: Option<&str>, progress: &dyn Progress) {
        if let Err(error) = remote::refresh(self, id) {
            progress.note(format!("warning: remote runs are shown as last fetched: {error}"));
        }
    }

    /// A file with errors is passed over, so that it keeps nobody from looking at runs.
    pub fn remote_settings(&self) -> Option<RemoteSettings> {
        self.configs().find_map(|file| file.ok()?.remote)
    }

    pub(super) fn require_remote_settings(&self) -> Result<RemoteSettings> {
        let files = self.configs().collect::<Result<Vec<_>, _>>().map_err(RunError::Settings)?;
        files.into_iter().find_map(|file| file.remote).ok_or_else(|| {
            RunError::Usage(format!(
                "the settings name no task queue for remote runs; add a line to {}, such as:\n  \
                 remote \"NAME\"",
                settings::COMMITTED
            ))
        })
    }

    pub(super) fn archive(&self) -> Result<Archive> {
        let name = self.remote_settings().and_then(|settings| settings.git);
        Archive::open(&self.repo()?, name.as_deref()).map_err(|error| match error {
            GitError::NoRemote { name, known } => RunError::Usage(format!(
                "remote runs are saved to the git remote `{name}`, but this clone's remotes are: \
                 {known}. Add it with `git remote add`, or name another with `git=` in the settings"
            )),
            error => error.into(),
        })
    }

    /// The current folder from the root of the work tree, with a slash after each part.
    pub(super) fn folder(&self) -> String {
        let below_root = self.cwd.strip_prefix(self.root()).into_iter().flatten();
        below_root.map(|part| format!("{}/", part.to_string_lossy())).collect()
    }

    /// The bare names that mean a workflow here.
    pub fn workflow_names(&self) -> BTreeSet<String> {
        let team = self.team_workflows().into_iter().map(|(name, _)| name);
        team.chain(bundled::workflow_names().map(Into::into)).collect()
    }

    /// The file that `name` means: itself if it exists, else the team's workflow of that name, else
    /// the bundled one.
    pub fn locate(&self, name: &str, progress: &dyn Progress) -> Result<String> {
        if GitFile::is_meant(name) {
            let file = GitFile::parse(name).map_err(|error| RunError::Usage(error.to_string()))?;
            return Ok(file.to_string());
        }
        let path = self.cwd.join(name);
        if path.is_file() {
            return Ok(name.to_owned());
        }
        if let Some(file) = self.team_workflow(name)? {
            progress.note(format!("`{name}` is this repository's {file}."));
            return Ok(file);
        }
        if let Some(file) = bundled::workflow(name) {
            return Ok(file);
        }
        let neighbours = path.parent().into_iter().flat_map(Path::read_dir).flatten().flatten();
        let known = neighbours.filter_map(|entry| entry.file_name().into_string().ok());
        let (last, names) = (name.rsplit('/').next().unwrap_or(name), self.workflow_names());
        let advice = match nearest(last, known.chain(names.clone())) {
            Some(near) if !path.exists() => format!("did you mean `{near}`?"),
            _ => format!("name a .kdl or .yaml file, or one of these workflows: {}", one_of(names)),
        };
        Err(RunError::Usage(format!("there is no workflow `{name}`; {advice}")))
    }

    /// A workflow that is fit to run.
    pub fn workflow(&self, name: &str, progress: &dyn Progress) -> Result<Checked> {
        let file = self.locate(name, progress)?;
        let (checked, diagnostics) = check::check(&file, Files::Disk(&self.cwd));
        let Some(checked) = checked else { return Err(diagnostics.into()) };
        if !diagnostics.is_empty() {
            progress.warnings(&diagnostics);
        }
        Ok(checked)
    }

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
    pub fn team_workflow(&self, name: &str) -> Result<Option<String>> {
        if self.cwd.join(name).is_file() || name.contains(['/', ':']) {
            return Ok(None);
        }
        let all = self.team_workflows().into_iter();
        let mut files = all.filter(|(known, _)| known == name).map(|(_, file)| file);
        match (files.next(), files.next()) {
            (Some(one), Some(other)) => Err(RunError::Usage(format!(
                "`{name}` could be {one} or {other}; remove one, or name the file"
            ))),
            (file, _) => Ok(file),
        }
    }

    pub fn config(&self, path: &Path) -> Result<Option<Config>, Diagnostics> {
        Config::open(path, &self.shown(path))
    }

    /// The settings files that exist, strongest first.
    pub fn configs(&self) -> impl Iterator<Item = Result<Config, Diagnostics>> {
        let personal = self.repo().ok().map(|repo| settings::personal(&repo));
        let paths = personal.into_iter().chain([self.root().join(settings::COMMITTED)]);
        paths.filter_map(|path| self.config(&path).transpose())
    }

    /// What the settings files add, for the workflow in `file`, to the keys that the person has given.
    pub fn settings(
        &self,
        source: &SettingsSource,
        file: &str,
        workflow: &Workflow,
        given: Vec<Key>,
        progress: &dyn Progress,
    ) -> Result<ResolvedSettings> {
        let files: Result<Vec<_>, _> = match source {
            SettingsSource::Files => self.configs().collect(),
            SettingsSource::Saved(files) => Config::parse_all(files),
            SettingsSource::None => Ok(Vec::new()),
        };
        let (files, name) = (files.map_err(RunError::Settings)?, settings::workflow_name(file));
        let resolved = ResolvedSettings::of(&files, given, &name, workflow, &self.root());
        let resolved = resolved.map_err(RunError::Settings)?;
        resolved.applied.iter().for_each(|setting| progress.note(setting.to_string()));
        Ok(resolved)
    }

    /// There are none if a file has errors.
    pub(super) fn workspace_settings(
        &self,
        files: impl Iterator<Item = Result<Config, Diagnostics>>,
        setup: &Setup,
    ) -> Option<ResolvedSettings> {
        let files = files.map(|file| file.ok()).collect::<Option<Vec<_>>>()?;
        ResolvedSettings::for_workspace(files, &settings::workflow_name(&setup.file), &self.root())
    }

    /// Takes what the settings of a run's checkout say of its workspace by now, unless it was started
    /// without them or they have errors. On a worker, its personal settings beat those that were sent.
    pub(super) fn update_isolation(setup: &mut Setup, progress: &dyn Progress) {
        let read = || {
            let project = Project::at(&setup.checkout).ok()?;
            let Some(remote) = &setup.remote else {
                return project.workspace_settings(project.configs(), setup);
            };
            let own = project.config(&settings::personal(&project.repo().ok()?)).transpose();
            let sent = Config::parse("the run's settings", remote.settings.clone());
            project.workspace_settings(own.into_iter().chain([sent]), setup)
        };
        let Some(now) = setup.isolation.follows_settings.then(read).flatten() else { return };
        let old = &mut setup.isolation;
        if (&now.may_write, &now.pass_env, &now.setup)
            != (&old.may_write, &old.pass_env, &old.setup)
        {
            now.applied.iter().for_each(|setting| progress.note(setting.to_string()));
        }
        (old.may_write, old.pass_env, old.setup) = (now.may_write, now.pass_env, now.setup);
    }
}
