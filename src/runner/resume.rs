//! Going on with a stored run.

use super::clock::Clock;
use super::context::{Context, supervisor};
use super::driver::Driver;
use super::launch::agents_work;
use super::recovery::{Leftovers, end_processes, interrupted};
use super::stop::{conclude, notify};
use super::{Bindings, Progress, Result, RunError, Stop, cancel, tree_lock};
use crate::check::{self, Checked};
use crate::diagnostic::suggestion;
use crate::git::Repo;
use crate::machine::{Action, Event, Machine, Reply, Task};
use crate::spec::{self, Files};
use crate::spending::Cap;
use crate::store::{self, Change, OpenQuestion, Run, Setup, Standing, Status};

#[derive(Debug, Default)]
pub(crate) struct Resume {
    pub answer: Option<Answer>,
    /// Go on with the spec as it is now, not as the run pinned it.
    pub reload: bool,
    pub agents: Bindings,
    pub caps: Vec<Cap>,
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
    let standing = run.standing()?;
    let answered = how
        .answer
        .as_ref()
        .map(|answer| Ok::<_, RunError>((open_question(run, &standing, answer)?, answer)))
        .transpose()?;
    if standing.status.is_final() {
        return Ok(Stop { summary: run.summary()?, by_ctrl_c: false });
    }
    let mut setup = run.setup()?;
    end_processes(run, &setup);
    // The files that went with it would look like tampering.
    if !setup.work_tree.exists() {
        return Err(RunError::TreeGone(setup.work_tree));
    }
    let choice = answered.map(|(question, answer)| (question, answer.choice.as_str()));
    if let Some(question) = super::tampering::settle(run, choice)? {
        let standing = Standing::waiting(question);
        run.commit(Change { standing: Some(&standing), ..Change::default() })?;
        let summary = run.summary()?;
        drop(lock);
        let state = Some(summary.state.as_str());
        notify(run, &setup, state, &standing, &supervisor(&setup.tag)?, progress).await;
        return Ok(Stop { summary, by_ctrl_c: false });
    }
    if run.is_cancel_requested()? {
        return Ok(Stop {
            summary: cancel::carry_out(run, lock, progress).await?,
            by_ctrl_c: false,
        });
    }
    let repo = work_tree(&setup)?;
    let pinned = check::reopen(&setup.file, &run.files()?)?;
    let mut machine = run.machine()?;
    let workflow = if how.reload { reloaded(run, &setup, &pinned, &mut machine)? } else { pinned };
    setup.agents = how.agents.resolve(&workflow, &setup.agents)?;
    setup.fallbacks.extend(how.agents.fallbacks.clone());
    super::inputs::refuse_secrets(setup.agents.values().chain(setup.fallbacks.values()))?;
    setup.caps = setup.caps.with(&how.caps);
    let go_on = || match run.is_cancel_requested()? {
        true => Err(RunError::Ended { id: run.id.clone(), status: Status::Cancelled }),
        false => Ok(()),
    };
    let tree_lock = match setup.visit.is_none() && tree_lock::takes_turns(&workflow) {
        true => tree_lock::wait_for(&repo, &run.id, progress, go_on).await?,
        false => tree_lock::take(&repo, &run.id, progress)?,
    };
    let supervisor = supervisor(&setup.tag)?;
    let Bindings { all, by_role, fallbacks } = &how.agents;
    let named = all.iter().chain(by_role.values()).chain(fallbacks.values());
    agents_work(named.clone(), &supervisor).await?;
    named.into_iter().try_for_each(|agent| run.lift_hold(&agent.to_string()))?;
    run.commit(Change {
        setup: Some(&setup),
        files: how.reload.then_some(&workflow.files),
        machine: Some(&machine),
        ..Change::default()
    })?;

    let context = Context {
        run,
        setup: setup.into(),
        repo: repo.into(),
        tree_lock: tree_lock.into(),
        supervisor,
        progress,
        team: Default::default(),
        clock: Clock::starting_at(run.worked_seconds()?),
    };
    let mut driver = Driver { context: &context, workflow, machine, queue: Vec::new() };
    if answered.is_none() && standing.question.is_none() {
        driver.note(format!("Resumed the run `{}`, in `{}`.", run.id, driver.machine.state()))?;
    }
    if how.reload {
        driver.note(format!("Going on with {} as it is now.", context.setup.borrow().file))?;
    } else if let Some(message) = drift(&context.setup.borrow(), &driver.workflow, &run.id) {
        progress.event(&Event::Note { message });
    }
    let driven = async {
        let goes_on = pick_up(&mut driver, answered)?;
        if driver.queue.iter().any(|task| !matches!(task.action, Action::Ask(_))) {
            progress.under_way(run);
        }
        Ok(goes_on && driver.drive().await?)
    }
    .await;
    conclude(context, lock, driven).await
}

/// Settles every task that has no result, and says whether the run can go on.
fn pick_up(driver: &mut Driver<'_>, answered: Option<(&OpenQuestion, &Answer)>) -> Result<bool> {
    let context = driver.context;
    let tasks = context.run.unfinished_tasks()?;
    match context
        .leftovers(&tasks, answered.map(|(question, answer)| (question, answer.choice.as_str())))?
    {
        Leftovers::Settled { note } => note.map_or(Ok(()), |note| driver.note(note))?,
        Leftovers::Unclear(question) => {
            context.run.commit(Change {
                standing: Some(&Standing::waiting(question)),
                ..Change::default()
            })?;
            return Ok(false);
        }
    }
    let pauses = context.run.pauses()?;
    let cut_off = |task: &Task| interrupted(task).filter(|_| !pauses.contains_key(&task.id));
    let was_working = tasks.iter().any(|task| cut_off(task).is_some());
    let is_answer = answered.is_some_and(|(question, _)| question.task.is_some());
    for task in tasks {
        let answer = answered.filter(|(question, _)| question.task == Some(task.id));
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
    if was_working || !is_answer {
        driver.proceed()?;
    }
    Ok(true)
}

fn open_question<'a>(
    run: &Run,
    standing: &'a Standing,
    answer: &Answer,
) -> Result<&'a OpenQuestion> {
    let id = run.id.clone();
    let open = match &standing.question {
        _ if standing.status.is_final() => {
            return Err(RunError::Ended { id, status: standing.status });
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

pub(super) fn work_tree(setup: &Setup) -> Result<Repo> {
    let repo = Repo::discover(&setup.work_tree).ok().filter(|repo| repo.root() == setup.work_tree);
    repo.ok_or_else(|| RunError::TreeGone(setup.work_tree.clone()))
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
