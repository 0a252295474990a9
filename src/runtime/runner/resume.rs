//! Going on with a stored run.

use std::path::Path;

use super::answer::reply_to_question;
use super::bindings::{Bindings, check_agents};
use super::driver::Driver;
use super::stop::end_processes;
use super::{Runner, Stop, cancel, refuse_secrets, supervisor};
use crate::engine::machine::{Action, AgentReply, Event, Machine, Reply, Session, Task, TaskId};
use crate::host::agents::McpServer;
use crate::host::git::env_variables;
use crate::host::secrets::SECRETS;
use crate::language::check::{self, Checked};
use crate::language::spec::{self, Fault, Files};
use crate::runtime::executor::{Executor, Journal, Workspaces, isolation};
use crate::runtime::remote::Finished;
use crate::runtime::setup::Setup;
use crate::runtime::store::{Run, Status, WriteBatch};
use crate::runtime::{Answer, Progress, Project, Result, Resume, RunError};

pub(in crate::runtime) struct Resumption<'a> {
    pub run: &'a Run,
    pub journal: &'a dyn Journal,
    /// Where the paths in the request start.
    pub cwd: &'a Path,
    pub request: Resume,
    pub answer: Option<Answer>,
    /// Steps that finished on a worker that was lost before it had saved them.
    pub unsaved: Vec<Finished>,
    pub progress: &'a dyn Progress,
}

impl Resumption<'_> {
    /// Once the run is ready, `drive` takes it to its next stop, as [`Driver::drive`] does.
    pub async fn carry_on(
        self,
        drive: impl AsyncFnOnce(Driver<'_>) -> Result<bool>,
    ) -> Result<Stop> {
        let Resumption { run, journal, cwd, request, answer, unsaved, progress } = self;
        let (caps, agents) = (request.caps.parse()?, request.agents.parse(cwd)?);
        let lock = run.lock()?.ok_or_else(|| RunError::Busy(run.id.clone()))?;
        let run_status = run.status()?;
        let answered =
            answer.map(|answer| reply_to_question(run, &run_status, answer)).transpose()?;
        let mut setup = run.setup()?;
        if run_status.status.is_final() {
            // A kill may have come between the end and this.
            Workspaces::of(run, &setup).map_or(Ok(()), |it| it.release(&setup))?;
            return Stop::of(run);
        }
        end_processes(run, &setup);
        if run.is_cancel_requested()? {
            return cancel::carry_out(run, lock, progress).await;
        }
        let workspaces = Workspaces::of(journal, &setup)?;
        setup.env_files = workspaces.checkout.env_files()?;
        SECRETS.learn(env_variables(&setup.checkout, &setup.env_files));
        let mut workflow = check::reopen(&setup.file, &run.files()?)?;
        let mut machine = run.machine()?;
        if request.reload {
            workflow = reloaded(run, &setup, &workflow, &mut machine)?;
        }
        let resolved = agents.resolve(&workflow, Some(&setup))?;
        let Bindings { all, by_role, by_tier, fallbacks } = &agents;
        setup.agents = resolved.agents()?;
        setup.tiers.retain(|_, _| all.is_none());
        setup.tiers.extend(by_tier.clone());
        setup.fallbacks.extend(fallbacks.clone());
        let stored = [&setup.agents, &setup.tiers, &setup.fallbacks];
        refuse_secrets(stored.into_iter().flat_map(|agents| agents.values()))?;
        setup.caps = setup.caps.with(&caps);
        setup.isolation.is_unconfined |= request.is_unconfined;
        // A stop often asks for a change in them.
        Project::update_isolation(&mut setup, progress);
        refuse_secrets(setup.isolation.setup.iter())?;
        isolation::check(&workflow, &setup.isolation)?;
        let supervisor = supervisor(&setup.tag)?;
        let mut named =
            all.iter().chain(by_role.values()).chain(by_tier.values()).chain(fallbacks.values());
        // Each worker has agents of its own.
        let is_remote = setup.remote.is_some();
        let on_worker = setup.agents.values().chain(setup.fallbacks.values()).filter(|_| is_remote);
        check_agents(named.clone().chain(on_worker), &supervisor).await?;
        setup.servers.values().flatten().filter(|_| is_remote).try_for_each(McpServer::check)?;
        named.try_for_each(|agent| run.clear_cooldown(&agent.to_string()))?;
        let migrated = workspaces.migrate(run, &mut setup)?;
        let drift = drift(&setup, &workflow, &run.id);
        let executor = Executor::new(workspaces, setup, &workflow, supervisor, progress);
        let runner = Runner::new(run, executor)?;
        let executor = &runner.executor;
        migrated.map_or(Ok(()), |note| executor.note(note))?;
        executor.return_to_workspace()?;
        run.commit(WriteBatch {
            setup: Some(&executor.setup.borrow()),
            files: request.reload.then_some(&workflow.files),
            machine: Some(&machine),
            ..WriteBatch::default()
        })?;

        let is_first = is_remote && run_status.status == Status::Running && run.last_task()? == 0;
        if run_status.question.is_none() && !is_first {
            executor.note(format!("Resumed the run `{}`, in `{}`.", run.id, machine.state()))?;
        }
        if request.reload {
            executor.note(format!("Going on with {} as it is now.", workflow.file))?;
        }
        resolved.notes.into_iter().try_for_each(|note| executor.note(note))?;
        drift.into_iter().for_each(|message| progress.note(message));
        let driven = async {
            let is_unready = executor.workspace().is_some() || run.last_task()? == 0;
            if is_first && !runner.preflight(&workflow, &machine.values()).await? {
                return Ok(false);
            }
            let mut driver = Driver::new(&runner, workflow, machine);
            catch_up(&mut driver, unsaved)?;
            if is_unready && !runner.prepare().await? {
                return Ok(false);
            }
            settle_open_tasks(&mut driver, answered)?;
            if driver.queue.iter().any(|task| !matches!(task.action, Action::Ask(_))) {
                progress.under_way(run.folder());
            }
            drive(driver).await
        }
        .await;
        runner.conclude(lock, driven).await
    }
}

/// Stores the replies that the store lacks. The tasks that follow from them are settled like any others.
fn catch_up(driver: &mut Driver<'_>, unsaved: Vec<Finished>) -> Result<()> {
    let run = driver.runner.run;
    for Finished { task, reply, notes } in unsaved {
        if run.reply(task)?.is_none() {
            driver.deliver(&run.task(task)?, reply, notes)?;
        }
    }
    driver.queue.clear();
    Ok(())
}

/// Settles every task that has no result.
fn settle_open_tasks(driver: &mut Driver<'_>, answered: Option<(TaskId, Reply)>) -> Result<()> {
    let Runner { run, executor, .. } = driver.runner;
    let (tasks, pauses) = (run.unfinished_tasks()?, run.pauses()?);
    let cut_off = |task: &Task| interrupted(task).filter(|_| !pauses.contains_key(&task.id));
    let was_working = tasks.iter().any(|task| cut_off(task).is_some());
    for task in tasks {
        let answer = answered.clone().filter(|(asked, _)| *asked == task.id);
        if let Some(reply) = answer.map(|(_, reply)| reply).or_else(|| cut_off(&task)) {
            driver.deliver(&task, reply, Vec::new())?;
            continue;
        }
        if !matches!(task.action, Action::Ask(_)) {
            let (step, state, item) = (task.step.clone(), task.state.clone(), task.item.clone());
            let started = Event::Started { task: task.id, step, state, item, check: None };
            executor.progress.events(&[started]);
        }
        driver.queue.push(task);
    }
    // What an answer leads to is new, and not something to try again.
    if was_working || answered.is_none() {
        driver.proceed()?;
    }
    Ok(())
}

/// The reply to a task that was at work when `wf` stopped, unless it is safe to do again.
fn interrupted(task: &Task) -> Option<Reply> {
    let message = "wf was stopped during this step".to_owned();
    match task.action {
        Action::Agent(_) => Some(Reply::Agent(AgentReply {
            answer: Err((Fault::Interrupted, message)),
            // It may have, and that rules out a silent second try.
            changed: true,
            strays: Vec::new(),
            session: Session::default(),
        })),
        Action::Command(_) => Some(Reply::fault(Fault::Interrupted, message)),
        Action::Ask(_) | Action::Builtin(_) => None,
    }
}

fn reloaded(run: &Run, setup: &Setup, pinned: &Checked, machine: &mut Machine) -> Result<Checked> {
    let (current, diagnostics) = check::check(&setup.file, Files::Disk(&setup.started_in));
    let current = current.ok_or(diagnostics)?;
    let has_open_tasks = !run.unfinished_tasks()?.is_empty();
    machine.reload(pinned, &current, has_open_tasks).map_err(RunError::Reload)?;
    Ok(current)
}

fn drift(setup: &Setup, pinned: &Checked, id: &str) -> Option<String> {
    let changed = spec::changed_files(&pinned.files, &setup.started_in);
    (!changed.is_empty()).then(|| {
        format!(
            "Changed or gone since the run began: {}. The run keeps the spec that it started with. To use the new one: wf resume {id} --reload",
            changed.join(", ")
        )
    })
}
