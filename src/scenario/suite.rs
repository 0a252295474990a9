//! Running the scenarios of one file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::assertion::{Assertion, Evidence};
use super::catalog::Catalog;
use super::find::{self, Document};
use super::inherited;
use super::load::{self, Scenario};
use super::playback::{MOST_STEPS, Playback};
use super::reply::reply;
use super::report::{Remark, Report, Verdict};
use super::script::Script;
use crate::check::{self, Checked};
use crate::diagnostic::{Code, Diagnostics, Problem, Sources, Span};
use crate::machine::{Action, Branch, Standalone};
use crate::spec::Files;

const RUN_ID: &str = "test";

type Failure = (Span, String);

/// Runs the scenarios whose names hold `only`, or all, and adds what was found to `report`.
pub(crate) fn run_file(name: &str, only: Option<&str>, cwd: &Path, report: &mut Report) {
    let mut document = Document::open(name, cwd);
    let subject = document.subject(name, cwd);
    let Document { tree, problems, .. } = &mut document;
    if let (Some(tree), None) = (&tree, &subject) {
        let problem =
            Problem::new(Code::MissingFile, tree.span(), "there is no workflow beside this file");
        problems.push(
            problem.help(
                "`NAME.test.kdl` tests `NAME.kdl` or `NAME.yaml`; name another with `subject`",
            ),
        );
    }
    let workflow = subject.and_then(|subject| {
        let (workflow, diagnostics) = check::check(&subject, Files::Disk(cwd));
        report.diagnostics.extend(diagnostics.has_errors().then_some(diagnostics));
        workflow
    });
    let Some(workflow) = workflow.filter(|_| document.tree.is_some()) else {
        return report.diagnostics.push(Diagnostics::new(document.problems, document.sources));
    };
    let beside = find::beside(&workflow.file, cwd);
    let is_beside = beside.is_some_and(|it| find::identity(&it, cwd) == find::identity(name, cwd));
    run(&workflow, document, is_beside, only, cwd, report);
}

/// Runs the scenarios that a fork inherits, unless it has a file beside it, with which they run.
pub(crate) fn run_bases(fork: &Checked, only: Option<&str>, cwd: &Path, report: &mut Report) {
    if fork.base.is_some() && find::beside(&fork.file, cwd).is_none() {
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
    let bases = inherited::files(workflow, cwd, &mut document);
    let Document { tree, sources, mut problems } = document;
    let (own, catalog) = (tree.as_ref(), Catalog::new(workflow));
    let (mut inherited, mut scenarios) = load::scenarios(&bases, own, &catalog, &mut problems);
    let bases = if with_bases { bases.as_slice() } else { &[] };
    own.inspect(|own| inherited::check_changes(bases, own, &mut problems));
    let refused = problems.iter().any(Problem::is_error);
    report.diagnostics.push(Diagnostics::new(problems, sources.clone()));
    if refused {
        return;
    }

    let is_wanted = |scenario: &Scenario<'_>| only.is_none_or(|only| scenario.name.contains(only));
    scenarios.retain(is_wanted);
    inherited.retain(|scenario| with_bases && is_wanted(scenario));
    let mut bench = Bench::new(workflow, &catalog, &sources);
    let verdicts: Vec<Verdict> = scenarios.iter().map(|it| bench.judge(it)).collect();
    let inherited = inherited::judge(&mut bench, &inherited, bases, own);
    let all_passed = verdicts.iter().all(|it| it.passed) && inherited.iter().all(|it| it.passed());
    report.verdicts.extend(verdicts);
    report.inherited.extend(inherited);
    if only.is_some() {
        return;
    }
    // A scenario that failed may have stopped short of a result that it would have used.
    let is_own = |span: &Span| own.is_some_and(|own| own.span().file == span.file);
    let unused = bench.shared.iter().filter(|(at, used)| all_passed && **used == 0 && is_own(at));
    report.unused.extend(
        unused.map(|(span, _)| Remark::new(&sources, *span, "no scenario used this result".into())),
    );
    report.coverage.add(workflow, &bench.reached, cwd);
}

/// Plays scenarios on one workflow, and keeps what they have reached and used between them.
pub(super) struct Bench<'w> {
    pub workflow: &'w Checked,
    catalog: &'w Catalog<'w>,
    pub sources: &'w Sources,
    reached: BTreeSet<Branch>,
    shared: BTreeMap<Span, usize>,
}

impl<'w> Bench<'w> {
    pub fn new(workflow: &'w Checked, catalog: &'w Catalog<'w>, sources: &'w Sources) -> Self {
        Self { workflow, catalog, sources, reached: BTreeSet::new(), shared: BTreeMap::new() }
    }

    pub fn judge(&mut self, scenario: &Scenario<'_>) -> Verdict {
        let mut script = Script::new(&scenario.rules);
        let started = match scenario.misfits.first() {
            Some(misfit) => Err((misfit.span, misfit.message.clone())),
            None => {
                start(scenario, self.workflow, self.catalog).map_err(|why| (scenario.span, why))
            }
        };
        let (failures, path) = match started {
            Ok(mut playback) => {
                let failures = play(scenario, &mut script, &mut playback)
                    .unwrap_or_else(|failure| vec![failure]);
                if failures.is_empty() {
                    self.reached.extend(playback.reached);
                }
                (failures, playback.path)
            }
            Err(failure) => (vec![failure], Vec::new()),
        };
        for tally in script.tallies().iter().filter(|tally| tally.rule.is_shared()) {
            *self.shared.entry(tally.rule.line.span()).or_insert(0) += tally.used;
        }
        let Remark { file, line, .. } = Remark::new(self.sources, scenario.span, String::new());
        Verdict {
            name: scenario.name.into(),
            file,
            line,
            passed: failures.is_empty(),
            failures: failures
                .into_iter()
                .map(|(span, message)| Remark::new(self.sources, span, message))
                .collect(),
            path,
        }
    }
}

fn start<'w>(
    scenario: &Scenario<'_>,
    workflow: &'w Checked,
    catalog: &'w Catalog<'w>,
) -> Result<Playback<'w>, String> {
    let values = Standalone { workflow, run: RUN_ID, values: &scenario.inputs };
    crate::runner::check_inputs(&values).map_err(|error| error.to_string())?;
    Playback::start(workflow, catalog, RUN_ID, scenario.inputs.clone())
        .map_err(|error| error.message)
}

/// The assertions that fail, or else why the run could not be played to its end.
fn play(
    scenario: &Scenario<'_>,
    script: &mut Script<'_>,
    playback: &mut Playback<'_>,
) -> Result<Vec<Failure>, Failure> {
    let (mut calls, mut question) = (Vec::new(), None);
    while let Some(call) = playback.next_call() {
        if calls.len() == MOST_STEPS {
            let message = format!(
                "the run was still going after {MOST_STEPS} steps, at {}; script a way out of its loop",
                call.describe()
            );
            return Err((scenario.span, message));
        }
        match (script.rule_for(&call), &call.task.action) {
            (None, Action::Ask(_)) => drop(question.get_or_insert_with(|| call.request())),
            (rule, _) => {
                let line = rule.as_ref().map(|rule| rule.line);
                let span = line.map_or(scenario.span, |line| line.span());
                let reply = rule
                    .and_then(|rule| rule.computed)
                    .map(|expr| playback.machine.eval(playback.workflow, &expr))
                    .transpose()
                    .map_err(|error| error.message)
                    .and_then(|computed| reply(line, computed, &call))
                    .map_err(|reason| (span, format!("{}: {reason}", call.describe())))?;
                playback.reply(&call, reply);
            }
        }
        calls.push(call);
    }
    let run = Evidence { playback, calls: &calls, question: question.as_deref() };
    let mut failures: Vec<Failure> =
        scenario.assertions.iter().filter_map(|assertion| assertion.failure(&run)).collect();
    let expects_an_end =
        scenario.assertions.iter().any(|assertion| matches!(assertion, Assertion::End(_)));
    if !expects_an_end && matches!(playback.standing().0, "interrupted" | "waiting") {
        failures.push((scenario.span, format!("no `end` says so, but {}", run.ending())));
    }
    failures.extend(
        script
            .tallies()
            .iter()
            .filter_map(|tally| Some((tally.rule.line.span(), tally.shortfall()?))),
    );
    Ok(failures)
}
