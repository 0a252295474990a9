//! What a person can ask of a run. The command line, the web page and MCP all say it in these terms.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::remote::{Client, Order};
use super::runner::{self, Bindings, Launch, Resumption, Stop, block_on};
use super::settings::Key;
use super::store::{Run, is_inside_step};
use super::{Progress, Project, Result, RunError, RunIssue};
use crate::engine::brief::{Brief, Update};
use crate::engine::spending::{Cap, Measure};
use crate::host::agents::Agent;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Request {
    Start(Start),
    Resume(Resume),
    /// Answers one of the run's open questions, and carries it on.
    Answer {
        id: String,
        answer: Answer,
        caps: CapChoices,
    },
    /// Of the latest run, if it names none.
    Cancel {
        id: Option<String>,
    },
}

/// Values are text, as a person types them. They beat the settings.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Start {
    /// A file, or the name of a team's workflow or a bundled one.
    pub workflow: String,
    pub id: Option<String>,
    pub inputs: Vec<(String, String)>,
    pub agents: AgentChoices,
    pub caps: CapChoices,
    pub notify: Option<String>,
    pub webhook: Option<String>,
    pub is_unconfined: bool,
    pub is_remote: bool,
    pub settings: SettingsSource,
    pub issue: Option<IssueChoice>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) enum SettingsSource {
    #[default]
    Files,
    /// The name and the text of each file as it once was, strongest first.
    Saved(Vec<(String, String)>),
    None,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum IssueChoice {
    /// By its id. It is read when the run starts.
    Named(String),
    Read(Box<RunIssue>),
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Resume {
    /// By default, the latest run.
    pub id: Option<String>,
    /// Go on with the spec as it is now, not as the run pinned it.
    pub reload: bool,
    pub agents: AgentChoices,
    pub caps: CapChoices,
    pub is_unconfined: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Answer {
    pub choice: String,
    pub text: String,
    /// The question that the person saw, if they said which.
    pub question: Option<String>,
    /// What they take it to be about, if they said.
    pub about: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct AgentChoices {
    pub all: Option<String>,
    /// These three are pairs of a name and its agent.
    pub roles: Vec<(String, String)>,
    pub tiers: Vec<(String, String)>,
    pub fallbacks: Vec<(String, String)>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct CapChoices(pub Vec<(Measure, String)>);

impl Request {
    /// Returns when the run has stopped. [`background::submit`](super::background::submit) does not wait.
    pub fn carry_out(self, project: &Project, progress: &dyn Progress) -> Result<Stop> {
        let id = match &self {
            Request::Start(start) => {
                return Launch::new(project, start.clone(), progress)?.start(progress);
            }
            Request::Resume(resume) => {
                let privileges = [
                    (resume.reload, "change a run's workflow"),
                    (!resume.caps.0.is_empty(), "change a run's caps"),
                    (resume.is_unconfined, "lift a run's confinement"),
                ];
                privileges.iter().filter(|it| it.0).try_for_each(|it| person_only(it.1))?;
                resume.id.as_deref()
            }
            Request::Answer { id, .. } => person_only("answer a question").map(|()| Some(&**id))?,
            Request::Cancel { id } => person_only("cancel a run").map(|()| id.as_deref())?,
        };
        let run = &project.open_run(id, progress)?;
        if run.folder().is_mirror() {
            return Client::new(project, progress)?.carry_out(project, run, self);
        }
        let Some((request, answer)) = self.into_resumption() else {
            return runner::cancel(run, progress);
        };
        let (cwd, unsaved) = (&project.cwd, Vec::new());
        let resumption = Resumption { run, journal: run, cwd, request, answer, unsaved, progress };
        block_on(resumption.carry_on(async |driver| driver.drive().await))
    }

    /// If it sets a stopped run going.
    pub(super) fn into_resumption(self) -> Option<(Resume, Option<Answer>)> {
        match self {
            Request::Resume(resume) => Some((resume, None)),
            Request::Answer { answer, caps, .. } => {
                Some((Resume { caps, ..Resume::default() }, Some(answer)))
            }
            Request::Start(_) | Request::Cancel { .. } => None,
        }
    }

    /// Refuses what a remote run's worker would, so that the person hears of it at once. An answer
    /// is tied to its question, since another may be open by the time that it arrives.
    pub(super) fn settled_for(mut self, run: &Run) -> Result<Self> {
        let Some((resume, _)) = self.clone().into_resumption() else { return Ok(self) };
        resume.caps.parse()?;
        run.learn_secrets()?;
        runner::refuse_secrets(resume.agents.given().map(|(_, agent)| agent))?;
        if let Request::Answer { answer, .. } = &mut self {
            let run_status = run.status()?;
            let (task, _) = runner::reply_to_question(run, &run_status, answer.clone())?;
            answer.question =
                run_status.questions.into_iter().find(|it| it.task == task).map(|it| it.id);
        }
        Ok(self)
    }
}

impl Resume {
    pub(super) fn changes_nothing(&self) -> bool {
        self.agents.given().next().is_none() && self.caps.0.is_empty() && !self.is_unconfined
    }
}

impl Project {
    /// Gives the comment's number, unless it still waits for a remote run's worker.
    pub fn comment(
        &self,
        run: &Run,
        text: &str,
        progress: &dyn Progress,
    ) -> Result<Option<String>> {
        if !run.folder().is_mirror() {
            return Ok(Some(run.add_comment(text)?.to_string()));
        }
        run.check_comment(text)?;
        Client::new(self, progress)?.tell(run, Order::Comment(text.into()))
    }

    /// The person's edit, if the brief is still as they expect. Says whether it was.
    pub fn edit_brief(
        &self,
        run: &Run,
        update: &Update,
        expects: impl Fn(&Brief) -> bool,
        progress: &dyn Progress,
    ) -> Result<bool> {
        if !run.folder().is_mirror() {
            return Ok(run.edit_brief(update, expects)?);
        }
        run.refuse_if_ended("its brief was not changed")?;
        let tell = || Client::new(self, progress)?.tell(run, Order::Brief(update.fields.clone()));
        Ok(expects(&run.brief()?).then(tell).transpose()?.is_some())
    }
}

/// Refuses what a step must not do in the person's place.
pub(crate) fn person_only(action: &str) -> Result<()> {
    match is_inside_step() {
        true => Err(RunError::Usage(format!(
            "only the person may {action}, and this call comes from inside a step of a run"
        ))),
        false => Ok(()),
    }
}

impl AgentChoices {
    /// Each agent, with the setting that it stands for.
    pub fn given(&self) -> impl Iterator<Item = (Key, &str)> {
        let all = self.all.iter().map(|agent| (Key::Agent, agent));
        let roles = self.roles.iter().map(|(role, agent)| (Key::Role(role.clone()), agent));
        let tiers = self.tiers.iter().map(|(tier, agent)| (Key::Tier(tier.clone()), agent));
        let fallbacks = self.fallbacks.iter().map(|(role, it)| (Key::Fallback(role.clone()), it));
        all.chain(roles).chain(tiers).chain(fallbacks).map(|(key, agent)| (key, agent.as_str()))
    }

    /// Paths in them start at `cwd`.
    pub fn parse(&self, cwd: &Path) -> Result<Bindings> {
        let by_name = |pairs: &[(String, String)]| -> Result<BTreeMap<String, Agent>> {
            pairs.iter().map(|(name, text)| Ok((name.clone(), Agent::parse(text, cwd)?))).collect()
        };
        Ok(Bindings {
            all: self.all.as_ref().map(|text| Agent::parse(text, cwd)).transpose()?,
            by_role: by_name(&self.roles)?,
            by_tier: by_name(&self.tiers)?,
            fallbacks: by_name(&self.fallbacks)?,
        })
    }
}

impl CapChoices {
    /// From the flags in a summary's `raise_with`.
    pub fn of_flags(flags: &[String]) -> Self {
        let read = |flag: &String| {
            let (name, value) = flag.strip_prefix("--")?.split_once(' ')?;
            Some((Measure::ALL.into_iter().find(|it| it.name() == name)?, value.to_owned()))
        };
        Self(flags.iter().filter_map(read).collect())
    }

    pub(super) fn parse(&self) -> Result<Vec<Cap>> {
        self.0.iter().map(|(measure, text)| measure.read(text).map_err(RunError::Usage)).collect()
    }
}
