//! `opencode[:PROVIDER/MODEL] [FLAG…]`: OpenCode's `run`.

pub(super) mod config;
pub(super) mod home;
pub(super) mod stream;
#[cfg(test)]
mod tests;

use std::io;
use std::path::Path;

use sha2::{Digest, Sha256};

use self::stream::Stream;
use super::home::Home;
use super::vendor::{Vendor, VendorOptions};
use super::{Answer, Call, Ending, Request, empty_project, prompted_json};
use crate::host::process::Job;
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

pub(super) async fn call(options: &VendorOptions, call: &Call<'_>) -> Result<Answer, Ending> {
    let Call { request, supervisor, actions } = call;
    let program = OPENCODE.program()?;
    let mut home = Home::for_call(&OPENCODE, request, home::populate, home::CONVERSATION)?;
    let mut job = request.job(program.into(), Vec::new(), prompted_json::task(request));
    if request.read_only {
        move_to_empty_project(&mut job, request).map_err(|cause| OPENCODE.unprepared(cause))?;
    }
    let suffix = folder_suffix(if request.read_only { &job.dir } else { &request.work_tree });
    let earlier = request.session.strip_suffix(&suffix).filter(|_| home.continues);
    let mut args: Vec<String> = ALWAYS.split(' ').map(Into::into).collect();
    // Without `--auto`, a tool that needs approval ends the call.
    let reader = format!("--agent={}", config::READER);
    args.push(if request.read_only { reader } else { "--auto".into() });
    args.extend(earlier.map(|id| format!("--session={id}")));
    args.extend(options.model_flag());
    job.args = args.iter().chain(&options.flags).map(Into::into).collect();
    job.env.extend(home::env(&home).chain([config::variable(request)?]));
    let mut stream = Stream::default();
    let finished = home.run(job, supervisor, &mut |line| stream.read(line, actions)).await?;
    let mut answer = stream.answer(&finished, request.schema.is_some());
    answer.session = answer.session.map(|id| id + &suffix);
    Ok(home.close(request, answer))
}

/// The empty project outlasts the call, so that a conversation can go on there.
pub(super) fn move_to_empty_project(job: &mut Job, request: &Request) -> io::Result<()> {
    job.dir = request.persistent_dir.join("empty-project");
    empty_project::make(&job.dir)?;
    if let Some(rules) = job.sandbox.as_mut().and_then(|sandbox| sandbox.rules.as_mut()) {
        rules.readable.push(real(&job.dir));
    }
    Ok(())
}

/// OpenCode goes on with a conversation in the folder where it began, wherever it is started. So
/// its id is stored with this mark of the folder, and a call in another one starts afresh.
pub(super) fn folder_suffix(folder: &Path) -> String {
    let digest = Sha256::digest(folder.as_os_str().as_encoded_bytes());
    format!("@{:08x}", u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]))
}
