//! How the commands that handle files treat the parts that a workflow imports.

use crate::support::{Sandbox, assert_has, assert_lacks};

const HEADER: &str = "workflow \"note\" format=1 start=\"write\"\n";
/// Its group, its state and its prose are as many signs as a workflow needs to be found.
const STATES: &str = r#"group "Work" start="write"
state "write" group="Work" {
    show """
        workflow files are read first
        """
    gate { check "few tries" that="tries < 3" }
    on "done" "fail" goto="finished"
}
"#;
const REST: &str =
    "input \"tries\" type=\"int\" default=2\n\nstate \"finished\" { end \"success\" }\n";
const PART: &str = ".wf/workflows/states.kdl";

fn split(sandbox: &Sandbox, folder: &str) {
    sandbox.write(&format!("{folder}/note.kdl"), format!("{HEADER}import \"states.kdl\"\n{REST}"));
    sandbox.write(&format!("{folder}/states.kdl"), STATES);
}

fn team() -> Sandbox {
    let sandbox = Sandbox::new();
    split(&sandbox, ".wf/workflows");
    sandbox.commit("Add a workflow");
    sandbox
}

#[test]
fn a_part_stands_for_the_workflows_that_import_it_and_is_none_itself() {
    let sandbox = team();
    let ways = [
        &["validate"][..],
        &["validate", PART],
        &["validate", "--changed", PART],
        &["validate", ".wf"],
    ];
    for args in ways {
        sandbox.wf(args).expect(0).says("1 of 1 valid");
    }
    let listed = sandbox.wf(&["workflows"]).expect(0).stdout;
    assert_eq!(listed.matches(".wf/workflows/note.kdl").count(), 1);
    assert_lacks(&listed, &["states", "has errors"]);
    sandbox.wf(&["docs"]).expect(0).says("1 up to date");
    sandbox.wf(&["upgrade"]).expect(0).says("There is no fork");

    sandbox.write(PART, STATES.replace("tries <", "trys <"));
    for args in ways {
        sandbox.wf(args).expect(1).says("states.kdl:6").says("0 of 1 valid");
    }
}

#[test]
fn a_part_that_nothing_imports_is_called_that() {
    let sandbox = team();
    sandbox.write("spare.kdl", STATES);
    sandbox.wf(&["validate", "spare.kdl"]).expect(1).says("no workflow was found to import it");
    sandbox.wf(&["validate", "--changed", "spare.kdl"]).expect(0);
}

#[test]
fn a_revision_has_its_own_parts_also_behind_a_link() {
    let sandbox = team();
    sandbox.git(&["mv", PART, "shared.kdl"]);
    std::os::unix::fs::symlink("../../shared.kdl", sandbox.repo.join(PART)).unwrap();
    sandbox.commit("Link the part");
    sandbox.write("shared.kdl", STATES.replace("tries < 3", "tries < 9"));
    for rev in ["HEAD", "HEAD~"] {
        sandbox.wf(&["diff", "note", "--rev", rev, "--fail-if-weaker"]).expect(1).says("few tries");
    }
}

#[test]
fn a_copy_takes_the_parts_along_and_merges_them() {
    let sandbox = Sandbox::new();
    split(&sandbox, "up");
    sandbox.wf(&["fork", "up/note.kdl", "--copy"]).expect(0);
    sandbox.write(PART, STATES.replace("read first", "read early"));
    sandbox.write("up/states.kdl", STATES.replace("tries < 3", "tries < 9"));
    sandbox.wf(&["upgrade"]).expect(0).says("merged");
    assert_has(&sandbox.read(PART), &["read early", "tries < 9"]);
}

#[test]
fn a_copy_of_one_file_follows_its_base_into_parts_and_keeps_an_edit_to_what_moved() {
    for (words, code) in [("read first", 0), ("read early", 1)] {
        let sandbox = Sandbox::new();
        sandbox.write("up/note.kdl", [HEADER, STATES, REST].concat());
        sandbox.wf(&["fork", "up/note.kdl", "--copy"]).expect(0);
        let copy = ".wf/workflows/note.kdl";
        sandbox.write(copy, sandbox.read(copy).replace("read first", words));
        split(&sandbox, "up");
        sandbox.wf(&["upgrade"]).expect(code);
        assert_eq!(sandbox.read(PART), STATES);
        assert_eq!(sandbox.read(copy).contains("read early"), code == 1);
    }
}
