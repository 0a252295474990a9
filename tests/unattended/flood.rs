//! An agent that prints far more than its answer.

use crate::support::Sandbox;

const FLOW: &str = r#"workflow "flood" format=1 start="work"
role "author"
state "work" {
    agent "author" text="Go." output="answer" into="answer"
    sh "grep VmHWM /proc/$PPID/status" expect="any" into="peak"
    on "done" goto="finished"
}
type "answer" is="{done: bool}"
state "finished" { end "success" }
"#;

#[test]
#[cfg(target_os = "linux")]
fn what_an_agent_prints_beside_its_answer_is_not_held_in_memory() {
    let sandbox = Sandbox::new();
    let flow = sandbox.write_outside("flow.kdl", FLOW);
    let peak_kib = |bytes: usize| -> usize {
        let script = format!(
            r#"head -c {bytes} /dev/zero; head -c {bytes} /dev/zero >&2
            echo '{{"done": true}}' > "$WF_OUTPUT""#
        );
        let agent = format!("cmd:sh {}", sandbox.write_outside("agent.sh", script));
        let run = sandbox.wf(&["run", &flow, "--agent", &agent, "--json"]).expect(0).json();
        let line = run["vars"]["peak"]["stdout"].as_str().unwrap();
        line.split_whitespace().nth(1).unwrap().parse().unwrap()
    };
    let (silent, flooded) = (peak_kib(0), peak_kib(16 << 20));
    assert!(flooded < silent + 10_000, "{flooded} KiB against {silent}");
}
