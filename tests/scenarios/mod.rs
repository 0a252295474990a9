//! `wf test` and `wf run --dry-run`, through the binary.

mod assertions;
mod coverage;
mod dry_run;
mod files;
mod policy;
mod scripts;

use crate::support::{Output, Sandbox};

const POEM: &str = r#"workflow "poem" format=1 start="draft" goal="topic"
input "topic" type="string" default="rain"
enum "grade" "good" "poor"
type "mark" is="{grade: grade, notes: list<string>}"
role "poet" { writes "poem.txt" }
role "critic"
table "next" {
    given "grade" type="grade"
    gives "again" type="bool"
    row grade="good" again=#false
    row again=#true
}
state "draft" {
    agent "poet" text="Write of {{topic}}. {{last.message}}"
    run "touch" "spelled" into="spelling"
    agent "critic" text="Judge it. {{spelling.stdout}}" output="mark" into="mark"
    on "done" when="next(mark.grade).again" goto="doubt"
    on "done" goto="kept"
    on "fail" goto="doubt"
}
state "doubt" {
    ask "Again?" { choice "yes"; choice "no" }
    on "yes" goto="draft"
    on "no" goto="dropped"
}
state "kept" { end "success" message="Kept." }
state "dropped" { end "failure" }
"#;

const GOOD: &str = r#"step "agent/critic" result="{grade: good}""#;

fn poem() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("poem.kdl", POEM);
    sandbox
}

/// Runs one scenario, whose lines start at line 2 of its file.
fn scenario(lines: &[&str]) -> Output {
    let sandbox = poem();
    sandbox.write("poem.test.kdl", format!("scenario \"it\" {{\n{}\n}}\n", lines.join("\n")));
    let output = sandbox.wf(&["test"]);
    assert!(!sandbox.exists("spelled") && !sandbox.exists(".git/wf"));
    output
}
