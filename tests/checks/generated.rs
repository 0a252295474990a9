//! Generated files are up to date. With `WF_WRITE=1`, these tests write them.

use std::fs;

use crate::checks::examples::{Example, explanations};
use crate::checks::reference::commands;
use crate::support::{Sandbox, project};

const REPAIR: &str = "WF_WRITE=1 cargo test checks::generated";

const CHECKS: &str = "# Checks

`wf validate` reports each mistake with one of these codes. An error stops the workflow from running, and a warning does not.
`wf explain CODE` prints a code's section in the terminal, and `--yaml` shows its examples in YAML.
[pre-commit.md](pre-commit.md) says how to run the checks in a team.
";

const COMMANDS: &str = "# Commands

Each command's `--help`. All take `-C DIR`, `-v` and `--json`, whose objects
[Runs](runs.md#json-output) describes.
";

fn keep(path: &str, fresh: &str) {
    let current = fs::read_to_string(project(path)).unwrap_or_default().replace("\r\n", "\n");
    if current != fresh {
        let write = std::env::var_os("WF_WRITE").is_some_and(|value| value == "1");
        assert!(write, "{path} is out of date. To write it again, run:\n\n    {REPAIR}\n");
        fs::write(project(path), fresh).unwrap();
    }
}

#[test]
fn the_page_of_checks_is_up_to_date() {
    let mut table = "| code | severity | meaning |\n|---|---|---|\n".to_owned();
    let mut sections = String::new();
    for explanation in explanations() {
        let [code, severity, summary, meaning] = ["code", "severity", "summary", "meaning"]
            .map(|key| explanation[key].as_str().unwrap());
        let [wrong, right] =
            ["wrong", "right"].map(|side| Example::of(&explanation, side, "kdl").unwrap());
        table += &format!("| [`{code}`](#{code}) | {severity} | {summary} |\n");
        sections += &format!(
            "\n## {code}\n\n{summary}\n\n{meaning}\n\nWrong:\n\n```kdl\n{}```\n",
            wrong.text
        );
        let report = wrong.report().stdout;
        let lines: Vec<&str> = report.trim_end().lines().map(str::trim_end).collect();
        sections += &format!("\n```text\n{}\n```\n", lines.join("\n"));
        sections += &format!("\nRight:\n\n```kdl\n{}```\n", right.text);
        for block in explanation["right"].as_array().unwrap() {
            if let (Some(file), Some(text)) = (block["file"].as_str(), block["text"].as_str()) {
                sections += &format!("\nBeside both, `{file}` holds:\n\n```text\n{text}\n```\n");
            }
        }
    }
    let notice = format!("<!-- Generated from src/language/check/explain/ by `{REPAIR}`. -->");
    keep("docs/reference/checks.md", &format!("{notice}\n\n{CHECKS}\n{table}{sections}"));
}

#[test]
fn the_schema_for_editors_is_up_to_date() {
    let fresh = Sandbox::without_repository().wf(&["schema"]).expect(0).stdout;
    keep("schemas/workflow.schema.json", &fresh);
}

#[test]
fn the_command_reference_is_up_to_date() {
    let sandbox = Sandbox::without_repository();
    let block = |help: &str| {
        let lines: Vec<&str> = help.trim_end().lines().map(str::trim_end).collect();
        format!("```text\n{}\n```\n", lines.join("\n"))
    };
    let overview = sandbox.wf(&["--help"]).expect(0).stdout;
    let (mut table, mut sections) = ("| command | does |\n|---|---|\n".to_owned(), String::new());
    for (name, summary) in commands(&overview) {
        table += &format!("| [`wf {name}`](#wf-{name}) | {} |\n", summary.replace('|', "\\|"));
        let help = sandbox.wf(&[name, "--help"]).expect(0).stdout;
        sections += &format!("\n## wf {name}\n\n{}", block(&help));
    }
    let notice = format!("<!-- Generated from src/frontends/cli/ by `{REPAIR}`. -->");
    keep("docs/reference/commands.md", &format!("{notice}\n\n{COMMANDS}\n{table}{sections}"));
}
