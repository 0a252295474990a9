use serde_json::Value;

use super::*;
use crate::authoring::compare::Strictness;
use crate::authoring::fork::{self, Action, Upgrade};

/// Bring the team's forks up to date with their bases
///
/// Says what each base has changed, merges that into a copy three ways, and validates the result.
/// The exit code is 1 while a fork has conflicts or errors.
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Workflows in .wf/workflows, by name or file [default: every fork]
    names: Vec<String>,
    /// Show what would happen, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let repo = session.repo()?;
        let root = repo.root();
        let names = if self.names.is_empty() { fork::names(root) } else { self.names.clone() };
        if names.is_empty() {
            let program = &session.program;
            say(format!("There is no fork in .wf/workflows; `{program} fork` makes one."));
        }
        let (mut exit, mut reports) = (Exit::Success, Vec::new());
        for name in &names {
            let done = Upgrade::plan(root, name).and_then(|upgrade| {
                if self.dry_run { Ok(upgrade) } else { upgrade.apply(root).map(|()| upgrade) }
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
            print_json(&json!({ "dry_run": self.dry_run, "forks": reports }));
        } else if self.dry_run {
            say("This was a dry run, and nothing was written.");
        }
        Ok(exit)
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
        "differences": upgrade.differences,
        "files": upgrade.changes,
        "diagnostics": upgrade.diagnostics.iter().collect::<Vec<_>>(),
    })
}

fn show(upgrade: &Upgrade) {
    let line = |text: String| print(plain(text.trim_end()));
    if !upgrade.base_files.is_empty() {
        line(format!("The base of {}, {}, has changed:", upgrade.name, upgrade.origin));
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
        if differences.is_empty() {
            upgrade.base_files.iter().for_each(|file| line(format!("  {file}")));
        }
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
