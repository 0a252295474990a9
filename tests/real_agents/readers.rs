//! Read-only roles on the programs that start them outside the work tree.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use crate::real_agents::mock::chat::OpenCode;
use crate::real_agents::mock::gemini::Gemini;
use crate::real_agents::mock::{MockModel, Protocol, Reply};
use crate::support::{Output, Sandbox};

const TASK: &str = "/help  me with @note.txt";

/// A reader reads a file with `tool`, and then the role `next` goes on with its conversation.
fn read_and_go_on(vendor: &'static dyn Protocol, tool: [&'static str; 2], next: &str, own: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("note.txt", "file-contents\n");
    sandbox.git(&["add", "note.txt"]);
    sandbox.git(&["commit", "-m", "Add a note"]);
    let ([tool, key], note) = (tool, sandbox.repo.join("note.txt"));
    let has_asked = AtomicBool::new(false);
    let model = MockModel::serve(vendor, move |_| {
        if has_asked.swap(true, Ordering::SeqCst) {
            Reply::Text("It is read.".into())
        } else {
            Reply::tool(tool, json!({key: note}))
        }
    });
    sandbox.write_outside("role.md", "Standing instructions.");
    let workflow = format!(
        r#"workflow "w" format=1 start="a"
        role "writer" prompt="role.md" {{ writes "**"; }}
        role "reader" prompt="role.md"
        state "a" {{
            agent "reader" text="{TASK}" session="talk"
            agent "{next}" text="second-task" continues="talk"
            end "success"
        }}"#
    );
    let file = sandbox.write_outside("w.kdl", workflow);
    Output::of(&mut model.wf(&sandbox, &["run", &file, "--agent", vendor.agent()])).expect(0);

    let told = Vec::from_iter(model.bodies().iter().map(ToString::to_string));
    assert_eq!(told.len(), 3);
    for text in [TASK, own, "Standing instructions."] {
        assert!(told[0].contains(text), "the model was not told {text}");
    }
    assert!(!told[0].contains("file-contents") && told[1].contains("file-contents"));
    assert!(told[2].contains("It is read.") && told[2].contains("second-task"));
}

#[test]
#[ignore = "skipped: needs the agents; run WF_TEST_AGENTS=$(.ci/install-agents) cargo test -- --ignored real_agents::"]
fn opencode_takes_its_task_as_text_and_reads_the_work_tree() {
    read_and_go_on(&OpenCode, ["read", "filePath"], "reader", "You are opencode");
}

#[test]
#[ignore = "skipped: needs the agents; run WF_TEST_AGENTS=$(.ci/install-agents) cargo test -- --ignored real_agents::"]
fn gemini_takes_its_task_as_text_and_reads_the_work_tree() {
    read_and_go_on(&Gemini, ["read_file", "file_path"], "writer", "Core Mandates");
}
