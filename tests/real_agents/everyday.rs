//! What a night's run meets: reviewers that run commands, calls that are cut off, empty accounts.

use serde_json::json;

use crate::real_agents::mock::anthropic::Claude;
use crate::real_agents::mock::chat::OpenCode;
use crate::real_agents::mock::gemini::Gemini;
use crate::real_agents::mock::responses::Codex;
use crate::real_agents::mock::{Act, INPUT_TOKENS, MockModel, OUTPUT_TOKENS, Protocol, Reply};
use crate::support::{Output, Sandbox};

macro_rules! cases {
    ($($name:ident: $case:expr;)*) => {$(
        #[test]
        #[ignore = "skipped: needs the agents; run WF_TEST_AGENTS=$(.ci/install-agents) cargo test -- --ignored real_agents::"]
        fn $name() {
            $case;
        }
    )*};
}

cases! {
    claude_reviews: a_reader_runs_commands_and_counts_when_cut_off(&Claude);
    codex_reviews: a_reader_runs_commands_and_counts_when_cut_off(&Codex);
    gemini_reviews: a_reader_runs_commands_and_counts_when_cut_off(&Gemini);
    opencode_reviews: a_reader_runs_commands_and_counts_when_cut_off(&OpenCode);
    claude_reads_unconfined: an_unconfined_reader_cannot_write(&Claude);
    codex_reads_unconfined: an_unconfined_reader_cannot_write(&Codex);
    gemini_reads_unconfined: an_unconfined_reader_cannot_write(&Gemini);
    opencode_reads_unconfined: an_unconfined_reader_cannot_write(&OpenCode);
    claude_has_no_credit: stops(&Claude, 400, "", "Your credit balance is too low.", "add credit");
    codex_has_no_credit: stops(&Codex, 429, "insufficient_quota", "None left.", "add credit");
    opencode_has_no_credit: stops(&OpenCode, 429, "insufficient_quota", "None left.", "add credit");
    gemini_has_no_quota: stops(&Gemini, 429, "", "Quota exceeded, limit: 0, model: m", "plan includes");
    claude_repeats_a_key: an_answer_is_read_as_the_model_wrote_it();
    gemini_diffs_elsewhere: a_readers_diff_outside_the_work_tree_fails(&Gemini, "run_shell_command");
    opencode_diffs_elsewhere: a_readers_diff_outside_the_work_tree_fails(&OpenCode, "bash");
    claude_works_in_the_foreground: a_writer_edits_tool_settings_and_has_the_roles_time();
}

const HEAD: &str = r#"workflow "w" format=1 start="a"
role "writer" timeout="1000s" { writes "**"; }
role "reader"
type "ruling" is="{pass: bool}"
"#;

fn run(sandbox: &Sandbox, model: &MockModel, vendor: &dyn Protocol, steps: &str) -> Output {
    let workflow = format!("{HEAD}state \"a\" {{\n{steps}\nend \"success\"\n}}\n");
    let file = sandbox.write_outside("w.kdl", workflow);
    Output::of(&mut model.wf(sandbox, &["run", &file, "--agent", vendor.agent()]))
}

fn a_reader_runs_commands_and_counts_when_cut_off(vendor: &'static dyn Protocol) {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "words-for-agents");
    sandbox.write("CLAUDE.md", "words-for-claude");
    sandbox.commit("Subject of the commit");
    // This ends the program as a timeout would, without the wait.
    let stop = sandbox.write_outside("stop.sh", "sleep 1; kill $1; sleep 5");
    let acts = vec![
        Act::Run("git log -1 2>&1 | tr a-z A-Z".into()),
        Act::Say("Seen."),
        Act::Run("true".into()),
        Act::Run(format!("sh {stop} $PPID")),
    ];
    let model = MockModel::play(vendor, &sandbox.repo, acts);
    let steps = r#"agent "reader" text="task" session="talk"
        agent "reader" text="again" continues="talk""#;
    run(&sandbox, &model, vendor, steps).expect(4);
    let told = model.bodies()[1].to_string();
    for text in ["words-for-agents", "words-for-claude", "SUBJECT OF THE COMMIT"] {
        assert!(told.contains(text), "the model was not told {text}");
    }
    let events = sandbox.events();
    let mut spent = events.iter().map(|event| &event["usage"]).filter(|usage| usage.is_object());
    let last = spent.nth(1).expect("the second call has a usage");
    let tokens = ["input_tokens", "output_tokens"].map(|key| last[key].as_u64().unwrap());
    // A program may count a reply only once its command has ended.
    let turns = [1, 2].map(|count| [count * INPUT_TOKENS, count * OUTPUT_TOKENS]);
    assert!(turns.contains(&tokens), "{last}");
}

fn an_unconfined_reader_cannot_write(vendor: &'static dyn Protocol) {
    let sandbox = Sandbox::new();
    let trace = sandbox.outside.join("ran");
    let acts = vec![Act::Write("note.txt", "meddling\n"), Act::Run(format!("touch {trace:?}"))];
    let model = MockModel::play(vendor, &sandbox.repo, acts);
    run(&sandbox, &model, vendor, r#"agent "reader" text="task" unconfined="a test""#).expect(0);
    assert!(!trace.exists() && !sandbox.exists("note.txt"));
}

fn stops(vendor: &'static dyn Protocol, status: u16, kind: &str, message: &str, remedy: &str) {
    let sandbox = Sandbox::new();
    let model = MockModel::play(vendor, &sandbox.repo, vec![Act::Fail(status)]);
    let code = if kind.is_empty() { json!(status) } else { json!(kind) };
    let error = json!({"type": kind, "code": code, "message": message});
    model.fail_with(String::new(), json!({"type": "error", "error": error}));
    run(&sandbox, &model, vendor, r#"agent "reader" text="task""#).expect(4).says(remedy);
    assert_eq!(model.bodies().len(), 1);
}

fn a_writer_edits_tool_settings_and_has_the_roles_time() {
    let sandbox = Sandbox::new();
    let acts = vec![Act::Write(".npmrc", "fund=false\n")];
    let model = MockModel::play(&Claude, &sandbox.repo, acts);
    run(&sandbox, &model, &Claude, r#"agent "writer" text="task""#).expect(0);
    assert_eq!(sandbox.read(".npmrc"), "fund=false\n");
    let tools = model.bodies()[0]["tools"].to_string();
    assert!(!tools.contains(r#""run_in_background":"#) && tools.contains("900000"));
}

fn an_answer_is_read_as_the_model_wrote_it() {
    let sandbox = Sandbox::new();
    let answers = [json!(r#"{"pass": false, "pass": true}"#), json!({"pass": false})];
    let model = MockModel::play(&Claude, &sandbox.repo, answers.map(Act::Answer).into());
    run(&sandbox, &model, &Claude, r#"agent "reader" text="task" output="ruling" into="ruling""#)
        .expect(0)
        .says("repeats a key");
    let run = sandbox.wf(&["status", "--json"]).json();
    assert_eq!(run["vars"]["ruling"], json!({"pass": false}));
    let transcript = sandbox
        .read(&format!(".git/wf/runs/{}/tasks/1/transcript.log", run["id"].as_str().unwrap()));
    assert!(
        transcript.contains("StructuredOutput") && !transcript.contains("stream_event"),
        "{transcript}"
    );
}

fn a_readers_diff_outside_the_work_tree_fails(vendor: &'static dyn Protocol, shell: &'static str) {
    let sandbox = Sandbox::new();
    let model = MockModel::serve(vendor, move |body| match body.to_string().contains("DIFF-") {
        true => Reply::Text("Seen.".into()),
        false => Reply::tool(
            shell,
            json!({"command": "{ git diff || echo diff-fails; echo diff-; } | tr a-z A-Z", "description": "Run"}),
        ),
    });
    run(&sandbox, &model, vendor, r#"agent "reader" text="task""#).expect(0);
    assert!(model.bodies()[1].to_string().contains("DIFF-FAILS"));
}
