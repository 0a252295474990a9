//! A repository with a pushed branch, and a `gh` whose every request goes to the stand-in.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::pr_step::StepResult;
use crate::support::{Output, Sandbox, project, wait_until};

pub const OPEN: &str = r#""open" title="Add a cart" body="""#;
pub const STATUS: &str = r#""status" number="1""#;
pub const WAIT: &str = r#""wait" number="1" poll="10ms" grace="1ms" limit="2m""#;
pub const MERGE: &str = r#""merge" number="1""#;
pub const TOKEN: &str = "made-up-token";

pub struct FakeGitHub {
    pub sandbox: Sandbox,
    stand_in: Child,
}

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set; see .ci/install-forges"))
}

impl FakeGitHub {
    /// `gh` treats this name, which never leaves the machine, as it does github.com.
    pub fn new() -> Self {
        Self::at("github.localhost")
    }

    /// With the open pull request 1.
    pub fn with_pull() -> Self {
        let github = Self::new();
        github.set(json!({"pulls": [pull(1, "OPEN")]}));
        github
    }

    pub fn at(host: &str) -> Self {
        let sandbox = Sandbox::new();
        let outside = sandbox.outside.display();
        sandbox.git(&["init", "-q", "--bare", "-b", "main", "../outside/remote.git"]);
        // In place of ssh, this runs git's other end on the folder.
        let ssh = r#"exec ${2%% *} "$OUTSIDE/remote.git""#;
        let ssh = format!("sh {}", sandbox.write_outside("ssh", ssh));
        sandbox.git(&["config", "core.sshCommand", &ssh]);
        sandbox.git(&["config", "ssh.variant", "simple"]);
        sandbox.git(&["remote", "add", "origin", &format!("git@{host}:acme/shop.git")]);
        sandbox.git(&["push", "-q", "origin", "main"]);
        sandbox.git(&["switch", "-qc", "cart"]);
        sandbox.write("cart.txt", "empty\n");
        sandbox.commit("Add a cart");
        sandbox.git(&["push", "-qu", "origin", "cart"]);

        let config = format!("version: \"1\"\nhttp_unix_socket: {outside}/api.sock\n");
        sandbox.write_outside("gh/config.yml", config);
        std::fs::create_dir(sandbox.outside.join("bin")).unwrap();
        symlink(variable("WF_TEST_GH"), sandbox.outside.join("bin/gh")).unwrap();
        let world = json!({
            "host": host, "token": TOKEN, "allowsAutoMerge": true, "facts": {}, "pulls": [], "labels": [],
            "suites": [], "logs": {}, "issues": [], "roles": {}, "viewer": "tester", "now": "2026-01-01T00:00:00Z",
            "checks": [], "reviews": [], "protected": [], "ruled": [], "script": [], "requests": [],
        });
        sandbox.write_outside("world.json", world.to_string());

        let mut node = sandbox.command("node");
        node.arg(project("tests/real_forges/github/stand_in.cjs"));
        node.arg(variable("WF_TEST_GITHUB_SCHEMA")).arg(&sandbox.outside);
        let mut stand_in = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let said = BufReader::new(stand_in.stdout.take().unwrap()).lines().next();
        assert_eq!(said.expect("the stand-in starts").unwrap(), "ready");
        let github = Self { sandbox, stand_in };
        github.log_in(host, TOKEN);
        github
    }

    /// Writes the file that `gh auth login --insecure-storage` would.
    pub fn log_in(&self, host: &str, token: &str) {
        let hosts = format!("\"{host}\":\n  user: tester\n  oauth_token: {token}\n");
        self.sandbox.write_outside("gh/hosts.yml", hosts);
    }

    pub fn world(&self) -> Value {
        serde_json::from_str(&self.sandbox.read_outside("world.json")).unwrap()
    }

    /// Replaces fields of the stand-in's world.
    pub fn set(&self, fields: Value) {
        let mut world = self.world();
        world.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.sandbox.write_outside("world.json", world.to_string());
    }

    pub fn requests(&self, operation: &str) -> usize {
        let world = self.world();
        let requests = world["requests"].as_array().unwrap();
        requests.iter().filter(|request| request["operation"] == operation).count()
    }

    pub fn commit(&self, name: &str) -> String {
        self.sandbox.git(&["rev-parse", name])
    }

    /// The subjects of the commits on the remote's default branch.
    pub fn history(&self) -> String {
        self.sandbox.git(&["-C", "../outside/remote.git", "log", "--format=%s", "main"])
    }

    /// Gives a command the `gh` that reaches only the stand-in.
    pub fn with_gh(&self, mut command: Command) -> Command {
        let outside = &self.sandbox.outside;
        command.env("PATH", format!("{}/bin:{}", outside.display(), variable("PATH")));
        command.env("GH_CONFIG_DIR", outside.join("gh")).env("GH_TELEMETRY", "false");
        command
    }

    pub fn wf(&self, args: &[&str]) -> Command {
        self.with_gh(self.sandbox.wf_command(args))
    }

    pub fn command(&self, step: &str) -> Command {
        self.with_gh(self.sandbox.pr_command(step))
    }

    #[track_caller]
    pub fn run(&self, step: &str) -> StepResult {
        run(&mut self.command(step))
    }

    pub fn resume(&self) -> StepResult {
        run(&mut self.wf(&["resume", "--json"]))
    }

    /// Kills `wf` with SIGKILL while the stand-in holds a request, `"before"` or `"after"` acting on it.
    pub fn kill_during(&self, step: &str, operation: &str, when: &str) {
        self.set(json!({"script": [{"on": operation, "hang": when}]}));
        let mut command = self.command(step);
        let mut wf = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_until("the request hangs", || {
            assert_eq!(wf.try_wait().unwrap(), None, "the run ended first");
            self.sandbox.outside.join("hanging").exists()
        });
        wf.kill().unwrap();
        wf.wait().unwrap();
        std::fs::remove_file(self.sandbox.outside.join("hanging")).unwrap();
    }
}

impl Drop for FakeGitHub {
    fn drop(&mut self) {
        // Waiting closes its standard input, which ends it.
        let _ = self.stand_in.wait();
    }
}

#[track_caller]
pub fn run(command: &mut Command) -> StepResult {
    StepResult::of(Output::of(command))
}

pub fn pull(number: u64, state: &str) -> Value {
    json!({
        "number": number, "state": state, "title": "Add a cart",
        "headRefName": "cart", "baseRefName": "main",
    })
}

pub fn check(name: &str, conclusion: &str) -> Value {
    json!({"name": name, "conclusion": conclusion})
}
