//! Finding a known secret in what is about to be committed or pushed.

use std::collections::BTreeSet;
use std::fmt;

use super::{FileChange, Objects, Repo, Result};
use crate::host::secrets::SECRETS;

/// Each place with the name of the secret that it holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Leak(Vec<(String, String)>);

impl Leak {
    pub fn names(&self) -> Vec<String> {
        Vec::from_iter(BTreeSet::from_iter(self.0.iter().map(|(_, name)| name.clone())))
    }
}

impl fmt::Display for Leak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("This would publish a secret. Take the value out, and read it from the environment instead:")?;
        let mut places = self.0.iter().take(20);
        places.try_for_each(|(place, name)| write!(f, "\n- {place} holds the value of {name}"))
    }
}

impl Repo {
    /// A secret that a file already had is not published by changing that file.
    pub fn leak_in(&self, changes: &[FileChange], message: &str) -> Result<Option<Leak>> {
        if SECRETS.is_empty() {
            return Ok(None);
        }
        let objects = Objects::open(self)?;
        let in_message = SECRETS.found_in(message).map(|name| ("the message".into(), name.into()));
        let mut places = Vec::from_iter(in_message);
        for change in changes.iter().filter(|change| change.new.is_some()) {
            let [old, new] = [objects.read_side(change.old)?, objects.read_side(change.new)?];
            let file = change.name.text();
            let in_name = change.old.is_none().then(|| SECRETS.found_in(&file)).flatten();
            let secret = SECRETS.added(&old, &new).or(in_name);
            places.extend(secret.map(|name| (SECRETS.mask(&file), name.into())));
        }
        Ok((!places.is_empty()).then_some(Leak(places)))
    }

    /// In the commits that `range` names for `git rev-list`.
    pub fn leak_in_commits(&self, range: &[String]) -> Result<Option<Leak>> {
        if SECRETS.is_empty() {
            return Ok(None);
        }
        let list = self.git().args(["rev-list", "--ignore-missing", "--parents"]);
        let log = list.args(range).args(["--"]).line()?;
        let objects = Objects::open(self)?;
        for line in log.lines() {
            let mut commits = line.split(' ');
            let commit = commits.next().unwrap_or_default();
            let before =
                commits.next().map_or_else(|| self.empty_tree(), |it| objects.tree_of(it))?;
            let changes = objects.changes(&before, &objects.tree_of(commit)?)?;
            if let Some(Leak(mut places)) = self.leak_in(&changes, &objects.message_of(commit)?)? {
                let within = format!(", in the commit {commit:.12},");
                places.iter_mut().for_each(|(place, _)| *place += &within);
                return Ok(Some(Leak(places)));
            }
        }
        Ok(None)
    }
}
