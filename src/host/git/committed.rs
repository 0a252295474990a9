//! A file of a commit, as a checkout of that commit would give it.

use super::{Git, GitError, Objects, Repo, RepoPath, Result, plain_name};

pub(crate) enum CommittedFile {
    Found(Vec<u8>),
    Missing,
    /// A symbolic link on its way leads out of the repository.
    Outside,
    TooLarge,
}

/// Symbolic links are followed within `tree`.
pub(super) fn read(
    git: impl Fn() -> Git,
    tree: &str,
    path: &str,
    max_bytes: u64,
) -> Result<CommittedFile> {
    let Some(name) = plain_name(path) else { return Ok(CommittedFile::Missing) };
    let find = git().args(["cat-file", "--batch-check", "--follow-symlinks", "-z"]);
    let answer = find.input(format!("{tree}:{}\0", name.text()).as_bytes())?.line()?;
    Ok(match answer.split(' ').collect::<Vec<_>>()[..] {
        ["symlink", ..] => CommittedFile::Outside,
        [id, "blob", size] => match size.parse::<u64>() {
            Ok(size) if size > max_bytes => CommittedFile::TooLarge,
            Ok(_) => CommittedFile::Found(git().args(["cat-file", "blob", id]).run()?),
            Err(_) => CommittedFile::Missing,
        },
        _ => CommittedFile::Missing,
    })
}

impl Repo {
    /// A file in a submodule is read at the commit that `tree` has for the submodule.
    pub fn committed_file(&self, tree: &str, path: &str, max_bytes: u64) -> Result<CommittedFile> {
        let objects = Objects::open(self)?;
        for (at, _) in path.match_indices('/').filter(|_| plain_name(path).is_some()) {
            let folder = RepoPath::new(&path.as_bytes()[..at]);
            let Some(link) = objects.entry(tree, &folder)?.filter(|it| it.is_submodule()) else {
                continue;
            };
            let commit = link.id.to_string();
            let found = self.nested(&folder).and_then(|it| Some((it.tree(&commit).ok()?, it)));
            let (tree, inner) =
                found.ok_or(GitError::NoSubmoduleCommit { path: self.on_disk(&folder), commit })?;
            return inner.committed_file(&tree, &path[at + 1..], max_bytes);
        }
        read(|| self.git(), tree, path, max_bytes)
    }
}
