//! `opencode[:PROVIDER/MODEL] [FLAG…]`: OpenCode's `run`.

mod config;
mod home;
mod stream;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use self::stream::Stream;
use super::home::Home;
use super::vendor::{Vendor, VendorOptions};
use super::{Answer, Ending, Request, empty_project, prompted_json};
use crate::host::process::{Job, Supervisor};
use crate::host::sandbox::real;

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
pub(crate) struct OpenCode(pub(super) VendorOptions);

impl OpenCode {
    pub(super) async fn call(
        &self,
        request: &Request,
        supervisor: &Supervisor,
        on_action: &dyn Fn(&str),
    ) -> Result<Answer, Ending> {
        let program = OPENCODE.program()?;
        let mut home = Home::for_call(&OPENCODE, request, home::populate, home::CONVERSATION)?;
        let mut job = request.job(program.into(), Vec::new(), prompted_json::task(request));
        if request.read_only {
            move_to_empty_project(&mut job, request).map_err(|cause| OPENCODE.unprepared(cause))?;
        }
        let suffix = folder_suffix(if request.read_only { &job.dir } else { &request.work_tree });
        let earlier = request.session.strip_suffix(&suffix).filter(|_| home.continues);
        job.args = self.arguments(request.read_only, earlier);
        job.env.extend(home::env(&home).chain([config::variable(request)?]));
        let mut stream = Stream::new(&request.work_tree, on_action);
        let finished = home.run(job, supervisor, &mut |line| stream.read(line)).await?;
        let mut answer = stream.answer(&finished, request.schema.is_some());
        answer.session = answer.session.map(|id| id + &suffix);
        Ok(home.close(request, answer))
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

/// The empty project outlasts the call, so that a conversation can go on there.
fn move_to_empty_project(job: &mut Job, request: &Request) -> io::Result<()> {
    job.dir = request.persistent_dir.join("empty-project");
    empty_project::make(&job.dir)?;
    if let Some(rules) = job.sandbox.as_mut().and_then(|sandbox| sandbox.rules.as_mut()) {
        rules.readable.push(real(&job.dir));
    }
    Ok(())
}

/// OpenCode goes on with a conversation in the folder where it began, wherever it is started. So
/// its id is stored with this mark of the folder, and a call in another one starts afresh.
fn folder_suffix(folder: &Path) -> String {
    let digest = Sha256::digest(folder.as_os_str().as_encoded_bytes());
    format!("@{:08x}", u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]))
}
