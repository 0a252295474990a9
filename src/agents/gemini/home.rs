//! A home for one call: links to the user's settings and login, beside what `wf` adds.
//!
//! Gemini CLI has no flag for an MCP server or an addition to the system prompt, and takes an extra
//! settings file only from a folder that root owns.

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, io};

use regex::Regex;
use serde_json::{Value, json};

use crate::agents::Request;

const VARIABLE: &str = "GEMINI_CLI_HOME";
const FOLDER: &str = ".gemini";
const MEMORY: &str = "GEMINI.md";
const NOT_LINKED: [&str; 5] = [MEMORY, "commands", "extensions", "history", "projects.json"];

pub(super) struct Home {
    path: PathBuf,
    users: PathBuf,
}

impl Home {
    /// Makes a home in `dir`, for a call that starts in the folder `start`.
    pub(super) fn new(dir: &Path, start: &Path, conversation: &str) -> io::Result<Self> {
        let named = env::var_os(VARIABLE).filter(|path| !path.is_empty());
        let users = named.map(PathBuf::from).or_else(env::home_dir);
        let users = users.ok_or_else(|| io::Error::other("HOME is not set"))?;
        let home = Home { path: dir.join("home"), users: std::path::absolute(users)? };
        if home.path.exists() {
            fs::remove_dir_all(&home.path)?;
        }
        home.file_conversation(start, conversation)?;
        for entry in fs::read_dir(home.users.join(FOLDER))? {
            let entry = entry?;
            if !NOT_LINKED.iter().any(|name| entry.file_name() == *name) {
                symlink(entry.path(), home.path.join(FOLDER).join(entry.file_name()))?;
            }
        }
        symlink(home.users.join(".env"), home.path.join(".env"))?;
        Ok(home)
    }

    /// Gemini CLI files conversations by the folder that it starts in. Each gets a place of its own
    /// instead, in the user's `tmp`, so that it can go on from another folder.
    fn file_conversation(&self, start: &Path, conversation: &str) -> io::Result<()> {
        let name =
            format!("wf-{}", conversation.replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
        let start = start.canonicalize()?.to_string_lossy().into_owned();
        let place = self.users.join(FOLDER).join("tmp").join(&name);
        fs::create_dir_all(&place)?;
        fs::write(place.join(".project_root"), &start)?;
        self.write("projects.json", &json!({"projects": {start: name}}).to_string())
    }

    pub(super) fn env(&self) -> Vec<(String, String)> {
        // Without the last, the program starts itself a second time.
        [
            (VARIABLE, &*self.path.to_string_lossy()),
            ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
            ("GEMINI_CLI_NO_RELAUNCH", "true"),
        ]
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .into()
    }

    /// Gemini CLI loads the first `.env` on the way up from `desk`, which would be the work tree's.
    pub(super) fn pin_env_file(&self, desk: &Path) -> io::Result<()> {
        let pinned = desk.join(FOLDER).join(".env");
        fs::create_dir(desk.join(FOLDER))?;
        let users = [self.users.join(FOLDER).join(".env"), self.users.join(".env")];
        match users.iter().find(|file| file.is_file()) {
            Some(file) => symlink(file, pinned),
            None => fs::write(pinned, ""),
        }
    }

    /// The home's memory joins the program's own system prompt, anew at each call.
    pub(super) fn add_system_prompt(&self, text: &str) -> io::Result<()> {
        let users = match fs::read(self.users.join(FOLDER).join(MEMORY)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read?,
        };
        let users = String::from_utf8_lossy(&users);
        self.write(MEMORY, &format!("{users}\n\n{}\n", without_imports(text)))
    }

    pub(super) fn add_tools(&self, request: &Request) -> io::Result<()> {
        let mut env = BTreeMap::from(request.tools.env());
        env.insert("WF_RUN", request.run.clone());
        let command = request.tools.program.to_string_lossy();
        let extension = json!({
            "name": "wf",
            "version": env!("CARGO_PKG_VERSION"),
            "mcpServers": {"wf": {"command": command, "args": ["mcp"], "env": env}},
        });
        self.write("extensions/wf/gemini-extension.json", &extension.to_string())
    }

    /// Gives the custom command that sends `task`. Unlike standard input, its text is searched for
    /// neither a leading `/` nor `@file`.
    pub(super) fn add_task(&self, task: &str) -> io::Result<String> {
        // A command of the same name in the work tree would win.
        let name = format!("wf-task-{}", uuid::Uuid::new_v4());
        self.write(&format!("commands/{name}.toml"), &command_file(task))?;
        Ok(format!("/{name}"))
    }

    fn write(&self, name: &str, text: &str) -> io::Result<()> {
        let path = self.path.join(FOLDER).join(name);
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(path, text)
    }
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
