//! Giving the checkout a commit that only a workspace has.

use super::{Repo, Result};

impl Repo {
    /// Gives the name under which the checkout then has `tip`: a branch, unless it holds a secret.
    pub fn keep_in_checkout(&self, tip: &str, run: &str, name: &str) -> Result<String> {
        let (checkout, words) = (self.checkout(), name.split(|c: char| !c.is_alphanumeric()));
        let known = Vec::from_iter(checkout.object("HEAD")?);
        checkout.receive(self, tip, &known)?;
        let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
        let name = format!("{name:.40}-{tip:.7}");
        let branch = format!("wf/{run}-{name}");
        // `git push --all` must not take a secret along.
        if !self.adds_secret(tip, &known)?
            && checkout.move_ref(&format!("refs/heads/{branch}"), tip, "").is_ok()
        {
            return Ok(branch);
        }
        let hidden = format!("refs/wf/{run}/kept/{name}");
        checkout.set_ref(&hidden, tip).map(|()| hidden)
    }

    pub fn adds_secret(&self, tip: &str, known: &[String]) -> Result<bool> {
        let range = [tip.to_owned()].into_iter().chain(known.iter().map(|it| format!("^{it}")));
        Ok(self.leak_in_commits(&range.collect::<Vec<_>>())?.is_some())
    }
}
