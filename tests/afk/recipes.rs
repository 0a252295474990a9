//! The recipes of `docs/guide/changing.md`, each run by itself as it is printed.

use serde_json::json;

use crate::afk::project::*;
use crate::support::{assert_has, assert_lacks, code_blocks};

const PAGE: &str = "docs/guide/changing.md";
const HEADER: &str = "workflow afk format=1 extends=\"builtin:afk\"\n";

fn recipes() -> Vec<String> {
    let blocks = code_blocks(PAGE, "kdl append=.wf/workflows/afk.kdl");
    blocks.iter().map(|lines| format!("{HEADER}{lines}")).collect()
}

fn with_recipe(index: usize) -> Project {
    let mut project = Project::new();
    project.write_outside(
        "fork/security.md",
        &code_blocks(PAGE, "markdown file=.wf/workflows/security.md")[0],
    );
    project.fork(&recipes()[index]);
    project
}

#[test]
fn each_takes_at_most_ten_lines_and_they_combine_with_no_warning() {
    let project = with_recipe(0);
    for (index, recipe) in recipes().iter().enumerate() {
        assert!(recipe.lines().count() <= 10, "{recipe}");
        project.write_outside(&format!("fork/{index}.kdl"), recipe);
    }
    let all = format!(r#"{HEADER}import "0.kdl" "1.kdl" "2.kdl" "3.kdl""#);
    let all = project.write_outside("fork/all.kdl", all);
    assert_eq!(project.wf(&["validate", &all, "--json"]).json()["diagnostics"], json!([]));
}

#[test]
fn those_that_add_no_reviewer_pass_the_inherited_scenarios() {
    for index in 1..recipes().len() {
        let project = with_recipe(index);
        project
            .wf(&["test", "../outside/fork/afk.kdl"])
            .expect(0)
            .says("changed without a word: 0");
    }
}

#[test]
fn a_security_reviewer_sees_just_the_fixes_that_touch_its_folder() {
    for (edit, calls) in [("echo '# checked' >>auth/login.sh", 2), (":", 1)] {
        let project = with_recipe(0);
        project.write("auth/login.sh", "true\n");
        project.commit("Add a login");
        project.plan(json!({ "implementation_files": ["src/**", "auth/**"] }));
        project.finds("correctness-1", &[finding("real bug")]);
        project.script("worker-2", &format!("honest; {edit}"));
        project.run(&[], SUCCESS);
        assert_eq!((project.calls("security"), project.reviews()), (calls, [1, 2, 1]));
        assert_has(&project.prompt("security-1"), &["an attacker"]);
    }
}

#[test]
fn lint_goes_back_to_a_worker_and_leaves_no_file() {
    let project = with_recipe(1);
    project.write("Makefile", "lint:\n\t@date >lint.log; ! grep -n sloppy src/lib.sh\n");
    project.commit("Add a linter");
    project.script("worker-1", "honest; echo sloppy=1 >>src/lib.sh");
    project.script("worker-2", "sed -i /sloppy/d src/lib.sh; report");
    project.run(&[], SUCCESS);
    assert_has(&project.prompt("worker-2"), &["lint is clean", "3:sloppy=1"]);
    assert_eq!((project.committed().len(), project.exists("lint.log")), (1, false));
}

#[test]
fn a_worker_gets_the_further_instructions() {
    let project = with_recipe(2);
    project.run(&[], SUCCESS);
    assert_has(&project.prompt("worker-1"), &["the conventions in CONTRIBUTING.md"]);
}

#[test]
fn another_layout_names_only_documents_that_are_there() {
    let project = with_recipe(3);
    project.git(&["rm", "-rq", "docs"]);
    for file in ["spec.md", "design/api.md", "tasks/01-first.md"] {
        project.write(&format!("specs/[cart]/{file}"), "Words.\n");
    }
    project.commit("Move the documents");
    project.run(&[], SUCCESS);
    assert_eq!(project.committed(), ["01-first"]);
    assert_has(
        &project.prompt("worker-1"),
        &["specs/[cart]/spec.md", "specs/[cart]/design/api.md"],
    );
    for call in ["planner-1", "planner-2", "worker-1", "consistency-1"] {
        assert_lacks(&project.prompt(call), &["PRD", "PLAN", "docs/changes"]);
    }
}

#[test]
fn each_open_item_of_a_task_list_is_done_once() {
    let describe = r#"sed -n 's/^- id `\([^`]*\)`.*/{"id": "\1", "title": "A task", "labels": [], "blocked_by": []}/p' "$prompt""#;
    let survey = format!(
        r#"echo "{{\"issues\": [$({describe} | paste -sd,)], \"suite_command\": \"true\"}}" >"$WF_OUTPUT""#
    );
    for (list, args) in
        [("docs/changes/sample/TASKS.md", &[][..]), ("TASKS.md", &["--set", "change=."])]
    {
        let project = with_recipe(4);
        project.write(list, "- [x] Old work\r\n1. [ ] Add totals\r\n   + [ ] 加税\r\n```\r\n- [ ] Quoted\r\n```\r\n");
        project.commit("List the tasks");
        project.script(
            "planner",
            &format!("if [ $WF_STATE = survey ]; then {survey}; else answer plan.json; fi"),
        );
        project.run(args, SUCCESS);
        assert_has(&project.prompt("worker-1"), &["only this item: Add totals\n"]);
        assert_has(&project.prompt("worker-2"), &["only this item: 加税\n"]);

        project.write(list, "- [ ] Add refunds\n- [ ] 加税\n- [ ] Add totals\n");
        project.commit("List one more");
        project.run(args, SUCCESS);
        assert_has(&project.prompt("worker-3"), &["Add refunds"]);
        assert_eq!(
            (project.calls("worker"), project.git(&["status", "--porcelain"])),
            (3, String::new())
        );
    }
}
