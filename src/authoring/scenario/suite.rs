//! Running the scenarios of one file.

use std::path::Path;

use super::catalog::Catalog;
use super::find::{self, Document};
use super::harness::Harness;
use super::inherited;
use super::load::{self, Scenario};
use super::report::{Remark, Report, ScenarioResult};
use crate::language::check::{self, Checked};
use crate::language::diagnostic::{Code, Diagnostics, Problem, Span};
use crate::language::spec::Files;

/// Runs the scenarios whose names hold `only`, or all, and adds what was found to `report`.
pub(crate) fn run_file(name: &str, only: Option<&str>, cwd: &Path, report: &mut Report) {
    let (document, workflow, found) = open(name, cwd, Files::Disk(cwd));
    report.diagnostics.extend(found.has_errors().then_some(found));
    let Some(workflow) = workflow else {
        return report.diagnostics.push(Diagnostics::new(document.problems, document.sources));
    };
    run(&workflow, document, is_beside(&workflow, name, cwd), only, cwd, report);
}

/// The mistakes of the workflow, and those that the scenario file shows before it is played.
pub(crate) fn check_file(name: &str, cwd: &Path, files: Files<'_>) -> [Diagnostics; 2] {
    let (mut document, workflow, found) = open(name, cwd, files);
    if let Some(workflow) = workflow {
        let bases = inherited::files(&workflow, cwd, files, &mut document);
        let Document { tree, problems, .. } = &mut document;
        load::scenarios(&bases, tree.as_ref(), &Catalog::new(&workflow), problems);
        let bases = if is_beside(&workflow, name, cwd) { bases.as_slice() } else { &[] };
        tree.iter().for_each(|own| inherited::check_changes(bases, own, problems));
    }
    [found, Diagnostics::new(document.problems, document.sources)]
}

/// The scenario file, the workflow if both are fit to be played, and the workflow's mistakes.
fn open(name: &str, cwd: &Path, files: Files<'_>) -> (Document, Option<Checked>, Diagnostics) {
    let mut document = Document::open(name, files);
    let subject = document.subject(name, cwd);
    let Document { tree, problems, .. } = &mut document;
    if let (Some(tree), None) = (&tree, &subject) {
        let message = "there is no workflow beside this file";
        let help = "`NAME.test.kdl` tests `NAME.kdl` or `NAME.yaml`; name another with `subject`";
        problems.push(Problem::new(Code::MissingFile, tree.span(), message).help(help));
    }
    let (workflow, found) = subject.map(|it| check::check(&it, files)).unwrap_or_default();
    (document, workflow, found)
}

fn is_beside(workflow: &Checked, name: &str, cwd: &Path) -> bool {
    let usual = find::file_for(&workflow.file, cwd).map(|file| find::identity(&file, cwd));
    usual == Some(find::identity(name, cwd))
}

/// Runs the scenarios that a fork inherits, unless it has a file beside it, with which they run.
pub(crate) fn run_bases(fork: &Checked, only: Option<&str>, cwd: &Path, report: &mut Report) {
    if fork.parent.is_some() && find::file_for(&fork.file, cwd).is_none() {
        run(fork, Document::default(), true, only, cwd, report);
    }
}

fn run(
    workflow: &Checked,
    mut document: Document,
    with_bases: bool,
    only: Option<&str>,
    cwd: &Path,
    report: &mut Report,
) {
    let bases = inherited::files(workflow, cwd, Files::Disk(cwd), &mut document);
    let Document { tree, sources, mut problems } = document;
    let (own, catalog) = (tree.as_ref(), Catalog::new(workflow));
    let (mut inherited, mut scenarios) = load::scenarios(&bases, own, &catalog, &mut problems);
    let bases = if with_bases { bases.as_slice() } else { &[] };
    if let Some(own) = own {
        inherited::check_changes(bases, own, &mut problems);
    }
    let refused = problems.iter().any(Problem::is_error);
    report.diagnostics.push(Diagnostics::new(problems, sources.clone()));
    if refused {
        return;
    }

    let is_wanted = |scenario: &Scenario<'_>| only.is_none_or(|only| scenario.name.contains(only));
    scenarios.retain(is_wanted);
    inherited.retain(|scenario| with_bases && is_wanted(scenario));
    let mut harness = Harness::new(workflow, &catalog, &sources);
    let results: Vec<ScenarioResult> = scenarios.iter().map(|it| harness.evaluate(it)).collect();
    let inherited = inherited::evaluate(&mut harness, &inherited, bases, own);
    let all_passed = results.iter().all(|it| it.passed) && inherited.iter().all(|it| it.passed());
    report.results.extend(results);
    report.inherited.extend(inherited);
    if only.is_some() {
        return;
    }
    // A scenario that failed may have stopped short of a result that it would have used.
    let is_own = |span: &Span| own.is_some_and(|own| own.span().file == span.file);
    let unused = harness.shared.iter().filter(|(at, used)| all_passed && **used == 0 && is_own(at));
    let remark = |span| Remark::new(&sources, span, "no scenario used this result".into());
    report.unused.extend(unused.map(|(span, _)| remark(*span)));
    report.coverage.add(workflow, &harness.reached, cwd);
}
