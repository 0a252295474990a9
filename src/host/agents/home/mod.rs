//! A home for one call of a vendor's program.
//!
//! Each program keeps its settings beside the files that it writes, and Landlock cannot open a
//! folder for the one and close it for the other. So the person's own folder stays read-only, and
//! the program gets one with links to the settings, a copy of the login, and one conversation.

mod folder;
mod login;
mod meter;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use self::folder::OpenFolder;
use self::login::LoginFile;
pub(super) use self::meter::Meter;
use super::vendor::Vendor;
use super::{Answer, Ending, Request};
use crate::host::process::{Finished, Job, SHORT_TAIL, Supervisor};

/// Other calls, and the person's own sessions, need a renewed token at once.
const SHARE_LOGINS_EVERY: Duration = Duration::from_millis(100);

pub(super) struct Home {
    path: PathBuf,
    logins: Vec<LoginFile>,
    /// Where the program files this call's conversation, and where the run keeps those of all calls.
    conversation: Option<(OpenFolder, PathBuf)>,
    /// Whether it holds a conversation to go on with. Another program's does not count.
    pub(super) continues: bool,
}

impl Home {
    /// A home for `request`, in which the program files its conversation under `conversation`.
    pub(super) fn for_call(
        vendor: &'static Vendor,
        request: &Request,
        populate: impl FnOnce(&mut Home) -> io::Result<()>,
        conversation: &str,
    ) -> Result<Home, Ending> {
        let prepare = || {
            let mut home = Home::new(&request.dir)?;
            populate(&mut home)?;
            home.resume(conversation, vendor, request)?;
            Ok(home)
        };
        prepare().map_err(|cause| vendor.unprepared(cause))
    }

    pub(super) fn new(dir: &Path) -> io::Result<Home> {
        let path = dir.join("home");
        fs::create_dir(&path)?;
        Ok(Home { path, logins: Vec::new(), conversation: None, continues: false })
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.path.join(name).components().collect()
    }

    /// An environment variable that names a place in this home.
    pub(super) fn variable(&self, variable: &str, name: &str) -> (String, String) {
        (variable.to_owned(), self.path(name).to_string_lossy().into_owned())
    }

    /// Fills the folder `name` with links to all that is in `user_path`, except the patterns in `own`,
    /// which the program has to write. One that ends in `/` is a folder that it only adds to.
    pub(super) fn link(&self, name: &str, user_path: &Path, own: &[&str]) -> io::Result<()> {
        link_entries(user_path, &self.path(name), own)
    }

    pub(super) fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> io::Result<()> {
        let path = self.path(name);
        path.parent().map(fs::create_dir_all).transpose()?;
        // Not through a link, which leads to the person's file.
        unless_absent(fs::remove_file(&path))?;
        fs::write(path, contents)
    }

    /// Puts a copy of the login file `user_path`, if there is one, in the folder `name`.
    pub(super) fn share_login(&mut self, name: &str, user_path: &Path) -> io::Result<()> {
        self.logins.extend(LoginFile::copy_from(user_path, OpenFolder::open(&self.path(name))?)?);
        Ok(())
    }

    fn resume(&mut self, name: &str, vendor: &Vendor, request: &Request) -> io::Result<()> {
        let (path, kept) = (self.path(name), request.conversations.join(vendor.name));
        let earlier = kept.join(file_name(&request.session));
        self.continues = request.continues && earlier.is_dir();
        if self.continues {
            OpenFolder::open(&earlier)?.copy_to(&path)?;
        }
        fs::create_dir_all(&path)?;
        self.conversation = Some((OpenFolder::open(&path)?, kept));
        Ok(())
    }

    pub(super) async fn run(
        &mut self,
        job: Job,
        supervisor: &Supervisor,
        on_line: &mut dyn FnMut(&[u8]) -> ControlFlow<()>,
    ) -> Result<Finished, Ending> {
        Ok(self.sharing_logins(supervisor.run_with_tails(job, [SHORT_TAIL; 2], on_line)).await?)
    }

    pub(super) async fn sharing_logins<T>(&mut self, running: impl Future<Output = T>) -> T {
        let mut running = std::pin::pin!(running);
        loop {
            let finished = tokio::time::timeout(SHARE_LOGINS_EVERY, &mut running).await;
            self.logins.iter_mut().for_each(LoginFile::share);
            if let Ok(finished) = finished {
                return finished;
            }
        }
    }

    /// Keeps the conversation for a later call. If that fails, the answer says it cannot go on.
    pub(super) fn close(self, request: &Request, mut answer: Answer) -> Answer {
        let keep = |(folder, kept): &(OpenFolder, PathBuf)| -> io::Result<()> {
            fs::create_dir_all(kept)?;
            let copy = tempfile::tempdir_in(kept)?;
            folder.copy_to(copy.path())?;
            let place = kept.join(file_name(answer.session.as_ref().unwrap_or(&request.session)));
            unless_absent(fs::remove_dir_all(&place))?;
            fs::rename(copy.path(), place)
        };
        if let Some(Err(cause)) = self.conversation.as_ref().filter(|_| answer.resumable).map(keep)
        {
            tracing::warn!("cannot keep the conversation: {cause}");
            answer.resumable = false;
        }
        // A conversation that the program could not take up would fail every later try too.
        let is_lost = !answer.resumable && matches!(answer.ending, Ending::Failed(_));
        if let Some((_, kept)) = self.conversation.filter(|_| self.continues && is_lost) {
            _ = fs::remove_dir_all(kept.join(file_name(&request.session)));
        }
        answer
    }
}

fn link_entries(from: &Path, to: &Path, own: &[&str]) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in unless_absent(fs::read_dir(from))?.into_iter().flatten() {
        let name = entry?.file_name();
        let is_own = |pattern: &&str| matches(pattern, &name.to_string_lossy());
        let within = own.iter().filter_map(|pattern| pattern.split_once('/'));
        let within: Vec<&str> =
            within.filter(|(folder, _)| name == *folder).map(|(_, rest)| rest).collect();
        if !within.is_empty() {
            link_entries(&from.join(&name), &to.join(&name), &within)?;
        } else if !own.iter().any(is_own) {
            symlink(from.join(&name), to.join(&name))?;
        }
    }
    Ok(())
}

/// A pattern may have one `*`.
fn matches(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => name == pattern,
    }
}

/// A conversation's id may come from the program's output.
fn file_name(id: &str) -> String {
    format!("_{}", id.replace(|c: char| !c.is_ascii_alphanumeric(), "-"))
}

pub(super) fn unless_absent<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
