use crate::scenarios::{GOOD, poem};
use crate::support::{Sandbox, code_blocks};

#[test]
fn the_examples_in_the_manual_pass_also_with_a_bom_and_crlf() {
    let sandbox = Sandbox::new();
    sandbox.write("fix.kdl", &code_blocks("docs/reference/language.md", "kdl")[0]);
    for language in ["kdl", "yaml"] {
        let text = code_blocks("docs/reference/scenarios.md", language)[0].replace('\n', "\r\n");
        sandbox.write(&format!("fix.test.{language}"), format!("\u{feff}{text}"));
    }
    sandbox.wf(&["test", "--require-coverage"]).expect(0).says("3 of 3 scenarios passed");
    sandbox.wf(&["test", "--only", "three"]).expect(0).says("1 of 1 scenarios passed");
    sandbox.wf(&["test", "--only", "four"]).expect(2);
}

#[test]
fn the_repository_is_searched_but_not_ignored_files_or_those_of_other_tools() {
    assert_scenarios_are_found(&poem());
}

#[test]
#[ignore = "needs git 2.45"]
fn a_reftable_repository_is_searched_in_the_same_way() {
    let sandbox = poem();
    sandbox.sh("rm -rf .git; git init -q --ref-format=reftable");
    assert_scenarios_are_found(&sandbox);
}

fn assert_scenarios_are_found(sandbox: &Sandbox) {
    sandbox.write("compose.test.yaml", "services: {}\n");
    sandbox.write(".gitignore", "build/\n");
    sandbox.write("build/old.test.kdl", "scenario {{{");
    sandbox.wf(&["test"]).expect(2).says("no scenario files");
    sandbox.write(
        "checks/a.test.kdl",
        format!("subject \"../poem.kdl\"\nscenario \"it\" {{ {GOOD}; end \"success\" }}"),
    );
    sandbox.write("src/empty.txt", "");
    for args in [&["test"][..], &["test", "poem.kdl"], &["-C", "src", "test"]] {
        sandbox.wf(args).expect(0).says("1 of 1 scenarios passed");
    }
}

#[test]
fn a_file_that_cannot_run_is_a_diagnostic() {
    let sandbox = poem();
    sandbox.wf(&["test", "gone.test.kdl"]).expect(2).says("cannot be read");
    sandbox.write("lone.test.kdl", r#"scenario "it" { end "success" }"#);
    sandbox.wf(&["test", "lone.test.kdl"]).expect(2).says("no workflow beside");
    sandbox.write("poem.test.yaml", "scenarios:\n  it:\n    expect:\n      - vists: draft\n");
    let found = &sandbox.wf(&["test", "poem.kdl", "--json"]).expect(2).json()["diagnostics"][0];
    assert_eq!((&found["line"], &found["help"]), (&4.into(), &"did you mean `visits`?".into()));
}
