//! Routes, their bounds, `converge`, `last` and `into`.

use serde_json::json;

use crate::support::harness::Sandbox;

/// What `converge max=2` answers to each `[key, measure]` in turn.
fn answers(rounds: &[(&str, u32)]) -> String {
    let sandbox = Sandbox::with(
        r#"input "rounds" type="list<{key: string, left: int}>"
        var "i" type="int" default=0
        state "a" {
            converge measure="rounds[i].left" max=2 per="rounds[i].key"
            on "converged" "diverged" "exhausted" "continue" when="i + 1 < size(rounds)" max=20 goto="a" {
                set "i" to="i + 1"
            }
            on "converged" "diverged" "exhausted" "continue" goto="ok"
        }"#,
    );
    let rounds: Vec<_> =
        rounds.iter().map(|(key, left)| json!({"key": key, "left": left})).collect();
    sandbox.run(&["--set", &format!("rounds={}", json!(rounds))]).expect(0);
    sandbox.logged("converge", "outcome")
}

#[test]
fn converge_answers_converged_then_diverged_then_exhausted() {
    let rounds = [9, 8, 7, 7, 0].map(|left| ("", left));
    assert_eq!(answers(&rounds), "continue,continue,exhausted,diverged,converged");
}

#[test]
fn converging_forgets_the_measure_but_not_the_count() {
    let rounds = [1, 0, 5, 0, 6].map(|left| ("", left));
    assert_eq!(answers(&rounds), "continue,converged,continue,converged,exhausted");
}

#[test]
fn each_value_of_per_has_its_own_count_and_measure() {
    let rounds = [("x", 3), ("x", 2), ("y", 8), ("x", 1), ("y", 7), ("y", 7)];
    assert_eq!(answers(&rounds), "continue,continue,continue,exhausted,continue,diverged");
}

#[test]
fn a_route_matches_max_times_and_then_the_next_takes_over() {
    let sandbox = Sandbox::with(
        r#"input "most" type="int" default=1
        state "a" {
            sh ". $OUTSIDE/lib; note try; echo broken; exit 1"
            on "done" goto="ok"
            on "fail" max="most" goto="a"
            on "fail" goto="no"
        }"#,
    );
    let summary = sandbox.run(&["--set", "most=2"]).expect(1).json();
    assert_eq!(sandbox.trace(), "try,try,try");
    assert_eq!(
        [&summary["status"], &summary["state"], &summary["message"]],
        ["failure", "no", "broken"]
    );
}

#[test]
fn a_route_counts_apart_for_each_value_of_per() {
    let sandbox = Sandbox::with(
        r#"var "n" type="int" default=1
        var "seen" type="list<int>" default="[]"
        state "a" { set "seen" to="seen + [n]"; on "done" goto="b" }
        state "b" {
            on "done" max=1 per="n" goto="a"
            on "done" max=2 goto="a" { set "n" to="n + 1" }
            on "done" goto="ok"
        }"#,
    );
    assert_eq!(sandbox.vars()["seen"], json!([1, 1, 2, 2, 3, 3]));
}

#[test]
fn only_the_first_matching_route_runs_its_sets_and_in_order() {
    let sandbox = Sandbox::with(
        r#"input "wide" type="bool" default="false"
        var "n" type="int" default=1
        state "a" {
            on "done" when="wide" goto="ok" { set "n" to="100" }
            on "done" when="n == 1" goto="ok" { set "n" to="n + 1"; set "n" to="n * 5" }
            on "done" goto="ok" { set "n" to="200" }
        }"#,
    );
    assert_eq!(sandbox.vars()["n"], 10);
}

#[test]
fn last_starts_empty_and_outlives_a_state_with_no_steps() {
    let sandbox = Sandbox::with(
        r#"var "seen" type="list<string>" default="[]"
        let "now" value="[last.step, last.outcome, last.message].join('|')"
        state "a" {
            set "seen" to="seen + [now]"
            sh "echo out; echo err >&2; exit 3"
            set "seen" to="['not reached']"
            on "done" "fail" goto="b" { set "seen" to="seen + [now]" }
        }
        state "b" { on "done" goto="c" }
        state "c" { set "seen" to="seen + [now]"; on "done" goto="ok" }"#,
    );
    assert_eq!(sandbox.vars()["seen"], json!(["||", "sh|fail|out\nerr", "sh|fail|out\nerr"]));
}

#[test]
fn last_never_holds_an_agents_answer() {
    let sandbox = Sandbox::with(
        r#"role "talker"
        var "seen" type="string" default=""
        state "a" {
            agent "talker" text="Talk." into="said"
            on "done" goto="ok" { set "seen" to="last.step + '|' + last.message" }
        }"#,
    );
    let vars = sandbox.agent("printf words").vars();
    assert_eq!(vars, json!({"said": "words", "seen": "agent/talker|"}));
}

#[test]
fn an_earlier_result_is_unset_by_a_skip_a_fault_or_a_failure_without_output() {
    let cases = [
        (r#"sh "true" into="x" when="size(run.id) == 0""#, r#"sh "true" into="x""#),
        (r#"run "no-such-program" into="x""#, r#"sh "true" into="x""#),
        (
            r#"sh "exit 1" output="verdict" into="x""#,
            r#"sh "echo '{\"ok\": true}'" output="verdict" into="x""#,
        ),
        (
            r#"each "n" in="[1]" into="x" { sh "exit 1" }"#,
            r#"each "n" in="[1]" into="x" { sh "true" }"#,
        ),
    ];
    for (second, first) in cases {
        let sandbox = Sandbox::with(&format!(
            r#"state "a" {{ {first}; on "done" goto="b"; on "fail" goto="no" }}
            state "b" {{ {second}; on "done" "fail" "error" goto="ok" }}"#
        ));
        assert_eq!(sandbox.vars(), json!({}), "{second}");
    }
}

#[test]
fn an_expression_that_cannot_be_evaluated_interrupts_whatever_the_routes_say() {
    let sandbox = Sandbox::with(
        r#"var "names" type="list<string>" default="[]"
        state "a" { run "echo" "{{head}}"; on "done" "fail" "error" goto="ok" }
        let "head" value="names[0]""#,
    );
    let stop = sandbox.run(&[]).expect(4).says("in `a`");
    assert_eq!(stop.json()["status"], "interrupted");
}

#[test]
fn a_fault_with_no_route_interrupts_and_the_printed_command_tries_only_that_step_again() {
    let sandbox = Sandbox::with(
        r#"state "a" {
            sh ". $OUTSIDE/lib; note before"
            run "./tool"
            on "done" goto="ok"
            on "fail" goto="no"
        }"#,
    );
    let stop = sandbox.run(&[]).expect(4).says("./tool");
    assert_eq!(stop.next_command(), "wf resume r");
    sandbox.type_in("ln -s /bin/true tool").expect(0);
    sandbox.type_in(stop.next_command()).expect(0);
    assert_eq!(sandbox.trace(), "before");
}
