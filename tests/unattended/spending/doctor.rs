use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::support::harness::{Output, Sandbox};
use crate::support::path_with;

/// With a stand-in for Claude Code, which notes how it is called.
fn doctor(sandbox: &Sandbox, logged_in: bool, args: &[&str]) -> Output {
    let script = format!(
        r#"echo "$*" >> "$OUTSIDE/trace"
        if [ "$1" = --version ]; then echo '9.8.7 (Claude Code)'; else echo '{{"loggedIn": {logged_in}}}'; fi"#
    );
    let claude = sandbox.write_script("../outside/claude", &script);
    Output::of(sandbox.wf_command(&["doctor"]).args(args).env("WF_CLAUDE", claude))
}

#[test]
fn only_configured_agents_are_asked_and_nothing_is_changed() {
    let sandbox = Sandbox::new();
    doctor(&sandbox, true, &[]).expect(1).says("✗ agent: none is set");
    sandbox.write(".wf/config.kdl", r#"agent "cmd:touch ran""#);
    doctor(&sandbox, true, &[]).expect(0).says("✓ git: version ").says("✓ agent cmd:touch ran");
    assert_eq!(sandbox.trace(), "");
    sandbox.write(".wf/config.kdl", r#"workflow "afk" { fallback "planner" agent="claude" }"#);
    doctor(&sandbox, true, &[]).expect(0).says("✓ agent claude: version 9.8.7");
    assert_eq!(sandbox.trace(), "--version,auth status");
    assert!(!sandbox.exists("ran") && !sandbox.exists(".git/wf"));
}

#[test]
fn every_problem_is_reported_at_once() {
    let sandbox = Sandbox::new();
    sandbox.git(&["config", "user.name", ""]);
    let args = ["--json", "--agent", "claude", "--role", "a=cmd:no-such-program", "--role", "b=x"];
    let report = doctor(&sandbox, false, &args).expect(1).json();
    let problems = report["findings"].as_array().unwrap().iter().filter(|it| it["ok"] == false);
    let subjects: Vec<_> = problems.map(|it| it["subject"].as_str().unwrap()).collect();
    assert_eq!(subjects, ["identity", "agent claude", "agent cmd:no-such-program", "agent x"]);
    assert_eq!(report["ok"], false);
}

#[test]
fn an_old_git_a_missing_repository_and_bad_settings_are_problems() {
    let sandbox = Sandbox::without_repository();
    sandbox.write(".wf/config.kdl", "agnt \"claude\"");
    sandbox
        .write_script("../outside/bin/git", r#"[ "$1" = --version ] && echo 'git version 2.9.5'"#);
    let path = path_with(sandbox.outside.join("bin"));
    let report = Output::of(sandbox.wf_command(&["doctor"]).env("PATH", path)).expect(1);
    report.says("✗ git: version 2.9.5").says("✗ repository").says("✗ settings");
}

#[test]
fn the_forges_login_is_tried() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/owner/name.git", server.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in server.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: String = lines.take_while(|line| !line.is_empty()).collect();
            let status = if head.contains("token good") { "200 OK" } else { "401 Unauthorized" };
            let _ = write!(
                stream,
                "HTTP/1.1 {status}\r\nContent-Length: 2\r\nConnection: close\r\n\r\n[]"
            );
        }
    });
    let sandbox = Sandbox::new();
    sandbox.git(&["remote", "add", "origin", &url]);
    sandbox.git(&["config", "wf.forge", "gitea"]);
    let with = |token: &str| {
        Output::of(sandbox.wf_command(&["doctor", "--agent", "cmd:true"]).env("GITEA_TOKEN", token))
    };
    with("good").expect(0).says("✓ forge: http://127.0.0.1");
    with("stale").expect(1).says("✗ forge").says("set GITEA_TOKEN");
}

#[test]
fn a_trial_call_is_confined_and_says_what_it_cost() {
    let sandbox = Sandbox::new();
    sandbox.write(".wf/config.kdl", "notify \"touch told\"\nsetup \"false\"");
    let script = r#"cp word.txt copy.txt; echo "{\"word\": \"$(cat word.txt)\"}" >"$WF_OUTPUT"
        echo '{"input_tokens": 900, "output_tokens": 30, "cost_usd": 0.02}' >"$WF_USAGE"
        ! touch "$HOME/escaped""#;
    let agent = format!("cmd:{}", sandbox.write_script("../outside/good", script));
    let report = sandbox.wf(&["doctor", "--try", "--agent", &agent]).expect(0);
    report.says("gave a typed answer. That took 900 tokens in, 30 out, $0.02.");
    assert!(!sandbox.exists("told") && !sandbox.exists(".git/wf") && sandbox.workspaces() == 0);
}

#[test]
fn a_trial_call_finds_an_agent_that_guesses_fails_or_cannot_work_now() {
    let sandbox = Sandbox::new();
    for (script, problem) in [
        (r#"echo '{"word": "fine"}' >"$WF_OUTPUT""#, "Its answer is not the file's word."),
        ("echo no credit >&2; exit 1", "no credit"),
        ("echo back at noon >&2; exit 75", "back at noon"),
    ] {
        let agent = format!("cmd:{}", sandbox.write_script("../outside/bad", script));
        sandbox
            .wf(&["doctor", "--try", "--agent", &agent])
            .expect(1)
            .says("✗ a call of")
            .says(problem);
        assert_eq!(sandbox.workspaces(), 0);
    }
}
