//! What `cargo package` ships, the completions, the man pages, and an upgrade during a run.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::checks::reference::commands;
use crate::support::{Output, Sandbox, assert_has, one_state, project};

/// The files that this source names in `include_str!` or `include_bytes!`.
fn included_by(source: &str) -> Vec<PathBuf> {
    let text = fs::read_to_string(project(source)).unwrap();
    let pattern = regex::Regex::new(r#"include_(?:str|bytes)!\(\s*"([^"]+)""#).unwrap();
    pattern.captures_iter(&text).map(|found| project(source).with_file_name(&found[1])).collect()
}

#[test]
fn the_package_holds_every_embedded_file_and_no_tests_or_tools() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["package", "--list", "--allow-dirty", "--offline"]).current_dir(project(""));
    let listing = Output::of(&mut cargo).expect(0).stdout;
    let packaged: BTreeSet<PathBuf> =
        listing.lines().filter_map(|name| project(name).canonicalize().ok()).collect();

    let table = include_str!(concat!(env!("OUT_DIR"), "/bundled.rs"));
    let bundled: Vec<_> =
        table.lines().filter_map(|line| line.split('"').nth(1)).map(project).collect();
    assert!(bundled.contains(&project("workflows/afk.kdl")));
    let sources = listing.lines().filter(|name| name.starts_with("src/") && name.ends_with(".rs"));
    for file in bundled.into_iter().chain(sources.flat_map(included_by)) {
        assert!(packaged.contains(&file.canonicalize().unwrap()), "{file:?} is not packaged");
    }
    for needless in ["tests/", ".ci/", "benches/", "fixtures/fuzz/"] {
        assert!(!listing.lines().any(|name| name.starts_with(needless)), "{needless} is packaged");
    }
}

#[test]
fn bash_completes_commands_and_flags() {
    let sandbox = Sandbox::without_repository();
    sandbox.write("wf.bash", sandbox.wf(&["completions", "bash"]).expect(0).stdout);
    let script = r#". ./wf.bash; COMP_WORDS=(wf "$@"); COMP_CWORD=$#
        _wf wf "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}""#;
    let complete = |words: &[&str]| {
        Output::of(sandbox.command("bash").args(["-c", script, "bash"]).args(words))
            .expect(0)
            .stdout
    };
    assert_eq!(complete(&["ini"]), "init\n");
    assert_eq!(complete(&["init", "--pe"]), "--personal\n");
    assert_eq!(complete(&["validate", "--format", "sa"]), "sarif\n");
}

#[test]
fn each_command_has_a_man_page() {
    let sandbox = Sandbox::without_repository();
    let written = sandbox.wf(&["man", "new/man1", "--json"]).expect(0).json();
    let help = sandbox.wf(&["--help"]).expect(0).stdout;
    let commands = commands(&help);
    assert_eq!(written["files"].as_array().unwrap().len(), commands.len() + 1);
    for (name, _) in commands {
        let page = sandbox.read(&format!("new/man1/wf-{name}.1"));
        assert_has(&page, &[&format!(".TH wf-{name} 1 \"\" \"wf {}\"", env!("CARGO_PKG_VERSION"))]);
    }
    sandbox.wf(&["man", "new/man1/wf.1"]).expect(2).says("cannot write in new/man1/wf.1");
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_whose_wf_is_upgraded_says_so_and_can_be_resumed() {
    let sandbox = Sandbox::new();
    let wf = sandbox.outside.join("wf");
    Output::of(sandbox.command("cp").arg(env!("CARGO_BIN_EXE_wf")).arg(&wf)).expect(0);
    sandbox.write("w.kdl", one_state("role r", "agent r text=One; agent r text=Two"));
    let upgrade =
        r#"cd "$OUTSIDE"; [ -e upgraded ] || { cp wf new && mv new wf && touch upgraded; }"#;
    let agent = format!("cmd:{}", sandbox.write_script("agent", upgrade));
    sandbox.commit("Add a workflow");
    let run = Output::of(sandbox.command(&wf).args(["run", "w.kdl", "--agent", &agent]));
    run.expect(4).says("has been replaced").says("wf resume");
    Output::of(sandbox.command(&wf).arg("resume")).expect(0);
}
