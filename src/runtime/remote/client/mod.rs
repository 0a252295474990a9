//! Directing a remote run from any clone.

mod cancel;
mod follow;
mod start;
mod trouble;
mod wait;

pub(crate) use self::trouble::trouble;
use self::trouble::{is_served, why_held_up};
use self::wait::{Pace, Wait};
use super::mirror::refresh_from;
use super::protocol::Sent;
use super::temporal::ask;
use super::{Errand, Message, Order, Pool, RELEASE, RunRef};
use crate::host::archive::Archive;
use crate::host::secrets::SECRETS;
use crate::runtime::runner::Stop;
use crate::runtime::settings::workspace_lines;
use crate::runtime::store::{Run, Status, StoreError};
use crate::runtime::{Progress, Project, Request, Result, RunError};

/// In bytes, well within Temporal's limit on a signal.
const LARGEST_MESSAGE: usize = 200_000;

pub(in crate::runtime) struct Client<'a> {
    archive: Archive,
    progress: &'a dyn Progress,
}

impl<'a> Client<'a> {
    pub fn new(project: &Project, progress: &'a dyn Progress) -> Result<Self> {
        Ok(Self { archive: project.archive()?, progress })
    }

    pub fn carry_out(&self, project: &Project, run: &Run, request: Request) -> Result<Stop> {
        let (id, status, seen) = (run.id.clone(), run.status()?.status, run.last_seq()?);
        match (&request, status) {
            (Request::Resume(_), status) if status.is_final() => return Stop::of(run),
            (_, status) if status.is_final() => return Err(RunError::Ended { id, status }),
            (Request::Cancel { .. }, _) => return self.cancel(run, request),
            (Request::Resume(resume), _) if resume.reload => {
                return Err(RunError::Reload("it is a remote run".into()));
            }
            // Its workflow may have been lost, or be of another release.
            (Request::Resume(resume), Status::Running) if resume.changes_nothing() => {
                return self.start(run, seen);
            }
            (_, Status::Running) => return Err(RunError::Busy(id)),
            _ => {}
        }
        let request = request.settled_for(run)?;
        let settings = project.workspace_settings(project.configs(), &run.setup()?);
        let settings = settings.filter(|_| matches!(request, Request::Resume(_)));
        let settings = settings.map(|it| workspace_lines(&it.applied));
        let sent = Sent { request, folder: project.folder(), settings };
        let message = message(Order::Request(sent.into()), None, run)?;
        let (receipt, pool) = (message.id.clone(), self.send(run, Some(message))?);
        self.follow(run, Some(receipt), pool, seen)
    }

    /// Gives the worker's answer, or nothing if the message still waits for a worker.
    pub fn tell(&self, run: &Run, order: Order) -> Result<Option<String>> {
        let message = message(order, None, run)?;
        let (receipt, pool) = (message.id.clone(), self.send(run, Some(message))?);
        let mut wait = Wait::for_worker(self, run)?;
        while is_served(&pool, RELEASE) && wait.pause() {
            // The message is sent, whatever becomes of the git remote.
            _ = self.refresh(run);
            if let Some(answer) = outcome(run, &receipt)? {
                return Ok(Some(answer));
            }
        }
        let slow = || "No worker has taken this yet. It is kept until one does.".into();
        self.progress.note(why_held_up(&pool, &reference(run)?).unwrap_or_else(slow));
        Ok(None)
    }

    /// Does not wait. A message with an `id` that the run has had changes nothing.
    pub fn post(&self, run: &Run, id: &str, order: Order) -> Result<()> {
        self.send(run, Some(message(order, Some(id), run)?)).map(drop)
    }

    /// A run of another release moves to this one, unless its workers are at work on it.
    fn send(&self, run: &Run, message: Option<Message>) -> Result<Pool> {
        let stored = reference(run)?;
        if stored.release == RELEASE {
            return ask(&Errand::Send(stored, message));
        }
        let (pool, release) = (ask(&Errand::Look(stored.clone()))?, &stored.release);
        if is_served(&pool, release) && (run.is_live() || !is_served(&pool, RELEASE)) {
            return Err(RunError::Usage(format!(
                "the run and its workers are {release}, but this is {RELEASE}; use that version, \
                 or upgrade the workers"
            )));
        }
        ask(&Errand::Replace(RunRef { release: RELEASE.into(), ..stored }, message))
    }

    fn refresh(&self, run: &Run) -> Result<String> {
        let gone =
            || StoreError::Refused(format!("the git remote no longer has the run `{}`", run.id));
        Ok(refresh_from(&self.archive, Some(&run.id))?.ok_or_else(gone)?)
    }
}

fn reference(run: &Run) -> Result<RunRef> {
    let local = || RunError::Usage(format!("the run `{}` is not a remote one", run.id));
    Ok(run.setup()?.remote.ok_or_else(local)?.run)
}

fn message(order: Order, id: Option<&str>, run: &Run) -> Result<Message> {
    run.learn_secrets()?;
    if serde_json::to_vec(&order)?.len() > LARGEST_MESSAGE {
        return Err(RunError::Usage("a remote run takes a text of at most 200 kB".into()));
    }
    let id = id.map_or_else(|| uuid::Uuid::new_v4().to_string(), Into::into);
    Ok(Message { id, order: SECRETS.mask_within(order)? })
}

/// There is none until a worker has taken the message.
fn outcome(run: &Run, receipt: &str) -> Result<Option<String>> {
    let status = run.status()?.status;
    match run.receipt(receipt)? {
        None if status.is_final() => Err(RunError::Ended { id: run.id.clone(), status }),
        outcome => outcome.transpose().map_err(RunError::Usage),
    }
}
