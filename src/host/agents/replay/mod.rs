//! `replay:FILE`: scripted edits and answers, played for real in the work tree.

mod edits;
mod script;

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

use self::script::{Script, ScriptedCall};
use super::agent::anchor;
use super::cmd::Cmd;
use super::{AgentError, Answer, Call, Ending};
use crate::host::secrets::SECRETS;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Replay {
    pub(super) typed: String,
    file: String,
}

impl Replay {
    pub(super) fn new(file: &str, cwd: &Path) -> Result<Self, AgentError> {
        Ok(Replay { typed: file.to_owned(), file: anchor(file, cwd)? })
    }

    pub(super) fn check(&self) -> Result<(), AgentError> {
        Script::load(self.file.as_ref()).map(drop)
    }

    pub(super) async fn call(&self, call: &Call<'_>) -> Result<Answer, Ending> {
        let script = Script::load(self.file.as_ref())?;
        let (site, file) = (call.request.call(), &self.file);
        let Some(entry) = script.entry_for(&call.request.run, &site, &call.request.earlier) else {
            return Err(Ending::Unusable(format!(
                "the replay file {file} has no entry left for {site}; add one, or raise its `times`"
            )));
        };
        let ending = play(entry, call).await.unwrap_or_else(|end| end);
        let session = entry.session.clone();
        Ok(Answer { ending, resumable: entry.resumable, session, usage: entry.usage })
    }
}

async fn play(entry: &ScriptedCall, call: &Call<'_>) -> Result<Ending, Ending> {
    let request = call.request;
    if !entry.say.is_empty() {
        std::fs::write(&request.transcript, SECRETS.mask(&(entry.say.join("\n") + "\n")))
            .map_err(|cause| Ending::Failed(format!("cannot write the transcript: {cause}")))?;
    }
    let say_lines = async {
        for line in &entry.say {
            (call.actions.show)(line);
            if entry.pause_ms > 0 {
                sleep(Duration::from_millis(entry.pause_ms)).await;
            }
        }
    };
    timeout(request.timeout.unwrap_or(Duration::MAX), say_lines).await.or(Err(Ending::TimedOut))?;
    edits::apply(entry, &request.root).map_err(Ending::Failed)?;
    let unscripted = match &entry.sh {
        Some(script) => Cmd::shell(script).run(call).await?,
        None => Ending::Answered { text: String::new(), json: None },
    };
    Ok(entry.endings().next().unwrap_or(unscripted))
}
