//! Starting a run. All that can be refused is refused before anything is stored.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::context::{Context, supervisor};
use super::driver::Driver;
use super::places::Places;
use super::stop::conclude;
use super::{Progress, Result, RunError, Stop};
use crate::engine::brief::Update;
use crate::engine::machine::{Event, Machine, Standalone};
use crate::engine::spending::{Cap, Caps};
use crate::host::agents::Agent;
use crate::host::git::{self, Repo};
use crate::host::notify::Listener;
use crate::host::process::Supervisor;
use crate::host::secrets::SECRETS;
use crate::language::check::Checked;
use crate::language::expr::Value;
use crate::language::spec::{StepKind, Workflow};
use crate::runtime::settings::AppliedSetting;
use crate::runtime::store::{self, Isolation, RunStatus, Setup, Status, Store, WriteBatch};
use crate::shared::glob::Globs;
use crate::shared::suggest::suggestion;

pub(crate) struct Launch {
    pub workflow: Checked,
    /// The folder that the workflow's file names are relative to.
    pub started_in: PathBuf,
    pub repo: Repo,
    pub inputs: BTreeMap<String, Value>,
    pub agents: Bindings,
    pub listeners: Vec<Listener>,
    pub caps: Vec<Cap>,
    pub isolation: Isolation,
    pub id: Option<String>,
    /// Which of the inputs and agents came from a settings file.
    pub settings: Vec<AppliedSetting>,
}

/// The agents that the user chose.
#[derive(Debug, Default)]
pub(crate) struct Bindings {
    pub all: Option<Agent>,
    pub by_role: BTreeMap<String, Agent>,
    /// By role.
    pub fallbacks: BTreeMap<String, Agent>,
}

impl Bindings {
    /// An agent for every role that a step may ask. `earlier` fills in where nothing was chosen now.
    pub fn resolve(
        &self,
        workflow: &Workflow,
        earlier: &BTreeMap<String, Agent>,
    ) -> Result<BTreeMap<String, Agent>> {
        let workflows = workflow.with_callees();
        let declared: BTreeSet<&String> =
            workflows.iter().flat_map(|workflow| workflow.roles.keys()).collect();
        if let Some(role) =
            self.by_role.keys().chain(self.fallbacks.keys()).find(|role| !declared.contains(role))
        {
            return Err(RunError::UnknownRole {
                role: role.clone(),
                suggestion: suggestion(role, declared),
            });
        }
        let (mut bound, mut missing) = (BTreeMap::new(), BTreeSet::new());
        for step in workflows.iter().flat_map(|workflow| workflow.steps()) {
            let StepKind::Agent(step) = &step.kind else { continue };
            for role in step.all_roles() {
                match self.by_role.get(role).or(self.all.as_ref()).or(earlier.get(role)) {
                    Some(agent) => drop(bound.insert(role.clone(), agent.clone())),
                    None => drop(missing.insert(format!("`{role}`"))),
                }
            }
        }
        if missing.is_empty() {
            Ok(bound)
        } else {
            Err(RunError::NoAgent(Vec::from_iter(missing).join(", ")))
        }
    }
}

pub(crate) async fn start(launch: Launch, progress: &dyn Progress) -> Result<Stop> {
    let Launch {
        workflow,
        started_in,
        repo,
        inputs,
        agents,
        listeners,
        caps,
        mut isolation,
        id,
        settings,
    } = launch;
    let tag = uuid::Uuid::new_v4().simple().to_string();
    let id = id.unwrap_or_else(|| new_id(&workflow.name.value, &tag));
    store::check_id(&id)?;
    if store::is_inside_step() && repo.is_workspace()? {
        return Err(RunError::InsideStep);
    }
    let (agents, fallbacks) = (agents.resolve(&workflow, &BTreeMap::new())?, agents.fallbacks);
    let values = Standalone { workflow: &workflow, run: &id, values: &inputs };
    super::inputs::check(&values)?;
    super::isolation::check(&workflow, &isolation)?;
    read_header(&values, &repo, &mut isolation)?;
    let env_files = repo.env_files()?;
    SECRETS.learn(git::env_variables(repo.root(), &env_files));
    super::inputs::refuse_secrets(isolation.setup.iter())?;
    super::inputs::refuse_secrets(agents.values().chain(fallbacks.values()))?;
    super::inputs::refuse_secrets(inputs.values())?;
    super::inputs::refuse_secrets(listeners.iter().map(Listener::in_full))?;
    let goal = workflow.goal.as_ref().map(|goal| values.eval(goal));
    let goal = goal.transpose().map_err(|error| RunError::Goal(error.message))?;

    let supervisor = supervisor(&tag)?;
    agents_work(agents.values().chain(fallbacks.values()), &supervisor).await?;
    let commits = has_step(&workflow, "git/commit");
    if let Some(Err(error)) = commits.then(|| repo.check_identity()) {
        progress.event(&Event::Note { message: error.to_string() });
    }

    let setup = Setup {
        workflow: workflow.name.value.clone(),
        file: workflow.file.clone(),
        started_in,
        checkout: repo.root().to_owned(),
        linked_as: repo
            .git_dir()
            .strip_prefix(repo.common_dir().join("worktrees"))
            .ok()
            .map(Into::into),
        common_dir: repo.common_dir().to_owned(),
        has_moved: false,
        workspace: None,
        active_worktree: None,
        branch: None,
        isolation,
        env_files,
        agents,
        listeners,
        fallbacks,
        caps: Caps::default().with(&caps),
        tag,
        started: store::now(),
        settings: settings.iter().map(AppliedSetting::to_string).collect(),
    };
    let notes: Vec<Event> =
        setup.settings.iter().map(|line| Event::Note { message: line.clone() }).collect();
    let machine = Machine::new(&workflow, &id, inputs);
    let (run, lock) = Store::new(repo.common_dir()).create(&id, |run| {
        run.commit(WriteBatch {
            setup: Some(&setup),
            events: &notes,
            files: Some(&workflow.files),
            machine: Some(&machine),
            run_status: Some(&RunStatus::new(Status::Running, "")),
            brief: goal
                .map(|goal| Update {
                    fields: vec![("goal".into(), goal.to_string())],
                    append: false,
                })
                .as_ref(),
            ..WriteBatch::default()
        })
    })?;

    let context =
        Context::new(Places { run: &run, checkout: repo }, setup, &workflow, supervisor, progress)?;
    let mut driver = Driver { context: &context, workflow, machine, queue: Vec::new() };
    let driven = async {
        driver.note(format!("Started the run `{id}` of {}.", context.setup.borrow().file))?;
        // Once the caller has its answer, the person may change the checkout.
        context.ensure_workspace().await?;
        progress.under_way(&run);
        if let Err(message) = context.prepare().await? {
            return context.stop(RunStatus::new(Status::Interrupted, message)).map(|()| false);
        }
        driver.proceed()?;
        driver.drive().await
    }
    .await;
    conclude(context, lock, driven).await
}

fn read_header(values: &Standalone<'_>, repo: &Repo, isolation: &mut Isolation) -> Result<()> {
    let bad = |key, reason: String| RunError::BadHeader { key, reason };
    if let Some(base) = &values.workflow.base {
        let revision = values.eval(base).map_err(|error| bad("base", error.message))?.to_string();
        isolation.base =
            Some(repo.commit_named(&revision).map_err(|error| bad("base", error.to_string()))?);
    }
    if let Some(mirror) = &values.workflow.mirror {
        let globs = values.eval(mirror).map_err(|error| bad("mirror", error.message))?;
        isolation.mirror = globs.as_list().into_iter().flatten().map(Value::to_string).collect();
    }
    let mistake = isolation.mirror.iter().find_map(|pattern| Globs::mistake_in(pattern));
    mistake.map_or(Ok(()), |reason| Err(bad("mirror", reason)))
}

fn has_step(workflow: &Workflow, label: &str) -> bool {
    let workflows = workflow.with_callees();
    workflows.iter().flat_map(|workflow| workflow.steps()).any(|step| step.label() == label)
}

/// Checks each different agent once, which spends nothing.
pub(super) async fn agents_work(
    agents: impl Iterator<Item = &Agent>,
    supervisor: &Supervisor,
) -> Result<()> {
    let distinct: BTreeMap<String, &Agent> =
        agents.map(|agent| (agent.to_string(), agent)).collect();
    for agent in distinct.values() {
        agent.check(supervisor).await?;
    }
    Ok(())
}

fn new_id(workflow: &str, tag: &str) -> String {
    let words: Vec<&str> = workflow
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let name: String =
        if words.is_empty() { "run".into() } else { words.join("-").chars().take(32).collect() };
    format!("{}-{}", name.to_lowercase(), &tag[..6])
}
