//! A temporary home and repository in which tests run the real `wf` binary.

pub mod gitea;
pub mod harness;
pub mod kills;
pub mod markup;
pub mod pr_step;
pub mod ui;

use std::collections::BTreeMap;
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
    /// Further variables for every command.
    pub env: BTreeMap<&'static str, String>,
}

/// A path in this project.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// `PATH` with `folder` first.
pub fn path_with(folder: impl AsRef<Path>) -> String {
    format!("{}:{}", folder.as_ref().display(), std::env::var("PATH").unwrap())
}

/// `PATH` with the `wf` under test first.
pub fn path_with_wf() -> String {
    path_with(Path::new(env!("CARGO_BIN_EXE_wf")).parent().unwrap())
}

/// The fenced blocks of a page that are in this language.
pub fn code_blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(project(page)).unwrap();
    let fenced = text.split("\n```").skip(1).step_by(2);
    let blocks = fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
    blocks.map(|block| format!("{block}\n")).collect()
}

/// A KDL workflow with these declarations, whose one state has these steps and then ends.
pub fn one_state(declarations: &str, steps: &str) -> String {
    format!(
        "workflow \"w\" format=1 start=\"s\"\n{declarations}\nstate \"s\" {{\n{steps}\nend \"success\"\n}}\n"
    )
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part:?} is in:\n{text}");
    }
}

/// `base` with the fields of `differences`.
pub fn merged(mut base: Value, differences: Value) -> Value {
    base.as_object_mut().unwrap().extend(differences.as_object().unwrap().clone());
    base
}

pub fn with(mut call: Value, key: &str, value: impl Into<Value>) -> Value {
    call[key] = value.into();
    call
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
        Self { repo: root.join("repo"), outside: root.join("outside"), env: BTreeMap::new(), dir }
    }

    /// Leaves its folder on the disk, and returns that.
    pub fn keep(&mut self) -> &Path {
        self.dir.disable_cleanup(true);
        self.dir.path()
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

    /// Writes an executable file, at a path from the repository, and returns its full path.
    ///
    /// A child writes it. Had this process opened it, another test's fork could still hold it open
    /// when it is run, which fails with "text file busy".
    pub fn write_executable(&self, path: &str, text: &str) -> String {
        let script = r#"mkdir -p "$(dirname "$0")"; printf %s "$1" > "$0"; chmod 755 "$0""#;
        Output::of(self.command("sh").args(["-ec", script, path, text])).expect(0);
        self.repo.join(path).canonicalize().unwrap().to_str().unwrap().to_owned()
    }

    /// The same for a shell script.
    pub fn write_script(&self, path: &str, script: &str) -> String {
        self.write_executable(path, &format!("#!/bin/sh\n{script}\n"))
    }

    /// Writes a replay file outside the repository, and returns the agent that plays it.
    pub fn replay(&self, name: &str, calls: impl Into<Value>) -> String {
        let script = serde_json::json!({ "calls": calls.into() });
        format!("replay:{}", self.write_outside(name, script.to_string()))
    }

    /// How many the home folder has, whole or not.
    pub fn workspaces(&self) -> usize {
        self.home().join(".local/state/wf").read_dir().map_or(0, Iterator::count)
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
        command.envs(&self.env);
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
