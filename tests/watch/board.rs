//! A repository whose local tracker the test writes to, as people would.

use std::fs::{self, File};
use std::ops::Deref;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::support::harness::Background;
use crate::support::{Output, Sandbox, merged, wait_until};

/// One agent, which is shown the issue.
pub const WORKS: &str = r#"
    input "task" type="string"
    role "author"
    state "a" { agent "author" text="{{task}}"; on "done" goto="ok" }
"#;

/// An agent, a question, and another agent.
pub const ASKS: &str = r#"
    input "task" type="string"
    role "author"
    state "a" { agent "author" text="{{task}}"; on "done" goto="b" }
    state "b" {
        ask "Go on?" { choice "yes" doc="It is fine."; choice "no" needs-text=#true }
        on "yes" goto="c"
        on "no" goto="no"
    }
    state "c" { agent "author" text="Then: {{last.text}}"; on "done" goto="ok" }
"#;

pub const RULE: &str = r#"label "wf" workflow="../outside/flow.kdl" { fill "task" from="text" }"#;

pub struct Board(pub Sandbox);

impl Deref for Board {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        self.run_processes().into_iter().for_each(|pid| _ = kill(pid, Signal::SIGKILL));
    }
}

pub fn label(name: &str, event: &str) -> Value {
    json!({"name": name, "event": event, "trusted": true})
}

impl Board {
    /// The label `wf` starts this workflow. Its agent notes the run's id.
    pub fn new(workflow: &str, watch: &str) -> Self {
        let board = Board(Sandbox::with(workflow));
        board.agent("note $WF_RUN");
        board.settings(r#"tracker "local""#, watch);
        board
    }

    pub fn settings(&self, top: &str, watch: &str) {
        let agent = r#"agent "cmd:sh ../outside/agent.sh""#;
        let watch = format!("watch {{\n{RULE}\npoll \"50ms\"\n{watch}\n}}");
        self.write(".git/wf/draft.kdl", format!("{agent}\n{top}\n{watch}\n"));
        self.sh("mv .git/wf/draft.kdl .git/wf/config.kdl");
    }

    /// An open issue with the label `wf`, but for `differences`.
    pub fn open(&self, id: u32, differences: Value) {
        let plain = json!({
            "title": format!("Title {id}"), "body": format!("Body {id}."), "open": true,
            "labels": [label("wf", "first")], "comments": [],
        });
        self.change(id, |issue| *issue = merged(plain, differences));
    }

    pub fn issue(&self, id: u32) -> Value {
        let text = fs::read(self.repo.join(format!(".git/wf/issues/{id}.json")));
        serde_json::from_slice(&text.unwrap_or_default()).unwrap_or_default()
    }

    pub fn change(&self, id: u32, change: impl FnOnce(&mut Value)) {
        let folder = self.repo.join(".git/wf/issues");
        fs::create_dir_all(&folder).unwrap();
        let lock = File::create(folder.join("lock")).unwrap();
        lock.lock().unwrap();
        let mut issue = self.issue(id);
        change(&mut issue);
        fs::write(folder.join("draft"), issue.to_string()).unwrap();
        fs::rename(folder.join("draft"), folder.join(format!("{id}.json"))).unwrap();
        // Another test's fork may hold the file open for a moment.
        lock.unlock().unwrap();
    }

    /// Only `maintainer` has write access.
    pub fn say(&self, id: u32, author: &str, body: &str) {
        self.change(id, |issue| {
            let comments = issue["comments"].as_array_mut().unwrap();
            let (id, trusted) = (format!("c{}", comments.len()), author == "maintainer");
            comments.push(json!({"id": id, "author": author, "body": body, "trusted": trusted}));
        });
    }

    /// The comments that `wf` has written. The first is the status.
    pub fn posted(&self, id: u32) -> Vec<String> {
        let comments = self.issue(id)["comments"].as_array().cloned().unwrap_or_default();
        let own = comments.iter().filter(|it| it["author"] == "wf");
        own.map(|it| it["body"].as_str().unwrap().to_owned()).collect()
    }

    pub fn wait_for_post(&self, id: u32, text: &str) {
        wait_until(&format!("issue {id} says {text:?}"), || {
            self.posted(id).concat().contains(text)
        });
    }

    /// Serves until there is nothing to do.
    #[track_caller]
    pub fn settle(&self) -> Output {
        self.spawn(self.wf_command(&["watch", "--until-idle"])).finish().expect(0)
    }

    pub fn serve(&self) -> Background {
        self.spawn(self.wf_command(&["watch"]))
    }

    /// Each as `ID STATUS`, sorted.
    pub fn runs(&self) -> Vec<String> {
        let list = self.wf(&["list", "--json"]).expect(0).json();
        let line = |run: &Value| format!("{} {}", run["id"], run["status"]).replace('"', "");
        let mut runs: Vec<String> = list["runs"].as_array().unwrap().iter().map(line).collect();
        runs.sort();
        runs
    }

    /// The processes of the runs that work in the background of this repository, and of no other.
    pub fn run_processes(&self) -> Vec<Pid> {
        let folders = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        let runs = folders.filter(|it| {
            fs::read_link(it.join("cwd")).is_ok_and(|cwd| cwd.starts_with(&self.repo))
                && fs::read_to_string(it.join("cmdline")).is_ok_and(|it| it.contains("__detached"))
        });
        runs.filter_map(|it| it.file_name()?.to_str()?.parse().ok()).map(Pid::from_raw).collect()
    }
}
