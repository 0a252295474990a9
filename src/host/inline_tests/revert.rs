use std::collections::BTreeSet;

use super::splice::splice;
use super::{Keep, Unmatched};
use crate::host::git::{FileChange, Objects, Repo, Result, Stage, TreeEntry, old_sides};
use crate::shared::glob::Globs;

impl Repo {
    /// A snapshot like `tree`, but with `files` as they are in `since`. No file is touched.
    ///
    /// The blocks of `keep` stay as they are in `tree`.
    pub fn undone(
        &self,
        tree: &str,
        since: &str,
        files: &[String],
        keep: Option<Keep>,
    ) -> Result<String> {
        let files: BTreeSet<&str> = files.iter().map(String::as_str).collect();
        let tree = self.tree(tree)?;
        let mut changes = self.changes(since, &tree, &|file| files.contains(file))?;
        if let Some(keep) = keep {
            self.keep_blocks(&mut changes, keep)?;
        }
        let stage = Stage::from_tree(self, &tree)?;
        stage.set(old_sides(&changes))?;
        stage.tree()
    }

    /// A snapshot like `tree`, but without the files that match.
    pub fn without(&self, tree: &str, globs: &Globs) -> Result<String> {
        let files = Objects::open(self)?.list(tree)?;
        let stage = Stage::from_tree(self, tree)?;
        let names = files.iter().map(|(name, _)| name).filter(|name| globs.matches(&name.text()));
        stage.set(names.map(|name| (name, None)))?;
        stage.tree()
    }

    /// Splices kept blocks into the old side of each change.
    fn keep_blocks(&self, changes: &mut [FileChange], keep: Keep) -> Result<()> {
        let objects = Objects::open(self)?;
        let text = |side: Option<TreeEntry>| -> Result<Option<String>> {
            Ok(match side {
                None => Some(String::new()),
                Some(entry) if entry.is_regular() => String::from_utf8(objects.read(entry)?).ok(),
                Some(_) => None,
            })
        };
        let extension = |change: &FileChange| change.name.path().extension().map(ToOwned::to_owned);
        let drops = keep.unmatched == Unmatched::Dropped;
        let mut spliced = BTreeSet::new();
        for change in changes.iter_mut() {
            let (Some(old), Some(new)) = (text(change.old)?, text(change.new)?) else { continue };
            let Some(result) = splice(&old, &new, keep) else { continue };
            spliced.extend(extension(change).filter(|_| result != old));
            if let Some(like) = change.old.or(change.new).filter(|_| drops || change.new.is_some())
            {
                change.old = Some(self.store(&result, like)?);
            }
        }
        if drops {
            return Ok(());
        }
        // A kept block that has changed may declare a new module, whose file then has to exist.
        for change in changes.iter_mut().filter(|change| change.old.is_none()) {
            if let Some(new) = change.new.filter(|entry| entry.is_regular())
                && extension(change).is_some_and(|extension| spliced.contains(&extension))
            {
                change.old = Some(self.store("", new)?);
            }
        }
        Ok(())
    }

    fn store(&self, text: &str, like: TreeEntry) -> Result<TreeEntry> {
        let git = self.git().args(["hash-object", "-w", "--no-filters", "--stdin"]);
        Ok(TreeEntry { id: git2::Oid::from_str(&git.input(text.as_bytes())?.line()?)?, ..like })
    }
}
