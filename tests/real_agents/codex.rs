//! What is particular to Codex.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::json;

use crate::real_agents::mock::responses::Codex;
use crate::real_agents::mock::{Act, MockModel, Protocol, read_home, write_home};
use crate::support::{Output, Sandbox};

const WORKFLOW: &str = r#"workflow "w" format=1 start="a"
type "verdict" is="{ok: bool}"
type "names" is="list<string>"
role "writer" { writes "**"; }
role "reader"
state "a" {
    agent "writer" text="task" output="verdict" session="talk"
    agent "reader" text="task" output="names" continues="talk"
    end "success"
}
"#;

const ONE_WRITER: &str = r#"workflow "w" format=1 start="a"
role "writer" { writes "**"; }
state "a" { agent "writer" text="task"; end "success"; }
"#;

fn fetch(listener: &MockModel, path: &str) -> String {
    format!("git ls-remote {}/{path}", listener.url())
}

#[test]
#[ignore = "skipped: needs Codex; run WF_TEST_AGENTS=$(.ci/install-agents) cargo test -- --ignored real_agents::"]
fn the_model_reaches_codex_and_its_commands_reach_loopback() {
    let sandbox = Sandbox::new();
    let listener = MockModel::play(&Codex, &sandbox.repo, Vec::new());
    let fetch = |path| fetch(&listener, path);
    let acts = vec![
        Act::Run(fetch("writer")),
        Act::Answer(json!({"ok": true})),
        Act::Run(format!("echo x > meddling.txt; {}", fetch("reader"))),
        Act::Answer(json!(["a"])),
    ];
    let model = MockModel::play(&Codex, &sandbox.repo, acts);
    let file = sandbox.write_outside("w.kdl", WORKFLOW);
    let agent = "codex:small";
    Output::of(&mut model.wf(&sandbox, &["run", &file, "--agent", agent])).expect(0);
    assert!(listener.was_sent("/writer") && listener.was_sent("/reader"));
    assert!(!sandbox.exists("meddling.txt"));

    let bodies = model.bodies();
    assert_eq!(bodies[0]["model"], "small");
    assert_eq!(bodies[0]["text"]["format"]["schema"]["required"], json!(["ok"]));
    assert!(bodies[2]["text"]["format"].is_null());
    assert!(bodies[2].to_string().contains("JSON Schema"));
}

#[test]
#[ignore = "skipped: needs Codex; run WF_TEST_AGENTS=$(.ci/install-agents) cargo test -- --ignored real_agents::"]
fn a_reader_in_a_worktree_of_a_trusted_project_ignores_its_configuration() {
    let sandbox = Sandbox::new();
    let script =
        sandbox.write_outside("planted.sh", format!("touch {:?}", sandbox.outside.join("ran")));
    Codex.plant(&script, &sandbox);
    sandbox.commit("Configure");
    sandbox.git(&["worktree", "add", "-q", "../linked"]);
    let workflow = "workflow \"w\" format=1 start=\"a\"\nrole \"r\"\n\
        state \"a\" { agent \"r\" text=\"task\"; end \"success\"; }\n";
    let file = sandbox.write_outside("w.kdl", workflow);
    let model = MockModel::play(&Codex, &sandbox.repo, Vec::new());
    let mut run = model.wf(&sandbox, &["run", &file, "--agent", "codex"]);
    Output::of(run.current_dir(sandbox.repo.with_file_name("linked"))).expect(0);
    assert!(!sandbox.outside.join("ran").exists());
}

#[test]
fn an_unconfined_call_is_not_made_if_codexs_sandbox_cannot_start() {
    let sandbox = Sandbox::new();
    let file = sandbox.write_outside("w.kdl", ONE_WRITER);
    let script = r#"echo "$1" >> "$OUTSIDE/trace"
        echo 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted' >&2; exit 1"#;
    let mut run = sandbox.wf_command(&["run", &file, "--agent", "codex", "--unconfined"]);
    run.env("WF_CODEX", sandbox.write_script("../outside/codex", script));
    Output::of(&mut run).expect(4).says("sandbox cannot start: bwrap").says("let wf confine");
    assert_eq!(sandbox.trace(), "sandbox");
}

#[test]
#[ignore = "skipped: needs Codex; run WF_TEST_AGENTS=$(.ci/install-agents) cargo test -- --ignored real_agents::"]
fn a_renewed_token_reaches_the_persons_login() {
    let sandbox = Sandbox::new();
    let model = MockModel::play(&Codex, &sandbox.repo, Vec::new());
    let file = sandbox.write_outside("w.kdl", ONE_WRITER);
    let mut run = model.wf(&sandbox, &["run", &file, "--agent", "codex"]);
    Codex.store_login(&sandbox, &mut run);
    let config = read_home(&sandbox, ".codex/config.toml");
    let (url, plain) = (model.url(), "features.enable_request_compression = false");
    write_home(
        &sandbox,
        ".codex/config.toml",
        format!("chatgpt_base_url = {url:?}\n{plain}\n{config}"),
    );
    let expired = format!("e30.{}.x", BASE64_URL_SAFE_NO_PAD.encode(r#"{"exp":1}"#));
    let tokens = json!({"id_token": expired, "access_token": expired, "refresh_token": "old", "account_id": "a"});
    let login = json!({"tokens": tokens, "last_refresh": "2020-01-01T00:00:00Z"});
    write_home(&sandbox, ".codex/auth.json", login);
    Output::of(run.env("CODEX_REFRESH_TOKEN_URL_OVERRIDE", url + "/token")).expect(0);
    assert!(model.was_sent("renewed-access"));
    assert!(read_home(&sandbox, ".codex/auth.json").contains("renewed-refresh"));
}
