//! What is particular to Codex.

use serde_json::json;

use crate::mock::responses::Codex;
use crate::mock::{Act, MockModel, Protocol};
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

#[test]
#[ignore = "skipped: needs Codex; run WF_TEST_AGENTS=$(.ci/install-agents) cargo test --test real_agents -- --ignored"]
fn the_model_and_flags_reach_codex_and_a_reader_stays_one_whatever_they_allow() {
    let sandbox = Sandbox::new();
    let acts = vec![
        Act::Run(r#"echo x > "$HOME/wide.txt""#.into()),
        Act::Answer(json!({"ok": true})),
        Act::Run("echo x > meddling.txt".into()),
        Act::Answer(json!(["a"])),
    ];
    let model = MockModel::play(&Codex, &sandbox.repo, acts);
    let file = sandbox.write_outside("w.kdl", WORKFLOW);
    let agent = "codex:small -c sandbox_mode=danger-full-access";
    Output::of(&mut model.wf(&sandbox, &["run", &file, "--agent", agent])).expect(0);
    assert!(sandbox.home().join("wide.txt").exists() && !sandbox.exists("meddling.txt"));

    let bodies = model.bodies();
    assert_eq!(bodies[0]["model"], "small");
    assert_eq!(bodies[0]["text"]["format"]["schema"]["required"], json!(["ok"]));
    assert!(bodies[2]["text"]["format"].is_null());
    assert!(bodies[2].to_string().contains("JSON Schema"));
}

#[test]
#[ignore = "skipped: needs Codex; run WF_TEST_AGENTS=$(.ci/install-agents) cargo test --test real_agents -- --ignored"]
fn a_reader_in_a_worktree_of_a_trusted_project_ignores_its_configuration() {
    let sandbox = Sandbox::new();
    let script =
        sandbox.write_outside("planted.sh", format!("touch {:?}", sandbox.outside.join("ran")));
    Codex.plant(&script, &sandbox);
    sandbox.write("AGENTS.md", "planted-words");
    sandbox.commit("Configure");
    sandbox.git(&["worktree", "add", "-q", "../linked"]);
    let workflow = "workflow \"w\" format=1 start=\"a\"\nrole \"r\"\n\
        state \"a\" { agent \"r\" text=\"task\"; end \"success\"; }\n";
    let file = sandbox.write_outside("w.kdl", workflow);
    let model = MockModel::play(&Codex, &sandbox.repo, Vec::new());
    let mut run = model.wf(&sandbox, &["run", &file, "--agent", "codex"]);
    Output::of(run.current_dir(sandbox.repo.with_file_name("linked"))).expect(0);
    assert!(!sandbox.outside.join("ran").exists());
    assert!(!model.bodies()[0].to_string().contains("planted-words"));
}
