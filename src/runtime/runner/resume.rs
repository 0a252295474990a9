//! Going on with a stored run.

use super::context::{Context, supervisor};
use super::driver::Driver;
use super::launch::agents_work;
use super::places::Places;
use super::recovery::{end_processes, interrupted};
use super::stop::conclude;
use super::{Bindings, Progress, Result, RunError, Stop, cancel};
use crate::engine::machine::{Action, Event, Machine, Reply, Task};
use crate::engine::spending::Cap;
use crate::host::git::env_variables;
use crate::host::secrets::SECRETS;
use crate::language::check::{self, Checked};
use crate::language::spec::{self, Files};
use crate::runtime::store::{
    self, Isolation, OpenQuestion, Run, RunStatus, Setup, Status, WriteBatch,
};
use crate::shared::suggest::suggestion;

#[derive(Debug, Default)]
pub(crate) struct Resume {
    pub answer: Option<Answer>,
    /// Go on with the spec as it is now, not as the run pinned it.
    pub reload: bool,
    pub agents: Bindings,
    pub caps: Vec<Cap>,
    pub is_unconfined: bool,
    /// The settings for the workspace as they are now, since a stop often asks for a change in them.
    pub settings: Option<Isolation>,
}

#[derive(Debug)]
pub(crate) struct Answer {
    pub choice: String,
    pub text: String,
    /// The question that the person saw, if they said which.
    pub question: Option<String>,
    /// What they take it to be about, if they said.
    pub about: Option<String>,
}

pub(crate) async fn resume(run: &Run, how: Resume, progress: &dyn Progress) -> Result<Stop> {
    let lock = run.lock()?.ok_or_else(|| RunError::Busy(run.id.clone()))?;
    let run_status = run.status()?;
    let answered = how
        .answer
        .as_ref()
        .map(|answer| Ok::<_, RunError>((open_question(run, &run_status, answer)?, answer)))
        .transpose()?;
    let mut setup = run.setup()?;
    if run_status.status.is_final() {
        // A kill may have come between the end and this.
        Places::of(run, &setup).ok().map_or(Ok(()), |places| places.release(&setup))?;
        return Ok(Stop { summary: run.summary()?, by_ctrl_c: false });
    }
    end_processes(run, &setup);
    if run.is_cancel_requested()? {
        return Ok(Stop {
            summary: cancel::carry_out(run, lock, progress).await?,
            by_ctrl_c: false,
        });
    }
    let places = Places::of(run, &setup)?;
    setup.env_files = places.checkout.env_files()?;
    SECRETS.learn(env_variables(&setup.checkout, &setup.env_files));
    let pinned = check::reopen(&setup.file, &run.files()?)?;
    let mut machine = run.machine()?;
    let workflow = if how.reload { reloaded(run, &setup, &pinned, &mut machine)? } else { pinned };
    setup.agents = how.agents.resolve(&workflow, &setup.agents)?;
    setup.fallbacks.extend(how.agents.fallbacks.clone());
    super::inputs::refuse_secrets(setup.agents.values().chain(setup.fallbacks.values()))?;
    setup.caps = setup.caps.with(&how.caps);
    setup.isolation.is_unconfined |= how.is_unconfined;
    if let Some(Isolation { may_write, pass_env, setup: script, .. }) = how.settings.clone() {
        super::inputs::refuse_secrets(script.iter())?;
        setup.isolation = Isolation { may_write, pass_env, setup: script, ..setup.isolation };
    }
    super::isolation::check(&workflow, &setup.isolation)?;
    let supervisor = supervisor(&setup.tag)?;
    let Bindings { all, by_role, fallbacks } = &how.agents;
    let named = all.iter().chain(by_role.values()).chain(fallbacks.values());
    agents_work(named.clone(), &supervisor).await?;
    named.into_iter().try_for_each(|agent| run.clear_cooldown(&agent.to_string()))?;
    let migrated = places.migrate(&mut setup)?;
    let context = Context::new(places, setup, &workflow, supervisor, progress)?;
    migrated.map_or(Ok(()), |note| context.note(note))?;
    context.return_to_workspace()?;
    run.commit(WriteBatch {
        setup: Some(&context.setup.borrow()),
        files: how.reload.then_some(&workflow.files),
        machine: Some(&machine),
        ..WriteBatch::default()
    })?;

    let mut driver = Driver { context: &context, workflow, machine, queue: Vec::new() };
    if answered.is_none() && run_status.question.is_none() {
        driver.note(format!("Resumed the run `{}`, in `{}`.", run.id, driver.machine.state()))?;
    }
    if how.reload {
        driver.note(format!("Going on with {} as it is now.", context.setup.borrow().file))?;
    } else if let Some(message) = drift(&context.setup.borrow(), &driver.workflow, &run.id) {
        progress.event(&Event::Note { message });
    }
    let driven = async {
        let is_unready = context.workspace().is_some() || run.last_task()? == 0;
        if is_unready && let Err(message) = context.prepare().await? {
            return context.stop(RunStatus::new(Status::Interrupted, message)).map(|()| false);
        }
        pick_up(&mut driver, answered)?;
        if driver.queue.iter().any(|task| !matches!(task.action, Action::Ask(_))) {
            progress.under_way(run);
        }
        driver.drive().await
    }
    .await;
    conclude(context, lock, driven).await
}

/// Settles every task that has no result.
fn pick_up(driver: &mut Driver<'_>, answered: Option<(&OpenQuestion, &Answer)>) -> Result<()> {
    let context = driver.context;
    let tasks = context.run.unfinished_tasks()?;
    let pauses = context.run.pauses()?;
    let cut_off = |task: &Task| interrupted(task).filter(|_| !pauses.contains_key(&task.id));
    let was_working = tasks.iter().any(|task| cut_off(task).is_some());
    for task in tasks {
        let answer = answered.filter(|(question, _)| question.task == task.id);
        let answer = answer.map(|(question, answer)| {
            Reply::answered(
                &question.question,
                &answer.choice,
                &answer.text,
                &format!("{}/{}", context.run.id, question.id),
                &store::now(),
            )
        });
        match answer.or_else(|| cut_off(&task)) {
            Some(reply) => driver.deliver(task.id, reply.into())?,
            None => {
                if !matches!(task.action, Action::Ask(_)) {
                    context.progress.event(&Event::Started {
                        task: task.id,
                        step: task.step.clone(),
                        state: task.state.clone(),
                        item: task.item.clone(),
                        check: None,
                    });
                }
                driver.queue.push(task);
            }
        }
    }
    // What an answer leads to is new, and not something to try again.
    if was_working || answered.is_none() {
        driver.proceed()?;
    }
    Ok(())
}

fn open_question<'a>(
    run: &Run,
    run_status: &'a RunStatus,
    answer: &Answer,
) -> Result<&'a OpenQuestion> {
    let id = run.id.clone();
    let open = match &run_status.question {
        _ if run_status.status.is_final() => {
            return Err(RunError::Ended { id, status: run_status.status });
        }
        None => return Err(RunError::NotWaiting(id)),
        Some(open) => open,
    };
    if let Some(asked) = answer.question.clone().filter(|asked| *asked != open.id) {
        return Err(RunError::StaleQuestion { id, asked, open: open.id.clone() });
    }
    if let Some(asked) = answer.about.clone().filter(|asked| *asked != open.question.about) {
        return Err(RunError::StaleSubject { id, asked, open: open.question.about.clone() });
    }
    if answer.text.trim().is_empty()
        && open.question.choices.iter().any(|offer| offer.name == answer.choice && offer.needs_text)
    {
        return Err(RunError::NeedsText(answer.choice.clone()));
    }
    let choices = open.question.choices.iter().map(|offer| &offer.name);
    if !choices.clone().any(|name| *name == answer.choice) {
        return Err(RunError::UnknownChoice {
            choice: answer.choice.clone(),
            suggestion: suggestion(&answer.choice, choices),
        });
    }
    Ok(open)
}

fn reloaded(run: &Run, setup: &Setup, pinned: &Checked, machine: &mut Machine) -> Result<Checked> {
    let (current, diagnostics) = check::check(&setup.file, Files::Disk(&setup.started_in));
    let current = current.ok_or(diagnostics)?;
    machine
        .reload(pinned, &current, !run.unfinished_tasks()?.is_empty())
        .map_err(RunError::Reload)?;
    Ok(current)
}

fn drift(setup: &Setup, pinned: &Checked, id: &str) -> Option<String> {
    let changed = spec::changed(&pinned.files, &setup.started_in);
    (!changed.is_empty()).then(|| {
        format!(
            "Changed or gone since the run began: {}. The run keeps the spec that it started with. To use the new one: wf resume {id} --reload",
            changed.join(", ")
        )
    })
}
