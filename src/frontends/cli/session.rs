//! What the commands have in common: where they work, and how they see a run through.

use std::ffi::OsString;
use std::fmt::Display;
use std::ops::Deref;
use std::path::PathBuf;
use std::process::Stdio;

use serde::Serialize;

use super::exit::{Exit, Failure};
use super::view::{self, TerminalProgress, colour_on_stderr, print, print_json, say};
use super::{GlobalFlags, Result};
use crate::language::check::Checked;
use crate::language::spec::{normalize_path, split_prefix};
use crate::runtime::background::{self, SubmitError};
use crate::runtime::runner::Stop;
use crate::runtime::store::{Run, Status};
use crate::runtime::{CapChoices, Project, Request};
use crate::shared::shell::quote_path;

pub(super) struct Session {
    project: Project,
    pub json: bool,
    /// How a printed command starts, so that it works as typed from where the person is.
    pub program: String,
    /// This is the `wf` that was left to itself.
    pub is_detached: bool,
    /// What such a `wf` is to be given.
    flags: Vec<OsString>,
}

impl Session {
    pub fn new(GlobalFlags { directory, json, verbose }: &GlobalFlags) -> Result<Self> {
        let project = Project::at(directory.as_deref().unwrap_or(".".as_ref()))?;
        let (mut program, mut flags) = ("wf".to_owned(), Vec::new());
        if directory.is_some() {
            program += &format!(" -C {}", quote_path(&project.cwd));
            flags.extend(["-C".into(), project.cwd.clone().into()]);
        }
        flags.extend(verbose.then(|| "-v".into()));
        Ok(Self { project, json: *json, program, is_detached: false, flags })
    }

    /// A command's result, in the form that was asked for.
    pub fn print(&self, json: &impl Serialize, text: impl Display) {
        if self.json { print_json(json) } else { print(text) }
    }

    pub fn print_if_json(&self, json: &impl Serialize) {
        self.json.then(|| print_json(json));
    }

    /// Without `.` and `..`. The file need not exist.
    pub fn absolute(&self, name: &str) -> PathBuf {
        normalize_path(&self.cwd.join(name).to_string_lossy()).into()
    }

    /// A file outside the work tree keeps its whole path, and a bundled or fetched one its name.
    pub fn name_from_root(&self, name: &str) -> String {
        if !split_prefix(name).0.is_empty() {
            return name.to_owned();
        }
        let path = self.absolute(name);
        path.strip_prefix(self.root()).unwrap_or(&path).to_string_lossy().into_owned()
    }

    pub fn open_run(&self, id: Option<&str>) -> Result<Run> {
        Ok(self.project.open_run(id, &TerminalProgress::plain())?)
    }

    pub fn locate(&self, name: &str) -> Result<String> {
        Ok(self.project.locate(name, &TerminalProgress::plain())?)
    }

    pub fn workflow(&self, name: &str) -> Result<Checked> {
        Ok(self.project.workflow(name, &TerminalProgress::plain())?)
    }

    pub fn carry_out(&self, request: Request, in_background: bool) -> Result<Exit> {
        if in_background {
            return self.submit(&request);
        }
        let progress =
            if self.is_detached { TerminalProgress::detached() } else { TerminalProgress::new() };
        let stop = request.carry_out(self, &progress);
        drop(progress);
        self.finish(stop?)
    }

    /// If the run does not go on, the other `wf` has said why.
    fn submit(&self, request: &Request) -> Result<Exit> {
        let run = match background::submit(request, &self.cwd, &self.flags, Stdio::inherit()) {
            Ok(run) => run,
            Err(SubmitError::Refused(refusal)) => {
                self.print_if_json(&refusal);
                return Ok(Exit::Usage);
            }
            Err(error) => return Err(Failure::usage(error.to_string())),
        };
        if run.status != Status::Running {
            self.print_if_json(&self.open_run(Some(&run.id))?.summary()?);
            return Ok(run.status.into());
        }
        self.print(&run, &run.id);
        let next = format!("{} log {} --follow", self.program, run.id);
        say(format!("The run `{}` goes on in the background. To watch it:\n  {next}", run.id));
        Ok(Exit::Success)
    }

    /// Asks each question in place while there is a terminal. The run is parked meanwhile, so an
    /// answer from elsewhere works too, and leaving loses nothing.
    pub fn finish(&self, mut stop: Stop) -> Result<Exit> {
        let mut passed_over = Vec::new();
        let can_ask = !self.is_detached && view::can_ask();
        while can_ask
            && let questions = &stop.summary.run_status.questions
            && let Some(question) = questions.iter().find(|open| !passed_over.contains(&open.task))
        {
            if let Some(place) = stop.summary.work_location() {
                say(format!("\n{}", view::plain(&place)));
            }
            let answer = match view::ask(question, questions) {
                Ok(answer) => answer,
                Err(left) => {
                    passed_over.push(question.task);
                    if left == view::Unanswered::ForLater {
                        continue;
                    }
                    stop.by_ctrl_c = left == view::Unanswered::CtrlC;
                    break;
                }
            };
            let request =
                Request::Answer { id: stop.summary.id, answer, caps: CapChoices::default() };
            stop = request.carry_out(self, &TerminalProgress::new())?;
        }
        let report = view::report(&stop.summary, &self.program, &passed_over, colour_on_stderr());
        say(format!("\n{report}"));
        self.print_if_json(&stop.summary);
        Ok(if stop.by_ctrl_c { Exit::CtrlC } else { stop.summary.run_status.status.into() })
    }
}

impl Deref for Session {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}
