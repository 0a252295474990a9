use std::collections::BTreeSet;

use super::*;
use crate::frontends::cli::validation::{github, sarif};
use crate::language::check::Checked;
use crate::language::diagnostic::Diagnostics;
use crate::language::spec::Files;

/// Check workflows and settings, without running or writing anything
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Workflows, folders of them, bundled names, or prompts and schemas, which stand for the
    /// workflows that use them [default: every workflow in the repository, and .wf/config.kdl]
    files: Vec<String>,
    /// Take the files as a commit's changes: check the workflows that are or use one, and those
    /// that miss a file, and pass over the rest
    #[arg(long)]
    changed: bool,
    /// Check the commit that is being made: take the changes from git, and read files as they are staged
    #[arg(long, conflicts_with_all = ["files", "changed"])]
    staged: bool,
    /// Print what was proved, and the most agent calls between two answers of a person
    #[arg(long)]
    explain: bool,
    /// How to print what is found
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Human,
    Json,
    Github,
    Sarif,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let validated = match self.files.as_slice() {
            _ if self.staged => validation::staged(session)?,
            files if self.changed => validation::changed(session, files)?,
            [] => {
                let workflows = validation::whole_repository(session)?.into_iter();
                workflows
                    .chain(validation::committed_settings(session, Files::Disk(&session.cwd))?)
                    .collect()
            }
            files => validation::named(session, files)?,
        };
        let shown = validation::distinct(session, &validated);
        let valid = validated.iter().filter_map(|workflow| workflow.checked.as_ref());
        let proofs = self.explain.then(|| valid.map(Checked::proof).collect::<Vec<_>>());
        match self.format {
            Format::Sarif => print_json(&sarif::log(&validation::from_root(session, &shown))),
            format if format == Format::Json || session.json => {
                let all: Vec<_> = shown.iter().flat_map(Diagnostics::iter).collect();
                print_json(&match proofs {
                    Some(proofs) => json!({ "diagnostics": all, "proofs": proofs }),
                    None => json!({ "diagnostics": all }),
                });
            }
            Format::Github => {
                let diagnostics = validation::from_root(session, &shown);
                diagnostics.iter().map(github::annotation).for_each(print);
                say(count_valid(&validated));
            }
            _ => {
                let rendered = shown.iter().map(|it| it.render(console::colors_enabled()));
                rendered.for_each(|text| print(format!("{}\n", text.trim_end())));
                proofs.iter().flatten().for_each(|proof| print(format!("{proof}\n")));
                point_to_explanations(&shown);
                // Most commits have nothing to do with workflows.
                if !self.staged || !validated.is_empty() {
                    say(count_valid(&validated));
                }
            }
        }
        let failed = validated.iter().any(|workflow| workflow.diagnostics.has_errors());
        Ok(Exit::failing_if(failed))
    }
}

fn point_to_explanations(shown: &[Diagnostics]) {
    let codes: BTreeSet<_> = shown.iter().flat_map(Diagnostics::iter).map(|it| it.code).collect();
    let commands: Vec<String> = codes.iter().map(|code| format!("`wf explain {code}`")).collect();
    if !commands.is_empty() {
        say(format!("For an explanation with examples: {}", commands.join(", ")));
    }
}

fn count_valid(validated: &[Validated]) -> String {
    let valid = validated.iter().filter(|workflow| !workflow.diagnostics.has_errors()).count();
    match validated.len() {
        0 => "found no workflow to check".to_owned(),
        all => format!("{valid} of {all} valid"),
    }
}
