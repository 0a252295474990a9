//! Starting, directing and following a remote run from any clone.

use std::time::{Duration, Instant};

use super::manifest::Manifest;
use super::mirror::{mirrored, refresh_from, unpack};
use super::saver::Saver;
use super::temporal::ask;
use super::{Errand, Message, Order, Pool, RELEASE, RunRef};
use crate::engine::machine::Event;
use crate::host::archive::Archive;
use crate::host::git::{Head, RepoImage, disk};
use crate::host::secrets::SECRETS;
use crate::runtime::runner::Stop;
use crate::runtime::store::{Run, RunStatus, Status, StoreError, WriteBatch};
use crate::runtime::{Progress, Project, Request, Result, RunError};
use crate::shared::text::file_list;

/// For a worker to take a message, if nobody follows the run.
const WAIT: Duration = Duration::from_secs(60);
/// With no news for this long, the server is asked why.
const SILENCE: Duration = Duration::from_secs(10);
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

    /// Refuses what could not start, before anything is stored. Gives the commit to start from.
    pub fn check_start(&self, run: &RunRef, base: Option<&String>) -> Result<String> {
        let Archive { repo, remote } = &self.archive;
        let no_commit = || RunError::Usage("a remote run needs a commit to start from".into());
        let head = repo.object("HEAD")?.ok_or_else(no_commit)?;
        let unpushed = [&head].into_iter().chain(base).cloned();
        let unpushed = unpushed.chain(["--not".into(), format!("--remotes={}", remote.name)]);
        if let Some(leak) = repo.leak_in_commits(&unpushed.collect::<Vec<_>>())? {
            return Err(RunError::Usage(format!("the run's first commit cannot be sent. {leak}")));
        }
        ask(&Errand::Look(run.clone()))?;
        let branch = format!("wf/{}", run.id);
        if self.archive.tip(&run.id)?.or(self.archive.branch_tip(&branch)?).is_some() {
            let taken = format!("the git remote has had a run `{}`; choose another --id", run.id);
            return Err(RunError::Usage(taken));
        }
        let uncommitted = repo.status()?.files;
        if !uncommitted.is_empty() && base.is_none() {
            self.progress.note(format!(
                "The run starts from the commit {head:.12}. These changes of yours stay here:\n{}",
                file_list(&uncommitted)
            ));
        }
        Ok(head)
    }

    /// Saves a run that has just been stored here. From then on, the store has only a mirror of it.
    pub fn publish(&self, run: &Run, start: String) -> Result<()> {
        self.archive.push_large_files_of(&start)?;
        let head = Head { commit: Some(start.clone()), ..self.archive.repo.read_head()? };
        let checkout = RepoImage { head, ..RepoImage::default() };
        let manifest =
            Manifest { key: reference(run)?.key, start, checkout, ..Manifest::default() };
        let mut saver = Saver::new(run, self.archive.clone(), manifest, None);
        saver.save()?;
        Ok(disk::write(&run.folder().mirror_file(), saver.tip.unwrap_or_default().as_bytes())?)
    }

    /// Shows the events after `seen`.
    pub fn start(&self, run: &Run, seen: i64) -> Result<Stop> {
        let pool = self.send(run, None).map_err(|cause| cause.interrupting(&run.id))?;
        self.follow(run, None, pool, seen)
    }

    /// `folder` is where in the work tree the person is.
    pub fn carry_out(&self, run: &Run, request: Request, folder: String) -> Result<Stop> {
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
        request.check_for(run)?;
        let message = message(Order::Request(request.into(), folder), None, run)?;
        let (receipt, pool) = (message.id.clone(), self.send(run, Some(message))?);
        self.follow(run, Some(receipt), pool, seen)
    }

    /// Gives the worker's answer, or nothing if the message still waits for a worker.
    pub fn tell(&self, run: &Run, order: Order) -> Result<Option<String>> {
        let message = message(order, None, run)?;
        let (receipt, pool) = (message.id.clone(), self.send(run, Some(message))?);
        let (deadline, mut pace) = (Instant::now() + WAIT, Pace::of(&self.archive));
        while is_served(&pool, RELEASE) && Instant::now() < deadline {
            pace.pause();
            self.refresh(run)?;
            if let Some(answer) = outcome(run, &receipt)? {
                return Ok(Some(answer));
            }
        }
        self.progress.note(why_held_up(&pool, &reference(run)?).unwrap_or_default());
        Ok(None)
    }

    /// Does not wait. A message with an `id` that the run has had changes nothing.
    pub fn post(&self, run: &Run, id: &str, order: Order) -> Result<()> {
        self.send(run, Some(message(order, Some(id), run)?)).map(drop)
    }

    fn cancel(&self, run: &Run, request: Request) -> Result<Stop> {
        let message = message(Order::Request(request.into(), String::new()), None, run)?;
        let (wanted, deadline) = (reference(run)?, Instant::now() + WAIT);
        let pool = ask(&Errand::Send(wanted.clone(), Some(message)))?;
        let mut pace = Pace::of(&self.archive);
        loop {
            let tip = self.refresh(run)?;
            if run.status()?.status.is_final() {
                return Stop::of(run);
            }
            let manifest = Manifest::read(&self.archive, &tip)?;
            let patience =
                if manifest.unsaved.is_empty() { deadline } else { deadline - WAIT + SILENCE };
            if is_served(&pool, &wanted.release) && Instant::now() < patience {
                pace.pause();
                continue;
            }
            // A worker that still has the run ends it once it sees this save.
            let _alone = self.archive.lock()?;
            disk::write(&run.folder().mirror_file(), b"")?;
            let run_status =
                RunStatus::new(Status::Cancelled, manifest.why_pinned().unwrap_or_default());
            run.commit(WriteBatch { run_status: Some(&run_status), ..WriteBatch::default() })?;
            match Saver::new(run, self.archive.clone(), manifest, Some(tip.clone())).save() {
                Ok(()) | Err(RunError::Overtaken(_)) => {}
                Err(error) => return unpack(&self.archive, None, &tip, &run.dir).and(Err(error)),
            }
        }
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

    /// Shows the events after `seen`, until the run has taken the message with this `receipt` and stopped.
    fn follow(
        &self,
        run: &Run,
        mut receipt: Option<String>,
        pool: Pool,
        mut seen: i64,
    ) -> Result<Stop> {
        let wanted = RunRef { release: RELEASE.into(), ..reference(run)? };
        if !self.progress.is_detached() {
            self.progress.note("The run is remote, and goes on if you press Ctrl-C.".into());
        }
        let (begun, mut last_news, mut pace) =
            (Instant::now(), Instant::now(), Pace::of(&self.archive));
        let mut told = why_held_up(&pool, &wanted);
        told.iter().for_each(|reason| self.progress.note(reason.clone()));
        loop {
            for logged in run.events_in(seen + 1..=i64::MAX)? {
                if let Event::Ended { task: Some(task), .. }
                | Event::Retry { task: Some(task), .. } = logged.event
                {
                    self.progress.finished(task);
                }
                self.progress.events(&[logged.event]);
                (seen, last_news, pace) = (logged.seq, Instant::now(), Pace::of(&self.archive));
            }
            if let Some(id) = &receipt
                && outcome(run, id)?.is_some()
            {
                receipt = None;
            }
            if receipt.is_none() && !run.is_live() && run.last_seq()? == seen {
                return Stop::of(run);
            }
            let is_left = receipt.is_none() || !is_served(&pool, RELEASE) || begun.elapsed() > WAIT;
            if is_left && self.progress.is_detached() {
                self.progress.under_way(run.folder());
                return Stop::of(run);
            }
            pace.pause();
            let refreshed = self.refresh(run);
            if refreshed.as_ref().is_err_and(|it| matches!(it, RunError::Store(_))) {
                return refreshed.and_then(|_| Stop::of(run));
            }
            if last_news.elapsed() > SILENCE {
                let asked = refreshed.and_then(|_| ask(&Errand::Look(wanted.clone())));
                let reason =
                    asked.map_or_else(|it| Some(it.to_string()), |it| why_held_up(&it, &wanted));
                reason
                    .iter()
                    .filter(|_| reason != told)
                    .for_each(|it| self.progress.note(it.clone()));
                (told, last_news) = (reason, Instant::now());
            }
        }
    }

    fn refresh(&self, run: &Run) -> Result<String> {
        let gone =
            || StoreError::Refused(format!("the git remote no longer has the run `{}`", run.id));
        Ok(refresh_from(&self.archive, Some(&run.id))?.ok_or_else(gone)?)
    }
}

/// What a person who looks at a remote run should know besides.
pub(crate) fn trouble(project: &Project, run: &Run) -> Result<Vec<String>> {
    let Some(tip) = mirrored(&run.id, &run.dir)? else { return Ok(Vec::new()) };
    if run.status()?.status.is_final() {
        return Ok(Vec::new());
    }
    let (manifest, wanted) = (Manifest::read(&project.archive()?, &tip).ok(), reference(run)?);
    let held_up = run.is_live().then(|| match ask(&Errand::Look(wanted.clone())) {
        Ok(pool) => why_held_up(&pool, &wanted),
        Err(error) => Some(error.to_string()),
    });
    Ok(manifest.and_then(|it| it.why_pinned()).into_iter().chain(held_up.flatten()).collect())
}

fn why_held_up(pool: &Pool, run: &RunRef) -> Option<String> {
    let RunRef { id, queue, release, .. } = run;
    let kept = "The run and what you have sent it wait for one";
    Some(match pool.releases.first() {
        _ if !pool.is_open => {
            format!("Temporal has no open workflow for the run. To start one: wf resume {id}")
        }
        None => {
            format!("No worker serves the task queue `{queue}`. {kept}. Start it with `wf worker`.")
        }
        Some(other) if !is_served(pool, release) => format!(
            "The workers of the task queue `{queue}` are of another version, {other}, and the run needs a worker of {release}. {kept}."
        ),
        Some(_) => format!("The run's worker is held up: {}", pool.trouble.as_ref()?),
    })
}

fn is_served(pool: &Pool, release: &str) -> bool {
    pool.releases.iter().any(|it| it == release)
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

/// The pauses between fetches, which grow while nothing happens.
struct Pace(Duration, Duration);

impl Pace {
    fn of(archive: &Archive) -> Self {
        let first = Duration::from_millis(if archive.remote.folder.is_some() { 200 } else { 1000 });
        Self(first, first * 5)
    }

    fn pause(&mut self) {
        std::thread::sleep(self.0);
        self.0 = self.1.min(self.0.mul_f32(1.3));
    }
}
