//! The help texts and the completions cover every command.

use crate::support::Sandbox;

/// Each command's name and summary.
pub fn commands(help: &str) -> Vec<(&str, String)> {
    let mut found: Vec<(&str, String)> = Vec::new();
    let list = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    for line in list.take_while(|line| !line.is_empty()) {
        if line.starts_with("   ") {
            found.last_mut().unwrap().1 += &format!(" {}", line.trim());
        } else {
            let (name, summary) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
            found.push((name, summary.trim().to_owned()));
        }
    }
    found.retain(|(name, _)| *name != "help");
    assert!(found.len() > 20, "{help}");
    found
}

#[test]
fn every_command_and_flag_is_described_and_completed() {
    let sandbox = Sandbox::without_repository();
    let shells = ["bash", "zsh", "fish", "elvish", "powershell"];
    let scripts = shells.map(|shell| sandbox.wf(&["completions", shell]).expect(0).stdout);
    let overview = sandbox.wf(&["--help"]).expect(0).stdout;
    for (name, summary) in commands(&overview) {
        assert!(!summary.is_empty(), "`wf {name}` has no summary");
        assert!(scripts.iter().all(|script| script.contains(name)), "`{name}` is not completed");
        let help = sandbox.wf(&[name, "-h"]).expect(0).stdout;
        let mut entries = 0;
        let lines: Vec<&str> = help.lines().chain([""]).collect();
        for pair in lines.windows(2) {
            let (entry, deeper) = (pair[0].trim(), " ".repeat(8));
            let is_entry = pair[0].starts_with("  ") && !pair[0].starts_with(&deeper);
            if is_entry && entry.starts_with(['-', '<', '[']) {
                let beside = entry.split_once("  ").map(|(_, words)| words);
                let words = beside.or(pair[1].strip_prefix(&deeper)).unwrap_or_default().trim();
                assert!(words.starts_with(|c| c != '['), "`wf {name} {entry}` has no help");
                entries += 1;
            }
        }
        assert!(entries > 0, "{help}");
    }
}
