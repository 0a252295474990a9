//! Merging and committing without a work tree.

use super::{Repo, RepoPath, Result, records};

impl Repo {
    /// The merged tree, with conflict markers, and the files that clash.
    pub fn merge_trees(
        &self,
        base: &str,
        ours: &str,
        theirs: &str,
    ) -> Result<(String, Vec<RepoPath>)> {
        // Before 2.45, git merges only commits, from the base that it finds for them.
        let base = self.plain_commit(base, None, "wf")?;
        let side = |tree| self.plain_commit(tree, Some(&base), "wf");
        let sides = [side(ours)?, side(theirs)?];
        let merge = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"];
        let output = self.git().args(merge).args(sides).query()?;
        let mut records = records(&output).map(RepoPath::new);
        Ok((records.next().unwrap_or_default().text(), records.collect()))
    }

    /// A commit by `wf`, with no hooks and no signature.
    pub fn plain_commit(&self, tree: &str, parent: Option<&str>, message: &str) -> Result<String> {
        let git = self.git().with(&["user.name=wf", "user.email=wf@example.invalid"]);
        let parent = parent.into_iter().flat_map(|parent| ["-p", parent]);
        git.args(["commit-tree", "--no-gpg-sign", "-m", message, tree]).args(parent).line()
    }
}
