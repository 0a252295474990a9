//! The `git` steps.

use super::Result;
use super::builtin::Operands;
use super::context::{Context, Performed};
use crate::engine::machine::{Reply, Task};
use crate::host::git::{Commit, GitError, Rebased, Repo};
use crate::language::expr::Value;
use crate::language::spec::Fault;
use crate::runtime::store::StepFile;
use crate::shared::text::{one_line, tail};

pub(super) fn status(repo: &Repo) -> std::result::Result<Reply, GitError> {
    let status = repo.status()?;
    Ok(Reply::done(Value::record([
        ("files", status.files.into()),
        ("branch", status.branch.into()),
        ("head", status.head.into()),
    ])))
}

impl Context<'_> {
    pub(super) async fn git_snapshot(&self, operands: Operands) -> Result<Reply> {
        let keep = match operands
            .text("keep")
            .filter(|pattern| !pattern.is_empty())
            .map(regex::Regex::new)
            .transpose()
        {
            Ok(keep) => keep,
            Err(error) => {
                return Ok(Reply::fault(
                    Fault::Error,
                    format!("`keep` is no regular expression: {error}"),
                ));
            }
        };
        let run = self.run.id.clone();
        self.with_repo(move |repo| {
            let mut tree = repo.snapshot()?;
            if let Some(files) = operands.list("undo") {
                tree = repo.undone(
                    &tree,
                    &repo.tree(operands.required("since"))?,
                    &files,
                    keep.as_ref(),
                )?;
            }
            if let Some(globs) = operands.list("except") {
                tree = repo.without(&tree, &crate::shared::glob::Globs::new(globs))?;
            }
            repo.keep(&run, &tree)?;
            Ok(Reply::done(tree))
        })
        .await
    }

    pub(super) async fn git_diff(&self, operands: Operands) -> Result<Reply> {
        self.with_repo(move |repo| {
            let from = repo.tree(operands.required("from"))?;
            let to = operands.text("to").map_or_else(|| repo.snapshot(), |name| repo.tree(name))?;
            let wanted = operands.selection();
            if let Some(path) = operands.text("save") {
                repo.save_patch(&from, &to, &wanted, &repo.resolve(path)?)?;
            }
            let diff = repo.diff(&from, &to, &wanted)?;
            let lists = [("files", diff.files), ("added", diff.added), ("deleted", diff.deleted)];
            let fields = lists
                .into_iter()
                .map(|(name, files)| (name, files.into()))
                .chain([("patch", diff.patch.into())]);
            Ok(Reply::done(Value::record(fields)))
        })
        .await
    }

    pub(super) async fn git_restore(&self, task: &Task, operands: Operands) -> Result<Reply> {
        let patch = self.run.step_path(task.id, StepFile::Undone);
        self.with_repo(move |repo| {
            let files = repo.restore(
                &repo.tree(operands.required("from"))?,
                &operands.selection(),
                &patch,
            )?;
            let saved =
                if patch.exists() { patch.to_string_lossy().into_owned() } else { String::new() };
            Ok(Reply::done(Value::record([("files", files.into()), ("saved", saved.into())])))
        })
        .await
    }

    pub(super) async fn git_commit(&self, task: &Task, operands: Operands) -> Result<Performed> {
        let subject =
            one_line(operands.required("message").trim().lines().next().unwrap_or_default(), 200);
        let reply = self.commit(task, operands).await?;
        let made = matches!(&reply, Reply::Step { value, .. } if value.field("made") == Some(&Value::Bool(true)));
        let notes = made.then(|| format!("  Committed: {subject}")).into_iter().collect();
        Ok(Performed { notes, ..reply.into() })
    }

    async fn commit(&self, task: &Task, operands: Operands) -> Result<Reply> {
        // If a crash came just after the commit, there is now nothing to commit, and yet it was made.
        let before = self.run.memo(task.id, self.with_repo(|repo| repo.status()).await?.head)?;
        self.attending(move |repo, git| {
            let result =
                |id: String, made: bool| Value::record([("id", id.into()), ("made", made.into())]);
            Ok(match repo.commit(git, operands.required("message"), &operands.selection())? {
                Commit::Made(id) => Reply::done(result(id, true)),
                Commit::Nothing => {
                    let head = repo.status()?.head;
                    let made = head != before;
                    Reply::done(result(head, made))
                }
                Commit::Leaks(leak) => Reply::fail(result(before, false), leak.to_string()),
                Commit::Refused(output) => Reply::fail(result(before, false), tail(&output, 4000)),
            })
        })
        .await
    }

    pub(super) async fn git_rebase(&self, task: &Task, operands: Operands) -> Result<Reply> {
        let onto = operands.required("onto").to_owned();
        let plan =
            self.run.memo(task.id, self.with_repo(move |repo| repo.plan_rebase(&onto)).await?)?;
        let journal = self.run.task_file(task.id, ".conflicts");
        let patch = self.run.step_path(task.id, StepFile::Undone);
        self.attending(move |repo, git| {
            let rebased = repo.rebase(git, &plan, operands.flag("mark"), &journal, &patch)?;
            let head = repo.head()?;
            let result = |files: Vec<String>| {
                let moved = ("moved", (head != plan.head).into());
                Value::record([("head", head.as_str().into()), moved, ("files", files.into())])
            };
            Ok(match rebased {
                Rebased::Done => Reply::done(result(Vec::new())),
                Rebased::Refused(reason) => Reply::fail(result(Vec::new()), reason),
                Rebased::Conflict(files) => Reply::Step {
                    outcome: "conflict".into(),
                    message: tail(&format!("there are conflicts in {}", files.join(", ")), 4000),
                    value: result(files),
                },
            })
        })
        .await
    }
}
