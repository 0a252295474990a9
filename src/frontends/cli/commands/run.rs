use crate::authoring::scenario::DryRun;
use crate::frontends::cli::background::Detach;
use crate::frontends::cli::caps::CapFlags;
use crate::frontends::cli::options::{Agents, Confinement, Listeners, Settings, require};
use crate::frontends::cli::team::{announce, isolation};
use crate::frontends::cli::view::{plain, print, print_json};
use crate::frontends::cli::{Exit, Failure, Session};
use crate::runtime::runner::Launch;
use crate::runtime::settings::ResolvedSettings;
use crate::runtime::store::Isolation;

const EXAMPLES: &str = "Examples:
  wf run NAME --agent claude
  wf run flow.kdl --set 'task=Add a --quiet flag' --agent claude --role critic=codex
  wf run flow.kdl --dry-run";

/// Validate a workflow, then run it in this repository
///
/// Agents and inputs come from the flags, then your personal settings, then .wf/config.kdl. The
/// run says which settings it took.
#[derive(Debug, clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub(in crate::frontends::cli) struct Args {
    /// A .kdl or .yaml file, or the name of a workflow in .wf/workflows or of a bundled one
    file: String,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    agents: Agents,
    #[command(flatten)]
    caps: CapFlags,
    #[command(flatten)]
    listeners: Listeners,
    #[command(flatten)]
    confinement: Confinement,
    /// A name for the run, by default made from the workflow's
    #[arg(long)]
    id: Option<String>,
    /// Show the inputs, the agents and the first prompts, and change nothing
    #[arg(long, conflicts_with = "detach")]
    dry_run: bool,
    /// Leave out the committed and the personal settings
    #[arg(long)]
    no_settings: bool,
    #[command(flatten)]
    pub background: Detach,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Exit, Failure> {
        let workflow = session.workflow(&self.file)?;
        let mut inputs = self.settings.values("input", workflow.inputs.values())?;
        let mut agents = self.agents.bindings(&session.cwd)?;
        let flags = self.agents.given().chain(self.settings.given()).map(|(key, _)| key);
        let flags = flags.chain(self.listeners.given());
        let (flags, caps) = (flags.chain(self.caps.keys()), self.caps.read()?);
        let chosen = match self.no_settings {
            true => ResolvedSettings::default(),
            false => session.settings(&workflow.file, &workflow, flags.collect())?,
        };
        announce(&chosen.applied);
        let isolation = Isolation {
            is_unconfined: self.confinement.unconfined,
            follows_settings: !self.no_settings,
            ..isolation(&chosen)
        };
        inputs.extend(chosen.inputs);
        agents.by_role.extend(chosen.roles);
        agents.fallbacks.extend(chosen.fallbacks);
        agents.all = agents.all.or(chosen.agent);
        require(workflow.inputs.values(), &inputs)?;
        let listeners = self.listeners.with(chosen.listeners, &session.cwd)?;
        let launch = Launch {
            workflow,
            started_in: session.cwd.clone(),
            repo: session.repo()?,
            inputs,
            agents,
            listeners,
            caps: [chosen.caps, caps].concat(),
            isolation,
            id: self.id,
            settings: chosen.applied,
        };
        if !self.dry_run {
            return session.start(launch);
        }
        let dry_run = DryRun::of(launch)?;
        if session.json {
            print_json(&dry_run);
        } else {
            print(plain(&dry_run.to_string()));
        }
        Ok(if dry_run.fails { Exit::Failure } else { Exit::Success })
    }
}
