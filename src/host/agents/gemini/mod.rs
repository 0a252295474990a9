//! `gemini[:MODEL] [FLAG…]`: Gemini CLI, headless.

pub(super) mod home;
mod policy;
mod stream;
#[cfg(test)]
mod tests;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use self::stream::Stream;
use super::home::{Home, Meter};
use super::vendor::{Vendor, VendorOptions};
use super::{AgentError, Answer, Call, Ending, Request, empty_project, prompted_json};
use crate::host::process::{Exit, Job, SHORT_TAIL, Supervisor};
use crate::host::sandbox::real;

const OUTPUT: &str = "--output-format=stream-json";
/// The paths start at the empty project, because Gemini CLI would split a full one at its commas.
const READ_ONLY: &str = "--policy=read-only.toml --include-directories=work-tree";

const NO_LOGIN: Exit = Exit::Code(41);
const NO_INPUT: Exit = Exit::Code(42);

pub(super) static GEMINI: Vendor = Vendor {
    name: "gemini",
    title: "Gemini CLI",
    variable: "WF_GEMINI",
    npm_package: "@google/gemini-cli",
    login: "set GEMINI_API_KEY to a valid key, or run `gemini` and sign in with a paid account",
};

/// Given no prompt, Gemini CLI looks for credentials, and then stops for want of input.
pub(super) async fn check(supervisor: &Supervisor) -> Result<(), AgentError> {
    let program = GEMINI.program()?.into();
    let unprepared = |cause| AgentError::Unprepared(&GEMINI, cause);
    let dir = tempfile::tempdir().map_err(unprepared)?;
    let mut home = Home::new(dir.path()).map_err(unprepared)?;
    home::populate(&mut home, &real(dir.path())).map_err(unprepared)?;
    let job = Job {
        program,
        args: vec![OUTPUT.into(), "--allowed-mcp-server-names=wf".into()],
        dir: dir.path().to_owned(),
        env: home::env(&home),
        timeout: Some(Duration::from_secs(120)),
        keep: SHORT_TAIL,
        ..Job::default()
    };
    let finished = supervisor.run(job, &mut |_| {}).await?;
    match finished.exit {
        NO_INPUT => Ok(()),
        NO_LOGIN => Err(AgentError::LoggedOut(&GEMINI)),
        _ => Err(GEMINI.broken("</dev/null", &finished)),
    }
}

pub(super) async fn call(options: &VendorOptions, call: &Call<'_>) -> Result<Answer, Ending> {
    let Call { request, supervisor, actions } = call;
    let program = GEMINI.program()?;
    let empty_project = request.read_only.then(|| request.dir.join("empty-project"));
    let start = empty_project.as_ref().unwrap_or(&request.work_tree);
    let populate = |home: &mut Home| home::populate(home, start);
    let mut home = Home::for_call(&GEMINI, request, populate, home::CONVERSATION)?;
    let job = job(options, &program, request, &home, empty_project);
    let job = job.map_err(|cause| GEMINI.unprepared(cause))?;
    let meter = Meter::start(&home, stream::recorded_reply);
    let mut stream = Stream::default();
    let finished = home.run(job, supervisor, &mut |line| stream.read(line, actions)).await?;
    let mut answer = stream.answer(&finished, request.schema.is_some());
    answer.usage = answer.usage.or_else(|| meter.spent(&home));
    Ok(home.close(request, answer))
}

fn job(
    options: &VendorOptions,
    program: &Path,
    request: &Request,
    home: &Home,
    empty_project: Option<PathBuf>,
) -> io::Result<Job> {
    if let Some(empty_project) = &empty_project {
        empty_project::make(empty_project)?;
        std::fs::write(empty_project.join("read-only.toml"), policy::for_reader(request))?;
        std::os::unix::fs::symlink(&request.work_tree, empty_project.join("work-tree"))?;
        home::pin_env_file(empty_project)?;
    }
    home::add_system_prompt(home, &empty_project::system_prompt(request))?;
    home::add_tools(home, request)?;
    let command = home::add_task(home, &prompted_json::task(request))?;

    let mode = if request.read_only && !request.is_confined() { "default" } else { "yolo" };
    let mut args = vec![OUTPUT.to_owned(), format!("--approval-mode={mode}")];
    args.extend(request.server_names().map(|name| format!("--allowed-mcp-server-names={name}")));
    if request.read_only {
        args.extend(READ_ONLY.split(' ').map(Into::into));
    }
    let conversation = if home.continues { "--resume" } else { "--session-id" };
    args.push(format!("{conversation}={}", request.session));
    args.extend(options.model_flag());
    let args = args.iter().chain(&options.flags).map(Into::into).collect();
    let mut job = request.job(program.into(), args, command);
    job.dir = empty_project.unwrap_or(job.dir);
    job.env.extend(home::env(home));
    Ok(job)
}
