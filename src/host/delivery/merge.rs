//! Replaying commits without a work tree.

use crate::host::git::{Objects, Repo, RepoPath, Result};

impl Repo {
    /// Puts the commits of `range` on top of `onto`, and gives the last, or else the files that clash.
    pub(super) fn replay(
        &self,
        range: &[String],
        onto: Option<&str>,
    ) -> Result<std::result::Result<Option<String>, Vec<RepoPath>>> {
        let list = self.git().args(["rev-list", "--reverse", "--first-parent"]).args(range);
        let commits = list.args(onto.map(|onto| format!("^{onto}"))).args(["--"]).line()?;
        let tree = |commit: Option<&str>| self.tree_or_empty(commit);
        let mut tip = onto.map(str::to_owned);
        for commit in commits.lines() {
            let (parent, ours) = (self.object(&format!("{commit}^"))?, tree(tip.as_deref())?);
            let (merged, clashes) =
                self.merge_trees(&tree(parent.as_deref())?, &ours, &self.tree(commit)?)?;
            if !clashes.is_empty() {
                return Ok(Err(clashes));
            }
            if merged != ours {
                tip = Some(self.commit_like(commit, &merged, tip.as_deref())?);
            }
        }
        Ok(Ok(tip))
    }

    fn commit_like(&self, model: &str, tree: &str, parent: Option<&str>) -> Result<String> {
        self.check_identity()?;
        let log = ["log", "-1", "--no-show-signature", "--date=raw", "--format=%an%n%ae%n%ad"];
        let author = self.git().args(log).args([model, "--"]).line()?;
        let names = ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE"].into_iter();
        let git =
            names.zip(author.lines()).fold(self.git(), |git, (name, value)| git.env(name, value));
        let signing = self.git().args(["config", "--type=bool", "--get", "commit.gpgSign"]);
        let is_signed = signing.query()? == b"true\n";
        let git = git.args(["commit-tree", tree]).args(is_signed.then_some("-S"));
        let git = git.args(parent.into_iter().flat_map(|parent| ["-p", parent]));
        git.input(Objects::open(self)?.message_of(model)?.as_bytes())?.line()
    }
}
