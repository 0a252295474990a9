use super::{Git, Head, Repo, RepoPath, Result, records, texts};

/// What is not committed, and where `HEAD` is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Status {
    /// Staged, changed and untracked files, sorted.
    pub files: Vec<String>,
    /// Empty if `HEAD` is detached.
    pub branch: String,
    /// Empty before the first commit.
    pub head: String,
}

impl Repo {
    pub fn status(&self) -> Result<Status> {
        // Git itself would look into a submodule with whatever configuration a step gave that.
        let GitStatus { head, staged, mut changed, untracked, repositories, .. } =
            GitStatus::take(self.git(), &["--ignore-submodules=dirty"])?;
        for (name, inner) in self.submodules()? {
            changed.extend((!inner.status()?.files.is_empty()).then_some(name));
        }
        Ok(Status {
            files: texts([staged, changed, untracked, repositories].iter().flatten()),
            branch: head.branch.map(|name| name.text()).unwrap_or_default(),
            head: head.commit.unwrap_or_default(),
        })
    }
}

/// The answer of one `git status`.
#[derive(Default)]
pub(crate) struct GitStatus {
    pub head: Head,
    /// The index differs from `HEAD`.
    pub staged: Vec<RepoPath>,
    /// The work tree differs from the index.
    pub changed: Vec<RepoPath>,
    pub untracked: Vec<RepoPath>,
    /// Untracked folders that git does not enter, because they have a `.git` of their own.
    pub repositories: Vec<RepoPath>,
    pub ignored: Vec<RepoPath>,
}

impl GitStatus {
    pub fn take(git: Git, options: &[&str]) -> Result<GitStatus> {
        let git = git.args(["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind"]);
        let listing = git.args(["--no-renames", "--untracked-files=all"]).args(options).run()?;
        let mut status = GitStatus::default();
        records(&listing).for_each(|record| status.add(record));
        Ok(status)
    }

    /// The files that differ from `HEAD`.
    pub fn differing(&self) -> impl Iterator<Item = &RepoPath> {
        self.staged.iter().chain(&self.changed).chain(&self.untracked)
    }

    pub fn add_untracked(&mut self, name: &[u8]) {
        let list = if name.ends_with(b"/") { &mut self.repositories } else { &mut self.untracked };
        list.push(RepoPath::new(name));
    }

    fn add(&mut self, record: &[u8]) {
        let after = |fields: usize| {
            record.splitn(fields + 1, |&byte| byte == b' ').last().unwrap_or_default()
        };
        match record {
            b"# branch.oid (initial)" | b"# branch.head (detached)" => {}
            _ if record.starts_with(b"# branch.oid ") => {
                self.head.commit = Some(super::line(after(2)));
            }
            _ if record.starts_with(b"# branch.head ") => {
                self.head.branch = Some(RepoPath::new(after(2)));
            }
            [b'1', b' ', in_index, on_disk, ..] => {
                if *in_index != b'.' {
                    self.staged.push(RepoPath::new(after(8)));
                }
                if *on_disk != b'.' {
                    self.changed.push(RepoPath::new(after(8)));
                }
            }
            [b'u', ..] => self.changed.push(RepoPath::new(after(10))),
            [b'?', ..] => self.add_untracked(after(1)),
            [b'!', ..] => self.ignored.push(RepoPath::new(after(1))),
            _ => {}
        }
    }
}
