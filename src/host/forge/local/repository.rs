//! What the local forge has git do in the remote.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::host::forge::error::refuse;
use crate::host::forge::{ForgeContext, ForgeError, Result};
use crate::host::git::git_job;
use crate::host::process::{Exit, Finished, Job};
use crate::shared::text::tail;

pub(super) struct Repository<'a> {
    pub context: ForgeContext<'a>,
    pub git_dir: PathBuf,
}

impl<'a> Repository<'a> {
    pub async fn open(context: ForgeContext<'a>, folder: &Path) -> Result<Self> {
        let inner = folder.join(".git");
        if !inner.exists() {
            return Ok(Repository { context, git_dir: folder.into() });
        }
        let repository = Repository { context, git_dir: inner };
        let common = repository.job(&["rev-parse", "--path-format=absolute", "--git-common-dir"]);
        Ok(Repository { git_dir: repository.run(common).await?.into(), context })
    }

    pub async fn tip(&self, branch: &str) -> Result<Option<String>> {
        let name = format!("refs/heads/{branch}");
        let refs = self.job(&["for-each-ref", "--format=%(objectname) %(refname)", &name]);
        let refs = self.run(refs).await?;
        let mut rows = refs.lines().filter_map(|row| row.split_once(' '));
        Ok(rows.find(|row| row.1 == name).map(|row| row.0.into()))
    }

    /// A commit that git has since collected is in no branch.
    pub async fn contains(&self, tip: &str, commit: &str) -> Result<bool> {
        let exists = ["rev-parse", "--quiet", "--verify", &format!("{commit}^{{commit}}")];
        Ok(self.query(&exists).await?.is_some()
            && self.query(&["merge-base", "--is-ancestor", commit, tip]).await?.is_some())
    }

    /// `None` if the two conflict.
    pub async fn merged_tree(&self, base: &str, head: &str) -> Result<Option<String>> {
        self.query(&["merge-tree", "--write-tree", "--no-messages", base, head]).await
    }

    /// A commit on top of `parent`, by the people who made `head`.
    pub async fn commit(
        &self,
        tree: &str,
        parent: &str,
        head: &str,
        message: &str,
    ) -> Result<String> {
        let people =
            ["log", "-1", "--no-show-signature", "--format=%an%n%ae%n%cn%n%ce", head, "--"];
        let people = self.run(self.job(&people)).await?;
        let names = ["AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"];
        let env = names.iter().zip(people.split('\n'));
        self.run(Job {
            env: env.map(|(name, value)| (format!("GIT_{name}"), value.into())).collect(),
            stdin: Some(format!("{}\n", message.replace('\0', "").trim_end()).into()),
            ..self.job(&["commit-tree", "--no-gpg-sign", "-p", parent, tree])
        })
        .await
    }

    /// Moves a branch, provided that it is still at `from`.
    pub async fn advance(&self, branch: &str, from: &str, to: &str) -> Result<()> {
        let name = format!("refs/heads/{branch}");
        let trees = self.run(self.job(&["worktree", "list", "--porcelain"])).await?;
        if trees.lines().any(|line| line.strip_prefix("branch ") == Some(&name)) {
            return refuse(format!(
                "`{branch}` is checked out in the remote, whose files would not follow a merge; \
                 use a bare repository"
            ));
        }
        match self.run(self.job(&["update-ref", &name, to, from])).await {
            Err(ForgeError::Broken(why)) => refuse(why),
            moved => moved.map(drop),
        }
    }

    pub async fn check_out(&self, commit: &str, folder: &Path) -> Result<()> {
        let clone = ["clone", "--quiet", "--no-hardlinks", "--no-checkout", "--"].map(OsStr::new);
        let places = [self.git_dir.as_os_str(), folder.as_os_str()];
        self.run(git_job(folder, clone.into_iter().chain(places))).await?;
        self.run(git_job(folder, ["checkout", "--quiet", "--detach", commit])).await.map(drop)
    }

    fn job(&self, args: &[&str]) -> Job {
        let place = [OsStr::new("--git-dir"), self.git_dir.as_os_str()];
        git_job(self.context.dir, place.into_iter().chain(args.iter().map(OsStr::new)))
    }

    async fn run(&self, job: Job) -> Result<String> {
        output(self.context.run(job).await?)
    }

    /// Runs a query, for which exit code 1 means no.
    async fn query(&self, args: &[&str]) -> Result<Option<String>> {
        let finished = self.context.run(self.job(args)).await?;
        (finished.exit != Exit::Code(1)).then(|| output(finished)).transpose()
    }
}

fn output(Finished { exit, stdout, stderr }: Finished) -> Result<String> {
    let reason = || tail(&stderr.text, 2000);
    match exit {
        Exit::Code(0) => Ok(stdout.text.strip_suffix('\n').unwrap_or(&stdout.text).into()),
        _ => Err(ForgeError::Broken(format!("in the local forge, git {exit}: {}", reason()))),
    }
}
