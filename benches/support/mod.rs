//! The repository in which a benchmark runs `wf`, and the table that it prints.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub const TRUE: &str = r#"run "true" expect="any""#;
pub const WAITING: i32 = 3;

/// Prints its rows, and says whether they meet their targets.
pub type Case = fn(&Project) -> bool;

/// Prints the table of the cases that the command line names, or of all.
pub fn measure(cases: &[(&str, Case)]) -> ExitCode {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return ExitCode::SUCCESS;
    }
    println!("| work | `wf` | baseline | result | target | met |\n|---|---|---|---|---|---|");
    let wanted: Vec<String> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    let mut all_met = true;
    for (name, case) in cases {
        if wanted.is_empty() || wanted.iter().any(|it| it == name) {
            all_met &= case(&Project::new());
        }
    }
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

pub fn row(work: &str, cells: &str, met: bool) -> bool {
    println!("| {work} | {cells} | {} |", if met { "yes" } else { "no" });
    met
}

pub fn time(command: &mut Command, code: i32) -> Duration {
    // Reading a pipe would keep this process busy beside the one that is timed.
    let said = tempfile::NamedTempFile::new().expect("a temporary file");
    command.stdout(Stdio::null()).stderr(said.reopen().expect("a temporary file"));
    let start = Instant::now();
    let status = command.status().expect("a program that starts");
    let elapsed = start.elapsed();
    assert_eq!(status.code(), Some(code), "{command:?}: {:?}", fs::read_to_string(said.path()));
    elapsed
}

pub fn json(command: &mut Command) -> Value {
    let output = command.output().expect("a program that starts");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).expect("JSON")
}

/// A repository in a temporary folder, which is also the home of what runs in it.
pub struct Project {
    home: tempfile::TempDir,
    pub root: PathBuf,
}

impl Project {
    pub fn new() -> Self {
        let home = tempfile::tempdir().expect("a temporary folder");
        let project = Self { root: home.path().join("project"), home };
        fs::create_dir(&project.root).expect("a folder for the project");
        let config =
            "[user]\nname = Bench\nemail = bench@example.invalid\n[maintenance]\nauto = false";
        project.write(".gitconfig", config);
        project.git(&["init", "-q"]);
        project.git(&["commit", "-qm", "Start", "--allow-empty"]);
        project
    }

    pub fn write(&self, name: &str, text: &str) -> String {
        let path = self.home.path().join(name);
        fs::write(&path, text).expect("a file in the temporary folder");
        path.display().to_string()
    }

    /// A workflow that does `steps` so many times, and then `last`.
    pub fn flow(
        &self,
        name: &str,
        declarations: &str,
        steps: &str,
        times: usize,
        last: &str,
    ) -> String {
        let again = match times {
            1 => String::new(),
            _ => format!(r#"on "done" max={} goto="work""#, times - 1),
        };
        let text = format!(
            r#"workflow "{name}" format=1 start="work"
            {declarations}
            state "work" {{
                {steps}
                {again}
                on "done" goto="last"
            }}
            state "last" {{ {last} }}"#
        );
        self.write(&format!("{name}.kdl"), &text)
    }

    /// Leaves a run waiting at a question after so many steps.
    pub fn park_after(&self, id: &str, steps: usize) {
        let end = r#"state "end" { end "success" }"#;
        let ask = r#"ask "Go on?" { choice "yes"; choice "no" }; on "yes" "no" goto="end""#;
        let flow = self.flow(id, end, TRUE, steps, ask);
        time(&mut self.wf(&["run", &flow, "--id", id]), WAITING);
    }

    pub fn agent(&self, script: &str) -> String {
        format!("cmd:sh '{}'", self.write("agent.sh", script))
    }

    pub fn run(&self, program: impl AsRef<Path>, args: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(args).current_dir(&self.root).stdin(Stdio::null()).env_clear();
        command.env("HOME", self.home.path()).env("PATH", std::env::var_os("PATH").expect("PATH"));
        command
    }

    pub fn git(&self, args: &[&str]) {
        time(&mut self.run("git", args), 0);
    }

    pub fn wf(&self, args: &[&str]) -> Command {
        let program =
            std::env::var_os("WF_BENCH_BINARY").unwrap_or(env!("CARGO_BIN_EXE_wf").into());
        self.run(std::path::absolute(program).expect("a path"), args)
    }
}
