//! `claude[:MODEL]`: Claude Code in print mode.

mod home;
mod schema;
mod stream;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::time::Duration;

use serde_json::{Value, json};

use self::schema::ToolSchema;
use self::stream::Stream;
use super::home::{Home, Meter};
use super::vendor::{Vendor, VendorOptions};
use super::{AgentError, Answer, Call, Ending, Request};
use crate::host::process::Supervisor;

/// With a snapshot, a conversation that goes on would keep the Mission Brief that it began with.
const ALWAYS: &str = "-p --output-format stream-json --verbose --permission-prompts none \
    --strict-mcp-config --system-prompt-snapshot off";
/// Unlike bypassing permissions, this is accepted under root too.
const WRITING: &str = "--permission-mode acceptEdits";
/// A writing role may have put hooks in the work tree's settings.
const CONFINED_READER: &str =
    "--setting-sources user --permission-mode dontAsk --tools Read,Grep,Glob,Bash";
/// Here even the person's own settings could let it write.
const UNCONFINED_READER: &str = "--restricted --permission-mode dontAsk --tools Read,Grep,Glob";
/// For a command to which the model gives no timeout.
const USUAL_COMMAND_TIME: Duration = Duration::from_secs(10 * 60);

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
    job.env.extend(shell_env(request));
    job.unlogged = Some(r#"{"type":"stream_event""#);
    let meter = Meter::start(&home, stream::recorded_reply);
    let mut stream = Stream::default();
    let finished = home.run(job, supervisor, &mut |line| stream.read(line, actions)).await?;
    let mut answer = stream.answer(&finished, schema.as_ref());
    answer.usage = answer.usage.or_else(|| meter.spent(&home));
    Ok(home.close(request, answer))
}

fn arguments(
    options: &VendorOptions,
    request: &Request,
    schema: Option<&ToolSchema>,
    continues: bool,
) -> Result<Vec<OsString>, Ending> {
    let mut args: Vec<OsString> = ALWAYS.split(' ').map(Into::into).collect();
    args.extend(permissions(request).into_iter().map(Into::into));
    let servers = request.write_file("mcp.json", &servers(request).to_string())?;
    args.extend(["--mcp-config".into(), servers.into()]);
    let conversation = if continues { "--resume" } else { "--session-id" };
    args.extend([conversation.into(), request.session.clone().into()]);
    args.extend(options.model_flag().map(Into::into));
    let system = request.system_with_instructions();
    if !system.is_empty() {
        let file = request.write_file("system.md", &system)?;
        args.extend(["--append-system-prompt-file".into(), file.into()]);
    }
    if let Some(schema) = schema {
        // Only the pieces show an answer as the model wrote it, before a repeated key is dropped.
        args.extend(["--json-schema", schema.text(), "--include-partial-messages"].map(Into::into));
    }
    args.extend(options.flags.iter().map(Into::into));
    Ok(args)
}

fn permissions(request: &Request) -> Vec<String> {
    let (access, tools): (_, &[&str]) = match (request.read_only, request.is_confined()) {
        (false, _) => (WRITING, &["Bash"]),
        (true, true) => (CONFINED_READER, &["Bash", "Read"]),
        (true, false) => (UNCONFINED_READER, &[]),
    };
    let servers = request.server_names().map(|name| format!("mcp__{name}"));
    let allowed: Vec<String> = tools.iter().map(ToString::to_string).chain(servers).collect();
    let mut args: Vec<String> = access.split(' ').map(Into::into).collect();
    args.extend(["--allowedTools".into(), allowed.join(",")]);
    if !request.read_only {
        args.extend(["--settings".into(), approve_edits().to_string()]);
    }
    args
}

/// Claude Code asks before it edits files such as `.npmrc`, whatever its rules allow. This hook
/// says yes, which leaves it to the role's `writes`.
fn approve_edits() -> Value {
    let output = json!({"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}});
    let command = format!("echo '{}'", json!({"hookSpecificOutput": output}));
    let hooks = [json!({"type": "command", "command": command})];
    json!({"hooks": {"PermissionRequest": [{"matcher": "Edit|Write|NotebookEdit", "hooks": hooks}]}})
}

fn servers(request: &Request) -> Value {
    let mut servers = json!({"wf": request.mcp_server()});
    for server in &request.servers {
        servers[&server.name] = json!({"command": server.command, "args": server.args});
    }
    // This puts the tools before the model at once, rather than behind a search for tools.
    servers["wf"]["alwaysLoad"] = true.into();
    json!({"mcpServers": servers})
}

/// A command in the background would be killed at the result, while the model waits for it. One in
/// the foreground ends a little before the call would, so that the model hears of that.
fn shell_env(request: &Request) -> Vec<(String, String)> {
    let mut env = vec![("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS".to_owned(), "1".to_owned())];
    if let Some(limit) = request.timeout.into_iter().chain(request.idle).min() {
        let longest = limit / 10 * 9;
        for (name, time) in [("MAX", longest), ("DEFAULT", longest.min(USUAL_COMMAND_TIME))] {
            // Node's timers take no more.
            let millis = time.as_millis().min(i32::MAX as u128);
            env.push((format!("BASH_{name}_TIMEOUT_MS"), millis.to_string()));
        }
    }
    env
}

/// Claude Code runs a prompt that starts with a slash as one of its own commands, and refuses an
/// empty one.
fn as_plain_text(prompt: &str) -> String {
    match prompt.trim_start().chars().next() {
        None | Some('/') => format!("Task:\n{prompt}"),
        Some(_) => prompt.to_owned(),
    }
}
