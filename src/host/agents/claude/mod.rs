//! `claude[:MODEL]`: Claude Code in print mode.

mod home;
mod schema;
mod stream;
#[cfg(test)]
mod tests;

use std::ffi::OsString;

use serde_json::{Value, json};

use self::schema::ToolSchema;
use self::stream::Stream;
use super::home::Home;
use super::vendor::{Vendor, VendorOptions};
use super::{AgentError, Answer, Call, Ending, Request};
use crate::host::process::Supervisor;

/// With a snapshot, a conversation that goes on would keep the Mission Brief that it began with.
const ALWAYS: &str = "-p --output-format stream-json --verbose --permission-prompts none \
    --strict-mcp-config --system-prompt-snapshot off";
/// Unlike bypassing permissions, this is accepted under root too.
const WRITING: &str = "--permission-mode acceptEdits --allowedTools Bash,mcp__wf";
/// `--restricted` keeps out hooks that a writing role may have put in the work tree's settings.
const READ_ONLY: &str =
    "--restricted --permission-mode dontAsk --tools Read,Grep,Glob --allowedTools mcp__wf";

pub(super) static CLAUDE: Vendor = Vendor {
    name: "claude",
    title: "Claude Code",
    variable: "WF_CLAUDE",
    npm_package: "@anthropic-ai/claude-code",
    login: "run `claude auth login`, or set ANTHROPIC_API_KEY to a valid key",
};

/// Asks only whether credentials are present. Whether they are good shows at the first call.
pub(super) async fn check(supervisor: &Supervisor) -> Result<(), AgentError> {
    let finished = CLAUDE.ask(&["auth", "status"], supervisor).await?;
    let status: Value = serde_json::from_str(&finished.stdout.text).unwrap_or_default();
    match status["loggedIn"].as_bool() {
        Some(true) => Ok(()),
        Some(false) => Err(AgentError::LoggedOut(&CLAUDE)),
        None => Err(CLAUDE.broken("auth status", &finished)),
    }
}

pub(super) async fn call(options: &VendorOptions, call: &Call<'_>) -> Result<Answer, Ending> {
    let Call { request, supervisor, actions } = call;
    let program = CLAUDE.program()?;
    let schema = request.schema.as_ref().map(ToolSchema::new).transpose()?;
    let mut home = Home::for_call(&CLAUDE, request, home::populate, home::CONVERSATION)?;
    let args = arguments(options, request, schema.as_ref(), home.continues)?;
    let mut job = request.job(program.into(), args, as_plain_text(&request.prompt));
    job.env.extend(home::env(&home, request));
    let mut stream = Stream::default();
    let finished = home.run(job, supervisor, &mut |line| stream.read(line, actions)).await?;
    Ok(home.close(request, stream.answer(&finished, schema.as_ref())))
}

fn arguments(
    options: &VendorOptions,
    request: &Request,
    schema: Option<&ToolSchema>,
    continues: bool,
) -> Result<Vec<OsString>, Ending> {
    let access = if request.read_only { READ_ONLY } else { WRITING };
    let mut args: Vec<OsString> =
        ALWAYS.split(' ').chain(access.split(' ')).map(Into::into).collect();
    let mut server = request.mcp_server();
    // This puts the tools before the model at once, rather than behind a search for tools.
    server["alwaysLoad"] = true.into();
    let servers =
        request.write_file("mcp.json", &json!({"mcpServers": {"wf": server}}).to_string())?;
    args.extend(["--mcp-config".into(), servers.into()]);
    let conversation = if continues { "--resume" } else { "--session-id" };
    args.extend([conversation.into(), request.session.clone().into()]);
    args.extend(options.model_flag().map(Into::into));
    if !request.system.is_empty() {
        let file = request.write_file("system.md", &request.system)?;
        args.extend(["--append-system-prompt-file".into(), file.into()]);
    }
    if let Some(schema) = schema {
        args.extend(["--json-schema".into(), schema.text().into()]);
    }
    args.extend(options.flags.iter().map(Into::into));
    Ok(args)
}

/// Claude Code runs a prompt that starts with a slash as one of its own commands, and refuses an
/// empty one.
fn as_plain_text(prompt: &str) -> String {
    match prompt.trim_start().chars().next() {
        None | Some('/') => format!("Task:\n{prompt}"),
        Some(_) => prompt.to_owned(),
    }
}
