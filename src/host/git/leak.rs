//! Finding a known secret in what is about to be committed or pushed.

use std::fmt;

use super::{FileChange, Objects, Repo, Result, TreeEntry};
use crate::host::secrets::SECRETS;

/// Each place with the name of the secret that it holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Leak(Vec<(String, String)>);

impl fmt::Display for Leak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "This would publish a secret. Take the value out, and read it from the environment instead:"
        )?;
        self.0
            .iter()
            .take(20)
            .try_for_each(|(place, name)| write!(f, "\n- {place} holds the value of {name}"))
    }
}

impl Repo {
    /// A secret that a file already had is not published by changing that file.
    pub(crate) fn leak_in(&self, changes: &[FileChange], message: &str) -> Result<Option<Leak>> {
        if SECRETS.is_empty() {
            return Ok(None);
        }
        let objects = Objects::open(self)?;
        let read =
            |side: Option<TreeEntry>| side.map_or(Ok(Vec::new()), |entry| objects.read(entry));
        let in_message = SECRETS.found_in(message).map(|name| ("the message".into(), name.into()));
        let mut places = Vec::from_iter(in_message);
        for change in changes.iter().filter(|change| change.new.is_some()) {
            let [old, new] = [read(change.old)?, read(change.new)?];
            let file = change.name.text();
            let in_name = change.old.is_none().then(|| SECRETS.found_in(&file)).flatten();
            places.extend(
                SECRETS
                    .added(&old, &new)
                    .or(in_name)
                    .map(|name| (SECRETS.mask(&file), name.into())),
            );
        }
        Ok((!places.is_empty()).then_some(Leak(places)))
    }

    /// In the commits that `range` names for `git rev-list`.
    pub(crate) fn leak_in_commits(&self, range: &[String]) -> Result<Option<Leak>> {
        if SECRETS.is_empty() {
            return Ok(None);
        }
        let log = self
            .git()
            .args(["rev-list", "--ignore-missing", "--parents"])
            .args(range)
            .args(["--"])
            .line()?;
        let objects = Objects::open(self)?;
        for line in log.lines() {
            let mut commits = line.split(' ');
            let commit = commits.next().unwrap_or_default();
            let before =
                commits.next().map_or_else(|| self.empty_tree(), |it| objects.tree_of(it))?;
            let changes = objects.changes(&before, &objects.tree_of(commit)?)?;
            if let Some(Leak(mut places)) = self.leak_in(&changes, &objects.message_of(commit)?)? {
                places
                    .iter_mut()
                    .for_each(|(place, _)| *place += &format!(", in the commit {commit:.12},"));
                return Ok(Some(Leak(places)));
            }
        }
        Ok(None)
    }
}
