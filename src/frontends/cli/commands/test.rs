use indexmap::IndexSet;

use super::*;
use crate::authoring::scenario::{self, Report};
use crate::language::check::Checked;
use crate::language::diagnostic::Diagnostics;

/// Run workflows against scripted results, with no agent, shell or git
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Scenario files, workflow files, or names of bundled workflows [default: the repository's scenario files]
    files: Vec<String>,
    /// Run only the scenarios whose names hold this text
    #[arg(long, value_name = "TEXT", conflicts_with = "require_coverage")]
    only: Option<String>,
    /// Fail unless every route and table row is reached
    #[arg(long)]
    require_coverage: bool,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let mut report = Report::default();
        let (files, mut named) = self.scenario_files(session)?;
        if self.files.is_empty() {
            named = without_scenario_file(session, &mut report)?;
        }
        for file in files {
            scenario::run_file(&file, self.only.as_deref(), &session.cwd, &mut report);
        }
        for workflow in named {
            scenario::run_bases(&workflow, self.only.as_deref(), &session.cwd, &mut report);
        }
        let refused = report.diagnostics.iter().any(Diagnostics::has_errors);
        if report.is_empty() && !refused {
            return Err(Failure::usage(match &self.only {
                Some(text) => format!("no scenario's name holds {text:?}"),
                None => "there are no scenario files; write NAME.test.kdl or NAME.test.yaml beside a workflow".into(),
            }));
        }
        if session.json {
            print_json(&report.to_json());
        } else {
            for found in report.diagnostics.iter().filter(|found| !found.is_empty()) {
                say(found.render(colour_on_stderr()).trim_end());
            }
            if !report.is_empty() {
                print(plain(&report.to_string()));
            }
        }
        let covered = !self.require_coverage || report.is_covered();
        if !covered {
            say("--require-coverage: a route or a table row was not reached");
        }
        Ok(if refused { Exit::Usage } else { Exit::failing_if(!report.passed() || !covered) })
    }

    /// The files to run, and the workflows that were named.
    fn scenario_files(&self, session: &Session) -> Result<(IndexSet<String>, Vec<Checked>)> {
        let (mut files, mut named) = (IndexSet::new(), Vec::new());
        if self.files.is_empty() {
            files.extend(scenario::discover(&session.cwd));
        }
        for name in &self.files {
            if scenario::is_scenario_file(name) {
                files.insert(name.clone());
                continue;
            }
            let workflow = session.workflow(name)?;
            let found = scenario::own_files(&workflow, &session.cwd);
            if found.is_empty() && scenario::of_workflow(&workflow, &session.cwd).is_empty() {
                return Err(Failure::usage(format!(
                    "`{name}` has no scenarios; write NAME.test.kdl or NAME.test.yaml beside it"
                )));
            }
            files.extend(found);
            named.push(workflow);
        }
        Ok((files, named))
    }
}

/// The workflows that can have only inherited scenarios. A broken one of the team's is reported.
fn without_scenario_file(session: &Session, report: &mut Report) -> Result<Vec<Checked>> {
    let (team, mut valid) = (session.team_workflows(), Vec::new());
    for found in validation::whole_repository(session)? {
        match found.checked {
            _ if scenario::file_for(&found.name, &session.cwd).is_some() => {}
            Some(workflow) => valid.push(workflow),
            None if team.iter().any(|(_, file)| *file == found.name) => {
                report.diagnostics.push(found.diagnostics);
            }
            None => {}
        }
    }
    Ok(valid)
}
