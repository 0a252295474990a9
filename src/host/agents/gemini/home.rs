//! What Gemini CLI finds in its home.
//!
//! Gemini CLI has no flag for an MCP server or an addition to the system prompt, and takes an extra
//! settings file only from a folder that root owns.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io};

use regex::Regex;
use serde_json::{Value, json};

use crate::host::agents::Request;
use crate::host::agents::home::{Home, unless_absent};
use crate::host::sandbox::home_or;

const VARIABLE: &str = "GEMINI_CLI_HOME";
const FOLDER: &str = ".gemini";
const MEMORY: &str = ".gemini/GEMINI.md";
pub(in crate::host::agents) const CONVERSATION: &str = ".gemini/tmp/wf/chats";
const OWN: &[&str] = &["*.lock", "commands", "extensions", "history", "tmp"];

fn user_path(name: &str) -> PathBuf {
    home_or(VARIABLE, "").join(name)
}

/// For a call that starts in the folder `start`.
pub(in crate::host::agents) fn populate(home: &mut Home, start: &Path) -> io::Result<()> {
    home.link(FOLDER, &user_path(FOLDER), OWN)?;
    symlink(user_path(".env"), home.path(".env"))?;
    // Conversations are filed by the starting folder. With one name for all, they go on from any.
    let start = start.to_string_lossy();
    home.write(".gemini/tmp/wf/.project_root", &*start)?;
    home.write(".gemini/projects.json", json!({"projects": {start: "wf"}}).to_string())?;
    home.share_login(FOLDER, &user_path(".gemini/oauth_creds.json"))
}

pub(in crate::host::agents) fn env(home: &Home) -> Vec<(String, String)> {
    // Without the last, the program starts itself a second time.
    let switches = ["GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_CLI_NO_RELAUNCH"];
    let switches = switches.map(|name| (name.to_owned(), "true".to_owned()));
    switches.into_iter().chain([home.variable(VARIABLE, "")]).collect()
}

/// Gemini CLI loads the first `.env` above where it starts, and a writing role may have put one there.
pub(in crate::host::agents) fn pin_env_file(empty_project: &Path) -> io::Result<()> {
    let pinned = empty_project.join(FOLDER).join(".env");
    fs::create_dir(empty_project.join(FOLDER))?;
    match [user_path(".gemini/.env"), user_path(".env")].iter().find(|file| file.is_file()) {
        Some(file) => symlink(file, pinned),
        None => fs::write(pinned, ""),
    }
}

/// The home's memory joins the program's own system prompt, anew at each call.
pub(super) fn add_system_prompt(home: &Home, text: &str) -> io::Result<()> {
    let memory = unless_absent(fs::read(user_path(MEMORY)))?.unwrap_or_default();
    let memory = String::from_utf8_lossy(&memory);
    home.write(MEMORY, format!("{memory}\n\n{}\n", without_imports(text)))
}

pub(super) fn add_tools(home: &Home, request: &Request) -> io::Result<()> {
    let mut servers = json!({"wf": request.mcp_server()});
    let cwd = request.work_tree.to_string_lossy();
    for server in &request.servers {
        servers[&server.name] = json!({"command": server.command, "args": server.args, "cwd": cwd});
    }
    let extension = json!({
        "name": "wf",
        "version": env!("CARGO_PKG_VERSION"),
        "mcpServers": servers,
    });
    home.write(".gemini/extensions/wf/gemini-extension.json", extension.to_string())
}

/// Gives the custom command that sends `task`. Unlike standard input, its text is searched for
/// neither a leading `/` nor `@file`.
pub(super) fn add_task(home: &Home, task: &str) -> io::Result<String> {
    // A command of the same name in the work tree would win.
    let name = format!("wf-task-{}", uuid::Uuid::new_v4());
    home.write(&format!("{FOLDER}/commands/{name}.toml"), command_file(task))?;
    Ok(format!("/{name}"))
}

/// In a memory file, a word that starts with `@` is replaced by the file that it names.
pub(super) fn without_imports(text: &str) -> String {
    static IMPORT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(^|\s)(@[A-Za-z./])").expect("the pattern is valid"));
    IMPORT.replace_all(text, r"$1\$2").into_owned()
}

/// In a command, `!{…}` runs a shell, `@{…}` reads a file, and `{{args}}` is filled in.
pub(super) fn command_file(task: &str) -> String {
    let inert = task.replace("!{", r"!\{").replace("@{", r"@\{").replace("{{args}}", r"{\{args}}");
    // A JSON string is a TOML string, but for this one character.
    format!("prompt = {}\n", Value::from(inert)).replace('\u{7f}', r"\u007f")
}
