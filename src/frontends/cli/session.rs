//! What the commands have in common: where they work, and how they see a run through.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::PathBuf;

use super::background::Detached;
use super::exit::{Exit, Failure};
use super::view::{self, TerminalProgress, colour_on_stderr, print_json, say};
use crate::host::git::Repo;
use crate::host::workspace::Workspace;
use crate::language::bundled;
use crate::language::check::{self, Checked};
use crate::language::spec::Files;
use crate::runtime::runner::{self, Launch, Progress, Resume, Stop};
use crate::runtime::store::{Run, Store};

pub(super) struct Session {
    pub cwd: PathBuf,
    pub json: bool,
    /// How a printed command starts, so that it works as typed from where the person is.
    pub program: String,
    /// This is the `wf` that `--detach` has left to itself.
    pub is_detached: bool,
    repo: OnceCell<Repo>,
}

impl Session {
    pub fn new(directory: Option<PathBuf>, json: bool) -> Result<Self, Failure> {
        let given = directory.as_deref().unwrap_or(".".as_ref());
        let cwd = given.canonicalize().map_err(|error| {
            Failure::usage(format!("cannot work in {}: {error}", given.display()))
        })?;
        let program = if directory.is_some() {
            format!("wf -C {}", crate::shared::shell::quote_path(&cwd))
        } else {
            "wf".into()
        };
        Ok(Self { cwd, json, program, is_detached: false, repo: OnceCell::new() })
    }

    pub fn repo(&self) -> Result<Repo, Failure> {
        if let Some(repo) = self.repo.get() {
            return Ok(repo.clone());
        }
        let repo = Repo::discover(&self.cwd)?;
        Ok(self.repo.get_or_init(|| repo).clone())
    }

    pub fn store(&self) -> Result<Store, Failure> {
        let repo = self.repo()?;
        Ok(Store::new(Workspace::store_of(repo.root()).as_deref().unwrap_or(repo.common_dir())))
    }

    pub fn open_run(&self, id: Option<&str>) -> Result<Run, Failure> {
        Ok(self.store()?.open(id)?)
    }

    /// The bare names that mean a workflow here.
    pub fn workflow_names(&self) -> BTreeSet<String> {
        let team = self.team_workflows().into_iter().map(|(name, _)| name);
        team.chain(bundled::workflow_names().map(Into::into)).collect()
    }

    /// The file that `name` means: itself if it exists, else the team's workflow of that name, else
    /// the bundled one.
    pub fn locate(&self, name: &str) -> Result<String, Failure> {
        if self.cwd.join(name).is_file() {
            return Ok(name.to_owned());
        }
        if let Some(file) = self.team_workflow(name)? {
            say(view::plain(&format!("`{name}` is this repository's {file}.")));
            return Ok(file);
        }
        bundled::workflow(name).ok_or_else(|| {
            let path = self.cwd.join(name);
            let neighbours = path
                .parent()
                .and_then(|folder| folder.read_dir().ok())
                .into_iter()
                .flatten()
                .flatten();
            let known = neighbours
                .filter_map(|entry| entry.file_name().into_string().ok())
                .chain(self.workflow_names());
            let advice = match crate::shared::suggest::nearest(
                name.rsplit('/').next().unwrap_or(name),
                known,
            ) {
                Some(near) if !path.exists() => format!("did you mean `{near}`?"),
                _ => format!(
                    "name a .kdl or .yaml file, or one of these workflows: {}",
                    crate::shared::suggest::one_of(self.workflow_names())
                ),
            };
            Failure::usage(format!("there is no workflow `{name}`; {advice}"))
        })
    }

    /// A workflow that is fit to run. Its warnings are shown.
    pub fn workflow(&self, name: &str) -> Result<Checked, Failure> {
        let (checked, diagnostics) = check::check(&self.locate(name)?, Files::Disk(&self.cwd));
        let Some(checked) = checked else { return Err(diagnostics.into()) };
        if !diagnostics.is_empty() {
            say(diagnostics.render(colour_on_stderr()).trim_end());
        }
        Ok(checked)
    }

    fn progress(&self) -> Box<dyn Progress> {
        match self.is_detached {
            true => Box::new(Detached(TerminalProgress::plain())),
            false => Box::new(TerminalProgress::new()),
        }
    }

    pub fn start(&self, launch: Launch) -> Result<Exit, Failure> {
        let stop = runner::block_on(runner::start(launch, &*self.progress()))?;
        self.see_through(stop)
    }

    pub fn resume(&self, run: &Run, mut how: Resume) -> Result<Exit, Failure> {
        how.settings = self.isolation_now(run);
        let stop = runner::block_on(runner::resume(run, how, &*self.progress()))?;
        self.see_through(stop)
    }

    /// Asks each question in place while there is a terminal. The run is parked meanwhile, so an
    /// answer from elsewhere works too, and leaving loses nothing.
    fn see_through(&self, mut stop: Stop) -> Result<Exit, Failure> {
        let mut shown = false;
        while let Some(question) = stop
            .summary
            .run_status
            .question
            .as_ref()
            .filter(|_| !self.is_detached && view::can_ask())
        {
            stop.summary
                .work_location()
                .into_iter()
                .for_each(|place| say(format!("\n{}", view::plain(&place))));
            let answer = match view::ask(question) {
                Ok(answer) => answer,
                Err(left) => {
                    (shown, stop.by_ctrl_c) = (true, left == view::Unanswered::CtrlC);
                    break;
                }
            };
            let run = self.open_run(Some(&stop.summary.id))?;
            stop = runner::block_on(runner::resume(
                &run,
                Resume {
                    answer: Some(answer),
                    settings: self.isolation_now(&run),
                    ..Resume::default()
                },
                &TerminalProgress::new(),
            ))?;
        }
        say(format!(
            "\n{}",
            view::report(&stop.summary, &self.program, !shown, colour_on_stderr())
        ));
        if self.json {
            print_json(&stop.summary);
        }
        Ok(if stop.by_ctrl_c { Exit::CtrlC } else { stop.summary.run_status.status.into() })
    }
}
