use std::fs;

use serde_json::Value;

use crate::real_tools::installed;
use crate::support::Sandbox;

#[test]
#[ignore = "needs the SARIF schema; .ci/run installs it"]
fn a_log_of_every_code_and_an_empty_one_meet_the_sarif_schema() {
    // The published pattern for `language` has a stray bracket, which a strict validator refuses.
    let text = fs::read_to_string(installed("sarif.json")).unwrap().replace("{2}]?$", "{2}$");
    let schema: Value = serde_json::from_str(&text).unwrap();
    let validator = jsonschema::options().should_validate_formats(true).build(&schema).unwrap();
    let sandbox = Sandbox::new();
    validator.validate(&sandbox.wf(&["validate", "--format", "sarif"]).expect(0).json()).unwrap();

    let explained = sandbox.wf(&["explain", "--json"]).expect(0).json();
    for (index, one) in explained["codes"].as_array().unwrap().iter().enumerate() {
        for file in one["wrong"].as_array().unwrap() {
            let main = format!("flow.{}", file["language"].as_str().unwrap());
            let name = file["file"].as_str().unwrap_or(&main);
            sandbox.write(&format!("é {index}%/{name}"), file["text"].as_str().unwrap());
        }
    }
    let outside = sandbox.write_outside("empty file.kdl", "");
    let mut log = sandbox.wf(&["validate", ".", &outside, "--format", "sarif"]).expect(1).json();
    validator.validate(&log).unwrap();
    let results = log["runs"][0]["results"].as_array().unwrap();
    for code in wf::Code::ALL {
        assert!(results.iter().any(|result| result["ruleId"] == code.name()), "no {code}");
    }

    log["runs"][0]["results"][0]["level"] = "fatal".into();
    assert!(!validator.is_valid(&log));
}
