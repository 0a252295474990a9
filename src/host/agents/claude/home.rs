//! What Claude Code finds in its home.

use std::{env, fs, io};

use crate::host::agents::Request;
use crate::host::agents::home::{Home, unless_absent};
use crate::host::sandbox::{home_or, named_or};

const VARIABLE: &str = "CLAUDE_CONFIG_DIR";
/// Where the login is, if not in the same folder. On macOS it also names the keychain's entry.
const LOGIN_VARIABLE: &str = "CLAUDE_SECURESTORAGE_CONFIG_DIR";
pub(super) const CONVERSATION: &str = "projects";
const OWN: &[&str] = &[
    CONVERSATION,
    ".claude.json*",
    ".credentials.json*",
    ".oauth_refresh*",
    "*.lock",
    "backups",
    "cache/",
    "debug",
    "file-history",
    "history.jsonl",
    "plans",
    "plugins/data",
    "plugins/store",
    "rm-guard",
    "session-env",
    "sessions",
    "shell-snapshots",
    "state/",
    "tasks",
    "teams",
    "telemetry",
    "todos",
];

pub(super) fn populate(home: &mut Home) -> io::Result<()> {
    let user_path = home_or(VARIABLE, ".claude");
    home.link("", &user_path, OWN)?;
    // It holds settings, and is rewritten at each start.
    if let Some(state) = unless_absent(fs::read(home_or(VARIABLE, "").join(".claude.json")))? {
        home.write(".claude.json", state)?;
    }
    home.share_login("", &named_or(LOGIN_VARIABLE, user_path).join(".credentials.json"))
}

pub(super) fn env(home: &Home, request: &Request) -> [(String, String); 3] {
    let login = if cfg!(target_os = "macos") {
        let user_path = env::var(LOGIN_VARIABLE).or_else(|_| env::var(VARIABLE));
        (LOGIN_VARIABLE.to_owned(), user_path.unwrap_or_default())
    } else {
        home.variable(LOGIN_VARIABLE, "")
    };
    let temporary = ("CLAUDE_CODE_TMPDIR".to_owned(), request.dir.to_string_lossy().into_owned());
    [home.variable(VARIABLE, ""), login, temporary]
}
