//! From the files on the command line to the workflows that they concern.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::{canonical, settings};
use crate::authoring::scenario::is_scenario_file;
use crate::frontends::cli::{Failure, Result, Session};
use crate::frontends::discovery::{self, is_part, is_settings, is_workflow};
use crate::language::bundled;
use crate::language::check::{self, Checked};
use crate::language::diagnostic::{Code, Diagnostics, Problem};
use crate::language::spec::{Files, GitFile, PinnedSource};
use crate::language::syntax::Language;

#[derive(Clone)]
pub(in crate::frontends::cli) struct Validated {
    pub name: String,
    pub checked: Option<Checked>,
    pub diagnostics: Diagnostics,
}

impl Validated {
    fn new(session: &Session, name: String) -> Self {
        Self::among(Files::Disk(&session.cwd), name)
    }

    fn among(files: Files<'_>, name: String) -> Self {
        let (checked, diagnostics) = check::check(&name, files);
        Self { name, checked, diagnostics }
    }

    fn refused(name: &str, message: String, help: &str) -> Self {
        let problem = |span| Problem::new(Code::Syntax, span, message).help(help);
        let diagnostics = Diagnostics::of_file(name, problem);
        Self { name: name.to_owned(), checked: None, diagnostics }
    }

    /// A fetched file is found in the pin of its source.
    fn files(&self, session: &Session) -> impl Iterator<Item = PathBuf> {
        self.diagnostics.files().map(|name| match GitFile::parse(name) {
            Ok(file) => {
                let pin = session.root().join(PinnedSource::path(&file.source));
                canonical(session, &pin.to_string_lossy())
            }
            Err(_) => canonical(session, name),
        })
    }
}

pub(in crate::frontends::cli) fn whole_repository(session: &Session) -> Result<Vec<Validated>> {
    Ok(discovery::all(session)?.into_iter().map(|name| Validated::new(session, name)).collect())
}

/// The repository's, and then the bundled ones.
pub(in crate::frontends::cli) fn runnable_here(session: &Session) -> Result<Vec<Validated>> {
    let bundled = bundled::workflow_names().filter_map(bundled::workflow);
    let files = discovery::with_team(session)?.into_iter().chain(bundled);
    Ok(files.map(|name| Validated::new(session, name)).collect())
}

/// The workflows that are or use one of these files, and those that miss a file: a list of changes
/// seldom holds the deleted ones. A folder, as git names a submodule, stands for all that is in it.
pub(in crate::frontends::cli) fn changed(
    session: &Session,
    names: &[String],
) -> Result<Vec<Validated>> {
    affected(session, discovery::all(session)?, names, Files::Disk(&session.cwd))
}

/// The same, of these workflows and with these files.
pub(super) fn affected(
    session: &Session,
    workflows: Vec<String>,
    names: &[String],
    files: Files<'_>,
) -> Result<Vec<Validated>> {
    let changed: HashSet<PathBuf> = names.iter().map(|name| canonical(session, name)).collect();
    let mut all = Vec::from_iter(workflows.into_iter().map(|name| Validated::among(files, name)));
    all.retain(|workflow| {
        workflow.files(session).any(|file| file.ancestors().any(|it| changed.contains(it)))
            || workflow.diagnostics.iter().any(|found| found.code == Code::MissingFile)
    });
    // A workflow that has changed or gone may have lost what a setting names.
    if !all.is_empty() || names.iter().any(|name| Language::of(name).is_some()) {
        all.extend(settings::committed(session, files)?);
    }
    Ok(all)
}

/// Each name is a workflow, a folder of them, or a file that some use. Any other is an error.
pub(in crate::frontends::cli) fn named(
    session: &Session,
    names: &[String],
) -> Result<Vec<Validated>> {
    let mut dependents = None;
    let mut selected = Vec::new();
    for name in names {
        let path = session.cwd.join(name);
        if path.is_file() && is_settings(&session.absolute(name)) {
            selected.extend(settings::check(
                session,
                &session.absolute(name),
                Files::Disk(&session.cwd),
            )?);
            continue;
        }
        session.team_workflow(name)?;
        let located = match session.locate(name) {
            Err(failure) if GitFile::is_meant(name) => return Err(failure),
            located => located.ok(),
        };
        if let Some(workflow) = located.filter(|_| !path.is_file() || is_workflow(&path)) {
            selected.push(Validated::new(session, workflow));
        } else if path.is_dir() {
            let found = discovery::under(session, name, is_workflow)?;
            if found.is_empty() {
                return Err(Failure::usage(format!(
                    "there is no workflow in `{name}`; name a file to check one that git ignores"
                )));
            }
            selected.extend(found.into_iter().map(|name| Validated::new(session, name)));
        } else {
            let dependents = match &dependents {
                Some(dependents) => dependents,
                None => dependents.insert(Dependents::find(session)?),
            };
            let before = selected.len();
            selected.extend(dependents.of(session, name).cloned());
            if selected.len() == before {
                selected.push(explain_unused(session, name));
            }
        }
    }
    let mut seen = HashSet::new();
    selected.retain(|workflow| seen.insert(canonical(session, &workflow.name)));
    Ok(selected)
}

/// The repository's workflows, by the files that they use.
struct Dependents {
    workflows: Vec<Validated>,
    by_file: HashMap<PathBuf, Vec<usize>>,
}

impl Dependents {
    fn find(session: &Session) -> Result<Self> {
        let workflows = whole_repository(session)?;
        let mut by_file: HashMap<PathBuf, Vec<usize>> = HashMap::new();
        for (index, workflow) in workflows.iter().enumerate() {
            workflow.files(session).for_each(|file| by_file.entry(file).or_default().push(index));
        }
        Ok(Self { workflows, by_file })
    }

    fn of(&self, session: &Session, name: &str) -> impl Iterator<Item = &Validated> {
        let indices = self.by_file.get(&canonical(session, name)).into_iter().flatten();
        indices.map(|index| &self.workflows[*index])
    }
}

fn explain_unused(session: &Session, name: &str) -> Validated {
    let path = session.cwd.join(name);
    if path.is_file() && is_scenario_file(name) {
        let message = format!("`{name}` is a scenario, not a workflow");
        Validated::refused(name, message, "run it with `wf test`")
    } else if path.is_file() && Language::of(name).is_none() {
        let message = format!("`{name}` is no workflow, and no workflow was found to use it");
        let help =
            "`wf validate` alone checks every workflow, and `--changed` passes over such files";
        Validated::refused(name, message, help)
    } else if is_part(&path) {
        let message = format!("`{name}` has no header, and no workflow was found to import it");
        let help = "`import` it, or start it with a `workflow` header; \
                    `wf validate` alone shows a workflow that cannot be read as far as its imports";
        Validated::refused(name, message, help)
    } else {
        // The loader says what keeps it from being a workflow.
        Validated::new(session, name.to_owned())
    }
}
