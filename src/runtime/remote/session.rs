//! The `wf` that has one run on a worker, from the call that opens the run until the run stops.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Instant;

use super::home::{Home, Tenant};
use super::link::{self, Calls, Held};
use super::manifest::{Claim, Manifest};
use super::message::take;
use super::protocol::Sent;
use super::rebuild::rebuild;
use super::saver::{Saver, Survey};
use super::serve::Server;
use super::{Action, Call, Opening, Output, RELEASE, Report, RunRef};
use crate::engine::machine::Event;
use crate::host::archive::Archive;
use crate::host::git::{Repo, disk};
use crate::host::secrets::SECRETS;
use crate::runtime::executor::{Location, Workspaces};
use crate::runtime::runner::{self, Resumption, block_on};
use crate::runtime::setup::RemoteRun;
use crate::runtime::store::{Run, Status, WriteBatch};
use crate::runtime::{Project, Result, RunError, Silent, settings};

/// The hidden subcommand. It takes the worker's name, and the files that steps may not read.
pub(crate) const SESSION: &str = "__session";

/// Says whether all went well. If not, the worker has been told why.
pub(crate) fn serve(worker: &str, closed: &[OsString]) -> bool {
    let mut calls = link::listen();
    let Some((number, Call { run, action: Action::Open(opening) })) = calls.blocking_recv() else {
        return true;
    };
    let closed = closed.iter().map(PathBuf::from).collect();
    let failure = Session { worker, closed, run, number }.serve(opening, &mut calls).err();
    failure.inspect(|error| link::send(&Output::Failed(SECRETS.mask(&error.to_string())))).is_none()
}

struct Session<'a> {
    worker: &'a str,
    closed: Vec<PathBuf>,
    run: RunRef,
    /// Of the call that opens the run.
    number: u64,
}

impl Session<'_> {
    fn serve(mut self, opening: Opening, calls: &mut Calls) -> Result<()> {
        let (id, number) = (self.run.id.clone(), self.number);
        if self.run.release != RELEASE {
            let wanted = &self.run.release;
            let why = format!("the worker is {wanted}, but its wf is now {RELEASE}; restart it");
            return Err(RunError::Usage(why));
        }
        let source = Project::at(".".as_ref())?.archive()?;
        self.closed.push(source.repo.common_dir().to_owned());
        let home = Home::lock(&source.repo, &self.run.key)?;
        let home = home.ok_or_else(|| RunError::Busy(id.clone()))?;
        let (tip, manifest) = match self.claim(&source, &home, opening.epoch)? {
            Ok(claimed) => claimed,
            Err(report) => {
                link::send(&Output::Report(number, report));
                return Ok(());
            }
        };
        let archive = Archive::open(&Repo::discover(&home.root)?, Some(&source.remote.name))?;
        archive.fetch(Some(&id))?;
        let [theirs, own] = [&source.repo, &archive.repo].map(settings::personal);
        disk::read(&theirs)?.map_or_else(|| disk::remove(&own), |text| disk::write(&own, &text))?;
        let run = &home.store().open(Some(&id))?;
        self.move_in(run)?;
        let held = &Held { run, saver: Saver::new(run, archive, manifest, Some(tip)).into() };
        let was = (run.status()?.status, run.last_stop()?);
        let waiting = self.carry_out(held, opening, calls)?;

        let run_status = run.status()?;
        save_stop(held)?;
        if was != (run_status.status, run.last_stop()?) || waiting != [number] {
            block_on(runner::announce(run, &run_status, &Silent))?;
            // A listener that has failed is in the log.
            held.lag()?.inspect(|_| held.save());
        }
        if !run_status.status.is_final() {
            return held.answer(waiting, Report::Stopped);
        }
        if held.saver.borrow().manifest.unsaved.is_empty() && !home.has_repositories(&id) {
            home.remove()?;
        }
        held.answer(waiting, Report::Ended(run_status.status.to_string()))
    }

    /// Makes the run this worker's, with a copy in `home`, and gives the commit that says so.
    fn claim(
        &self,
        source: &Archive,
        home: &Home,
        epoch: u64,
    ) -> Result<Result<(String, Manifest), Report>> {
        let id = &self.run.id;
        let tip = source.lock().and_then(|_alone| source.fetch(Some(id)))?.remove(id);
        let manifest = tip.as_ref().map(|tip| Manifest::read(source, tip)).transpose()?;
        let Some((tip, mut manifest)) = tip.zip(manifest.filter(|it| it.key == self.run.key))
        else {
            let remote = &source.remote.name;
            return Ok(Err(Report::Declined(format!(
                "this clone's remote `{remote}` does not have it"
            ))));
        };
        if let Some(status) = manifest.ended {
            return Ok(Err(Report::Ended(status.to_string())));
        }
        let (own, earlier) = (home.tenant(), manifest.claim.clone());
        if let (Some(own), Some(claim)) = (own, &mut manifest.claim)
            && own.claim == claim.id
        {
            claim.epoch = claim.epoch.max(epoch);
            return Ok(Ok((tip, manifest)));
        }
        if let Some(later) = earlier.as_ref().filter(|claim| claim.epoch > epoch) {
            return Ok(Err(Report::Declined(format!("the worker {} has the run", later.worker))));
        }
        if let Some(reason) = manifest.why_pinned() {
            return Ok(Err(Report::Declined(reason)));
        }
        let claim = format!("{} {epoch}", self.worker);
        manifest.claim = Some(Claim { id: claim.clone(), epoch, worker: self.worker.into() });
        // An earlier attempt may have failed to rebuild the run.
        let tip = if manifest.claim == earlier { tip } else { manifest.push(source, id, &tip)? };
        let claimed = Instant::now();
        source.lock().and_then(|_alone| source.fetch(Some(id)))?;
        rebuild(source, home, id, &tip, &manifest)?;
        home.set_tenant(&Tenant { run: id.clone(), claim })?;
        if earlier.is_some() && home.store().open(Some(id))?.status()?.status == Status::Running {
            // By then the old worker has seen that it is replaced, if it lives.
            std::thread::sleep((self.run.timeout / 2).saturating_sub(claimed.elapsed()));
        }
        Ok(Ok((tip, manifest)))
    }

    fn move_in(&self, run: &Run) -> Result<()> {
        let (mut setup, worker) = (run.setup()?, Some(self.worker.to_owned()));
        let earlier = setup.remote.take();
        let is_new = earlier.as_ref().is_none_or(|remote| remote.worker != worker);
        let settings = earlier.map(|remote| remote.settings).unwrap_or_default();
        let message = format!("The run is on the worker {}.", self.worker);
        setup.remote = Some(RemoteRun { run: self.run.clone(), worker, settings });
        setup.isolation.closed.clone_from(&self.closed);
        let events = &Vec::from_iter(is_new.then_some(Event::Note { message }));
        run.commit(WriteBatch { setup: Some(&setup), events, ..WriteBatch::default() })?;
        Ok(run.learn_secrets()?)
    }

    /// Returns when the run has stopped, with the calls that wait to hear of that.
    fn carry_out(&self, held: &Held<'_>, opening: Opening, calls: &mut Calls) -> Result<Vec<u64>> {
        let (run, Opening { unsaved, message, .. }) = (held.run, opening);
        let is_running = run.status()?.status == Status::Running;
        let asked = message.map(|it| take(run, it, is_running)).transpose()?.flatten();
        let (mut waiting, mut receipt) = (vec![self.number], None);
        let ((request, answer), folder) = match asked {
            None if !is_running && !run.is_cancel_requested()? => return Ok(waiting),
            None => Default::default(),
            Some((id, Sent { request, folder, settings })) => {
                receipt = Some(id);
                let mut setup = run.setup()?;
                if let Some((remote, settings)) = setup.remote.as_mut().zip(settings) {
                    remote.settings = settings;
                    run.commit(WriteBatch { setup: Some(&setup), ..WriteBatch::default() })?;
                }
                (request.into_resumption().unwrap_or_default(), folder)
            }
        };
        let cwd = &run.setup()?.checkout.join(folder);
        let resumption =
            Resumption { run, journal: held, cwd, request, answer, unsaved, progress: &Silent };
        let stopped = block_on(resumption.carry_on(async |driver| {
            receipt.take().map(|id| run.put_receipt(&id, Ok(String::new()))).transpose()?;
            Server::new(held, driver, &mut waiting, self.run.timeout).serve(calls).await
        }));
        let outcome = stopped.map(|_| String::new());
        let outcome = outcome.map_err(|error| SECRETS.mask(&runner::record(run, &error).message));
        receipt.map(|id| run.put_receipt(&id, outcome)).transpose()?;
        Ok(waiting)
    }
}

fn save_stop(held: &Held<'_>) -> Result<()> {
    let (run, mut saver) = (held.run, held.saver.borrow_mut());
    let setup = run.setup()?;
    let workspaces = Workspaces::of(run, &setup)?;
    saver.capture(&setup, &Survey::ALL)?;
    let work = workspaces.work(Location::of(&setup))?;
    saver.manifest.is_on_branch =
        work.is_some_and(|work| work.is_safe(&workspaces.checkout).unwrap_or(false));
    drop(saver);
    held.save();
    Ok(())
}
