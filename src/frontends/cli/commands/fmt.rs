use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use similar::TextDiff;

use super::*;
use crate::authoring::fork::disk;
use crate::authoring::format::format;
use crate::frontends::discovery::{self, FileKind};
use crate::language::diagnostic::{Diagnostics, Problem};
use crate::language::spec::{self, Files};
use crate::language::syntax::Language;
use crate::shared::files::read_text;
use crate::shared::shell::quote_path;

const MAX_BYTES: u64 = 1 << 20;

/// Give workflows, scenarios and settings in KDL the standard layout
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Files, or folders of them. Those of other programs are passed over [default: the whole repository]
    paths: Vec<String>,
    /// Write nothing. Show what would change, and exit with 1 if anything would
    #[arg(long)]
    check: bool,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let used = LazyCell::new(|| used_by_workflows(session));
        let (mut count, mut changed, mut refused) = (0, Vec::new(), Vec::new());
        for name in self.candidates(session)? {
            let path = session.absolute(&name);
            let imported = || used.contains(&validation::canonical(session, &name));
            let kind = FileKind::of_saved(&path).or_else(|| imported().then_some(FileKind::Part));
            let Some(kind) = kind else {
                if self.paths.contains(&name) {
                    say(format!(
                        "`{}` was passed over: it is no workflow, and none imports it",
                        plain(&name)
                    ));
                }
                continue;
            };
            count += 1;
            match formatted(&path, &name, kind) {
                Ok((old, new)) if old == new => continue,
                Ok(_) if self.check && session.json => {}
                Ok((old, new)) if self.check => {
                    let diff = TextDiff::from_lines(&old, &new);
                    print(plain(&diff.unified_diff().header(&name, &name).to_string()));
                }
                Ok((_, new)) => disk::replace(&session.cwd, &name, &new)?,
                Err(found) => {
                    say(found.render(colour_on_stderr()).trim_end());
                    refused.push(found);
                    continue;
                }
            }
            changed.push(name);
        }
        let diagnostics: Vec<_> = refused.iter().flat_map(Diagnostics::iter).collect();
        session.print_if_json(&json!({ "changed": changed, "diagnostics": diagnostics }));
        say(self.summary(session, count, &changed, refused.len()));
        Ok(Exit::failing_if(!refused.is_empty() || self.check && !changed.is_empty()))
    }

    fn candidates(&self, session: &Session) -> Result<IndexSet<String>> {
        let is_kdl = |path: &Path| Language::of(&path.to_string_lossy()) == Some(Language::Kdl);
        let is_candidate = |path: &Path| is_kdl(path) && path.is_file();
        if self.paths.is_empty() {
            return Ok(discovery::all_where(session, is_candidate)?.into_iter().collect());
        }
        let mut names = IndexSet::new();
        for name in &self.paths {
            match session.cwd.join(name) {
                path if path.is_dir() => {
                    names.extend(discovery::under(session, name, is_candidate)?)
                }
                path if !path.exists() => {
                    return Err(Failure::usage(format!("there is no file `{}`", plain(name))));
                }
                path if is_kdl(&path) => _ = names.insert(name.clone()),
                _ => say(format!("`{}` was passed over: only KDL is formatted", plain(name))),
            }
        }
        Ok(names)
    }

    fn summary(
        &self,
        session: &Session,
        count: usize,
        changed: &[String],
        refused: usize,
    ) -> String {
        let done = if self.check { "would change" } else { "changed" };
        let mut summary = match count {
            0 => "found no file to format".to_owned(),
            _ => format!("{} of {count} {done}", changed.len()),
        };
        if refused > 0 {
            summary += &format!(", and {refused} left alone because of errors");
        }
        if self.check && !changed.is_empty() {
            let paths = self.paths.iter().map(|it| format!(" {}", quote_path(Path::new(it))));
            summary +=
                &format!("\nTo format:\n  {} fmt{}", session.program, String::from_iter(paths));
        }
        summary
    }
}

/// The text as it is, and as it should be.
fn formatted(path: &Path, name: &str, kind: FileKind) -> Result<(String, String), Diagnostics> {
    let old = read_text(path, MAX_BYTES).map_err(|error| {
        Diagnostics::of_file(name, |span| Problem::unreadable(name, span, &error))
    })?;
    format(name, &old, kind.grammar()).map(|new| (old, new))
}

fn used_by_workflows(session: &Session) -> HashSet<PathBuf> {
    let mut used = HashSet::new();
    for workflow in discovery::all(session).unwrap_or_default() {
        let (loaded, _) = spec::survey(&workflow, Files::Disk(&session.cwd));
        used.extend(loaded.sources.names().map(|name| validation::canonical(session, name)));
    }
    used
}
