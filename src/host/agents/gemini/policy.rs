//! The tools that Gemini CLI lets a read-only role use.
//!
//! None of its modes is read-only, since the model can leave them by calling `exit_plan_mode`.

use crate::host::agents::Request;

const READING: &str = r#"toolName = ["read_file", "list_directory", "glob", "grep_search"]"#;
const SHELL: &str =
    "toolName = \"run_shell_command\"\nallowRedirection = true\nallowCommandSubstitution = true";

pub(super) fn for_reader(request: &Request) -> String {
    let rule = |tools: &str, decision: &str, priority: u32| {
        format!("[[rule]]\n{tools}\ndecision = \"{decision}\"\npriority = {priority}\n")
    };
    let own = std::iter::once(READING).chain(request.is_confined().then_some(SHELL));
    let servers = request.server_names().map(|it| format!("mcpName = \"{it}\"\ntoolName = \"*\""));
    let allowed = own.map(String::from).chain(servers).map(|tools| rule(&tools, "allow", 999));
    allowed.chain([rule(r#"toolName = "*""#, "deny", 998)]).collect()
}
