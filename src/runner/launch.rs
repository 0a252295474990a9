//! Starting a run. All that can be refused is refused before anything is stored.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::clock::Clock;
use super::context::{Context, supervisor};
use super::driver::Driver;
use super::stop::conclude;
use super::{Progress, Result, RunError, Stop, tree_lock};
use crate::agents::Agent;
use crate::brief::Update;
use crate::check::Checked;
use crate::config::Taken;
use crate::diagnostic::suggestion;
use crate::expr::Value;
use crate::git::Repo;
use crate::machine::{Event, Machine, Standalone};
use crate::notify::Listener;
use crate::process::Supervisor;
use crate::spec::{StepKind, Workflow};
use crate::spending::{Cap, Caps};
use crate::store::{self, Change, Setup, Standing, Status, Store};

pub(crate) struct Launch {
    pub workflow: Checked,
    /// The folder that the workflow's file names are relative to.
    pub started_in: PathBuf,
    pub repo: Repo,
    pub inputs: BTreeMap<String, Value>,
    pub agents: Bindings,
    pub listeners: Vec<Listener>,
    pub caps: Vec<Cap>,
    pub id: Option<String>,
    /// Which of the inputs and agents came from a settings file.
    pub settings: Vec<Taken>,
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
    let Launch { workflow, started_in, repo, inputs, agents, listeners, caps, id, settings } =
        launch;
    let tag = uuid::Uuid::new_v4().simple().to_string();
    let id = id.unwrap_or_else(|| new_id(&workflow.name.value, &tag));
    store::check_id(&id)?;
    let (agents, fallbacks) = (agents.resolve(&workflow, &BTreeMap::new())?, agents.fallbacks);
    let values = Standalone { workflow: &workflow, run: &id, values: &inputs };
    super::inputs::check(&values)?;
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

    let tree_lock = match tree_lock::takes_turns(&workflow) {
        true => tree_lock::wait_for(&repo, &id, progress, || Ok(())).await?,
        false => tree_lock::take(&repo, &id, progress)?,
    };
    let (name, file, work_tree) =
        (workflow.name.value.clone(), workflow.file.clone(), repo.root().to_owned());
    let setup = Setup {
        workflow: name,
        file,
        started_in,
        work_tree,
        visit: None,
        agents,
        listeners,
        fallbacks,
        caps: Caps::default().with(&caps),
        tag,
        started: store::now(),
        settings: settings.iter().map(Taken::to_string).collect(),
    };
    let notes: Vec<Event> =
        setup.settings.iter().map(|line| Event::Note { message: line.clone() }).collect();
    let machine = Machine::new(&workflow, &id, inputs);
    let (run, lock) = Store::new(repo.common_dir()).create(&id, |run| {
        run.commit(Change {
            setup: Some(&setup),
            events: &notes,
            files: Some(&workflow.files),
            machine: Some(&machine),
            standing: Some(&Standing::new(Status::Running, "")),
            brief: goal
                .map(|goal| Update {
                    fields: vec![("goal".into(), goal.to_string())],
                    append: false,
                })
                .as_ref(),
            ..Change::default()
        })
    })?;

    let context = Context {
        run: &run,
        setup: setup.into(),
        repo: repo.into(),
        tree_lock: tree_lock.into(),
        supervisor,
        progress,
        team: Default::default(),
        clock: Clock::starting_at(0.0),
    };
    let mut driver = Driver { context: &context, workflow, machine, queue: Vec::new() };
    progress.under_way(&run);
    let driven = async {
        driver.note(format!("Started the run `{id}` of {}.", context.setup.borrow().file))?;
        driver.proceed()?;
        driver.drive().await
    }
    .await;
    conclude(context, lock, driven).await
}

pub(super) fn has_step(workflow: &Workflow, label: &str) -> bool {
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
