//! The layer of configuration that `wf` puts over the user's own.

use std::env;

use serde_json::{Value, json};

use crate::host::agents::{Ending, Request, empty_project};

/// An agent's rules come last, so those in the user's configuration cannot widen them.
pub(super) const READER: &str = "wf-read-only";

const INLINE: &str = "OPENCODE_CONFIG_CONTENT";
const FILE: &str = "OPENCODE_CONFIG";

pub(super) fn variable(request: &Request) -> Result<(String, String), Ending> {
    variable_with(request, &layer(request)?)
}

/// OpenCode takes two extra layers. This is one that the user has left free.
pub(in crate::host::agents) fn variable_with(
    request: &Request,
    layer: &Value,
) -> Result<(String, String), Ending> {
    let is_free = |name| env::var_os(name).is_none_or(|value| value.is_empty());
    let text = literal(layer);
    if is_free(INLINE) {
        Ok((INLINE.to_owned(), text))
    } else if is_free(FILE) {
        let file = request.write_file("opencode.json", &text)?;
        Ok((FILE.to_owned(), file.to_string_lossy().into_owned()))
    } else {
        Err(Ending::Unusable(format!(
            "{INLINE} and {FILE} are both set, and wf needs one of them; \
             move its settings to ~/.config/opencode/opencode.json, and unset it"
        )))
    }
}

pub(super) fn layer(request: &Request) -> Result<Value, Ending> {
    // An agent's `prompt` would replace OpenCode's own, where `instructions` add to it.
    let system = request.write_file("system.md", &empty_project::system_prompt(request))?;
    let plugin = request.write_file("retries.js", include_str!("retries.js"))?;
    let env = request.mcp_env();
    let command = [&request.tools.program.to_string_lossy(), "mcp"];
    let mut layer = json!({
        "instructions": [system.to_string_lossy()],
        "plugin": [plugin.to_string_lossy()],
        "mcp": {"wf": {"type": "local", "command": command, "environment": env, "enabled": true}},
        "snapshot": false,
    });
    let cwd = request.work_tree.to_string_lossy();
    for server in &request.servers {
        let command = Vec::from_iter(std::iter::once(&server.command).chain(&server.args));
        layer["mcp"][&server.name] =
            json!({"type": "local", "command": command, "cwd": cwd, "enabled": true});
    }
    if request.read_only {
        let work_tree = request.work_tree.join("*").to_string_lossy().into_owned();
        // The last rule that matches wins, and `*` sorts first.
        let mut rules = json!({
            "*": "deny", "read": "allow", "grep": "allow", "glob": "allow",
            "external_directory": {work_tree: "allow"},
        });
        if request.is_confined() {
            rules["bash"] = "allow".into();
            rules["external_directory"] = "allow".into();
        }
        for server in request.server_names() {
            rules[format!("{server}_*")] = "allow".into();
        }
        layer["agent"] = json!({READER: {"mode": "primary", "permission": rules}});
        // For an agent that is not found, OpenCode falls back on one that writes.
        layer["permission"] = rules;
    }
    Ok(layer)
}

/// OpenCode fills in `{env:…}` and `{file:…}` before it parses the text.
pub(super) fn literal(layer: &Value) -> String {
    layer.to_string().replace("{env:", r"\u007benv:").replace("{file:", r"\u007bfile:")
}
