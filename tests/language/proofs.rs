//! The edges of each proof: what is just accepted, and what is just refused.

use crate::language::{Found, all, errors};
use crate::support::Sandbox;

const COMMON: &str = r#"workflow "w" format=1 start="a"
    input "flag" type="bool"; input "n" type="int" default=2; input "level" type="level"; enum "level" "low" "mid" "high"
    var "key" type="int" default=0; var "mood" type="bool" default=#false; var "text" type="string" default=""
    type "answer" is="{ok: bool, level: level, command: string}"
    role "maker" { writes "**" }; role "judge"
"#;

fn spec(body: &str) -> String {
    format!("{COMMON}{body}\nstate \"z\" {{ end \"success\" }}")
}

fn found(body: &str, callee: &str) -> Vec<Found> {
    errors(&[
        ("w.kdl", &spec(body)),
        ("c.kdl", &format!("workflow \"c\" format=1 start=\"a\"\n{callee}")),
    ])
}

#[track_caller]
fn assert_codes(body: &str, expected: &[&str]) -> Vec<Found> {
    assert_codes_with(body, "", expected)
}

#[track_caller]
fn assert_codes_with(body: &str, callee: &str, expected: &[&str]) -> Vec<Found> {
    let found = found(body, callee);
    assert_eq!(found.iter().map(|found| found.code).collect::<Vec<_>>(), expected, "{found:#?}");
    found
}

#[test]
fn a_bound_counts_only_for_cycles_that_leave_its_per_alone() {
    let nested = |outer: &str| {
        format!(
            r#"state "a" {{ sh "x"; on "fail" max=2 per="key" goto="a"; on "done" "fail" goto="b" }}
            state "b" {{ set "key" to="key + 1"; on "done" {outer} goto="a"; on "done" goto="z" }}"#
        )
    };
    assert_codes(&nested("max=3"), &[]);
    let found = assert_codes(&nested("max=3 per=\"key\""), &["unbounded-loop"]);
    assert!(found[0].help.contains("sets what `per` reads"), "{found:?}");
    let by_way_of_a_let = nested("max=3 per=\"next\"") + "\nlet \"next\" value=\"key + 1\"";
    assert_codes(&by_way_of_a_let, &["unbounded-loop"]);
    let found = assert_codes(&nested("when=\"flag\""), &["unbounded-loop"]);
    assert!(found[0].help.contains("a (done) → b (done) → a"), "{found:?}");
}

#[test]
fn two_bounds_that_reset_each_other_bound_nothing() {
    let body = r#"var "other" type="int" default=0
        state "a" {
            on "done" max=1 per="key" goto="a" { set "other" to="other + 1" }
            on "done" max=1 per="other" goto="a" { set "key" to="key + 1" }
            on "done" goto="z"
        }"#;
    assert_codes(body, &["unbounded-loop"]);
}

#[test]
fn a_fault_route_needs_a_bound_too() {
    assert_codes(
        r#"state "a" { agent "maker" text="x"; on "done" goto="z"; on "error" goto="a" }"#,
        &["unbounded-loop"],
    );
}

#[test]
fn a_cycle_may_poll_for_ever_but_not_with_an_agent_or_around_its_wait() {
    let poll = |steps: &str| {
        format!(r#"state "a" {{ {steps}; sh "x"; on "done" goto="z"; on "fail" goto="a" }}"#)
    };
    assert_codes(&poll(r#"wait "1s""#), &[]);
    assert_codes(&poll(r#"wait "1s" when="flag""#), &["unbounded-loop"]);
    assert_codes(
        &poll(r#"wait "1s"; each "i" in="[1]" { agent "judge" text="{{i}}" }"#),
        &["unbounded-loop"],
    );
}

#[test]
fn a_callee_bounds_its_callers_loop_by_asking_but_not_by_counting() {
    let caller = r#"state "a" { call "c.kdl"; on "done" goto="z"; on "fail" goto="a" }"#;
    let ends = r#"state "y" { end "success" }; state "n" { end "failure" }"#;
    let asks =
        r#"state "a" { ask "?" { choice "y"; choice "n" }; on "y" goto="y"; on "n" goto="n" }"#;
    assert_codes_with(caller, &format!("{asks}; {ends}"), &[]);
    assert_codes_with(
        caller,
        &format!(r#"state "a" {{ on "done" max=1 goto="n"; on "done" goto="y" }}; {ends}"#),
        &["unbounded-loop"],
    );
}

const SHORTCUT: &str = r#"let "policy" value="{skip: rank(level).quick && !mood, other: key}"
    table "rank" { given "l" type="level"; gives "quick" type="bool"; row l="low" quick=#true; row quick=#false }
    state "a" { agent "maker" text="x"; on "done" when="policy.skip" goto="b"; on "done" goto="review" }
    state "review" { agent "judge" text="x"; on "done" goto="b" }"#;

#[test]
fn a_requirement_sees_through_lets_and_tables_field_by_field() {
    let with = |when: &str, between: &str| {
        format!(
            r#"{SHORTCUT}; state "b" {{ {between}; on "done" goto="z" }}; require "r" from="agent/maker" to="z" through="review" when="{when}""#
        )
    };
    assert_codes(&with("level != 'low'", r#"set "key" to="1""#), &[]);
    assert_codes(&with("!policy.skip", r#"set "key" to="1""#), &[]);
    assert_codes(&with("!policy.skip", r#"set "mood" to="key > 0""#), &["requirement-broken"]);
    let found =
        assert_codes(&with("level != 'high'", r#"set "key" to="1""#), &["requirement-broken"]);
    assert_eq!(
        found[0].help,
        "the path: a (done) → b (done) → z\nwhen `level` is \"low\" and `mood` is false\nroute it through `review`"
    );
}

#[test]
fn a_requirement_counts_from_each_visit_and_shows_the_shortest_path() {
    let body = r#"require "r" from="agent/maker" to="z" through="review:done"
        state "a" { agent "maker" text="x"; on "done" goto="review" }
        state "review" { sh "x"; on "done" goto="z"; on "fail" goto="fix" }
        state "fix" { agent "maker" text="x"; on "done" when="flag" goto="far"; on "done" goto="z" }
        state "far" { on "done" goto="z" }"#;
    assert_eq!(
        assert_codes(body, &["requirement-broken"])[0].help,
        "the path: fix (done) → z\nwhen `flag` is false\nroute it through `review:done`"
    );
}

#[test]
fn a_fault_a_skip_an_empty_list_and_a_fallback_do_not_pass_a_step() {
    let with = |step: &str, routed: &str| {
        format!(
            r#"require "r" to="z" through="agent/judge"; state "a" {{ {step}; on "done" {routed} goto="z" }}"#
        )
    };
    assert_codes(&with(r#"each "i" in="[1]" { agent "judge" text="{{i}}" }"#, ""), &[]);
    for (step, routed) in [
        (r#"agent "judge" text="x""#, "\"timeout\""),
        (r#"agent "judge" text="x" when="flag""#, ""),
        (r#"agent "judge" text="x" fallback="maker""#, ""),
        (r#"each "i" in="text.lines()" { agent "judge" text="{{i}}" }"#, ""),
    ] {
        assert_codes(&with(step, routed), &["requirement-broken"]);
    }
}

#[test]
fn a_step_in_a_callee_is_no_way_around_a_requirement() {
    let caller = r#"require "r" to="git/commit" through="agent/judge"; state "a" { call "c.kdl"; on "done" "fail" goto="z" }"#;
    let callee = r#"state "a" { git "commit" message="m"; on "done" "fail" goto="z" }; state "z" { end "success" }"#;
    assert_codes_with(caller, callee, &["requirement-broken"]);
    let helper_first = r#"require "r" to="end/success" through="agent/judge"
        state "a" { call "c.kdl"; agent "judge" text="x"; on "done" goto="z" }"#;
    assert_codes_with(helper_first, callee, &[]);
}

#[test]
fn routes_cover_enums_and_booleans_and_nothing_else() {
    let with = |whens: &[&str]| {
        let routes: String =
            whens.iter().map(|when| format!("on \"done\" when=\"{when}\" goto=\"z\";")).collect();
        format!("state \"a\" {{ {routes} }}")
    };
    assert_codes(&with(&["level == 'low'", "level in ['mid', 'high']"]), &[]);
    assert_codes(&with(&["n > 0", "!(n > 0)"]), &[]);
    assert_codes(&with(&["n > 0", "n <= 0"]), &["unhandled-outcome"]);
    assert_codes(&with(&["level != 'low'", "level == 'low'", "flag"]), &["dead-route"]);
    let found =
        assert_codes(&with(&["level == 'low'", "level == 'high' || flag"]), &["unhandled-outcome"]);
    assert!(found[0].help.contains("when `level` is \"mid\" and `flag` is false"), "{found:?}");
}

#[test]
fn a_condition_is_remembered_in_later_states_until_its_variable_is_set() {
    let with = |step: &str| {
        format!(
            r#"state "a" {{ on "done" when="mood" goto="b"; on "done" goto="z" }}; state "b" {{ {step}; on "done" when="mood" goto="z" }}"#
        )
    };
    assert_codes(&with(r#"set "key" to="1""#), &[]);
    assert_codes(&with(r#"set "mood" to="key > 0""#), &["unhandled-outcome"]);
}

#[test]
fn what_was_set_helps_a_proof_and_makes_no_route_dead() {
    let with = |rest: &str| {
        format!(r#"state "a" {{ set "mood" to="true"; on "done" when="mood" goto="z"; {rest} }}"#)
    };
    assert_codes(&with(""), &[]);
    assert_codes(&with(r#"on "done" goto="z""#), &[]);
}

#[test]
fn a_result_is_unset_after_a_fault_a_skip_and_outside_its_each() {
    let with = |steps: &str, route: &str, when: &str| {
        format!(
            r#"state "a" {{ {steps}; on "done" {route} goto="b" }}; state "b" {{ brief open="{{{{r}}}}" {when}; on "done" goto="z" }}"#
        )
    };
    let agent = r#"agent "judge" text="x" into="r""#;
    assert_codes(&with(agent, "", ""), &[]);
    assert_codes(&with(agent, "\"error\"", ""), &["unset-variable"]);
    assert_codes(&with(&format!("{agent} when=\"flag\""), "", ""), &["unset-variable"]);
    assert_codes(&with(&format!("{agent} when=\"flag\""), "", "when=\"flag\""), &[]);
    assert_codes(
        &with(&format!("each \"i\" in=\"[1]\" {{ {agent} }}"), "", ""),
        &["unset-variable"],
    );
}

#[test]
fn a_gap_between_ranges_is_shown_as_an_example_and_a_covered_row_is_dead() {
    let table = |rows: &str| {
        let text = spec(&format!(
            r#"table "t" {{ given "n" type="int"; given "s" type="string"; gives "r" type="int"; {rows} }}; state "a" {{ on "done" goto="z" }}"#
        ));
        let sandbox = Sandbox::without_repository();
        sandbox.write("w.kdl", text);
        sandbox.wf(&["validate", "w.kdl", "--json"])
    };
    table(r#"row n="<3" r=1; row n=">=3" r=2"#).expect(0);
    table(r#"row n="<3" r=1; row n=">3" r=2"#).expect(1).says("matches when `n` is 3\"");
    table(r#"row s="a|b" r=1"#).expect(1).says("`s` is \\\"anything else\\\"");
    table(r#"row n="<3" r=1; row n="3..9" r=2; row n="1..5" r=3; row r=4"#)
        .expect(1)
        .says("dead-row");
}

#[test]
fn an_agents_text_is_followed_to_every_kind_of_command() {
    let callee =
        r#"input "c" type="string"; state "a" { sh eval="c" expect="any"; end "success" }"#;
    let with = |steps: &str| {
        format!(
            r#"let "both" value="{{theirs: r.command, ours: r.ok ? 'make' : 'true'}}"
            state "a" {{ agent "judge" text="x" output="answer" into="r"; sh "x"; {steps}; on "done" "fail" goto="z" }}"#
        )
    };
    for refused in [
        r#"sh eval="both.theirs""#,
        r#"set "text" to="'make ' + r.command"; sh eval="text""#,
        r#"each "c" in="r.command.lines().map(l, l.trim())" { sh eval="c" }"#,
        r#"run "{{r.command}}""#,
        r#"run "env" "A=1" "/bin/bash" "-lc" "echo {{r.command}}""#,
        r#"run "bash" "-o" "pipefail" "-ec" "{{r.command}}""#,
        r#"run "bash" "-euo" "pipefail" stdin="{{r.command}}""#,
        r#"run "timeout" "-s" "KILL" "60" "{{r.command}}""#,
        r#"run "uv" "run" "python" "-c" "{{r.command}}""#,
        r#"run "bash" "-c" "eval \"$C\"" { env C="{{r.command}}" }"#,
        r#"sh "cd src && ${C} --fast" { env C="{{r.command}}" }"#,
        r#"sh "bash" stdin="{{r.command}}""#,
        r#"run "python3" stdin="{{r.command}}""#,
        r#"sh "eval \"$C\"" { env C="{{r.command}}" }"#,
        r#"sh "echo {{ r.command }}""#,
        r#"read "Makefile" into="f"; sh eval="f.text""#,
        r#"sh eval="last.message""#,
        r#"call "c.kdl" { with "c" value="r.command" }"#,
    ] {
        assert_codes_with(&with(refused), callee, &["shell-injection"]);
    }
    for accepted in [
        r#"sh eval="both.ours + string(r.level)""#,
        r#"sh eval="r.command" trust="The person confirmed it.""#,
        r#"run "echo" "{{r.command}}""#,
        r#"sh "python3 tool.py \"$C\"" { env C="{{r.command}}" }"#,
        r#"each "c" in="r.command.lines()" { run "echo" "{{c}}" }; each "c" in="[text]" { sh eval="c" }"#,
        r#"run "sh" "-c" "echo \"$1\"" "sh" "{{r.command}}""#,
        r#"sh "docker ps --format '{{.Id}}'" { env C="{{r.command}}" }"#,
        r#"call "c.kdl" { with "c" value="text" }"#,
    ] {
        assert_codes_with(&with(accepted), callee, &[]);
    }
}

#[test]
fn a_conversation_cannot_carry_a_value_to_a_role_that_hides_it() {
    let body = r#"role "blind" { hides "text" }
        state "a" { agent "judge" text="{{text}}" session="s"; agent "blind" text="x" continues="s"; on "done" goto="z" }"#;
    assert_codes(body, &["hidden-read"]);
}

#[test]
fn each_kind_of_declaration_that_nothing_uses_draws_a_warning() {
    let unused: Vec<String> =
        all(&[("w.kdl", &spec(r#"state "a" { set "key" to="n"; on "done" goto="z" }"#))])
            .into_iter()
            .map(|(_, found)| found.at)
            .collect();
    assert_eq!(
        unused,
        ["flag", "level", "mood", "text", "answer", "maker", "judge"]
            .map(|name| format!("\"{name}\""))
    );
}

#[test]
fn a_workflow_too_intricate_to_prove_does_not_pass() {
    let inputs: String = (0..60).map(|n| format!("input \"b{n}\" type=\"bool\";")).collect();
    let first = (0..30).map(|n| format!("b{n}")).collect::<Vec<_>>().join(" || ");
    let pairs = (0..30).map(|n| format!("b{n} == b{}", n + 30)).collect::<Vec<_>>().join(" && ");
    let body = format!(
        r#"{inputs} state "a" {{ on "done" when="{first}" goto="z"; on "done" when="{pairs}" goto="z"; on "done" goto="z" }}"#
    );
    assert_codes(&body, &["limit"]);
}

#[test]
fn the_cost_is_a_formula_in_the_inputs_that_starts_afresh_at_each_answer() {
    let cost = |body: &str| {
        let sandbox = Sandbox::without_repository();
        sandbox.write("w.kdl", spec(body));
        let proof =
            sandbox.wf(&["validate", "w.kdl", "--explain", "--json"]).expect(0).json()["proofs"][0]
                .take();
        sandbox
            .wf(&["validate", "w.kdl", "--explain"])
            .says(proof["most_agent_calls"].as_str().unwrap());
        (
            proof["most_agent_calls"].as_str().unwrap().to_owned(),
            proof["most_agent_calls_with_defaults"].as_u64(),
        )
    };
    let rounds = r#"state "a" { agent "maker" text="x"; sh "x"; on "fail" max=2 goto="a"; on "fail" goto="ask"; on "done" goto="b" }
        state "b" { each "i" in="[1, 2]" { agent "judge" text="{{i}}" }; on "done" max="n" goto="a"; on "done" goto="z" }
        state "ask" { ask "?" { choice "again" }; on "again" goto="a" }"#;
    assert_eq!(cost(rounds), ("5 + 3 × n".to_owned(), Some(11)));
    let listed = r#"input "all" type="list<int>"; state "a" { each "i" in="all" { agent "judge" text="{{i}}" output="answer" }; on "done" goto="z" }"#;
    assert_eq!(cost(listed), ("3 × size(all)".to_owned(), None));
}

#[test]
fn a_hidden_value_cannot_travel_by_goal_message_call_or_a_chain_of_conversations() {
    let with = |steps: &str| {
        format!(r#"role "blind" {{ hides "text" }}; state "a" {{ {steps}; on "done" goto="z" }}"#)
    };
    let callee = r#"input "x" type="string"; state "a" { brief open="{{x}}"; end "success" }"#;
    for steps in [
        r#"call "c.kdl" { with "x" value="text" }"#,
        r#"agent "judge" text="{{text}}" session="s"; agent "judge" text="x" continues="s" session="t"; agent "blind" text="x" continues="t""#,
    ] {
        assert_codes_with(&with(steps), callee, &["hidden-read"]);
    }
    let message = r#"role "blind" { hides "text" }
        state "a" { gate { check "c" that="flag" message="{{text}}" }; on "done" "fail" goto="b" }
        state "b" { agent "blind" text="{{last.message}}"; on "done" goto="z" }"#;
    assert_codes(message, &["hidden-read"]);
    let goal = spec(&with(r#"agent "blind" text="x""#)).replace("start=", "goal=\"text\" start=");
    assert_eq!(errors(&[("w.kdl", &goal)])[0].code, "hidden-read");
}

#[test]
fn a_condition_is_followed_into_a_callee() {
    let callee = r#"input "go" type="bool"; role "judge"; state "a" { agent "judge" text="x" when="go"; end "success" }"#;
    let with = |value: &str| {
        format!(
            r#"require "r" to="z" through="agent/judge" when="flag"; state "a" {{ call "c.kdl" {{ with "go" value="{value}" }}; on "done" goto="z" }}"#
        )
    };
    assert_codes_with(&with("flag || mood"), callee, &[]);
    assert_codes_with(&with("flag && mood"), callee, &["requirement-broken"]);
}

#[test]
fn a_requirement_that_applies_to_no_path_draws_a_warning() {
    let warns = |rule: &str| {
        let text = spec(&format!(
            r#"require "rule" {rule} through="a"; state "a" {{ on "done" goto="z" }}"#
        ));
        all(&[("w.kdl", &text)]).iter().any(|(_, found)| found.at == "\"rule\"")
    };
    assert!(
        warns(r#"from="z" to="a""#)
            && warns(r#"to="z" when="false""#)
            && warns(r#"from="git/commit" to="z""#)
    );
    assert!(!warns(r#"to="z""#));
}
