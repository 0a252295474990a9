//! `wf fmt`, and `wf lsp` as an editor sees it.

mod client;
mod completion;
mod diagnostics;
mod formatting;
mod half_typed;
mod navigation;
mod rename;

use crate::support::Sandbox;

pub const BASE: &str = r#"workflow base format=1 start=change goal=task
import "parts/roles.kdl"
input task type=string doc="What to do."
input tries type=int default=2
enum level low high
type verdict is="{ok: bool, level: level, notes: list<string>}"
table route doc="Where a verdict goes." {
    given level=level
    gives stop=bool
    row level=high stop=#true
    row stop=#false
}
require "work is judged" from="agent/author" to=finished through=judge:done

state change doc="Do the task." {
    agent author prompt="prompts/task.md"
    on done goto=judge
}
state judge {
    agent critic text="Judge {{task}}." output=verdict into=said
    gate { check "it is fine" that=said.ok message="日本語 😀 {{task}}" }
    on done when="route(said.level).stop" goto=confirm
    on done goto=finished
    on fail goto=change max=tries
    on fail goto=stopped
}
state confirm {
    ask "Go on?" { choice proceed; choice abandon }
    on proceed goto=finished
    on abandon goto=stopped
}
state finished { end success }
state stopped { end failure }
"#;

pub const ROLES: &str = "role author doc=\"Writes the code.\" { writes \"src/**\" }\nrole critic\n";

pub const FORK: &str = "workflow: fork
format: 1
extends: base.kdl
states:
  lint:
    before: judge
    steps:
      - run: [lint, '{{task}}']
    routes:
      - on: fail
        goto: stopped
edits:
  - edit: [role, critic]
    retries: 1
";

pub const SCENARIOS: &str = r##"scenario "it passes" {
    inputs task=x
    step "agent/author"
    step "agent/critic" state=judge result=#"{"ok": true, "level": "low", "notes": []}"#
    path change judge finished
    holds "task == 'x'"
}
"##;

/// A workflow with a part, a prompt, scenarios, settings and a fork in YAML.
pub fn team() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("base.kdl", BASE);
    sandbox.write("parts/roles.kdl", ROLES);
    sandbox.write("prompts/task.md", "# 😀 {{task}}\n\n{{last.message}}\n");
    sandbox.write("fork.yaml", FORK);
    sandbox.write("base.test.kdl", SCENARIOS);
    sandbox.write(".wf/config.kdl", "workflow base {\n    role critic agent=\"cmd:true\"\n}\n");
    sandbox
}
