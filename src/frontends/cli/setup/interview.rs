//! The questions of `wf init` in a terminal. Enter always leaves a setting as it is.

use std::io::{self, Write};
use std::path::Path;

use super::hook::Hook;
use crate::frontends::cli::view::{plain, say};
use crate::frontends::cli::{Failure, Result, Session};
use crate::language::check::Checked;
use crate::runtime::settings::{self, Config, Key, Setting};
use crate::shared::suggest::suggestion;

pub(in crate::frontends::cli) struct Interview<'a> {
    pub config: &'a Config,
    pub root: &'a Path,
    pub answers: Vec<Setting>,
}

impl Interview<'_> {
    /// `named` is the workflow that a flag has chosen, for which alone the answers then are.
    pub fn run(&mut self, session: &Session, named: Option<&str>) -> Result<()> {
        let named = named.map(|name| session.workflow(name)).transpose()?;
        say(format!("Settings go to {}. Enter leaves one as it is.\n", self.config.name));
        say(
            "An agent is claude, codex, opencode or gemini as NAME[:MODEL] [FLAG…], acp:PROGRAM ARG…, cmd:PROGRAM ARG… or replay:FILE. None is started now.",
        );
        self.ask("Agent for every role", named.as_ref(), Key::Agent)?;
        if let Some(workflow) = named {
            return self.ask_workflow(&workflow);
        }
        let names = Vec::from_iter(session.workflow_names()).join(", ");
        say(format!("\nWorkflows: {}", plain(&names)));
        while let Some(name) = read_line("Workflow whose roles and inputs to set (Enter to go on)")?
        {
            match session.workflow(&name) {
                Ok(workflow) => self.ask_workflow(&workflow)?,
                Err(failure) => drop(failure.report(false)),
            }
        }
        Ok(())
    }

    fn ask_workflow(&mut self, workflow: &Checked) -> Result<()> {
        for tier in settings::tiers_of(workflow) {
            self.ask(
                &format!("Agent for the tier {tier}"),
                Some(workflow),
                Key::Tier(tier.into()),
            )?;
        }
        for role in settings::roles_of(workflow) {
            self.ask(&format!("Own agent for {role}"), Some(workflow), Key::Role(role.into()))?;
        }
        if workflow.inputs.is_empty() {
            return Ok(());
        }
        say("\nInputs:");
        for (name, input) in &workflow.inputs {
            let doc = input.doc.as_deref().unwrap_or_default();
            say(plain(&format!("  {name} <{}>  {doc}", input.ty)).trim_end());
        }
        while let Some(input) = read_line("Input to set (Enter to go on)")? {
            if workflow.inputs.contains_key(&input) {
                self.ask(&format!("Value of {input}"), Some(workflow), Key::Input(input))?;
            } else {
                let advice = suggestion(&input, workflow.inputs.keys());
                say(format!("There is no such input; {advice}"));
            }
        }
        Ok(())
    }

    fn ask(&mut self, question: &str, workflow: Option<&Checked>, key: Key) -> Result<()> {
        let scope = workflow.map(|workflow| settings::workflow_name(&workflow.file));
        let all = self.config.settings().chain(&self.answers);
        let current = all.filter(|it| it.workflow == scope && it.key == key).last();
        let question = format!("{question} [{}]", current.map_or("not set", |it| &it.value));
        while let Some(value) = read_line(&question)? {
            let setting = Setting { workflow: scope.clone(), key: key.clone(), value };
            match setting.check(workflow.map(|it| &**it).as_slice(), self.root) {
                Ok(()) => {
                    self.answers.push(setting);
                    break;
                }
                Err(mismatch) => say(plain(&mismatch.message)),
            }
        }
        Ok(())
    }
}

/// Asks only where the hook is missing and can be added, so that a refusal costs no answers.
pub(in crate::frontends::cli) fn offer_hook(session: &Session, personal: bool) -> Result<bool> {
    let repo = &session.repo()?;
    let write = match Hook::find(repo, personal) {
        Ok(hook) if hook.is_installed() => return Ok(false),
        hook => hook.and_then(|hook| hook.prepare(session, repo)),
    };
    match write {
        Ok(_) => confirm("Run `wf validate` before each commit?"),
        Err(refusal) => {
            say(plain(&refusal.message));
            Ok(false)
        }
    }
}

fn confirm(question: &str) -> Result<bool> {
    loop {
        match read_line(&format!("{question} [y/N]"))?.map(|it| it.to_lowercase()).as_deref() {
            Some("y" | "yes") => return Ok(true),
            Some("n" | "no") | None => return Ok(false),
            _ => say("Type y or n."),
        }
    }
}

/// There is no answer if only Enter was pressed.
fn read_line(question: &str) -> Result<Option<String>> {
    let _ = write!(io::stderr(), "{}: ", plain(question));
    match io::stdin().lines().next() {
        Some(Ok(line)) => Ok(Some(line.trim().to_owned()).filter(|line| !line.is_empty())),
        _ => Err(Failure::failed("no answer came, so nothing was changed")),
    }
}
