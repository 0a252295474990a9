//! `codex[:MODEL]`: OpenAI's Codex, through `codex exec`.

mod home;
mod reset;
mod sandbox;
mod schema;
mod stream;
#[cfg(test)]
mod tests;

use std::ffi::OsString;

use serde_json::{Value, json};

use self::stream::Stream;
use super::home::Home;
use super::vendor::{Vendor, VendorOptions};
use super::{Answer, Call, Ending, Request, prompted_json};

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
    let instructions = toml(&request.system);
    if home.continues || instructions.len() > LONGEST_INSTRUCTIONS {
        input = format!("{}\n\n{input}", request.system);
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
    let mut stream = Stream::default();
    let finished = home.run(job, supervisor, &mut |line| stream.read(line, actions)).await?;
    let earlier = request.earlier_usage.filter(|_| home.continues).unwrap_or_default();
    let mut answer = stream.answer(&finished, request.schema.is_some(), earlier);
    if let Ending::UsageLimit { reset, reason } = &mut answer.ending {
        *reset = reset::time_in(reason, call).await;
    }
    Ok(home.close(request, answer))
}

fn settings(request: &Request, home: &Home) -> Vec<String> {
    let passed_on: Vec<&str> =
        request.tools.env().map(|(name, _)| name).into_iter().chain(["WF_RUN"]).collect();
    let mut settings = vec![
        r#"approval_policy="never""#.to_owned(),
        format!("sqlite_home={}", toml(&home.path("").to_string_lossy())),
        format!("mcp_servers.wf.command={}", toml(&request.tools.program.to_string_lossy())),
        r#"mcp_servers.wf.args=["mcp"]"#.to_owned(),
        format!("mcp_servers.wf.env_vars={}", json!(passed_on)),
        "mcp_servers.wf.required=true".to_owned(),
        r#"mcp_servers.wf.default_tools_approval_mode="approve""#.to_owned(),
    ];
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

/// A JSON string is a TOML string, but for one control character.
fn toml(text: &str) -> String {
    Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}
