//! Starting a run. All that can be refused is refused before anything is stored.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::bindings::{Bindings, check_agents};
use super::driver::Driver;
use super::{Runner, Stop, block_on, refuse_secrets, supervisor};
use crate::engine::brief::Update;
use crate::engine::machine::{Event, Machine, Standalone, check_inputs};
use crate::engine::spending::{Cap, Caps, Prices};
use crate::host::agents::{Agent, McpServer};
use crate::host::forge::ForgeContext;
use crate::host::git::{self, Repo};
use crate::host::notify::Listener;
use crate::host::process::Supervisor;
use crate::host::secrets::SECRETS;
use crate::host::tracker::{AnyTracker, Tracker, TrackerSetting};
use crate::language::check::Checked;
use crate::language::expr::Value;
use crate::runtime::executor::{Executor, Journal, JournalEntry, Workspaces, isolation};
use crate::runtime::remote::{Client, RELEASE, RunRef};
use crate::runtime::settings::{AppliedSetting, Key, RemoteSettings, workspace_lines};
use crate::runtime::setup::{Isolation, RemoteRun, Setup};
use crate::runtime::store::{self, RunStatus, Status, Store, WriteBatch};
use crate::runtime::{
    IssueChoice, Progress, Project, Result, RunError, RunIssue, SettingsSource, Start, inputs,
};
use crate::shared::glob::Globs;

/// A request to start a run, with its workflow checked and the settings applied.
pub(crate) struct Launch {
    pub workflow: Checked,
    pub repo: Repo,
    pub id: Option<String>,
    pub inputs: BTreeMap<String, Value>,
    pub agents: Bindings,
    /// Which of the inputs and agents came from a settings file.
    pub settings: Vec<AppliedSetting>,
    /// The value of `run.folder`.
    pub folder: String,
    /// The folder that the workflow's file names are relative to.
    started_in: PathBuf,
    listeners: Vec<Listener>,
    caps: Vec<Cap>,
    prices: Prices,
    servers: BTreeMap<String, Vec<McpServer>>,
    isolation: Isolation,
    tracker: TrackerSetting,
    issue: Option<IssueChoice>,
    remote: Option<RemoteSettings>,
}

impl Launch {
    pub fn new(project: &Project, request: Start, progress: &dyn Progress) -> Result<Self> {
        let workflow = project.workflow(&request.workflow, progress)?;
        let mut inputs = inputs::read(&request.inputs, "input", workflow.inputs.values())?;
        let (mut agents, caps) = (request.agents.parse(&project.cwd)?, request.caps.parse()?);
        let mut given: Vec<Key> = request.agents.given().map(|(key, _)| key).collect();
        given.extend(inputs.keys().cloned().map(Key::Input));
        given.extend(request.caps.0.iter().map(|(measure, _)| Key::Cap(*measure)));
        given.extend(request.notify.iter().map(|_| Key::Notify));
        given.extend(request.webhook.iter().map(|_| Key::Webhook));
        let settings =
            project.settings(&request.settings, &workflow.file, &workflow, given, progress)?;
        inputs.extend(settings.inputs);
        agents.by_role.extend(settings.roles);
        agents.by_tier.extend(settings.tiers);
        agents.fallbacks.extend(settings.fallbacks);
        agents.all = agents.all.or(settings.agent);
        inputs::require(workflow.inputs.values(), &inputs)?;
        let notify = request.notify.iter().map(|line| Listener::command(line, &project.cwd));
        let webhook = request.webhook.iter().map(|url| Listener::webhook(url));
        let listeners = notify.chain(webhook).chain(settings.listeners.into_iter().map(Ok));
        let listeners = listeners.map(|listener| listener.and_then(|it| it.check().map(|()| it)));
        let repo = project.repo()?;
        Ok(Launch {
            folder: project.folder(),
            remote: request.is_remote.then(|| project.require_remote_settings()).transpose()?,
            listeners: listeners.collect::<Result<_, _>>().map_err(RunError::Usage)?,
            workflow,
            repo,
            id: request.id,
            inputs,
            agents,
            settings: settings.applied,
            started_in: project.cwd.clone(),
            caps: [settings.caps, caps].concat(),
            prices: settings.prices,
            servers: settings.servers,
            tracker: settings.tracker,
            issue: request.issue,
            isolation: Isolation {
                is_unconfined: request.is_unconfined,
                follows_settings: !matches!(request.settings, SettingsSource::None),
                may_write: settings.may_write,
                pass_env: settings.pass_env,
                setup: settings.setup,
                ..Isolation::default()
            },
        })
    }

    /// One call of `agent` in another repository. Of the settings, only the prices and what
    /// confinement lets through still count.
    pub(super) fn into_trial(self, repo: Repo, agent: Agent) -> Self {
        Self {
            repo,
            agents: Bindings { all: Some(agent), ..Bindings::default() },
            settings: Vec::new(),
            folder: String::new(),
            listeners: Vec::new(),
            caps: vec![Cap::Calls(Some(1))],
            isolation: Isolation { setup: None, follows_settings: false, ..self.isolation },
            ..self
        }
    }

    /// Fails if a role would have no agent, or the machine cannot confine the run.
    pub fn check(&self) -> Result<()> {
        self.agents.resolve(&self.workflow, None)?.agents()?;
        self.remote
            .as_ref()
            .map_or_else(|| isolation::check(&self.workflow, &self.isolation), |_| Ok(()))
    }

    pub fn start(self, progress: &dyn Progress) -> Result<Stop> {
        block_on(start(self, progress))
    }
}

async fn start(launch: Launch, progress: &dyn Progress) -> Result<Stop> {
    let Launch { workflow, repo, inputs, listeners, mut isolation, .. } = launch;
    let tag = uuid::Uuid::new_v4().simple().to_string();
    let id = launch.id.unwrap_or_else(|| new_id(&workflow.name.value, &tag));
    store::check_id(&id)?;
    if store::is_inside_step() && repo.is_workspace()? {
        return Err(RunError::InsideStep);
    }
    let resolved = launch.agents.resolve(&workflow, None)?;
    let (agents, Bindings { by_tier: tiers, fallbacks, .. }) = (resolved.agents()?, launch.agents);
    check_inputs(&Standalone { workflow: &workflow, run: &id, values: &inputs })?;
    let machine = Machine::new(&workflow, &id, inputs.clone()).started_in(&launch.folder);
    if launch.remote.is_none() {
        isolation::check(&workflow, &isolation)?;
    }
    read_header(&workflow, &machine, &repo, &mut isolation)?;
    let env_files = repo.env_files()?;
    SECRETS.learn(git::env_variables(repo.root(), &env_files));
    refuse_secrets(isolation.setup.iter())?;
    refuse_secrets(agents.values().chain(tiers.values()).chain(fallbacks.values()))?;
    refuse_secrets(inputs.values())?;
    refuse_secrets(launch.servers.values().flatten().flat_map(|it| &it.args))?;
    refuse_secrets(listeners.iter().map(Listener::unredacted))?;
    let goal = workflow.goal.as_ref().map(|goal| machine.eval(&workflow, goal));
    let goal = goal.transpose().map_err(|error| RunError::Goal(error.message))?;

    let supervisor = supervisor(&tag)?;
    let remote = launch.remote.map(|RemoteSettings { queue, timeout, .. }| {
        let (key, release) = (tag[..12].to_owned(), RELEASE.to_owned());
        let run = RunRef { id: id.clone(), key, queue, release, timeout };
        RemoteRun { run, worker: None, settings: workspace_lines(&launch.settings) }
    });
    let mut departure = None;
    if let Some(RemoteRun { run, .. }) = &remote {
        let client = Client::new(&Project::at(&launch.started_in)?, progress)?;
        departure = Some((client.check_start(run, isolation.base.as_ref())?, client));
        // It has a workspace in any case, so that it can be saved, and has no checkout to mirror to.
        isolation.is_unconfined |= !isolation::is_needed(&workflow);
        isolation.mirror.clear();
    } else {
        launch.servers.values().flatten().try_for_each(McpServer::check)?;
        check_agents(agents.values().chain(fallbacks.values()), &supervisor).await?;
    }
    let issue = match launch.issue {
        Some(IssueChoice::Named(id)) => {
            Some(read_issue(&id, &repo, &launch.tracker, &supervisor).await?)
        }
        Some(IssueChoice::Read(issue)) => Some(SECRETS.mask_within(*issue)?),
        None => None,
    };

    let linked_as = repo.git_dir().strip_prefix(repo.common_dir().join("worktrees")).ok();
    let setup = Setup {
        workflow: workflow.name.value.clone(),
        file: workflow.file.clone(),
        started_in: launch.started_in,
        checkout: repo.root().to_owned(),
        started_on: repo.branch()?,
        linked_as: linked_as.map(Into::into),
        common_dir: repo.common_dir().to_owned(),
        isolation,
        env_files,
        agents,
        tiers,
        listeners,
        fallbacks,
        caps: Caps::default().with(&launch.caps),
        prices: launch.prices,
        servers: launch.servers,
        tag,
        started: store::now(),
        settings: launch.settings.iter().map(AppliedSetting::to_string).collect(),
        tracker: launch.tracker,
        issue,
        remote,
        ..Setup::default()
    };
    let notes: Vec<Event> =
        setup.settings.iter().map(|line| Event::Note { message: line.clone() }).collect();
    let store = Store::new(repo.common_dir());
    let (run, lock) = store.create(&id, |run| {
        setup.remote.as_ref().map_or(Ok(()), |_| run.mark_as_sent())?;
        run.commit(WriteBatch {
            setup: Some(&setup),
            events: &notes,
            files: Some(&workflow.files),
            machine: Some(&machine),
            run_status: Some(&RunStatus::new(Status::Running, "")),
            brief: goal.as_ref().map(Update::goal).as_ref(),
            ..WriteBatch::default()
        })
    })?;

    let started = format!("Started the run `{id}` of {}.", workflow.file);
    let mut notes = [started].into_iter().chain(resolved.notes);
    if let Some((start, client)) = departure {
        let seen = run.last_seq()?;
        notes.try_for_each(|note| run.record(JournalEntry::Note(note)))?;
        client.publish(&run, start).inspect_err(|_| _ = store.remove(&id))?;
        drop((lock, supervisor));
        return client.start(&run, seen);
    }
    let workspaces = Workspaces { journal: &run, checkout: repo };
    let executor = Executor::new(workspaces, setup, &workflow, supervisor, progress);
    let runner = Runner::new(&run, executor)?;
    let driven = async {
        notes.try_for_each(|note| runner.executor.note(note))?;
        // Once the caller has its answer, the person may change the checkout.
        runner.executor.ensure_workspace().await?;
        progress.under_way(run.folder());
        if !runner.preflight(&workflow, &inputs).await? || !runner.prepare().await? {
            return Ok(false);
        }
        let mut driver = Driver::new(&runner, workflow, machine);
        driver.proceed()?;
        driver.drive().await
    }
    .await;
    runner.conclude(lock, driven).await
}

async fn read_issue(
    id: &str,
    repo: &Repo,
    setting: &TrackerSetting,
    supervisor: &Supervisor,
) -> Result<RunIssue> {
    let (id, context) =
        (id.trim_start_matches('#'), ForgeContext::unconfined(supervisor, repo.root()));
    let found = AnyTracker::open(context, repo, setting).await?.read(id).await?;
    let refusal = |why: String| RunError::Usage(format!("the issue {id} cannot be taken: {why}"));
    let issue = RunIssue::new(
        id,
        &found.ok_or_else(|| refusal("the tracker has none of that id".into()))?,
        None,
    );
    issue.check_length().map(|()| issue).map_err(refusal)
}

fn read_header(
    workflow: &Checked,
    machine: &Machine,
    repo: &Repo,
    isolation: &mut Isolation,
) -> Result<()> {
    let bad = |key, reason: String| RunError::BadHeader { key, reason };
    if let Some(base) = &workflow.base {
        let revision =
            machine.eval(workflow, base).map_err(|error| bad("base", error.message))?.to_string();
        isolation.base =
            Some(repo.commit_named(&revision).map_err(|error| bad("base", error.to_string()))?);
    }
    if let Some(mirror) = &workflow.mirror {
        let globs = machine.eval(workflow, mirror).map_err(|error| bad("mirror", error.message))?;
        isolation.mirror = globs.as_list().into_iter().flatten().map(Value::to_string).collect();
    }
    let mistake = isolation.mirror.iter().find_map(|pattern| Globs::error_in(pattern));
    mistake.map_or(Ok(()), |reason| Err(bad("mirror", reason)))
}

fn new_id(workflow: &str, tag: &str) -> String {
    let words = workflow.split(|c: char| !c.is_ascii_alphanumeric());
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").to_lowercase();
    format!("{:.32}-{tag:.6}", if name.is_empty() { "run" } else { &name })
}
