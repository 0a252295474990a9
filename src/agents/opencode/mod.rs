//! `opencode[:PROVIDER/MODEL] [FLAG…]`: OpenCode's `run`.

mod config;
mod stream;
#[cfg(test)]
mod tests;

use std::ffi::OsString;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use self::stream::Stream;
use super::vendor::{Choice, Vendor};
use super::{Answer, Ending, Request, asked_json, desk};
use crate::process::Supervisor;

/// A title saves the request that would make one up. Some errors are named in the log alone.
const ALWAYS: &str = "run --format json --title wf --print-logs --log-level ERROR";

pub(super) static OPENCODE: Vendor = Vendor {
    name: "opencode",
    title: "OpenCode",
    variable: "WF_OPENCODE",
    npm_package: "opencode-ai",
    login: "run `opencode auth login`, or correct the provider's API key",
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct OpenCode(pub(super) Choice);

impl OpenCode {
    pub(super) async fn call(
        &self,
        request: &Request,
        supervisor: &Supervisor,
        on_action: &dyn Fn(&str),
    ) -> Result<Answer, Ending> {
        let program = OPENCODE.program()?;
        let Conversation { desk, id } =
            Conversation::new(request.continues.then_some(&*request.session), request.read_only);
        let args = self.arguments(request.read_only, id);
        let mut job = request.job(program.into(), args, asked_json::task(request));
        job.env.push(config::variable(request)?);
        if let Some(name) = desk {
            job.dir = request.lasting.join("desks").join(name.to_string());
            desk::clear(&job.dir).map_err(|cause| {
                Ending::Failed(format!("cannot make {}: {cause}", job.dir.display()))
            })?;
        }
        let mut stream = Stream::new(&request.work_tree, on_action);
        let finished = supervisor.run_until(job, &mut |line| stream.read(line)).await?;
        let mut answer = stream.answer(&finished, request.schema.is_some());
        if let (Some(desk), Some(id)) = (desk, &mut answer.session) {
            *id = format!("{id}@{desk}");
        }
        Ok(answer)
    }

    fn arguments(&self, read_only: bool, conversation: Option<&str>) -> Vec<OsString> {
        let mut args: Vec<String> = ALWAYS.split(' ').map(Into::into).collect();
        // Without `--auto`, a tool that needs approval ends the call.
        args.push(if read_only { format!("--agent={}", config::READER) } else { "--auto".into() });
        args.extend(conversation.map(|id| format!("--session={id}")));
        args.extend(self.0.model.iter().map(|model| format!("--model={model}")));
        args.iter().chain(&self.0.flags).map(Into::into).collect()
    }
}

/// OpenCode ties a conversation to the folder where it began, so a read-only one is stored as
/// `ID@DESK`, and none passes between a read-only role and a writing one.
#[derive(Debug, PartialEq)]
struct Conversation<'a> {
    desk: Option<Uuid>,
    /// `None` starts a new one.
    id: Option<&'a str>,
}

impl<'a> Conversation<'a> {
    fn new(earlier: Option<&'a str>, read_only: bool) -> Self {
        let earlier = earlier.and_then(|stored| match stored.split_once('@') {
            Some((id, desk)) => Some(Conversation { desk: Some(desk.parse().ok()?), id: Some(id) }),
            None => Some(Conversation { desk: None, id: Some(stored) }),
        });
        earlier
            .filter(|earlier| earlier.desk.is_some() == read_only)
            .unwrap_or_else(|| Conversation { desk: read_only.then(Uuid::new_v4), id: None })
    }
}
