use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Deserialize;

use super::*;
use crate::frontends::cli::watch_demo;
use crate::host::agents::Agent;
use crate::host::git::Repo;
use crate::host::tracker::Local;
use crate::language::bundled;
use crate::runtime::runner::Launch;
use crate::runtime::settings::{self, Setting};
use crate::runtime::{RunError, SettingsSource, Start};
use crate::shared::shell::quote_path;
use crate::shared::suggest::suggestion;

const DEMOS: &str = "fixtures/demos";

/// Run a bundled workflow on a small sample project, with no account needed
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[arg(help = choices())]
    name: Option<String>,
    /// An empty or new folder for the project, by default a temporary one
    #[arg(long)]
    dir: Option<PathBuf>,
    #[command(flatten)]
    agents: Agents,
    #[command(flatten)]
    confinement: Confinement,
}

/// A demo's `demo.json`.
#[derive(Deserialize)]
struct Demo {
    #[serde(default)]
    default: bool,
    about: String,
    /// Without one, `wf watch` serves the demo's `issues` with its `settings.kdl`.
    workflow: Option<String>,
    replay: String,
    #[serde(default)]
    set: BTreeMap<String, String>,
    /// Whether the project gets a bare remote.
    #[serde(default)]
    origin: bool,
    #[serde(default)]
    git_config: BTreeMap<String, String>,
    /// By issue.
    #[serde(default)]
    answers: BTreeMap<String, String>,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let (name, demo) = find(self.name.as_deref())?;
        let mut choices = self.agents.choices();
        let mut agents = choices.parse(&session.cwd)?;

        let dir = self.folder(session)?;
        unpack(&format!("{DEMOS}/{name}/project"), &dir)?;
        let repo = Repo::init(&dir, "Start the sample project")?;
        if demo.origin {
            repo.add_bare_origin()?;
        }
        demo.git_config.iter().try_for_each(|(key, value)| repo.configure(key, value))?;
        say(format!("{}\nThe project is in {}.", demo.about, dir.display()));
        if agents.all.is_none() {
            let scripts = repo.git_dir().join("wf/demo");
            unpack(&format!("{DEMOS}/{name}"), &scripts)?;
            agents.all = Some(Agent::parse(&format!("replay:{}", demo.replay), &scripts)?);
            choices.all = Some(format!("replay:.git/wf/demo/{}", demo.replay));
            say(
                "The agents are replayed from a script. Git, the tests, the gates and the commits are real.",
            );
            say("To have a real agent do the same task, add `--agent claude`.");
        }
        say("");
        let flags = GlobalFlags { directory: Some(dir), json: session.json, verbose: false };
        let inside = Session::new(&flags)?;
        let Some(workflow) = demo.workflow else {
            unpack(&format!("{DEMOS}/{name}/issues"), &Local::of(&repo).folder)?;
            let line = |(key, agent): (_, &str)| {
                format!("{}\n", Setting { workflow: None, key, value: agent.into() })
            };
            let mut text: String = choices.given().map(line).collect();
            text.extend(bundled::read(&format!("{DEMOS}/{name}/settings.kdl")));
            fs::write(settings::personal(&repo), text).map_err(RunError::System)?;
            return watch_demo::play(&inside, demo.answers, self.confinement.unconfined);
        };
        let start = Start {
            workflow: format!("{}{workflow}", bundled::PREFIX),
            inputs: demo.set.into_iter().collect(),
            is_unconfined: self.confinement.unconfined,
            settings: SettingsSource::None,
            ..Start::default()
        };
        let mut launch = Launch::new(&inside, start, &TerminalProgress::plain())?;
        launch.agents = agents;
        let stop = launch.start(&TerminalProgress::new())?;
        inside.finish(stop)
    }

    fn folder(&self, session: &Session) -> Result<PathBuf> {
        let made = match &self.dir {
            Some(dir) => {
                let path = session.cwd.join(dir);
                if path.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
                    let (dir, advice) = (quote_path(dir), "give --dir a new or empty folder");
                    return Err(Failure::usage(format!("{dir} is not empty; {advice}")));
                }
                fs::create_dir_all(&path).map(|()| path)
            }
            None => tempfile::Builder::new().prefix("wf-demo-").tempdir().map(|it| it.keep()),
        };
        made.and_then(fs::canonicalize).map_err(|error| {
            Failure::usage(format!(
                "cannot make a folder for the demo: {error}; choose one with --dir"
            ))
        })
    }
}

fn demos() -> impl Iterator<Item = (&'static str, Demo)> {
    bundled::under(DEMOS).filter_map(|(path, text)| {
        Some((path.strip_suffix("/demo.json")?, serde_json::from_str(text).ok()?))
    })
}

fn choices() -> String {
    let named = |(name, demo): (&str, Demo)| {
        if demo.default { format!("{name} (the default)") } else { name.to_owned() }
    };
    format!("What to show: {}", demos().map(named).collect::<Vec<_>>().join(", "))
}

fn find(wanted: Option<&str>) -> Result<(&'static str, Demo)> {
    let found = demos().find(|(name, demo)| wanted.map_or(demo.default, |wanted| wanted == *name));
    found.ok_or_else(|| {
        let wanted = wanted.unwrap_or_default();
        let advice = suggestion(wanted, demos().map(|(name, _)| name));
        Failure::usage(format!("there is no demo `{wanted}`; {advice}"))
    })
}

fn unpack(folder: &str, to: &Path) -> Result<()> {
    let write = |(name, text): (&str, &str)| -> io::Result<()> {
        let path = to.join(name);
        fs::create_dir_all(path.parent().unwrap_or(to))?;
        fs::write(path, text)
    };
    bundled::under(folder)
        .try_for_each(write)
        .map_err(|error| Failure::usage(format!("cannot write in {}: {error}", to.display())))
}
