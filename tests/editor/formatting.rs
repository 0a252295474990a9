use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use super::client::Editor;
use super::{BASE, ROLES, SCENARIOS, team};
use crate::support::{Sandbox, assert_has, with};

fn untidy(text: &str) -> String {
    text.replace("    ", "\t").replace(" {", "  {")
}

#[test]
fn check_shows_what_fmt_then_changes_in_workflows_parts_scenarios_and_settings() {
    let sandbox = team();
    sandbox.wf(&["fmt", "--check"]).expect(0).says("0 of 4 would change");
    let files = [".wf/config.kdl", "base.kdl", "base.test.kdl", "parts/roles.kdl"];
    let tidy = files.map(|file| sandbox.read(file));
    files.iter().for_each(|file| sandbox.write(file, untidy(&sandbox.read(file))));

    let checked = sandbox.wf(&["fmt", "--check"]).expect(1).says("To format:\n  wf fmt");
    assert_has(&checked.stdout, &["+++ base.kdl", "-state judge  {", "+state judge {"]);
    assert_eq!(sandbox.read("base.kdl"), untidy(BASE));
    assert_eq!(
        sandbox.wf(&["fmt", "parts", "--json"]).expect(0).json()["changed"],
        json!(["parts/roles.kdl"])
    );
    sandbox.wf(&["-C", "parts", "fmt"]).expect(0).says("3 of 4 changed");
    assert_eq!(files.map(|file| sandbox.read(file)), tidy);
}

#[test]
fn a_file_with_errors_is_left_alone_and_the_others_are_formatted() {
    let sandbox = team();
    let broken = untidy(ROLES).replace(" }", "");
    sandbox.write("parts/roles.kdl", &broken);
    sandbox.write("base.test.kdl", untidy(SCENARIOS));
    sandbox.write("latin.kdl", b"workflow  caf\xe9 format=1 start=a\n");
    let output = sandbox.wf(&["fmt"]).expect(1).says("1 of 5 changed, and 2 left alone");
    assert_has(&output.stderr, &["is never closed", "`latin.kdl` is not UTF-8"]);
    assert_eq!(
        [sandbox.read("parts/roles.kdl"), sandbox.read("base.test.kdl")],
        [&broken, SCENARIOS]
    );
    sandbox.wf(&["fmt", "gone.kdl"]).expect(2).says("there is no file `gone.kdl`");
}

#[test]
fn other_programs_files_and_ignored_ones_are_passed_over() {
    let sandbox = Sandbox::new();
    let others = [
        ("layout.kdl", "pane  split=true {"),
        ("flow.yaml", "a:   b"),
        ("out/flow.kdl", &untidy(BASE)),
    ];
    others.iter().for_each(|(file, text)| sandbox.write(file, text));
    sandbox.write(".gitignore", "out\n");
    sandbox.wf(&["fmt"]).expect(0).says("found no file to format");
    sandbox.wf(&["fmt", "layout.kdl", "flow.yaml"]).expect(0).says("only KDL is formatted");
    assert!(others.iter().all(|(file, text)| sandbox.read(file) == *text));
}

#[test]
fn a_link_a_mode_and_line_endings_survive() {
    let sandbox = Sandbox::without_repository();
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let target = sandbox.write_outside("real.kdl", windows(&untidy(BASE)));
    std::fs::set_permissions(&target, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&target, sandbox.repo.join("Flöw.KDL")).unwrap();
    sandbox.wf(&["fmt"]).expect(0).says("1 of 1 changed");
    assert_eq!(sandbox.read_outside("real.kdl"), windows(BASE));
    assert_eq!(std::fs::metadata(target).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn what_wf_writes_is_formatted_already() {
    let sandbox = team();
    sandbox
        .wf(&["init", "--workflow", "afk", "--agent", "cmd:true", "--set", "workers=2"])
        .expect(0);
    sandbox.wf(&["fork", "afk"]).expect(0);
    sandbox.write("converted.kdl", sandbox.wf(&["convert", "fork.yaml"]).expect(0).stdout);
    sandbox.wf(&["fmt", "--check"]).expect(0);
}

#[test]
fn the_server_formats_unsaved_kdl_that_has_no_errors() {
    let sandbox = team();
    let mut editor = Editor::start(&sandbox);
    let mut format = |file, text: &str| {
        let params = with(
            editor.type_in(file, text),
            "options",
            json!({"tabSize": 2, "insertSpaces": false}),
        );
        let edits = editor.request("textDocument/formatting", params).unwrap();
        (!edits.is_null()).then(|| editor.edited(file, &edits))
    };
    assert_eq!(format("base.kdl", &untidy(BASE)).unwrap(), BASE);
    assert_eq!(format("parts/roles.kdl", &untidy(ROLES)).unwrap(), ROLES);
    assert_eq!(format("base.test.kdl", &untidy(SCENARIOS)).unwrap(), SCENARIOS);
    assert_eq!(format("base.kdl", &untidy(BASE).replace("goto=judge", "goto=")), None);
    assert_eq!(format("fork.yaml", super::FORK), None);
}
