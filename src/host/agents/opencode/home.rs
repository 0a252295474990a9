//! What OpenCode finds in its home.
//!
//! Its folders can be moved only with the XDG variables, which its commands inherit. So every other
//! program's entries are linked too.

use std::{fs, io};

use crate::host::agents::home::Home;
use crate::host::sandbox::{config_home, home_or};

pub(in crate::host::agents) const CONVERSATION: &str = "conversation";
/// Each folder's variable, its usual place, and what OpenCode writes there.
const FOLDERS: [(&str, &str, &[&str]); 3] = [
    (
        "XDG_DATA_HOME",
        ".local/share",
        &[
            "opencode/opencode*",
            "opencode/log",
            "opencode/plans",
            "opencode/repos/",
            "opencode/snapshot",
            "opencode/storage",
            "opencode/tool-output",
        ],
    ),
    ("XDG_STATE_HOME", ".local/state", &["opencode/locks", "opencode/plugin-meta.json"]),
    ("XDG_CACHE_HOME", ".cache", &["opencode/bin/", "opencode/packages/", "opencode/skills/"]),
];

pub(in crate::host::agents) fn populate(home: &mut Home) -> io::Result<()> {
    // OpenCode stops if it cannot make this.
    fs::create_dir_all(config_home().join("opencode"))?;
    for (variable, usual, own) in FOLDERS {
        home.link(usual, &home_or(variable, usual), own)?;
    }
    let (variable, data, _) = FOLDERS[0];
    let (user_path, folder) =
        (home_or(variable, data).join("opencode"), format!("{data}/opencode"));
    fs::create_dir_all(home.path(&folder))?;
    home.share_login(&folder, &user_path.join("auth.json"))?;
    home.share_login(&folder, &user_path.join("mcp-auth.json"))
}

pub(in crate::host::agents) fn env(home: &Home) -> impl Iterator<Item = (String, String)> {
    let database = home.variable("OPENCODE_DB", &format!("{CONVERSATION}/opencode.db"));
    FOLDERS.map(|(variable, name, _)| home.variable(variable, name)).into_iter().chain([database])
}
