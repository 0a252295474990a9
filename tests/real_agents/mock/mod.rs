//! A stand-in for the vendors' model APIs. A scenario says what the model does, and each vendor's
//! [`Protocol`] puts that in its own words.

pub mod anthropic;
pub mod chat;
pub mod gemini;
pub mod responses;
mod server;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub use self::server::MockModel;
use crate::support::Sandbox;

/// What every reply reports as spent.
pub const INPUT_TOKENS: u64 = 700;
pub const OUTPUT_TOKENS: u64 = 30;
pub const STORED: &str = "stored-secret";

/// One turn of the model, for any vendor.
#[derive(Clone, Debug)]
pub enum Act {
    /// Writes a new file, by its path in the work tree and with its text, which is one whole line.
    Write(&'static str, &'static str),
    Run(String),
    /// Calls one of the tools of `wf mcp`.
    Wf(&'static str, Value),
    /// Gives the step's structured output.
    Answer(Value),
    Say(&'static str),
    Fail(u16),
    Hang,
}

/// One turn of the model, with a vendor's own tools.
#[derive(Clone, Debug)]
pub enum Reply {
    /// Ends the model's turn.
    Text(String),
    /// Calls a tool, by name and with its input. For Claude Code, a string is the input's own text.
    Tool(String, Value),
    /// Fails the request with this HTTP status.
    Status(u16),
    /// Says nothing until the client goes away.
    Silence,
}

impl Reply {
    pub fn tool(name: &str, input: Value) -> Self {
        Reply::Tool(name.to_owned(), input)
    }
}

pub trait Protocol: Sync {
    /// The program's name.
    fn name(&self) -> &'static str;
    /// What follows `--agent`.
    fn agent(&self) -> &'static str {
        self.name()
    }
    /// Points the program at `url` with a dummy key, and turns off its retries and other traffic.
    fn connect(&self, url: &str, sandbox: &Sandbox, command: &mut Command);
    /// After `connect`, leaves the program only a login in its home, with the secret [`STORED`].
    fn store_login(&self, sandbox: &Sandbox, command: &mut Command);
    /// In the home: the file of settings, and one of standing instructions.
    fn settings(&self) -> [&'static str; 2];
    /// Puts configuration in the work tree that has the program run `script` with `sh`.
    fn plant(&self, script: &str, sandbox: &Sandbox);
    /// Whether a request to `path` asks the model for a turn. Any other gets 404.
    fn is_turn(&self, path: &str, body: &Value) -> bool;
    fn reply(&self, act: Act, work_tree: &Path) -> Reply;
    /// The server-sent events of a `Text` or a `Tool`. `number` counts the requests.
    fn events(&self, reply: Reply, number: usize, request: &Value) -> String;
    fn error(&self, status: u16) -> Value;
}

/// The copy of a program that was installed for the tests.
pub fn installed(name: &str) -> PathBuf {
    let folder = std::env::var_os("WF_TEST_AGENTS").map(PathBuf::from);
    let folder = folder.filter(|path| path.is_absolute());
    folder.expect("WF_TEST_AGENTS holds the full path that .ci/install-agents prints").join(name)
}

pub fn write_home(sandbox: &Sandbox, name: &str, text: impl ToString) {
    let path = sandbox.home().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text.to_string()).unwrap();
}

pub fn read_home(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.home().join(name)).unwrap_or_default()
}

/// Server-sent events that carry their name as `type` too.
fn named_events(events: impl IntoIterator<Item = (&'static str, Value)>) -> String {
    let event = |(kind, mut data): (&str, Value)| {
        data["type"] = kind.into();
        format!("event: {kind}\ndata: {data}\n\n")
    };
    events.into_iter().map(event).collect()
}
