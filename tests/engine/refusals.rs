//! What is refused before a run exists.

use serde_json::json;

use crate::support::harness::{Output, Sandbox};

const SPEC: &str = r#"input "count" type="int" doc="How many to make."
    role "maker"
    state "a" { sh "touch begun"; agent "maker" text="{{count}}"; on "done" "fail" goto="ok" }"#;

#[track_caller]
fn refused(sandbox: &Sandbox, output: Output, cause: &str, remedy: &str) {
    let output = output.expect(2).says(cause).says(remedy);
    assert!(output.json()["error"].is_string());
    assert!(!sandbox.exists("begun") && !sandbox.exists(".git/wf"));
}

#[test]
fn a_bad_spec_is_shown_with_its_line_by_run_as_by_validate() {
    let sandbox = Sandbox::with(&SPEC.replace(r#"agent "maker""#, r#"agent "makr""#));
    let run = sandbox.run(&["--set", "count=1"]);
    let found = run.json()["diagnostics"].take();
    refused(&sandbox, run, "flow.kdl:4", "did you mean `maker`");
    assert_eq!((&found[0]["code"], &found[0]["line"]), (&json!("unknown-name"), &json!(4)));
    let validated = sandbox.wf(&["validate", "../outside/flow.kdl", "--format", "json"]).expect(1);
    assert_eq!(validated.json()["diagnostics"], found);
}

#[test]
fn wrong_inputs_agents_and_names_each_get_a_cause_and_a_remedy() {
    let sandbox = Sandbox::with(SPEC);
    let cases: [(&[&str], &str, &str); 9] = [
        (&[], "How many to make.", "--set count=<int>"),
        (&["--set", "count=many"], "`count`", "`int`"),
        (&["--set", "cuont=1"], "no input `cuont`", "did you mean `count`"),
        (&["--set", "count"], "no `=`", "NAME=VALUE"),
        (
            &["--set", "count=1", "--role", "makr=cmd:true"],
            "no role `makr`",
            "did you mean `maker`",
        ),
        (&["--set", "count=1", "--agent", "claude"], "no-such-claude", "WF_CLAUDE"),
        (&["--set", "count=1", "--agent", "cmd:no-such-program"], "no-such-program", "PATH"),
        (&["--set", "count=1", "--agent", "replay:absent.json"], "absent.json", "replay"),
        (&["--set", "count=1", "--agent", "cluade"], "cluade", "claude"),
    ];
    for (args, cause, remedy) in cases {
        refused(&sandbox, sandbox.run(args), cause, remedy);
    }
    let run = |args: &[&str]| sandbox.wf(&[&["run", "--json", "--set", "count=1"], args].concat());
    refused(
        &sandbox,
        run(&["../outside/flow.kdl"]),
        "no agent is set for `maker`",
        "--agent claude",
    );
    refused(&sandbox, run(&["../outside/flwo.kdl"]), "no workflow", "did you mean `flow.kdl`");
    refused(
        &sandbox,
        run(&["../outside/flow.kdl", "--id", "../x"]),
        "cannot be a run's id",
        "letters",
    );
}

#[test]
fn claude_that_is_not_on_the_path_is_refused() {
    let sandbox = Sandbox::with(SPEC);
    sandbox.type_in(r#"mkdir $OUTSIDE/bin && ln -s "$(command -v git)" $OUTSIDE/bin"#).expect(0);
    let mut run = sandbox.run_command(&["--set", "count=1", "--agent", "claude"]);
    run.env_remove("WF_CLAUDE").env("PATH", sandbox.outside.join("bin"));
    refused(&sandbox, Output::of(&mut run), "Claude Code", "install");
}

#[test]
fn claude_that_is_not_logged_in_is_refused() {
    let sandbox = Sandbox::with(SPEC);
    let program =
        sandbox.write_script("../outside/logged-out", r#"echo '{"loggedIn": false}'; exit 1"#);
    let mut run = sandbox.run_command(&["--set", "count=1", "--agent", "claude"]);
    refused(
        &sandbox,
        Output::of(run.env("WF_CLAUDE", program)),
        "not logged in",
        "claude auth login",
    );
}

#[test]
fn a_folder_that_is_no_repository_is_refused() {
    let sandbox = Sandbox::with(SPEC);
    std::fs::remove_dir_all(sandbox.repo.join(".git")).unwrap();
    refused(&sandbox, sandbox.run(&["--set", "count=1"]), "repository", "git init");
}

#[test]
fn an_id_that_is_taken_is_refused() {
    let sandbox = Sandbox::with(SPEC);
    sandbox.run(&["--set", "count=1"]).expect(0);
    sandbox.run(&["--set", "count=2"]).expect(2).says("choose another --id");
    assert_eq!(sandbox.status()["vars"]["count"], 1);
}
