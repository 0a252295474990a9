use std::path::Path;

use super::*;
use crate::frontends::cli::setup::PendingWrite;
use crate::frontends::cli::setup::hook::Hook;
use crate::frontends::cli::setup::interview::{Interview, offer_hook};
use crate::frontends::discovery::RunnableWorkflows;
use crate::language::diagnostic::Diagnostics;
use crate::language::spec::{Files, Workflow};
use crate::runtime::settings::{self, Config, Key, Setting, WorkflowCatalog};

const NEW_FILE: &str = r#"// Settings for wf. Flags beat personal settings, which beat the team's. For example:
//
//     agent "claude"
//     workflow "NAME" {
//         role "ROLE" agent="claude:opus"
//         set "test_command" "make test"
//     }

"#;

const EXAMPLES: &str = "Examples:
  wf init
  wf init --agent claude --hook
  wf init --workflow NAME --set 'test_command=make test' --role ROLE=claude:opus
  wf init --personal --agent claude:sonnet";

/// Set this repository up: agents, input values and the pre-commit hook
///
/// In a terminal it asks, unless a flag gives a setting or the hook. It changes only what you
/// name, and keeps comments. It never picks an agent, and starts none.
#[derive(Debug, clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    agents: Agents,
    #[command(flatten)]
    settings: Settings,
    /// Make the settings for this workflow alone
    #[arg(long, value_name = "NAME")]
    workflow: Option<String>,
    /// Write your own settings, which stay in the git folder, rather than .wf/config.kdl
    #[arg(long)]
    personal: bool,
    /// Run `wf validate` before each commit
    #[arg(long)]
    hook: bool,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        person_only("change the settings")?;
        let repo = session.repo()?;
        let root = repo.root();
        let path =
            if self.personal { settings::personal(&repo) } else { root.join(settings::COMMITTED) };
        let saved = session.config(&path).map_err(bad_settings)?;
        let mut config = match saved.clone() {
            Some(config) => config,
            None => Config::parse(&session.shown(&path), NEW_FILE.into()).map_err(bad_settings)?,
        };

        let (mut settings, mut wants_hook) = (self.given_settings(session, root)?, self.hook);
        let is_idle = settings.is_empty() && !wants_hook;
        if is_idle && view::can_ask() {
            let mut interview = Interview { config: &config, root, answers: Vec::new() };
            interview.run(session, self.workflow.as_deref())?;
            settings = interview.answers;
            wants_hook = offer_hook(session, self.personal)?;
        }

        for setting in &settings {
            let refusal =
                format!("found no place in {} for `{setting}`; add it yourself", config.name);
            config = config.with(setting).ok_or(Failure::usage(refusal))?;
        }
        let hook = wants_hook.then(|| Hook::find(&repo, self.personal)).transpose()?;
        let missing = hook.as_ref().filter(|hook| !hook.is_installed());
        let hook_write = missing.map(|hook| hook.prepare(session, &repo)).transpose()?;
        let is_changed = saved.is_none_or(|saved| saved.text != config.text);
        let write =
            is_changed.then(|| PendingWrite { path, text: config.text.clone(), mode: 0o666 });
        let writes: Vec<PendingWrite> = write.into_iter().chain(hook_write).collect();
        writes.iter().try_for_each(PendingWrite::save)?;

        let written: Vec<String> = writes.iter().map(|write| session.shown(&write.path)).collect();
        self.report(&config, &written, missing.is_some_and(Hook::is_pre_commit_config));
        if is_idle && !view::can_ask() {
            say("There is no terminal to ask in, so give settings as flags: see `wf init --help`.");
        }
        session.print_if_json(&json!({ "settings": config.name, "written": written }));
        Ok(Exit::Success)
    }

    /// The settings that the flags give, once each is known to fit.
    fn given_settings(&self, session: &Session, root: &Path) -> Result<Vec<Setting>> {
        let agents = self.agents.choices();
        let given: Vec<_> = agents.given().chain(self.settings.given()).collect();
        if given.is_empty() {
            return Ok(Vec::new());
        }
        let named = self.workflow.as_ref().map(|name| session.workflow(name)).transpose()?;
        let scope = named.as_ref().map(|workflow| settings::workflow_name(&workflow.file));
        let runnable = RunnableWorkflows::find(session, Files::Disk(&session.cwd))?;
        let refusal = "a workflow has errors; see `wf validate`, or name one with --workflow";
        let checked = given.into_iter().map(|(key, value)| {
            let workflows: Vec<&Workflow> = match (&named, &key) {
                (Some(workflow), _) => vec![workflow],
                (None, Key::Agent) => Vec::new(),
                (None, _) => runnable.load(None).ok_or(Failure::usage(refusal))?,
            };
            let setting = Setting { workflow: scope.clone(), key, value: value.to_owned() };
            setting.check(&workflows, root).map_err(|mismatch| Failure::usage(mismatch.message))?;
            Ok(setting)
        });
        checked.collect()
    }

    fn report(&self, config: &Config, written: &[String], needs_install: bool) {
        if written.is_empty() {
            say("Nothing needed changing.");
        }
        written.iter().for_each(|file| say(plain(&format!("Wrote {file}."))));
        for setting in config.settings() {
            let scope = setting.workflow.as_deref().unwrap_or("every workflow");
            say(plain(&format!("  for {scope}: {setting}")));
        }
        if !self.personal && written.contains(&config.name) {
            say("Commit the settings to share them.");
        }
        if needs_install {
            say("The hook runs in each clone where `pre-commit install` has been run.");
        }
    }
}

fn bad_settings(diagnostics: Diagnostics) -> Failure {
    Failure::usage("the settings have errors; mend them first").with(diagnostics)
}
