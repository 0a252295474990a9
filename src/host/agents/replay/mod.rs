//! `replay:FILE`: scripted edits and answers, played for real in the work tree.

mod edits;
mod script;

use std::fmt;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

use self::script::{Entry, Script};
use super::agent::anchor;
use super::cmd::Cmd;
use super::{AgentError, Answer, Ending, Request};
use crate::host::process::Supervisor;
use crate::host::secrets::SECRETS;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Replay {
    typed: String,
    file: String,
}

impl Replay {
    pub(super) fn new(file: &str, cwd: &Path) -> Result<Self, AgentError> {
        Ok(Replay { typed: file.to_owned(), file: anchor(file, cwd)? })
    }

    pub(super) fn check(&self) -> Result<(), AgentError> {
        Script::load(self.file.as_ref()).map(drop)
    }

    pub(super) async fn call(
        &self,
        request: &Request,
        supervisor: &Supervisor,
        on_action: &dyn Fn(&str),
    ) -> Result<Answer, Ending> {
        let script = Script::load(self.file.as_ref())?;
        let call = request.call();
        let entry = script.entry_for(&call, &request.earlier).ok_or_else(|| {
            Ending::Unusable(format!(
                "the replay file {} has no entry left for {call}; add one, or raise its `times`",
                self.file
            ))
        })?;
        let ending = play(entry, request, supervisor, on_action).await.unwrap_or_else(|end| end);
        Ok(Answer {
            ending,
            resumable: entry.resumable,
            session: entry.session.clone(),
            usage: entry.usage,
        })
    }
}

async fn play(
    entry: &Entry,
    request: &Request,
    supervisor: &Supervisor,
    on_action: &dyn Fn(&str),
) -> Result<Ending, Ending> {
    if !entry.say.is_empty() {
        std::fs::write(&request.transcript, SECRETS.mask(&(entry.say.join("\n") + "\n")))
            .map_err(|cause| Ending::Failed(format!("cannot write the transcript: {cause}")))?;
    }
    let say_lines = async {
        for line in &entry.say {
            on_action(line);
            if entry.pause_ms > 0 {
                sleep(Duration::from_millis(entry.pause_ms)).await;
            }
        }
    };
    timeout(request.timeout.unwrap_or(Duration::MAX), say_lines).await.or(Err(Ending::TimedOut))?;
    edits::apply(entry, &request.root).map_err(Ending::Failed)?;
    let unscripted = match &entry.sh {
        Some(script) => Cmd::shell(script).call(request, supervisor, on_action).await?,
        None => Ending::Answered { text: String::new(), json: None },
    };
    Ok(entry.endings().next().unwrap_or(unscripted))
}

impl fmt::Display for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "replay:{}", self.typed)
    }
}
