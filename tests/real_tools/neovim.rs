//! `wf lsp` under Neovim's own client, set up as the manual says.

use serde_json::json;

use crate::editor::team;
use crate::support::{Output, code_blocks, path_with_wf, project};

#[test]
#[ignore = "needs WF_TEST_NVIM"]
fn neovim_checks_completes_fixes_renames_and_formats() {
    let sandbox = team();
    let settings = sandbox
        .write_outside("init.lua", code_blocks("docs/reference/editors.md", "lua").remove(0));
    let nvim = std::env::var_os("WF_TEST_NVIM")
        .expect("WF_TEST_NVIM holds the path that .ci/install-editor prints");
    let mut command = sandbox.command(nvim);
    command.env("PATH", path_with_wf()).args([
        "--headless",
        "-n",
        "-i",
        "NONE",
        "-u",
        &settings,
        "-l",
    ]);
    let seen = Output::of(command.arg(project("tests/real_tools/neovim.lua"))).expect(0).json();

    let line = r#"    gate { check "it is fine" that=said.ok message="日本語 😀 {{task}}" }"#;
    let expected = json!({
        "marked": "tsak",
        "fixed": line,
        "fields": ["level", "notes", "ok"],
        "hover": "```\ninput task: string\n```\nWhat to do.",
        "definition": "role critic",
        "references": 6,
        "symbols": 13,
        "formatted": line,
        "prompt": "taks",
        "yaml": "stoped",
    });
    assert_eq!(seen, expected);
    assert_eq!(sandbox.read("prompts/task.md"), "# 😀 {{job}}\n\n{{last.message}}\n");
    assert_eq!(sandbox.read("base.kdl").lines().nth(20).unwrap(), line.replace("task", "job"));
    sandbox.wf(&["validate"]).expect(0);
}
