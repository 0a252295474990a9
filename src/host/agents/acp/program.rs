//! What the protocol leaves open: where a program keeps its state, and which settings it loads.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::json;

use super::permissions::is_confined;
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

/// Outranks the person's own list of allowed tools, so that `wf` is asked.
const ALWAYS_ASK: &str = "[[rule]]\ntoolName = \"*\"\ndecision = \"ask_user\"\npriority = 900\n";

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
                Ok(Launch::new(job, Home::for_call(&OTHER, request, |_| Ok(()), "none")?, request))
            }
        }
    }
}

impl Launch {
    fn new(job: Job, home: Home, request: &Request) -> Self {
        let (folder, system) = (request.work_tree.clone(), request.system.clone());
        Launch { job, home, folder, system, suffix: String::new() }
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
    if request.read_only {
        // OpenCode asks for nothing by default. The last rule that matches wins.
        let rules = match is_confined(request) {
            true => json!({"edit": "deny"}),
            false => {
                json!({"*": "deny", "read": "allow", "grep": "allow", "glob": "allow", "wf_*": "allow"})
            }
        };
        layer["agent"]["wf-reader"] = json!({"mode": "primary", "permission": rules});
        layer["default_agent"] = "wf-reader".into();
        // A writing role may have put plugins in the work tree.
        job.env.push(("OPENCODE_DISABLE_PROJECT_CONFIG".into(), "1".into()));
    }
    job.env.extend(env(&home).chain([opencode::config::variable_with(request, &layer)?]));
    // A session keeps the folder and the rules with which it began.
    let access = if request.read_only { "-reader" } else { "-writer" };
    let suffix = opencode::folder_suffix(&request.work_tree) + access;
    Ok(Launch { suffix, ..Launch::new(job, home, request) })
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
    Ok(Launch { folder, system, ..Launch::new(job, home, request) })
}

fn furnish(empty_project: &Path, request: &Request) -> io::Result<()> {
    empty_project::make(empty_project)?;
    fs::write(empty_project.join("ask.toml"), ALWAYS_ASK)?;
    std::os::unix::fs::symlink(&request.work_tree, empty_project.join("work-tree"))?;
    gemini::home::pin_env_file(empty_project)
}
