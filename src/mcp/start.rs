//! Starts a run that outlives the server and whatever started that.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Offer, Outcome, chat, parse};
use crate::git::Repo;
use crate::store::Store;

/// The hidden subcommand that starts `wf` again and leaves it to itself.
pub(crate) const DETACH: &str = "__detach";

/// In bytes. An input travels as one argument, of which Linux takes at most 128 KiB.
const LONGEST_INPUT: usize = 100_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Start {
    workflow: String,
    #[serde(default)]
    inputs: BTreeMap<String, Value>,
    agent: Option<String>,
    #[serde(default)]
    roles: BTreeMap<String, String>,
}

pub(super) fn offer() -> Offer {
    Offer {
        name: "StartWorkflow",
        about: "Starts a workflow in this repository, and returns at once with the run's id. The run \
                goes on after this chat has ended. Its agents cost money and change the work tree, \
                so leave the files alone meanwhile. Follow it with RunStatus.",
        arguments: json!({
            "workflow": {"type": "string", "description": "A file, or a workflow's name."},
            "inputs": {"type": "object", "description": "By name. Give the person's request word for word."},
            "agent": {
                "type": "string",
                "description": "For every role: claude[:MODEL], cmd:PROGRAM ARG… or replay:FILE. By default, as the repository's settings say.",
            },
            "roles": {
                "type": "object",
                "additionalProperties": {"type": "string"},
                "description": "Another agent for some roles, by role.",
            },
        }),
        required: &["workflow"],
        is_read_only: false,
        call: |cwd, arguments| parse::<Start>(arguments)?.run(cwd),
    }
}

/// The new process has a session of its own, and no parent once this one has gone. So a client that
/// ends its server's process group, or all its descendants, does not reach it.
pub(crate) fn detach(args: &[OsString]) -> io::Result<()> {
    nix::unistd::setsid()?;
    Command::new(env::current_exe()?).args(args).spawn().map(drop)
}

impl Start {
    /// Returns once the run exists, or has been refused.
    fn run(self, cwd: &Path) -> Outcome {
        let store = Store::new(Repo::discover(cwd)?.common_dir());
        let name = Path::new(&self.workflow).file_stem().unwrap_or_default().to_string_lossy();
        let id = crate::runner::new_id(&name, &uuid::Uuid::new_v4().simple().to_string());
        let mut command = Command::new(env::current_exe()?);
        command
            .args([DETACH, "run", "--json", "--id", &id])
            .args(self.arguments()?)
            .current_dir(cwd);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut launcher = command.spawn().map_err(|error| format!("cannot start wf: {error}"))?;
        let stdout = launcher.stdout.take().ok_or("wf was started without its output")?;
        launcher.wait()?;

        // The run prints one line, when it stops or is refused.
        let (sender, printed) = mpsc::channel();
        thread::spawn(move || sender.send(BufReader::new(stdout).split(b'\n').next()));
        while store.open(Some(&id)).is_err() {
            match printed.recv_timeout(Duration::from_millis(20)) {
                Err(RecvTimeoutError::Timeout) => {}
                line => {
                    chat::unless_refused(&line.ok().flatten().transpose()?.unwrap_or_default())?;
                    break;
                }
            }
        }
        let mut status: Value = serde_json::from_str(&chat::status(cwd, Some(&id))?)?;
        let setup = store.open(Some(&id))?.setup()?;
        status["file"] = setup.file.into();
        status["settings"] = setup.settings.into();
        Ok(status.to_string())
    }

    fn arguments(&self) -> Result<Vec<String>, String> {
        let given = self.inputs.iter().filter(|(_, value)| !value.is_null());
        let inputs = given.map(|(name, value)| match value {
            Value::String(text) => option("set", name, text),
            json => option("set", name, &json.to_string()),
        });
        let roles = self.roles.iter().map(|(role, agent)| option("role", role, agent));
        let agent = self.agent.iter().map(|agent| format!("--agent={agent}"));
        let rest = agent.chain(["--".into(), self.workflow.clone()]);
        inputs.chain(roles).chain(rest.map(Ok)).collect()
    }
}

/// `--FLAG=NAME=TEXT`, unless a command line would change it or could not hold it.
fn option(flag: &str, name: &str, text: &str) -> Result<String, String> {
    if name.contains(['=', '\0']) {
        Err(format!("{name:?} is no name of an input or a role; ListWorkflows gives them"))
    } else if text.contains('\0') {
        Err(format!("`{name}` holds a NUL character; take it out"))
    } else if text.len() > LONGEST_INPUT {
        Err(format!(
            "`{name}` is longer than {LONGEST_INPUT} bytes; put the text in a file, and name that"
        ))
    } else {
        Ok(format!("--{flag}={name}={text}"))
    }
}
