use crate::scenarios::{GOOD, poem};
use crate::support::{Sandbox, project};

#[test]
fn every_bundled_workflow_has_scenarios_that_reach_all_its_routes_and_rows() {
    let files = project("workflows")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names: Vec<String> = files
        .filter_map(|file| Some(file.strip_suffix(".kdl")?.to_owned()))
        .filter(|name| !name.contains('.'))
        .collect();
    assert!(names.contains(&"afk".into()));
    for name in names {
        let report = Sandbox::without_repository()
            .wf(&["test", &name, "--require-coverage", "--json"])
            .expect(0)
            .json();
        assert!(report["coverage"]["routes"]["reached"].as_u64().unwrap() > 0);
        assert_eq!(report["diagnostics"], serde_json::json!([]));
    }
}

#[test]
fn what_was_not_reached_is_listed_by_line_and_fails_only_on_request() {
    let sandbox = poem();
    sandbox.write(
        "poem.test.kdl",
        format!("scenario \"it\" {{ {GOOD}; holds \"next('poor').again\" }}"),
    );
    sandbox.wf(&["test"]).expect(0).says("poem.kdl:11: row 2 of `next`");
    let report = sandbox.wf(&["test", "--require-coverage", "--json"]).expect(1).json();
    let missed = report["coverage"]["missed"].as_array().unwrap();
    assert_eq!(
        missed.iter().map(|missed| missed["line"].as_u64().unwrap()).collect::<Vec<_>>(),
        [11, 17, 19, 23, 24]
    );
}

#[test]
fn a_callee_is_scripted_by_name_and_item_and_its_own_scenarios_count() {
    let sandbox = poem();
    sandbox.write(
        "book.kdl",
        r#"workflow "book" format=1 start="write"
        state "write" {
            each "topic" in="['sun', 'moon']" { call "poem.kdl" { with "topic" value="topic" } }
            on "done" "fail" goto="bound"
        }
        state "bound" { end "success" }"#,
    );
    sandbox.write(
        "book.test.kdl",
        r#"scenario "the second poem is dropped" {
            step "agent/critic" callee="poem" item="moon" result="{grade: poor}"
            step "agent/critic" result="{grade: good}"
            answer "no"
            path "write" "bound"
            visits "poem/kept" "poem/dropped"
        }"#,
    );
    sandbox
        .wf(&["test", "book.kdl", "--require-coverage"])
        .expect(1)
        .says("1 of 1 scenarios passed")
        .says("poem.kdl:23:");
    sandbox.write(
        "poem.test.kdl",
        format!(r#"scenario "again" {{ step "run" exit=1; answer "yes"; {GOOD}; end "success" }}"#),
    );
    sandbox.wf(&["test", "book.kdl", "--require-coverage"]).expect(0).says("6 of 6 routes");
}

#[test]
fn a_callees_own_scenarios_count_for_its_shared_routes_too() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "make.kdl",
        r#"workflow make format=1 start=build
        group Work { on fail goto=over }
        state build group=Work { run make; on done goto=over }
        state over { end success }"#,
    );
    sandbox.write("make.test.kdl", "scenario fails { step run exit=1; end success }");
    sandbox.write(
        "ship.kdl",
        r#"workflow ship format=1 start=ship
        state ship { call "make.kdl"; end success }"#,
    );
    sandbox.write("ship.test.kdl", "scenario passes { end success }");
    sandbox.wf(&["test", "ship.kdl", "--require-coverage"]).expect(0).says("2 of 2 routes");
}
