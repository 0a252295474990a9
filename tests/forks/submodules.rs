//! A base that lies in a submodule.

use crate::support::{Sandbox, one_state};

const FORK: &str = ".wf/workflows/w.kdl";

/// The base's check is renamed in the submodule's next commit, which is checked out but not committed.
fn bumped(edits: &str) -> Sandbox {
    let (up, team) = (Sandbox::new(), Sandbox::new());
    for check in ["old", "new"] {
        up.write(
            "w.kdl",
            one_state("import \"part.kdl\"", "show \"{{n}}\"")
                .replace("start=\"s\"", "start=\"g\""),
        );
        let gate = format!("gate {{ check \"{check}\" that=\"n > 0\" }}");
        let state = format!("state \"g\" {{\n{gate}\non \"done\" \"fail\" goto=\"s\"\n}}");
        up.write("part.kdl", format!("input \"n\" type=\"int\" default=1\n{state}\n"));
        up.commit(check);
    }
    let url = format!("file://{}", up.repo.display());
    team.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", &url, "tools/wf"]);
    team.git(&["-C", "tools/wf", "checkout", "-q", "HEAD~"]);
    team.write(
        FORK,
        format!("workflow \"w\" format=1 extends=\"../../tools/wf/w.kdl\"\n{edits}\n"),
    );
    team.commit("Share the process");
    team.wf(&["validate"]).expect(0);
    team.git(&["-C", "tools/wf", "checkout", "-q", "main"]);
    team
}

#[test]
fn a_changed_submodule_stands_for_the_files_in_it() {
    let team = bumped("edit check \"old\" message=\"Too few.\"");
    team.wf(&["validate", "--changed", "--", "tools/wf"]).expect(1).says("bad-anchor");
    team.wf(&["validate", "--changed", "--", "tools/w"]).expect(0).says("found no workflow");
}

#[test]
fn a_revision_has_the_submodule_at_its_commit_of_that_time() {
    let team = bumped("");
    for file in [FORK, "tools/wf/w.kdl"] {
        team.wf(&["diff", file, "--rev", "HEAD"]).expect(0).says("`old`");
    }
    team.git(&["submodule", "deinit", "-q", "-f", "tools/wf"]);
    let before = format!("HEAD:{FORK}");
    team.wf(&["diff", &before, &before]).expect(2).says("git submodule update --init");
}
