//! What the program says before it has a server.

use std::process::{Command, Stdio};

#[test]
fn a_wf_of_another_version_is_told_of_both() {
    let mut program = Command::new(env!("CARGO_BIN_EXE_wf-temporal"));
    let output = program.args(["--release", "wf/0.0.1", "errand"]).stdin(Stdio::null()).output();
    let output = output.unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(said.contains("wf/0.0.1") && said.contains(wf::remote::RELEASE), "{said}");
}
