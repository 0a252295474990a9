//! Changing a branch on a remote, never over commits of someone else.

use std::{env, io};

use super::RemoteClient;
use super::fetch::succeeded;
use super::supervised::failure_reason;
use crate::host::git::{At, GitError, Leak, Result, disk, pushed_ref};

pub(crate) struct Allowed {
    /// Replacing commits that were once the branch's own.
    pub rewrite: bool,
    pub default_branch: bool,
}

pub(crate) enum Pushed {
    Done,
    /// The remote's branch has commits that this push would drop.
    Diverged,
    Refused(String),
    Leaks(Leak),
}

/// What the addresses that a push goes to say of a branch.
struct Destination {
    default_branches: Vec<String>,
    tips: Vec<Option<String>>,
}

impl RemoteClient<'_> {
    pub fn push(self, branch: &str, allowed: &Allowed) -> Result<Pushed> {
        let Self { repo, remote, .. } = self;
        let name = format!("refs/heads/{branch}");
        let head = repo.commit_named(&name)?;
        let Destination { default_branches, tips } = self.destination(branch)?;
        let conflict = match default_branches.is_empty() {
            true => Some("may become"),
            false => default_branches.iter().any(|default| default == branch).then_some("is"),
        };
        if let Some(verb) = conflict.filter(|_| !allowed.default_branch) {
            return Ok(Pushed::Refused(format!(
                "`{branch}` {verb} the default branch of `{}`, which is pushed only with \
                 `default-branch=#true`; work on another branch",
                remote.name
            )));
        }
        let mut lease = None;
        for tip in tips.iter().flatten() {
            if repo.commit_named(tip).is_err() {
                return Ok(Pushed::Diverged);
            }
            if !repo.contains(&head, tip)? {
                if !(allowed.rewrite && repo.was_local(remote, branch, tip)?) {
                    return Ok(Pushed::Diverged);
                }
                lease = Some(tip.as_str());
            }
        }
        let mut unpushed = vec![head.clone(), "--not".into(), format!("--remotes={}", remote.name)];
        unpushed.extend(tips.iter().flatten().cloned());
        if let Some(leak) = repo.leak_in_commits(&unpushed)? {
            return Ok(Pushed::Leaks(leak));
        }
        let pushed = match tips.iter().all(|tip| tip.as_ref() == Some(&head)) {
            true => Pushed::Done,
            false => {
                self.push_large_files(&head)?;
                self.send(&name, &name, lease)?
            }
        };
        if matches!(pushed, Pushed::Done) {
            repo.set_ref(&pushed_ref(remote, branch), &head)?;
        }
        Ok(pushed)
    }

    /// Git LFS does this from a hook, which in a workspace is confined and has no login. So it is done
    /// from the checkout, which has the large files, and an `.lfsconfig` that no step wrote.
    fn push_large_files(self, commit: &str) -> Result<()> {
        let Self { repo, jobs, remote } = self;
        let checkout = repo.checkout();
        let hook = disk::read(&checkout.hook("pre-push")?)?.unwrap_or_default();
        if repo.private.is_some() && String::from_utf8_lossy(&hook).contains("git lfs pre-push") {
            // Git LFS does not follow one folder's alternates to the next.
            let folders = [repo.objects_dir(), repo.git_dir().join("objects")];
            let folders = env::join_paths(folders).map_err(io::Error::other).at(repo.root())?;
            let git =
                checkout.git_for_remote(remote)?.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", folders);
            let git = git.args(["lfs", "push", &remote.target, commit]);
            succeeded("lfs push", repo.transfer(jobs, git)?)?;
        }
        Ok(())
    }

    /// Deletes a remote's branch, or says why it stays.
    pub fn delete_branch(self, branch: &str) -> Result<Option<String>> {
        const THEIRS: &str = "someone else has pushed to it";
        let Self { repo, remote, .. } = self;
        let Destination { default_branches, tips } = self.destination(branch)?;
        let Some(tip) = tips.into_iter().flatten().next() else { return Ok(None) };
        if default_branches.iter().any(|default| default == branch) {
            return Ok(Some("it is the default branch".into()));
        }
        if repo.commit_named(&tip).is_err() || !repo.was_local(remote, branch, &tip)? {
            return Ok(Some(THEIRS.into()));
        }
        let pushed = self.send("", &format!("refs/heads/{branch}"), Some(&tip))?;
        Ok(match pushed {
            Pushed::Done => None,
            // A forge may be deleting it at the same time.
            _ if self.destination(branch)?.tips.iter().all(Option::is_none) => None,
            Pushed::Diverged => Some(THEIRS.into()),
            Pushed::Leaks(leak) => Some(leak.to_string()),
            Pushed::Refused(reason) => Some(reason),
        })
    }

    fn destination(self, branch: &str) -> Result<Destination> {
        let targets = self.repo.push_targets(self.remote)?;
        let (mut default_branches, mut tips) = (Vec::new(), Vec::new());
        for target in &targets {
            let remote_refs = RemoteClient { remote: target, ..self }.refs(Some(branch))?;
            default_branches.extend(remote_refs.default_branch);
            tips.push(remote_refs.tip);
        }
        if targets.iter().all(|target| target.target != self.remote.target) {
            default_branches.extend(self.refs(None)?.default_branch);
        }
        Ok(Destination { default_branches, tips })
    }

    /// With a `lease`, the remote's ref is replaced only if it is still that commit.
    fn send(self, from: &str, to: &str, lease: Option<&str>) -> Result<Pushed> {
        let Self { repo, jobs, remote } = self;
        let git = repo.git_for_remote(remote)?.args(["push", "--porcelain", "--no-follow-tags"]);
        let git = git.args(lease.map(|tip| format!("--force-with-lease={to}:{tip}")));
        let finished =
            repo.transfer(jobs, git.args(["--", &remote.target, &format!("{from}:{to}")]))?;
        let Some(output) = failure_reason(&finished) else { return Ok(Pushed::Done) };
        let is_rejected = |row: &str| row.starts_with("!\t") && row.contains("\t[rejected]");
        let lacks_scope =
            |row: &&str| row.starts_with("!\t") && row.contains("(refusing to allow a");
        if let Some(row) = finished.stdout.text.lines().find(lacks_scope) {
            Err(GitError::NoWorkflowScope(row.rsplit('\t').next().unwrap_or(row).into()))
        } else if finished.stdout.text.lines().any(is_rejected) {
            Ok(Pushed::Diverged)
        } else if finished.stderr.text.contains("failed to push some refs") {
            Ok(Pushed::Refused(output))
        } else {
            Err(GitError::Failed { command: "push".into(), output })
        }
    }
}
