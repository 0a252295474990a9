//! Playing one scenario, and judging it.

use std::collections::{BTreeMap, BTreeSet};

use super::assertion::{Assertion, Recording};
use super::catalog::Catalog;
use super::load::Scenario;
use super::playback::{MAX_STEPS, Playback};
use super::reply::reply;
use super::report::{Remark, ScenarioResult};
use super::script::Script;
use crate::engine::machine::{Action, Branch, Standalone, check_inputs};
use crate::language::check::Checked;
use crate::language::diagnostic::{Sources, Span};

const RUN_ID: &str = "test";

type Failure = (Span, String);

/// Plays scenarios on one workflow, and keeps what they have reached and used between them.
pub(super) struct Harness<'w> {
    pub workflow: &'w Checked,
    catalog: &'w Catalog<'w>,
    pub sources: &'w Sources,
    pub reached: BTreeSet<Branch>,
    pub shared: BTreeMap<Span, usize>,
}

impl<'w> Harness<'w> {
    pub fn new(workflow: &'w Checked, catalog: &'w Catalog<'w>, sources: &'w Sources) -> Self {
        Self { workflow, catalog, sources, reached: BTreeSet::new(), shared: BTreeMap::new() }
    }

    pub fn evaluate(&mut self, scenario: &Scenario<'_>) -> ScenarioResult {
        let mut script = Script::new(&scenario.rules);
        let (failures, path) = match self.start(scenario) {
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
        for tally in script.tallies.iter().filter(|tally| tally.rule.is_shared()) {
            *self.shared.entry(tally.rule.line.span()).or_insert(0) += tally.used;
        }
        let Remark { file, line, .. } = Remark::new(self.sources, scenario.span, String::new());
        let remark = |(span, message)| Remark::new(self.sources, span, message);
        let (name, passed) = (scenario.name.into(), failures.is_empty());
        let failures = failures.into_iter().map(remark).collect();
        ScenarioResult { name, file, line, passed, failures, path }
    }

    fn start(&self, scenario: &Scenario<'_>) -> Result<Playback<'w>, Failure> {
        if let Some(mismatch) = scenario.mismatches.first() {
            return Err((mismatch.span, mismatch.message.clone()));
        }
        let values = Standalone { workflow: self.workflow, run: RUN_ID, values: &scenario.inputs };
        check_inputs(&values).map_err(|error| (scenario.span, error.to_string()))?;
        Playback::start(self.workflow, self.catalog, RUN_ID, scenario.inputs.clone())
            .map_err(|error| (scenario.span, error.message))
    }
}

/// The assertions that fail, or else why the run could not be played to its end.
fn play(
    scenario: &Scenario<'_>,
    script: &mut Script<'_>,
    playback: &mut Playback<'_>,
) -> Result<Vec<Failure>, Failure> {
    let (mut calls, mut question) = (Vec::new(), None);
    while let Some(call) = playback.next_call() {
        if calls.len() == MAX_STEPS {
            let message = format!(
                "the run was still going after {MAX_STEPS} steps, at {}; script a way out of its loop",
                call.describe()
            );
            return Err((scenario.span, message));
        }
        match (script.rule_for(&call), &call.task.action) {
            (None, Action::Ask(_)) => drop(question.get_or_insert_with(|| call.request())),
            (rule, _) => {
                let line = rule.as_ref().map(|rule| rule.line);
                let span = line.map_or(scenario.span, |line| line.span());
                let failure = |reason| (span, format!("{}: {reason}", call.describe()));
                let expr = rule.and_then(|rule| rule.computed);
                let computed = expr.map(|expr| playback.machine.eval(playback.workflow, &expr));
                let computed = computed.transpose().map_err(|error| failure(error.message))?;
                playback.reply(&call, reply(line, computed, &call).map_err(failure)?);
            }
        }
        calls.push(call);
    }
    let run = Recording { playback, calls: &calls, question: question.as_deref() };
    let mut failures: Vec<Failure> =
        scenario.assertions.iter().filter_map(|assertion| assertion.failure(&run)).collect();
    let expects_an_end =
        scenario.assertions.iter().any(|assertion| matches!(assertion, Assertion::End(_)));
    if !expects_an_end && matches!(playback.status().0, "interrupted" | "waiting") {
        failures.push((scenario.span, format!("no `end` says so, but {}", run.ending())));
    }
    for tally in &script.tallies {
        failures.extend(tally.shortfall().map(|message| (tally.rule.line.span(), message)));
    }
    Ok(failures)
}
