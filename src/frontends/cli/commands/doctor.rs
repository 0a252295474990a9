use console::style;

use super::*;
use crate::host::agents::Agent;
use crate::runtime::runner::{self, Finding};
use crate::runtime::settings::Key;

const NO_AGENT: &str = "none is set; name one with --agent, or save one with `wf init`";

/// Check git, confinement, your agents and the forge
///
/// The agents are those that the flags name, or else all in the settings. It changes nothing, calls
/// no model without --try, and exits with 1 if it finds a problem.
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    agents: Agents,
    /// Also make one small real call of each agent that is ready, and say what it cost
    #[arg(long = "try")]
    tries: bool,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let mut problems = Vec::new();
        let mut named: Vec<String> =
            self.agents.choices().given().map(|(_, text)| text.into()).collect();
        let mut base = session.cwd.clone();
        if named.is_empty() {
            (named, base) = (configured(session, &mut problems), session.root());
        }
        if named.is_empty() {
            problems.push(Finding::new("agent", Err(NO_AGENT.into())));
        }
        named.sort();
        named.dedup();
        let mut agents = Vec::new();
        for text in named {
            match Agent::parse(&text, &base) {
                Ok(agent) => agents.push(agent),
                Err(why) => problems.push(Finding::new(&format!("agent {text}"), Err(why.into()))),
            }
        }
        let mut findings = runner::block_on(runner::diagnose(&session.cwd, &agents))?;
        for agent in agents.iter().filter(|_| self.tries) {
            if findings.iter().any(|it| it.ok && it.is_about(agent)) {
                say(plain(&format!("Calling {agent}.")));
                findings.push(runner::try_agent(session, agent));
            }
        }
        findings.extend(problems);
        let ok = findings.iter().all(|finding| finding.ok);
        if session.json {
            print_json(&json!({ "ok": ok, "findings": findings }));
        } else {
            for Finding { subject, ok, detail } in findings {
                let mark = if ok { style("✓").green() } else { style("✗").red() };
                let text = plain(&format!("{subject}: {detail}")).replace('\n', "\n  ");
                print(format!("{mark} {text}"));
            }
        }
        Ok(Exit::failing_if(!ok))
    }
}

/// Every agent in the settings, as it is written there. An MCP server that is not installed is a problem.
fn configured(session: &Session, problems: &mut Vec<Finding>) -> Vec<String> {
    let mut named = Vec::new();
    for file in session.configs() {
        match file {
            Ok(file) => {
                let is_agent = |key: &Key| {
                    matches!(key, Key::Agent | Key::Role(_) | Key::Tier(_) | Key::Fallback(_))
                };
                let agents = file.settings().filter(|setting| is_agent(&setting.key));
                named.extend(agents.map(|setting| setting.value.clone()));
                for setting in file.settings() {
                    let Key::Mcp(_, name) = &setting.key else { continue };
                    let missing = setting.server(name).ok().and_then(|server| server.check().err());
                    problems.extend(missing.map(|why| Finding::new("settings", Err(why.into()))));
                }
            }
            Err(errors) => {
                let detail = format!("they have errors\n{}", errors.render(false).trim_end());
                problems.push(Finding::new("settings", Err(detail.into())));
            }
        }
    }
    named
}
