//! `codex[:MODEL]`: OpenAI's Codex, through `codex exec`.

mod home;
mod reset;
mod sandbox;
mod schema;
mod stream;
#[cfg(test)]
mod tests;

use std::env;
use std::ffi::OsString;

use serde_json::Value;

use self::stream::Stream;
use super::home::{Home, Meter};
use super::vendor::{Vendor, VendorOptions};
use super::{Answer, Call, Ending, McpServer, Request, prompted_json};

pub(super) static CODEX: Vendor = Vendor {
    name: "codex",
    title: "Codex",
    variable: "WF_CODEX",
    npm_package: "@openai/codex",
    login: "run `codex login`, or set a valid API key for its provider",
};

/// With unbounded retries, an outage would never end the call.
const ALWAYS: &str = "exec --json --disable unbounded_connection_retries";
/// Instructions travel as one argument, and Linux allows 128 KiB for that.
const LONGEST_INSTRUCTIONS: usize = 120 << 10;

pub(super) async fn call(options: &VendorOptions, call: &Call<'_>) -> Result<Answer, Ending> {
    let Call { request, supervisor, actions } = call;
    let populate = |home: &mut Home| home::populate(home, request);
    let mut home = Home::for_call(&CODEX, request, populate, home::CONVERSATION)?;
    let mut args: Vec<OsString> = ALWAYS.split(' ').map(Into::into).collect();
    // Or a conversation would go on in the workspace where it began.
    args.extend(["--cd".into(), request.work_tree.clone().into()]);
    let mut settings = settings(request, &home);
    let mut input = format!("# Task\n\n{}", request.prompt);

    // A conversation that goes on keeps the instructions that it began with.
    let system = request.system_with_instructions();
    let instructions = toml(&system);
    if home.continues || instructions.len() > LONGEST_INSTRUCTIONS {
        input = format!("{system}\n\n{input}");
    } else {
        settings.push(format!("developer_instructions={instructions}"));
    }
    if let Some(schema) = &request.schema {
        match schema::strict(schema) {
            Some(strict) => {
                let file = request.write_file("schema.json", &strict.to_string())?;
                args.extend(["--output-schema".into(), file.into()]);
            }
            None => input += &prompted_json::how_to_answer(schema),
        }
    }
    args.extend(settings.into_iter().flat_map(|setting| ["-c".into(), setting.into()]));
    args.extend(options.model_flag().map(Into::into));
    args.extend(sandbox::add_flags(&options.flags, request).into_iter().map(Into::into));
    if home.continues {
        args.extend(["resume".into(), request.session.clone().into()]);
    }
    args.extend(["--", "-"].map(Into::into));

    let mut job = request.job(CODEX.program()?.into(), args, input);
    job.env.extend(home::env(&home));
    sandbox::check(&job, &options.flags, call).await?;
    let meter = Meter::start(&home, stream::recorded_reply);
    let mut stream = Stream::default();
    let finished = home.run(job, supervisor, &mut |line| stream.read(line, actions)).await?;
    let earlier = request.earlier_usage.filter(|_| home.continues).unwrap_or_default();
    let mut answer = stream.answer(&finished, request.schema.is_some(), earlier);
    answer.usage = answer.usage.or_else(|| meter.spent(&home));
    if let Ending::UsageLimit { reset, reason } = &mut answer.ending {
        *reset = reset::time_in(reason, call).await;
    }
    Ok(home.close(request, answer))
}

fn settings(request: &Request, home: &Home) -> Vec<String> {
    let mut settings = vec![
        r#"approval_policy="never""#.to_owned(),
        format!("sqlite_home={}", toml(&home.path("").to_string_lossy())),
    ];
    settings.extend(servers(request));
    if request.read_only {
        // In a trusted project, Codex starts the servers and hooks that the work tree names.
        let tree = toml(&request.work_tree.to_string_lossy());
        settings.extend([
            format!(r#"projects={{{tree}={{trust_level="untrusted"}}}}"#),
            "project_doc_max_bytes=0".to_owned(),
        ]);
    }
    settings
}

fn servers(request: &Request) -> Vec<String> {
    let program = request.tools.program.to_string_lossy().into_owned();
    let wf = McpServer { name: "wf".into(), command: program, args: vec!["mcp".into()] };
    // Codex gives a server only the variables that are named.
    let inherited = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let variables: Vec<_> =
        inherited.chain(request.mcp_env().into_keys().map(Into::into)).collect();
    let list = |words: &[String]| Vec::from_iter(words.iter().map(|word| toml(word))).join(",");
    let settings = |McpServer { name, command, args }: &McpServer| {
        [
            format!("command={}", toml(command)),
            format!("args=[{}]", list(args)),
            format!("env_vars=[{}]", list(&variables)),
            "required=true".to_owned(),
            r#"default_tools_approval_mode="approve""#.to_owned(),
        ]
        .map(|setting| format!("mcp_servers.{name}.{setting}"))
    };
    std::iter::once(&wf).chain(&request.servers).flat_map(settings).collect()
}

/// A JSON string is a TOML string, but for one control character.
fn toml(text: &str) -> String {
    Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}
