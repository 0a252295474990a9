//! The questions of `wf init` in a terminal. Enter always leaves a setting as it is.

use std::io::{self, Write};
use std::path::Path;

use super::hook::Hook;
use crate::frontends::cli::view::{plain, say};
use crate::frontends::cli::{Exit, Failure, Session};
use crate::host::git::Repo;
use crate::language::check::Checked;
use crate::language::spec::Workflow;
use crate::runtime::settings::{self, Config, Key, Setting};
use crate::shared::suggest::suggestion;

pub(in crate::frontends::cli) struct Interview<'a> {
    pub config: &'a Config,
    pub root: &'a Path,
    pub answers: Vec<Setting>,
}

impl Interview<'_> {
    /// `named` is the workflow that a flag has chosen, for which alone the answers then are.
    pub fn run(&mut self, session: &Session, named: Option<&str>) -> Result<(), Failure> {
        let named = named.map(|name| session.workflow(name)).transpose()?;
        say(format!("Settings go to {}. Enter leaves one as it is.\n", self.config.name));
        say(
            "An agent is claude, codex, opencode or gemini as NAME[:MODEL] [FLAG…], cmd:PROGRAM ARG… or replay:FILE. None is started now.",
        );
        let scope = named.as_ref().map(|workflow| settings::workflow_name(&workflow.file));
        self.ask_setting("Agent for every role", scope.as_deref(), Key::Agent, &[])?;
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

    fn ask_workflow(&mut self, workflow: &Checked) -> Result<(), Failure> {
        let name = &settings::workflow_name(&workflow.file);
        for role in settings::roles_of(workflow) {
            let question = format!("Own agent for {role}");
            self.ask_setting(&question, Some(name), Key::Role(role.to_owned()), &[workflow])?;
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
                let question = format!("Value of {input}");
                self.ask_setting(&question, Some(name), Key::Input(input), &[workflow])?;
            } else {
                say(format!(
                    "There is no such input; {}",
                    suggestion(&input, workflow.inputs.keys())
                ));
            }
        }
        Ok(())
    }

    fn ask_setting(
        &mut self,
        question: &str,
        scope: Option<&str>,
        key: Key,
        workflows: &[&Workflow],
    ) -> Result<(), Failure> {
        let all = self.config.settings().chain(&self.answers);
        let current = all.filter(|it| it.workflow.as_deref() == scope && it.key == key).last();
        let question = format!("{question} [{}]", current.map_or("not set", |it| &it.value));
        while let Some(value) = read_line(&question)? {
            let setting = Setting { workflow: scope.map(Into::into), key: key.clone(), value };
            match setting.check(workflows, self.root) {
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
pub(in crate::frontends::cli) fn offer_hook(
    session: &Session,
    repo: &Repo,
    personal: bool,
) -> Result<bool, Failure> {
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

fn confirm(question: &str) -> Result<bool, Failure> {
    loop {
        match read_line(&format!("{question} [y/N]"))?.map(|it| it.to_lowercase()).as_deref() {
            Some("y" | "yes") => return Ok(true),
            Some("n" | "no") | None => return Ok(false),
            _ => say("Type y or n."),
        }
    }
}

/// There is no answer if only Enter was pressed.
fn read_line(question: &str) -> Result<Option<String>, Failure> {
    let _ = write!(io::stderr(), "{}: ", plain(question));
    match io::stdin().lines().next() {
        Some(Ok(line)) => Ok(Some(line.trim().to_owned()).filter(|line| !line.is_empty())),
        _ => Err(Failure {
            exit: Exit::Failure,
            ..Failure::usage("no answer came, so nothing was changed")
        }),
    }
}
