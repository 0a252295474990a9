//! What Codex finds in its home.

use std::path::Path;
use std::{fs, io};

use crate::host::agents::Request;
use crate::host::agents::home::{Home, unless_absent};
use crate::host::sandbox::{home_or, real};

const VARIABLE: &str = "CODEX_HOME";
pub(super) const CONVERSATION: &str = "sessions";
const OWN: &[&str] = &[
    CONVERSATION,
    "*.jsonl",
    "*.lock",
    "*.sqlite",
    "*.sqlite-shm",
    "*.sqlite-wal",
    "*-locks",
    "*cache.json",
    ".tmp/",
    "app-server-*",
    "archived_sessions",
    "cache",
    "installation_id",
    "log",
    "shell_snapshots",
    "skills/.system",
    "tmp",
];

pub(super) fn populate(home: &mut Home, request: &Request) -> io::Result<()> {
    let user_path = real(&home_or(VARIABLE, ".codex"));
    home.link("", &user_path, OWN)?;
    if let Some(config) = unless_absent(fs::read_to_string(user_path.join("config.toml")))? {
        let config = with_trust_moved(config, &user_path, &home.path(""));
        home.write("config.toml", with_trust_moved(config, &request.checkout, &request.work_tree))?;
    }
    if let Some(id) = unless_absent(fs::read(user_path.join("installation_id")))? {
        home.write("installation_id", id)?;
    }
    // The second has the logins of MCP servers.
    home.share_login("", &user_path.join("auth.json"))?;
    home.share_login("", &user_path.join(".credentials.json"))?;
    fs::create_dir(home.path("commands-tmp"))
}

/// Codex cannot start its sandbox from a home that lies in `TMPDIR`.
pub(super) fn env(home: &Home) -> [(String, String); 2] {
    [home.variable(VARIABLE, ""), home.variable("TMPDIR", "commands-tmp")]
}

/// The person's trust in a project or a hook is recorded under its path, which is another here.
fn with_trust_moved(config: String, from: &Path, to: &Path) -> String {
    let keys = |folder: &Path| {
        let quoted = super::toml(&folder.to_string_lossy());
        let open = &quoted[..quoted.len() - 1];
        let files = ["hooks.json", "config.toml", ".codex/hooks.json", ".codex/config.toml"];
        let hooks = files.map(|file| format!("{open}/{file}:"));
        hooks.into_iter().chain([format!("projects.{quoted}")])
    };
    keys(from).zip(keys(to)).fold(config, |config, (from, to)| config.replace(&from, &to))
}
