//! Has `wf validate` run before each commit, beside whatever runs there already.

use std::fmt::Display;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::PendingWrite;
use crate::frontends::cli::{Failure, Result, Session};
use crate::host::git::Repo;

const PRE_COMMIT_CONFIG: &str = ".pre-commit-config.yaml";

const SCRIPT_LINE: &str = "wf validate --staged || exit 1";

const CONFIG_ENTRY: &str = "- repo: local
  hooks:
    - id: wf-validate
      name: wf validate
      language: system
      entry: wf validate --changed --
      types: []
      always_run: true
      require_serial: true
";

pub(in crate::frontends::cli) struct Hook {
    pub path: PathBuf,
    /// The file's text, if it exists.
    text: Option<String>,
}

impl Hook {
    /// The pre-commit program's file is the team's, so a personal hook never goes there.
    pub fn find(repo: &Repo, personal: bool) -> Result<Self> {
        let config = repo.root().join(PRE_COMMIT_CONFIG);
        let path = if !personal && config.is_file() { config } else { repo.hook("pre-commit")? };
        match fs::read_to_string(&path) {
            Ok(text) => Ok(Self { path, text: Some(text) }),
            Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
                Ok(Self { path, text: None })
            }
            Err(error) => {
                Err(refusal(path.display(), &format!("cannot be read ({error})"), SCRIPT_LINE))
            }
        }
    }

    pub fn is_pre_commit_config(&self) -> bool {
        self.path.ends_with(PRE_COMMIT_CONFIG)
    }

    pub fn is_installed(&self) -> bool {
        let lines = self.text.iter().flat_map(|text| text.lines());
        let mut code = lines.filter_map(|line| line.split('#').next());
        code.any(|line| line.contains("wf validate") || line.contains("id: wf-validate"))
    }

    pub fn prepare(&self, session: &Session, repo: &Repo) -> Result<PendingWrite> {
        let refuse = |reason, addition| refusal(session.shown(&self.path), reason, addition);
        let is_local =
            self.path.starts_with(repo.root()) || self.path.starts_with(repo.common_dir());
        let is_disabled =
            self.path.metadata().is_ok_and(|file| file.permissions().mode() & 0o100 == 0);
        let text = match &self.text {
            Some(text) if self.is_pre_commit_config() => with_entry(text)
                .ok_or_else(|| refuse("has no `repos:` list in block style", CONFIG_ENTRY))?,
            _ if !is_local && repo.has_global_hooks_path()? => {
                return Err(refuse("is the hook of all your repositories", SCRIPT_LINE));
            }
            Some(_) if is_disabled => {
                return Err(refuse("is not executable, so git does not run it", SCRIPT_LINE));
            }
            Some(text) => {
                with_line(text).ok_or_else(|| refuse("is no shell script", SCRIPT_LINE))?
            }
            None => format!("#!/bin/sh\n{SCRIPT_LINE}\n"),
        };
        Ok(PendingWrite { path: self.path.clone(), text, mode: 0o777 })
    }
}

fn refusal(file: impl Display, reason: &str, addition: &str) -> Failure {
    let advice = "leave the hook out, or add this to it yourself";
    Failure::usage(format!("{file} {reason}; {advice}:\n{}", addition.trim_end()))
}

/// At the top, since a script may end with `exec` or `exit`, and its last status is its verdict.
fn with_line(script: &str) -> Option<String> {
    let Some(rest) = script.strip_prefix("#!") else {
        return Some(format!("{SCRIPT_LINE}\n{script}"));
    };
    let (interpreter, body) = rest.split_once('\n').unwrap_or((rest, ""));
    let mut programs =
        interpreter.split_whitespace().filter_map(|word| Path::new(word).file_name());
    let is_shell =
        programs.any(|name| ["sh", "bash", "dash", "ksh", "zsh"].iter().any(|it| name == *it));
    is_shell.then(|| format!("#!{interpreter}\n{SCRIPT_LINE}\n{body}"))
}

/// As the first of `repos`, indented like the item that was first.
fn with_entry(config: &str) -> Option<String> {
    let line_end = if config.contains("\r\n") { "\r\n" } else { "\n" };
    let code = |line: &str| line.split('#').next().unwrap_or_default().trim_end().to_owned();
    let lines: Vec<&str> = config.split_inclusive('\n').collect();
    let at = lines.iter().position(|it| it.trim_start_matches('\u{feff}').starts_with("repos:"))?;
    let key = code(lines[at]);
    let key_line = match key.split_once(':')?.1.trim() {
        "" => lines[at].to_owned(),
        "[]" => lines[at].replacen("[]", "", 1),
        _ => return None,
    };
    let next = lines[at + 1..].iter().map(|line| code(line)).find(|line| !line.is_empty());
    let next = next.unwrap_or_default();
    let indent = match next.split_at(next.len() - next.trim_start().len()) {
        (indent, item) if item.starts_with('-') => indent,
        ("", other) if !other.starts_with('[') => "  ",
        _ => return None,
    };
    let entry = textwrap::indent(CONFIG_ENTRY, indent).replace('\n', line_end);
    let (before, after) = (lines[..at].concat(), lines[at + 1..].concat());
    Some(format!("{before}{}{line_end}{entry}{after}", key_line.trim_end()))
}
