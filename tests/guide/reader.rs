//! Does what a page says, from top to bottom, as a reader would.

use std::fs;
use std::path::PathBuf;

use regex::Regex;

use super::page::{Example, examples};
use crate::support::{Output, Sandbox, path_with_wf, project};

pub struct Reader {
    sandbox: Sandbox,
    folder: PathBuf,
    /// What each command so far has printed.
    outputs: Vec<String>,
}

impl Reader {
    /// Starts in a repository with one commit.
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        Self { folder: sandbox.repo.clone(), sandbox, outputs: Vec::new() }
    }

    /// Runs a script of `before/`, which makes what a page takes the reader to have already.
    pub fn prepared_by(script: &str) -> Self {
        let reader = Self::new();
        reader.shell(&format!("sh -eu \"$PROJECT/tests/guide/before/{script}\"")).expect(0);
        reader
    }

    pub fn follow(mut self, page: &str) -> Self {
        for example in examples(page) {
            match example {
                Example::File { path, text, appends } => {
                    let path = self.folder.join(path);
                    let start =
                        if appends { fs::read_to_string(&path).unwrap() } else { "".into() };
                    self.sandbox.write(path.to_str().unwrap(), start + &text);
                }
                Example::Command { line, code, shown } => self.run(&line, code, &shown),
                Example::Printed(shown) => assert!(
                    self.outputs.iter().any(|output| first_missing(output, &shown).is_none()),
                    "no command printed:\n{shown}"
                ),
            }
        }
        self
    }

    /// For a page that writes settings which none of its later commands reads.
    pub fn validate(mut self) {
        self.run("wf validate", 0, "");
    }

    fn run(&mut self, line: &str, code: i32, shown: &str) {
        // Each command has a shell of its own, which would forget the folder.
        if let Some(folder) = line.strip_prefix("cd ") {
            self.folder = self.folder.join(folder).canonicalize().unwrap();
            return;
        }
        let Output { code: actual, stdout, .. } = self.shell(line);
        assert_eq!(actual, code, "$ {line}\n{stdout}");
        assert_eq!(first_missing(&stdout, shown), None, "$ {line}\n{stdout}");
        assert!(shown.contains("warning[") || !stdout.contains("warning["), "$ {line}\n{stdout}");
        self.outputs.push(stdout);
    }

    /// Both streams come as `stdout`, in the order in which a terminal would show them.
    fn shell(&self, line: &str) -> Output {
        let mut command = self.sandbox.command("sh");
        command.current_dir(&self.folder).env("PATH", path_with_wf()).env("PROJECT", project(""));
        Output::of(command.args(["-c", &format!("exec 2>&1\n{line}")]))
    }
}

/// The first line of `shown` that is not a whole line of `output`, below those before it.
fn first_missing<'a>(output: &str, shown: &'a str) -> Option<&'a str> {
    let mut lines = output.lines();
    shown.lines().map(str::trim).filter(|line| !["", "…"].contains(line)).find(|line| {
        let parts: Vec<_> = line.split('…').map(regex::escape).collect();
        let pattern = Regex::new(&format!("^{}$", parts.join(".*"))).unwrap();
        !lines.any(|printed| pattern.is_match(printed.trim()))
    })
}

#[test]
fn shown_lines_must_be_whole_and_in_order() {
    let output = "one\nrun afk-3f9c ended\nthree\n";
    assert_eq!(first_missing(output, "one\n…\nrun afk-… ended\n"), None);
    assert_eq!(first_missing(output, "three\none\n"), Some("one"));
    assert_eq!(first_missing(output, "run afk\n"), Some("run afk"));
}
