//! Giving the checkout a commit that only a workspace has.

use super::{Repo, Result};

impl Repo {
    /// Takes `tip` from `source`, and gives its name here: a branch, unless it holds a secret.
    pub fn keep_commit(&self, source: &Repo, tip: &str, run: &str, name: &str) -> Result<String> {
        let known = self.object("HEAD")?.filter(|head| source.commit_named(head).is_ok());
        let (known, words) = (Vec::from_iter(known), name.split(|c: char| !c.is_alphanumeric()));
        self.receive(source, tip, &known)?;
        let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
        let name = format!("{name:.40}-{tip:.7}");
        let branch = format!("wf/{run}-{name}");
        // `git push --all` must not take a secret along.
        if !source.adds_secret(tip, &known)?
            && (self.move_ref(&format!("refs/heads/{branch}"), tip, "").is_ok()
                || self.tip(&branch)?.as_deref() == Some(tip))
        {
            return Ok(branch);
        }
        let hidden = format!("refs/wf/{run}/kept/{name}");
        self.set_ref(&hidden, tip).map(|()| hidden)
    }

    /// The refs with the commits that [`Repo::keep_commit`] has put on no branch.
    pub fn kept_refs(&self, run: &str) -> Result<Vec<String>> {
        let tips = self.tips(&[&format!("refs/wf/{run}/kept/")])?;
        Ok(tips.into_iter().map(|(_, name)| name).collect())
    }

    /// Each ref under these prefixes, after its object.
    pub fn tips(&self, prefixes: &[&str]) -> Result<Vec<(String, String)>> {
        let list = self.git().args(["for-each-ref", "--format=%(objectname) %(refname)"]);
        let pair = |line: &str| line.split_once(' ').map(|(tip, name)| (tip.into(), name.into()));
        Ok(list.args(prefixes).line()?.lines().filter_map(pair).collect())
    }

    pub fn adds_secret(&self, tip: &str, known: &[String]) -> Result<bool> {
        let range = [tip.to_owned()].into_iter().chain(known.iter().map(|it| format!("^{it}")));
        Ok(self.leak_in_commits(&range.collect::<Vec<_>>())?.is_some())
    }
}
