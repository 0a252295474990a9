//! The steps that `wf` carries out itself. Each is safe to repeat after a crash.

use std::time::SystemTime;

use super::context::{Context, Performed};
use super::{Result, RunError, files, git};
use crate::engine::brief::Update;
use crate::engine::machine::{Reply, Task};
use crate::host::git::{GitError, Repo};
use crate::language::expr::Value;
use crate::language::spec::Fault;
use crate::shared::glob::Globs;

/// The evaluated keys of a step. The loader has seen to their types.
#[derive(Clone)]
pub(super) struct Operands(Value);

impl Operands {
    pub fn value(&self, name: &str) -> Option<&Value> {
        self.0.field(name)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.field(name)?.as_str()
    }

    pub fn required(&self, name: &str) -> &str {
        self.text(name).unwrap_or_default()
    }

    pub fn flag(&self, name: &str) -> bool {
        self.0.field(name).and_then(Value::as_bool).unwrap_or_default()
    }

    pub fn list(&self, name: &str) -> Option<Vec<String>> {
        Some(self.0.field(name)?.as_list()?.iter().map(Value::to_string).collect())
    }

    /// Whether a path is within `paths` and outside `except`.
    pub fn selection(&self) -> impl Fn(&str) -> bool + use<> {
        let (paths, except) = (
            self.list("paths").map(Globs::new),
            Globs::new(self.list("except").unwrap_or_default()),
        );
        move |path| paths.as_ref().is_none_or(|paths| paths.matches(path)) && !except.matches(path)
    }
}

/// Does a step that only looks at the repository. `None` for every other step.
pub(crate) fn look(repo: &Repo, label: &str, operands: &Value) -> Option<Result<Reply>> {
    let operands = Operands(operands.clone());
    Some(match label {
        "files" => files::list(repo, &operands).map_err(Into::into),
        "read" => files::read(repo, &operands),
        "git/status" => git::status(repo).map_err(Into::into),
        _ => return None,
    })
}

impl Context<'_> {
    pub(super) async fn builtin(&self, task: &Task, operands: &Value) -> Result<Performed> {
        let operands = Operands(operands.clone());
        let reply = match task.step.as_str() {
            "brief" => {
                let update = Update::of_step(&operands.0);
                return Ok(Performed { brief: Some(update), ..Reply::done(Value::Null).into() });
            }
            "nonce" => Reply::done(uuid::Uuid::new_v4().simple().to_string()),
            "show" => {
                let notes = vec![operands.required("text").trim_end().to_owned()];
                return Ok(Performed { notes, ..Reply::done(Value::Null).into() });
            }
            "wait" => self.wait(task, &operands).await?,
            "files" => self.with_repo(move |repo| files::list(repo, &operands)).await?,
            "read" => files::read(&self.repo(), &operands)?,
            "write" => self.write(task, &operands)?,
            step if step.starts_with("pr/") => self.pr(task, operands).await?,
            "git/status" => self.with_repo(git::status).await?,
            "git/snapshot" => self.git_snapshot(operands).await?,
            "git/diff" => self.git_diff(operands).await?,
            "git/restore" => self.git_restore(task, operands).await?,
            "git/commit" => return self.git_commit(task, operands).await,
            "git/fetch" => self.git_fetch(operands).await?,
            "git/worktree" => return self.git_worktree(task, operands).await,
            "git/rebase" => self.git_rebase(task, operands).await?,
            "git/push" => self.git_push(operands).await?,
            "git/cleanup" => return self.git_cleanup(task, operands).await,
            "git/fast-forward" => self.git_fast_forward(task, operands).await?,
            other => Reply::Halt { message: format!("this wf has no step `{other}`; upgrade it") },
        };
        Ok(reply.into())
    }

    async fn wait(&self, task: &Task, operands: &Operands) -> Result<Reply> {
        let text = operands.required("duration");
        let Some(deadline) = humantime::parse_duration(text)
            .ok()
            .and_then(|length| SystemTime::now().checked_add(length))
        else {
            return Ok(Reply::fault(
                Fault::Error,
                format!("`{text}` is no duration like `90s` or `10m`"),
            ));
        };
        let deadline = self.run.memo(task.id, deadline)?;
        tokio::time::sleep(deadline.duration_since(SystemTime::now()).unwrap_or_default()).await;
        Ok(Reply::done(Value::Null))
    }

    /// Keeps signals and other tasks going while git works.
    pub(super) async fn with_repo<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Repo) -> std::result::Result<T, GitError> + Send + 'static,
    ) -> Result<T> {
        let repo = self.repo();
        Ok(tokio::task::spawn_blocking(move || work(&repo))
            .await
            .map_err(|error| RunError::System(error.into()))??)
    }
}
