use super::*;
use crate::frontends::cli::dry_run::DryRun;
use crate::runtime::runner::Launch;
use crate::runtime::{IssueChoice, Request, SettingsSource, Start};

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
pub(crate) struct Args {
    /// A .kdl or .yaml file, or the name of a workflow in .wf/workflows or of a bundled one
    file: String,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    agents: Agents,
    #[command(flatten)]
    caps: CapFlags,
    /// Run this when the run waits, stops or ends, with JSON on its standard input
    #[arg(long, value_name = "COMMAND")]
    notify: Option<String>,
    /// POST JSON to this address when the run waits, stops or ends
    #[arg(long, value_name = "URL")]
    webhook: Option<String>,
    #[command(flatten)]
    confinement: Confinement,
    /// The issue in your tracker that the run is for, and that its pull request closes
    #[arg(long, value_name = "ID")]
    issue: Option<String>,
    /// A name for the run, by default made from the workflow's
    #[arg(long)]
    id: Option<String>,
    /// Have a `wf worker` carry it out, from the commit that you have checked out
    #[arg(long)]
    remote: bool,
    /// Show the inputs, the agents and the first prompts, and change nothing
    #[arg(long, conflicts_with = "detach")]
    dry_run: bool,
    /// Leave out the committed and the personal settings
    #[arg(long)]
    no_settings: bool,
    #[command(flatten)]
    background: Detach,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let start = Start {
            workflow: self.file,
            id: self.id,
            inputs: self.settings.set,
            agents: self.agents.choices(),
            caps: self.caps.choices(),
            notify: self.notify,
            webhook: self.webhook,
            is_unconfined: self.confinement.unconfined,
            is_remote: self.remote,
            settings: if self.no_settings { SettingsSource::None } else { SettingsSource::Files },
            issue: self.issue.map(IssueChoice::Named),
        };
        if !self.dry_run {
            return session.carry_out(Request::Start(start), self.background.detach);
        }
        let dry_run = DryRun::of(Launch::new(session, start, &TerminalProgress::plain())?)?;
        session.print(&dry_run, plain(&dry_run.to_string()));
        Ok(Exit::failing_if(dry_run.fails))
    }
}
