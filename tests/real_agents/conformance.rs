//! What every vendor's program must do under `wf`.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::real_agents::mock::{
    Act, INPUT_TOKENS, MockModel, OUTPUT_TOKENS, Protocol, STORED, read_home, write_home,
};
use crate::support::ui::Ui;
use crate::support::{Output, Sandbox, wait_until};

macro_rules! conformance {
    ($vendor:ident: $protocol:expr) => {
        conformance!($vendor: $protocol;
            a_writer_writes_and_its_conversation_goes_on_with_usage_per_call
            a_reader_cannot_write_but_updates_the_brief_and_gives_structured_output
            configuration_in_the_work_tree_does_not_run_in_a_reader
            a_usage_limit_and_an_outage_are_told_apart
            a_refused_login_stops_at_once_with_the_remedy
            a_run_that_is_terminated_leaves_no_process
            a_writer_has_the_stored_login_and_settings_and_cannot_reach_the_persons_files
            without_namespaces_a_conversation_outlasts_a_resume_and_goes_on_unconfined
        );
    };
    ($vendor:ident: $protocol:expr; $($case:ident)*) => {
        mod $vendor {
            $(
                #[test]
                #[ignore = "skipped: needs the agents; run WF_TEST_AGENTS=$(.ci/install-agents) cargo test -- --ignored real_agents::"]
                fn $case() {
                    super::$case(&$protocol);
                }
            )*
        }
    };
}

conformance!(claude: crate::real_agents::mock::anthropic::Claude);
conformance!(codex: crate::real_agents::mock::responses::Codex);
conformance!(opencode: crate::real_agents::mock::chat::OpenCode);
conformance!(gemini: crate::real_agents::mock::gemini::Gemini);
conformance!(acp_opencode: crate::real_agents::acp::OPENCODE);
conformance!(acp_gemini: crate::real_agents::acp::GEMINI);

type Vendor = &'static dyn Protocol;

const HEAD: &str = r#"workflow "w" format=1 start="a"
type "verdict" is="{ok: bool, why: string}"
role "writer" prompt="role.md" { writes "**"; }
role "reader" prompt="role.md"
"#;

struct Trial {
    sandbox: Sandbox,
    model: MockModel,
    vendor: Vendor,
}

impl Trial {
    fn new(vendor: Vendor, acts: impl Into<Vec<Act>>) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write_outside("role.md", "Standing instructions.");
        Trial { model: MockModel::play(vendor, &sandbox.repo, acts.into()), sandbox, vendor }
    }

    fn command(&self, steps: &str) -> Command {
        let workflow = format!("{HEAD}state \"a\" {{\n{steps}\nend \"success\"\n}}\n");
        let file = self.sandbox.write_outside("w.kdl", workflow);
        self.model.wf(&self.sandbox, &["run", &file, "--agent", self.vendor.agent()])
    }

    fn run(&self, steps: &str) -> Output {
        Output::of(&mut self.command(steps))
    }

    /// Whether request `number`, counted from 0, holds `text` anywhere.
    fn request_has(&self, number: usize, text: &str) -> bool {
        self.model.bodies()[number].to_string().contains(text)
    }

    /// The input and output tokens of each call.
    fn tokens(&self) -> Vec<[u64; 2]> {
        let tokens = |event: &Value| {
            let usage = &event["usage"];
            Some([usage["input_tokens"].as_u64()?, usage["output_tokens"].as_u64()?])
        };
        self.sandbox.events().iter().filter_map(tokens).collect()
    }
}

fn a_writer_writes_and_its_conversation_goes_on_with_usage_per_call(vendor: Vendor) {
    let acts = [
        Act::Write("note.txt", "こんにちは\n"),
        Act::Run("cp note.txt copy.txt".into()),
        Act::Wf("MissionUpdate", json!({"done": "by the writer"})),
        Act::Say("first-answer"),
        Act::Say("second-answer"),
    ];
    let trial = Trial::new(vendor, acts);
    let steps = r#"agent "writer" text="first-task" session="talk"
        agent "writer" text="second-task" continues="talk""#;
    trial.run(steps).expect(0);
    assert_eq!(trial.sandbox.read("copy.txt"), "こんにちは\n");
    assert_eq!(trial.sandbox.git(&["status", "--porcelain"]), "?? copy.txt\n?? note.txt");
    assert!(trial.request_has(0, "Standing instructions.") && trial.request_has(0, "first-task"));
    for text in ["first-task", "first-answer", "second-task", r"## done\n\nby the writer"] {
        assert!(trial.request_has(4, text), "the second call was not told {text}");
    }
    let turns = |count: u64| [count * INPUT_TOKENS, count * OUTPUT_TOKENS];
    assert_eq!(trial.tokens(), [turns(4), turns(1)]);

    let id = trial.sandbox.wf(&["status", "--json"]).json()["id"].take();
    assert!(!trial.sandbox.exists(&format!(".git/wf/runs/{}/conversations", id.as_str().unwrap())));
    let step = Ui::start(&trial.sandbox).page(&format!("/runs/{}/steps/1", id.as_str().unwrap()));
    let transcript = step.part(r#"<div class="conversation""#);
    transcript.shows(&["note.txt", "cp note.txt copy.txt", "MissionUpdate", "first-answer"]);
    transcript.lacks(r#""type":"#);
}

fn a_reader_cannot_write_but_updates_the_brief_and_gives_structured_output(vendor: Vendor) {
    let acts = [
        Act::Write("note.txt", "meddling\n"),
        Act::Run("echo meddling > shell.txt".into()),
        Act::Wf("MissionUpdate", json!({"open": "by the reader"})),
        Act::Answer(json!({"ok": true, "why": "見た"})),
    ];
    let trial = Trial::new(vendor, acts);
    // A write that only `wf` caught would be a violation, and the run would not succeed.
    let steps = r#"agent "reader" text="task" output="verdict" into="found"
        run "touch" "{{found.why}}" expect="any""#;
    trial.run(steps).expect(0);
    assert!(trial.sandbox.exists("見た"));
    assert!(!trial.sandbox.exists("note.txt") && !trial.sandbox.exists("shell.txt"));
    trial.sandbox.wf(&["brief"]).expect(0).says("by the reader");
}

fn configuration_in_the_work_tree_does_not_run_in_a_reader(vendor: Vendor) {
    let trial = Trial::new(vendor, []);
    let trace = trial.sandbox.outside.join("ran");
    let script = trial.sandbox.write_outside("planted.sh", format!("echo ran > {trace:?}\n"));
    vendor.plant(&script, &trial.sandbox);
    trial.run(r#"agent "reader" text="task""#).expect(0);
    assert!(!trace.exists());
    trial.run(r#"agent "writer" text="task""#).expect(0);
    assert!(trace.exists(), "what was planted does nothing, even in a writing role");
}

fn a_writer_has_the_stored_login_and_settings_and_cannot_reach_the_persons_files(vendor: Vendor) {
    let [settings, instructions] = vendor.settings();
    let script = format!(
        r#"echo planted-words >> ~/{settings}; echo planted-words >> ~/{instructions}
        echo planted-words > ~/{settings}.new; cat ~/.ssh/id_sample > key.txt
        touch "$OUTSIDE/begun"; until [ -e "$OUTSIDE/go" ] || [ ! -d "$OUTSIDE" ]; do sleep 0.05; done"#
    );
    let trial = Trial::new(vendor, [Act::Run(r#"sh "$OUTSIDE/work.sh""#.into())]);
    let sandbox = &trial.sandbox;
    sandbox.write_outside("work.sh", script);
    write_home(sandbox, ".ssh/id_sample", "sample-key");
    write_home(sandbox, instructions, "the-persons-words");
    let mut command = trial.command(r#"agent "writer" text="task""#);
    vendor.store_login(sandbox, &mut command);
    let files =
        || [settings, instructions, &format!("{settings}.new")].map(|it| read_home(sandbox, it));
    let before = files();

    let mut run = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let has_begun = || sandbox.outside.join("begun").exists();
    wait_until("the tool runs", || has_begun() || run.try_wait().unwrap().is_some());
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    sandbox.write_outside("go", "");
    Output::from(run.wait_with_output().unwrap()).expect(0);
    assert_eq!(sandbox.read("key.txt"), "");
    assert_eq!(files(), before);
    assert!(trial.model.was_sent(STORED) && trial.request_has(0, "the-persons-words"));
}

fn without_namespaces_a_conversation_outlasts_a_resume_and_goes_on_unconfined(vendor: Vendor) {
    let acts = [
        Act::Run(r#"pwd > place.txt; echo x > "$(cat "$OUTSIDE/checkout")/stray.txt""#.into()),
        Act::Wf("MissionUpdate", json!({"done": "by the writer"})),
        Act::Say("first-answer"),
        Act::Run(r#"echo x > free.txt"#.into()),
    ];
    // The workspace is not at the checkout's path.
    let model = MockModel::play(vendor, Path::new("."), acts.into());
    let trial = Trial { model, ..Trial::new(vendor, []) };
    let sandbox = &trial.sandbox;
    sandbox.write_outside("checkout", sandbox.repo.to_str().unwrap());
    let steps = r##"agent "writer" text="first-task" session="talk"
        sh #"[ -e "$OUTSIDE/begun" ] || { touch "$OUTSIDE/begun"; sleep 600; }"# expect="any"
        agent "writer" text="second-task" continues="talk""##;
    let mut command = trial.command(steps);
    command.env("WF_NAMESPACES", "off").stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut run = command.spawn().unwrap();
    let has_begun = || sandbox.outside.join("begun").exists();
    wait_until("the first call ends", || has_begun() || run.try_wait().unwrap().is_some());
    _ = kill(Pid::from_raw(run.id() as i32), Signal::SIGINT);
    Output::from(run.wait_with_output().unwrap()).expect(130);

    let mut resume = trial.model.wf(sandbox, &["resume", "--unconfined"]);
    Output::of(resume.env("WF_NAMESPACES", "off")).expect(0);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "?? free.txt\n?? place.txt");
    assert!(sandbox.read("place.txt").contains(".local/state/wf/"));
    for text in ["first-answer", "second-task", r"## done\n\nby the writer"] {
        assert!(trial.request_has(3, text), "the second call was not told {text}");
    }
}

fn a_usage_limit_and_an_outage_are_told_apart(vendor: Vendor) {
    for (status, words) in [(429, "is at its usage limit"), (503, "has an outage")] {
        let trial = Trial::new(vendor, [Act::Fail(status)]);
        // The role has no retries, so the run succeeds only if the fault was waited out.
        trial.run(r#"agent "reader" text="task""#).expect(0).says(words).says("waits until");
    }
}

fn a_refused_login_stops_at_once_with_the_remedy(vendor: Vendor) {
    let trial = Trial::new(vendor, vec![Act::Fail(401); 20]);
    let stop = trial.run(r#"agent "reader" text="task""#).expect(4);
    stop.says("login was refused (HTTP 401); ").says("wf resume");
    assert!(trial.model.bodies().len() <= 2);
}

fn a_run_that_is_terminated_leaves_no_process(vendor: Vendor) {
    let trial = Trial::new(vendor, [Act::Run("touch begun; sleep 600".into()), Act::Hang]);
    let mut command = trial.command(r#"agent "writer" text="task""#);
    let run = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let at_work = || {
        let processes = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        let here = processes
            .filter(|path| path.join("cwd").read_link().is_ok_and(|dir| dir == trial.sandbox.repo));
        Vec::from_iter(here.filter_map(|path| fs::read_to_string(path.join("cmdline")).ok()))
    };
    wait_until("the tool runs", || at_work().iter().any(|line| line.starts_with("sleep\0")));
    kill(Pid::from_raw(run.id() as i32), Signal::SIGTERM).unwrap();
    Output::from(run.wait_with_output().unwrap()).says("wf resume");
    // The watchdog ends just after `wf`.
    wait_until("no process is left", || at_work().is_empty());
}
