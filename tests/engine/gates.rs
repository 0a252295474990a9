use serde_json::json;

use crate::engine::commands::steps;

#[test]
fn every_check_runs_and_each_failure_says_why() {
    let sandbox = steps(
        r#"var "n" type="int" default=2"#,
        r#"gate into="checks" {
            check "small" that="n < 1"
            check "builds" message="Round {{n}}." { sh "echo no compiler; exit 1" }
            check "skipped" when="n == 0" { sh "exit 1" }
            check "probed" that="probe.code == 5" { sh "exit 5" expect="any" into="probe" }
        }"#,
    );
    let summary = sandbox.run(&[]).expect(1).says("✗ small").says("✓ probed").json();
    let failed = json!([
        {"name": "small", "why": "`n < 1` is false"},
        {"name": "builds", "why": "Round 2.\nno compiler"},
    ]);
    assert_eq!(summary["vars"]["checks"], json!({"failed": failed, "passed": ["probed"]}));
    assert_eq!(summary["message"], "- small: `n < 1` is false\n- builds: Round 2.\n  no compiler");
}

#[test]
fn a_fault_ends_the_gate_at_once_and_a_resume_goes_on_from_that_check() {
    let sandbox = steps(
        "",
        r#"gate {
            check "one" { sh ". $OUTSIDE/lib; note one" }
            check "two" { run "./tool" }
            check "three" { sh ". $OUTSIDE/lib; note three" }
        }"#,
    );
    sandbox.run(&[]).expect(4).says("in the check `two`");
    assert_eq!(sandbox.trace(), "one");
    sandbox.type_in("ln -s /bin/true tool").expect(0);
    sandbox.resume().expect(0);
    assert_eq!(sandbox.trace(), "one,three");
}

#[test]
fn a_failing_commands_output_is_shown_once_in_a_check_or_outside() {
    let command = r#"sh "echo no compiler; exit 1""#;
    let gate = format!(r#"gate {{ check "builds" {{ {command} }} }}"#);
    for (step, heading) in [(command, "  ✗ sh: fail"), (&gate, "  ✗ builds")] {
        let stderr = steps("", step).run(&[]).expect(1).stderr;
        let shown: Vec<&str> = stderr.lines().skip(2).take(3).collect();
        assert!(shown[0].starts_with(heading), "{stderr}");
        assert_eq!(shown[1..], ["      no compiler", "▸ no"]);
    }
}
