use std::path::Path;

use indexmap::IndexSet;
use serde_json::Value;

use super::*;
use crate::authoring::compare::Strictness;
use crate::authoring::fork::{self, Action, PinChange, SourceUpgrade, Upgrade};
use crate::language::spec::GitFile;
use crate::language::syntax::Language;
use crate::shared::suggest::one_of;

/// Fetch git sources, and bring the team's forks up to date with their bases
///
/// Says what each base or source has changed, merges that into a copy three ways, and validates the
/// result. The exit code is 1 while a workflow has conflicts or errors.
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Workflows by name or file, or git+URL#REV:PATH [default: every fork, and every workflow with a git source]
    names: Vec<String>,
    /// Show what would happen, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Take a source whose tag has moved or whose branch was rewritten
    #[arg(long)]
    allow_rewritten: bool,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let repo = session.repo()?;
        let root = repo.root();
        let (names, sources) = self.fetch(session, root)?;
        if names.is_empty() {
            let program = &session.program;
            say(format!("There is no fork in .wf/workflows; `{program} fork` makes one."));
        }
        let mut broken = sources.workflows.clone();
        broken
            .retain(|it| !Upgrade::plan(root, it, &sources).is_ok_and(|it| it.lets_sources_move()));
        let writes = !self.dry_run && broken.is_empty();
        let pins = sources.changes();
        if writes {
            sources.apply()?;
        }
        if !session.json {
            pins.iter().for_each(|pin| print(plain(&describe(pin))));
        }
        let (mut exit, mut reports) = (Exit::Success, Vec::new());
        for name in &names {
            let done = Upgrade::plan(root, name, &sources).and_then(|upgrade| {
                if writes { upgrade.apply(root).map(|()| upgrade) } else { Ok(upgrade) }
            });
            match done.map_err(Failure::from) {
                Ok(upgrade) => {
                    if !upgrade.is_sound() && exit == Exit::Success {
                        exit = Exit::Failure;
                    }
                    if !session.json {
                        show(&upgrade);
                    }
                    reports.push(to_json(&upgrade));
                }
                // One fork's trouble does not hold up the others.
                Err(failure) => {
                    let diagnostics: Vec<_> = failure.diagnostics.iter().collect();
                    reports.push(json!({ "name": name, "status": "error", "error": failure.message, "diagnostics": diagnostics }));
                    exit = failure.report(false);
                }
            }
        }
        if session.json {
            let dry_run = self.dry_run;
            print_json(
                &json!({ "dry_run": dry_run, "written": writes, "sources": pins, "forks": reports }),
            );
        } else if self.dry_run {
            say("This was a dry run, and nothing was written.");
        } else if !writes {
            let broken = one_of(&broken);
            say(format!(
                "Nothing was written: sources are not pinned while {broken} is not valid with them."
            ));
        }
        Ok(exit)
    }

    /// What to upgrade, which includes each workflow that shares a source with a named one.
    fn fetch<'a>(
        &self,
        session: &Session,
        root: &'a Path,
    ) -> Result<(Vec<String>, SourceUpgrade<'a>)> {
        let from_root = |name: &String| match session.cwd.join(name).is_file() {
            _ if GitFile::is_meant(name) => session.locate(name),
            true if Language::of(name).is_some() => Ok(session.name_from_root(name)),
            _ => Ok(name.clone()),
        };
        let mut names = match self.names.as_slice() {
            [] => fork::names(root),
            names => names.iter().map(from_root).collect::<Result<_>>()?,
        };
        let named: Vec<String> = names.iter().filter_map(|it| fork::file_named(root, it)).collect();
        let all = crate::frontends::discovery::with_team(session)?;
        let all: Vec<String> = all.iter().map(|file| session.name_from_root(file)).collect();
        let mut wanted = IndexSet::<&String>::from_iter(&named);
        wanted.extend(all.iter().filter(|_| self.names.is_empty()));
        let wanted = wanted.into_iter().cloned().collect();
        let sources = SourceUpgrade::fetch(root, wanted, &all, self.allow_rewritten)?;
        names.extend(sources.workflows.iter().filter(|file| !named.contains(file)).cloned());
        Ok((names, sources))
    }
}

fn describe(PinChange { source, before, after, .. }: &PinChange<'_>) -> String {
    match (before, after) {
        (Some(old), Some(new)) if old == new => format!("{source} is still at {new:.12}"),
        (Some(old), Some(new)) => format!("{source} goes from {old:.12} to {new:.12}"),
        (None, Some(new)) => format!("{source} is new, at {new:.12}"),
        (_, None) => format!("{source} is no longer used, and its pin goes"),
    }
}

/// A word for programs, and a sentence for people.
fn status(upgrade: &Upgrade) -> (&'static str, &'static str) {
    if upgrade.has_conflicts() {
        ("conflict", "has conflicts: edit the marked lines, and run `wf upgrade` again")
    } else if !upgrade.is_sound() {
        ("invalid", "is not valid: mend it, and run `wf upgrade` again")
    } else if !upgrade.base_files.is_empty() {
        ("upgraded", "is valid with the new base")
    } else if !upgrade.source_files.is_empty() {
        ("upgraded", "is valid with the new sources")
    } else if upgrade.differences.is_none() {
        ("recorded", "is valid, and the changes of its base are followed from now on")
    } else {
        ("current", "is up to date")
    }
}

fn to_json(upgrade: &Upgrade) -> Value {
    json!({
        "name": upgrade.name,
        "file": upgrade.file,
        "kind": upgrade.kind,
        "origin": upgrade.origin,
        "status": status(upgrade).0,
        "base_files": upgrade.base_files,
        "source_files": upgrade.source_files,
        "differences": upgrade.differences,
        "files": upgrade.changes,
        "diagnostics": upgrade.diagnostics.iter().collect::<Vec<_>>(),
    })
}

fn show(upgrade: &Upgrade) {
    let line = |text: String| print(plain(text.trim_end()));
    let Upgrade { name, base_files, source_files, .. } = upgrade;
    if !base_files.is_empty() || !source_files.is_empty() {
        line(match upgrade.origin.as_ref().filter(|_| source_files.is_empty()) {
            Some(origin) => format!("The base of {name}, {origin}, has changed:"),
            None if base_files.is_empty() => format!("The sources of {name} have changed:"),
            None => format!("The base and the sources of {name} have changed:"),
        });
        let differences = upgrade.differences.as_deref().unwrap_or_default();
        for difference in differences {
            let weight = match difference.weight {
                Strictness::Weaker => "weaker",
                Strictness::Stricter => "stricter",
                Strictness::Other => "other",
            };
            line(format!("  {weight:<10} {}: {}", difference.workflow, difference.text));
            if !difference.detail.is_empty() {
                line(textwrap::indent(&difference.detail, "      "));
            }
        }
        let unexplained = base_files.iter().filter(|_| differences.is_empty());
        unexplained.chain(source_files).for_each(|file| line(format!("  {file}")));
    }
    if !upgrade.changes.is_empty() {
        line(format!("The files of {}:", upgrade.name));
    }
    for change in &upgrade.changes {
        let (word, why) = match change.action {
            Action::Added => ("added", ""),
            Action::Updated => ("updated", ""),
            Action::Merged => ("merged", ""),
            Action::Conflict => ("conflict", ""),
            Action::Unresolved => ("unresolved", "(nothing is merged until this is resolved)"),
            Action::Removed => ("removed", ""),
            Action::Kept => ("kept", "(the base has dropped it, but you changed it or may use it)"),
            Action::Skipped => ("skipped", "(the base has changed it, but you deleted it)"),
        };
        line(format!("  {word:<10} {} {why}", change.file));
        for conflict in &change.conflicts {
            let text = textwrap::indent(&conflict.text, "      ");
            line(format!("    at line {}:\n{text}", conflict.line));
        }
    }
    if !upgrade.diagnostics.is_empty() {
        print(upgrade.diagnostics.render(console::colors_enabled()).trim_end());
    }
    line(format!("{} {}", upgrade.file, status(upgrade).1));
}
