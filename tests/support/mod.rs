//! A temporary home and repository in which tests run the real `wf` binary.

pub mod gitea;
pub mod kills;
pub mod markup;
pub mod pr_step;
pub mod rig;
pub mod ui;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub struct Sandbox {
    dir: tempfile::TempDir,
    /// The root of the git repository, where commands run.
    pub repo: PathBuf,
    /// A folder outside the repository, for specs, scripts and traces.
    pub outside: PathBuf,
}

/// A path in this project.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Polls until `ready`, and fails the test if that never happens.
pub fn wait_until(what: &str, mut ready: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !ready() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

impl Sandbox {
    /// A repository on branch `main` with one commit, which holds `README.md`.
    pub fn new() -> Self {
        let sandbox = Self::without_repository();
        sandbox.git(&["init", "-q", "-b", "main"]);
        sandbox.write("README.md", "# Sample\n");
        sandbox.commit("Start");
        sandbox
    }

    pub fn without_repository() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().canonicalize().unwrap();
        for folder in ["repo", "outside", "home"] {
            fs::create_dir(root.join(folder)).unwrap();
        }
        let config =
            "[user]\nname = Test\nemail = test@example.invalid\n[maintenance]\nauto = false\n";
        fs::write(root.join("home/.gitconfig"), config).unwrap();
        Self { repo: root.join("repo"), outside: root.join("outside"), dir }
    }

    pub fn home(&self) -> PathBuf {
        self.dir.path().join("home")
    }

    /// Writes a file in the repository.
    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        write_file(&self.repo.join(path), contents.as_ref());
    }

    /// Writes a file outside the repository, and returns its full path.
    pub fn write_outside(&self, path: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.outside.join(path);
        write_file(&path, contents.as_ref());
        path.to_str().unwrap().to_owned()
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.repo.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// The text of a file outside the repository, which is empty if there is none.
    pub fn read_outside(&self, path: &str) -> String {
        fs::read_to_string(self.outside.join(path)).unwrap_or_default()
    }

    pub fn exists(&self, path: &str) -> bool {
        self.repo.join(path).symlink_metadata().is_ok()
    }

    /// Where the latest run works, or has left its work.
    pub fn work_tree(&self) -> PathBuf {
        self.wf(&["status", "--json"]).expect(0).json()["work_tree"].as_str().unwrap().into()
    }

    /// The full path of a file there, which the methods for the repository's files take too.
    pub fn in_work(&self, path: &str) -> String {
        self.work_tree().join(path).to_str().unwrap().to_owned()
    }

    pub fn read_work(&self, path: &str) -> String {
        self.read(&self.in_work(path))
    }

    pub fn write_work(&self, path: &str, contents: impl AsRef<[u8]>) {
        self.write(&self.in_work(path), contents);
    }

    pub fn git_in_work(&self, args: &[&str]) -> String {
        self.git(&[&["-C", &self.in_work("")], args].concat())
    }

    pub fn commit(&self, message: &str) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
    }

    pub fn git(&self, args: &[&str]) -> String {
        Output::of(self.command("git").args(args)).expect(0).stdout.trim_end().to_owned()
    }

    /// A command in the repository with a cleared environment. `$OUTSIDE` names the outside folder.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.repo).env_clear().stdin(Stdio::null());
        command.env("PATH", std::env::var_os("PATH").unwrap());
        command.env("HOME", self.home()).env("OUTSIDE", &self.outside).env("TMPDIR", &self.outside);
        command.env("WF_MAY_WRITE", &self.outside);
        command
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CEILING_DIRECTORIES", self.repo.parent().unwrap());
        // No test may reach an agent program that happens to be installed.
        for name in ["claude", "codex", "opencode", "gemini"] {
            let nothing = self.outside.join(format!("no-such-{name}"));
            command.env(format!("WF_{}", name.to_uppercase()), nothing);
        }
        command
    }

    pub fn wf_command(&self, args: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_wf"));
        command.args(args);
        command
    }

    pub fn wf(&self, args: &[&str]) -> Output {
        Output::of(&mut self.wf_command(args))
    }

    /// The events of the latest run.
    pub fn events(&self) -> Vec<Value> {
        self.wf(&["log", "--json"]).expect(0).json()["events"].as_array().unwrap().clone()
    }
}

fn write_file(path: &Path, contents: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn expect(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n--- stdout\n{}\n--- stderr\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard error or standard output holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let found = self.stderr.contains(text) || self.stdout.contains(text);
        assert!(found, "no {text:?} in\n--- stdout\n{}\n--- stderr\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:#?}"))
    }
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}
