//! Has `wf validate` run before each commit, beside whatever runs there already.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::Draft;
use crate::frontends::cli::{Failure, Session};
use crate::host::git::Repo;

const FRAMEWORK: &str = ".pre-commit-config.yaml";

const LINE: &str =
    "git diff --cached --name-only --no-renames -z | xargs -0 wf validate --changed -- || exit 1";

const ENTRY: &str = "- repo: local
  hooks:
    - id: wf-validate
      name: wf validate
      language: system
      entry: wf validate --changed --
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
    pub fn find(repo: &Repo, personal: bool) -> Result<Self, Failure> {
        let framework = repo.root().join(FRAMEWORK);
        let path =
            if !personal && framework.is_file() { framework } else { repo.hook("pre-commit")? };
        match fs::read_to_string(&path) {
            Ok(text) => Ok(Self { path, text: Some(text) }),
            Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
                Ok(Self { path, text: None })
            }
            Err(error) => Err(by_hand(
                &path.display().to_string(),
                &format!("cannot be read ({error})"),
                LINE,
            )),
        }
    }

    pub fn is_framework(&self) -> bool {
        self.path.ends_with(FRAMEWORK)
    }

    pub fn is_installed(&self) -> bool {
        let lines = self.text.iter().flat_map(|text| text.lines());
        let mut code = lines.filter_map(|line| line.split('#').next());
        code.any(|line| line.contains("wf validate") || line.contains("id: wf-validate"))
    }

    pub fn draft(&self, session: &Session, repo: &Repo) -> Result<Draft, Failure> {
        let refuse = |reason, addition| by_hand(&session.shown(&self.path), reason, addition);
        let is_ours =
            self.path.starts_with(repo.root()) || self.path.starts_with(repo.common_dir());
        let is_off = self.path.metadata().is_ok_and(|file| file.permissions().mode() & 0o100 == 0);
        let text = match &self.text {
            Some(text) if self.is_framework() => with_entry(text)
                .ok_or_else(|| refuse("has no `repos:` list in block style", ENTRY))?,
            _ if !is_ours && repo.has_global_hooks_path()? => {
                return Err(refuse("is the hook of all your repositories", LINE));
            }
            Some(_) if is_off => {
                return Err(refuse("is not executable, so git does not run it", LINE));
            }
            Some(text) => with_line(text).ok_or_else(|| refuse("is no shell script", LINE))?,
            None => format!("#!/bin/sh\n{LINE}\n"),
        };
        Ok(Draft { path: self.path.clone(), text, mode: 0o777 })
    }
}

fn by_hand(file: &str, reason: &str, addition: &str) -> Failure {
    Failure::usage(format!(
        "{file} {reason}; leave the hook out, or add this to it yourself:\n{}",
        addition.trim_end()
    ))
}

/// At the top, since a script may end with `exec` or `exit`, and its last status is its verdict.
fn with_line(script: &str) -> Option<String> {
    let Some(rest) = script.strip_prefix("#!") else { return Some(format!("{LINE}\n{script}")) };
    let (interpreter, body) = rest.split_once('\n').unwrap_or((rest, ""));
    let mut programs =
        interpreter.split_whitespace().filter_map(|word| Path::new(word).file_name());
    let is_shell =
        programs.any(|name| ["sh", "bash", "dash", "ksh", "zsh"].iter().any(|it| name == *it));
    is_shell.then(|| format!("#!{interpreter}\n{LINE}\n{body}"))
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
    let entry = textwrap::indent(ENTRY, indent).replace('\n', line_end);
    let (before, after) = (lines[..at].concat(), lines[at + 1..].concat());
    Some(format!("{before}{}{line_end}{entry}{after}", key_line.trim_end()))
}
