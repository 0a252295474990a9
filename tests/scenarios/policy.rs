//! `wf eval legion policy`, against answers that were made elsewhere.

use serde_json::json;

use crate::support::{Output, Sandbox};

const COLUMNS: &str =
    "risk\trun_kind\tattention\tlabels\tprofile\tdesign_required\tstages\tdelivery\twiki";

fn policy(sandbox: &Sandbox, settings: &[(&str, &str)]) -> Output {
    let settings = settings.iter().map(|(name, value)| format!("--set={name}={value}"));
    Output::of(sandbox.wf_command(&["eval", "legion", "policy"]).args(settings))
}

fn list(cell: &str) -> Vec<&str> {
    cell.split(',').filter(|item| !item.is_empty()).collect()
}

#[test]
fn the_policy_needs_no_request_and_refuses_a_misspelt_label() {
    let sandbox = Sandbox::without_repository();
    assert_eq!(
        policy(&sandbox, &[("risk", "medium")]).expect(0).json(),
        json!({"profile": "standard", "design_required": false, "delivery": "summary",
            "stages": ["engineer", "verify-change", "review-change"], "wiki": "no-change"})
    );
    policy(&sandbox, &[("labels", r#"["workflow:stict"]"#)]).expect(1).says("`workflow:stict`");
}

#[test]
#[ignore = "skipped: set WF_LEGION_POLICY to a table of legion-mind's answers, and pass --ignored"]
fn the_policy_agrees_with_every_row_of_the_table() {
    let file = std::env::var_os("WF_LEGION_POLICY").expect("WF_LEGION_POLICY is set");
    let table = std::fs::read_to_string(file).unwrap();
    let rows: Vec<&str> = table.lines().collect();
    assert!(rows.len() > 1 && rows[0] == COLUMNS, "the table has these columns: {COLUMNS}");
    let sandbox = Sandbox::without_repository();
    for row in &rows[1..] {
        let cells: [&str; 9] = row.split('\t').collect::<Vec<_>>().try_into().unwrap();
        let [risk, kind, attention, labels, profile, design, stages, delivery, wiki] = cells;
        let labels = json!(list(labels)).to_string();
        let given =
            [("risk", risk), ("run_kind", kind), ("attention", attention), ("labels", &labels)];
        let expected = json!({"profile": profile, "design_required": design.parse::<bool>().unwrap(),
            "stages": list(stages), "delivery": delivery, "wiki": wiki});
        assert_eq!(policy(&sandbox, &given).expect(0).json(), expected, "{row}");
    }
}
