//! What the protocol leaves open: where a program keeps its state, and which settings it loads.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::{Value, json};

use crate::host::agents::cmd::Cmd;
use crate::host::agents::gemini::{self, GEMINI};
use crate::host::agents::home::Home;
use crate::host::agents::opencode::{self, OPENCODE};
use crate::host::agents::vendor::Vendor;
use crate::host::agents::{Ending, Request, empty_project};
use crate::host::process::Job;

static OTHER: Vendor = Vendor {
    name: "acp",
    title: "the agent",
    variable: "",
    npm_package: "",
    login: "start its program yourself and log in, or give it a key in the environment",
};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Program {
    OpenCode,
    Gemini,
    #[default]
    Other,
}

pub(super) struct Launch {
    pub job: Job,
    pub home: Home,
    /// Where the session works, as the program sees it.
    pub folder: PathBuf,
    pub system: String,
    /// Follows a session's id, and has to match for the session to go on.
    pub suffix: String,
}

impl Program {
    pub fn of(cmd: &Cmd) -> Program {
        match Path::new(&cmd.program).file_name().and_then(|name| name.to_str()) {
            Some("opencode") => Program::OpenCode,
            Some("gemini") => Program::Gemini,
            _ => Program::Other,
        }
    }

    pub fn vendor(self) -> &'static Vendor {
        match self {
            Program::OpenCode => &OPENCODE,
            Program::Gemini => &GEMINI,
            Program::Other => &OTHER,
        }
    }

    pub fn prepare(self, cmd: &Cmd, request: &Request) -> Result<Launch, Ending> {
        let args = cmd.args.iter().map(Into::into).collect();
        let job = request.job(cmd.program.clone().into(), args, String::new());
        match self {
            Program::OpenCode => for_opencode(job, request),
            Program::Gemini => for_gemini(job, request),
            // This home only remembers which sessions are the run's.
            Program::Other => {
                let home = Home::for_call(&OTHER, request, |_| Ok(()), "none")?;
                let (folder, system) =
                    (request.work_tree.clone(), request.system_with_instructions());
                Ok(Launch { job, home, folder, system, suffix: String::new() })
            }
        }
    }
}

fn for_opencode(mut job: Job, request: &Request) -> Result<Launch, Ending> {
    use opencode::home::{CONVERSATION, env, populate};
    let home = Home::for_call(&OPENCODE, request, populate, CONVERSATION)?;
    let retries = request.write_file("retries.js", include_str!("../opencode/retries.js"))?;
    let steps = request.write_file("steps.js", include_str!("steps.js"))?;
    let mut layer = json!({
        "plugin": [retries.to_string_lossy(), steps.to_string_lossy()],
        "snapshot": false,
        // A title would cost a request, and a refusal would end the turn.
        "agent": {"title": {"disable": true}},
        "experimental": {"continue_loop_on_deny": true},
    });
    let mut folder = request.work_tree.clone();
    if request.read_only {
        let moved = opencode::move_to_empty_project(&mut job, request);
        moved.map_err(|cause| OPENCODE.unprepared(cause))?;
        folder.clone_from(&job.dir);
        layer["agent"]["wf-reader"] =
            json!({"mode": "primary", "permission": reader_rules(request)});
        layer["default_agent"] = "wf-reader".into();
    }
    job.env.extend(env(&home).chain([opencode::config::variable_with(request, &layer)?]));
    let (system, suffix) =
        (empty_project::system_prompt(request), opencode::folder_suffix(&folder));
    Ok(Launch { job, home, folder, system, suffix })
}

/// OpenCode asks for nothing by default. The last rule that matches wins.
fn reader_rules(request: &Request) -> Value {
    let mut allowed =
        ["read", "grep", "glob", "external_directory", "wf_*"].map(String::from).to_vec();
    if request.is_confined() {
        allowed.extend(["bash".into(), "webfetch".into()]);
        allowed.extend(request.servers.iter().map(|server| format!("{}_*", server.name)));
    }
    let allowed = allowed.into_iter().map(|tool| (tool, "allow"));
    [("*".into(), "deny")].into_iter().chain(allowed).collect()
}

fn for_gemini(mut job: Job, request: &Request) -> Result<Launch, Ending> {
    use gemini::home::{CONVERSATION, env, populate};
    let empty_project = request.read_only.then(|| request.dir.join("empty-project"));
    let folder = empty_project.clone().unwrap_or_else(|| request.work_tree.clone());
    let home = Home::for_call(&GEMINI, request, |home| populate(home, &folder), CONVERSATION)?;
    job.env.extend(env(&home));
    if let Some(empty_project) = empty_project {
        furnish(&empty_project, request).map_err(|cause| GEMINI.unprepared(cause))?;
        job.args.extend(["--policy=ask.toml".into(), "--include-directories=work-tree".into()]);
        job.dir = empty_project;
    }
    let system = empty_project::system_prompt(request);
    Ok(Launch { job, home, folder, system, suffix: String::new() })
}

fn furnish(empty_project: &Path, request: &Request) -> io::Result<()> {
    empty_project::make(empty_project)?;
    fs::write(empty_project.join("ask.toml"), include_str!("gemini-reader.toml"))?;
    std::os::unix::fs::symlink(&request.work_tree, empty_project.join("work-tree"))?;
    gemini::home::pin_env_file(empty_project)
}
