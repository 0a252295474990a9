//! What is proved about a workflow before it may run.

mod analysis;
mod commands;
mod cost;
mod dead_route;
mod dead_row;
mod dead_step;
pub(crate) mod explain;
mod graph;
mod hidden_read;
mod limit;
mod logic;
mod no_exit;
mod proof;
mod requirement_broken;
mod shell_injection;
#[cfg(test)]
mod soundness;
mod table_gap;
mod taint;
mod text_sources;
mod unbounded_loop;
mod unhandled_outcome;
mod unreachable_state;
mod unset_variable;
mod untrimmed_text;
mod unused;

use std::ops::Deref;
use std::sync::Arc;

use self::graph::Order;
use crate::language::diagnostic::{Code, Diagnostics, Problem, Span};
use crate::language::spec::{self, Files, Loaded, Pinned, Workflow};

/// A workflow that has passed every check. Only this can run.
#[derive(Debug, Clone)]
pub(crate) struct Checked {
    workflow: Arc<Workflow>,
    /// The name of the workflow's own file among `files`.
    pub file: String,
    pub files: Arc<Pinned>,
    /// The names of `files`, by the ids that spans hold.
    names: Arc<[String]>,
}

impl Checked {
    /// The name of the file that a span of this workflow lies in.
    pub fn file_of(&self, span: Span) -> &str {
        &self.names[span.file.0]
    }

    /// The workflow that this one extends. Its `files` are still all of the fork's.
    pub fn base(&self) -> Option<Checked> {
        let workflow = self.workflow.parent.clone()?;
        Some(Self { file: self.file_of(workflow.name.span).to_owned(), workflow, ..self.clone() })
    }
}

/// Loads and checks a workflow. There is one to run unless the diagnostics hold an error.
pub(crate) fn check(name: &str, files: Files<'_>) -> (Option<Checked>, Diagnostics) {
    let mut loaded = spec::load(name, files);
    loaded.problems.splice(0..0, loaded.deferred.drain(..));
    // The gaps that a mistake leaves in the model would only lead the proofs to false ones.
    let is_complete = !loaded.problems.iter().any(Problem::is_error);
    for workflow in loaded.workflow.iter().flat_map(|workflow| workflow.with_callees()) {
        let known = loaded.problems.len();
        hidden_read::check(workflow, &mut loaded.problems);
        if is_complete && !loaded.problems.iter().any(|problem| problem.code == Code::Limit) {
            loaded.problems.extend(prove(workflow));
        }
        blame_fork(workflow, &mut loaded.problems[known..]);
    }
    finish(loaded)
}

/// Marks the mistakes that a fork causes in its base's text. The base is proved only to tell which.
fn blame_fork(workflow: &Workflow, found: &mut [Problem]) {
    let (Some(base), Some(extends)) = (&workflow.parent, workflow.extends) else { return };
    if found.iter().all(|problem| problem.span.file == extends.span.file) {
        return;
    }
    let mut inherited = prove_in(Order::Sweeps, base);
    hidden_read::check(base, &mut inherited);
    for problem in found {
        if !inherited.iter().any(|old| (old.code, old.span) == (problem.code, problem.span)) {
            extends.blame(problem);
        }
    }
}

/// The slower order runs only to find a mistake's shortest path, and may run out of room for that.
fn prove(workflow: &Workflow) -> Vec<Problem> {
    let gave_up = |found: &[Problem]| found.iter().any(|problem| problem.code == Code::Limit);
    let found = prove_in(Order::Sweeps, workflow);
    if gave_up(&found) || !found.iter().any(Problem::is_error) {
        return found;
    }
    let shortest = prove_in(Order::FewestStates, workflow);
    if gave_up(&shortest) { found } else { shortest }
}

fn prove_in(order: Order, workflow: &Workflow) -> Vec<Problem> {
    let (mut analysis, mut found) = (analysis::Analysis::new(workflow, order), Vec::new());
    for table in workflow.tables.values() {
        let rows = logic::row_conditions(table, &mut analysis.logic);
        found.extend(table_gap::check(table, &rows, &mut analysis.logic));
        found.extend(dead_row::check(table, &rows, &mut analysis.logic));
    }
    unhandled_outcome::check(&mut analysis, &mut found);
    unreachable_state::check(&analysis, &mut found);
    no_exit::check(&analysis, &mut found);
    dead_route::check(&analysis, &mut found);
    dead_step::check(workflow, &mut found);
    unbounded_loop::check(&mut analysis, &mut found);
    requirement_broken::check(&mut analysis, &mut found);
    unset_variable::check(&mut analysis, &mut found);
    shell_injection::check(workflow, &mut analysis.logic.bdds, &mut found);
    untrimmed_text::check(workflow, &mut found);
    unused::check(workflow, &mut found);
    limit::check(workflow, &analysis.logic, &mut found);
    found
}

/// Loads the files that a run pinned. They were checked when it started, and a later release with
/// stricter checks must still carry it on.
pub(crate) fn reopen(name: &str, files: &Pinned) -> Result<Checked, Diagnostics> {
    let (checked, diagnostics) = finish(spec::load(name, Files::Pinned(files)));
    checked.ok_or(diagnostics)
}

/// Loads a workflow for its values alone, which need names and types but no proof about its paths.
pub(crate) fn load_unproved(name: &str, files: Files<'_>) -> Result<Arc<Workflow>, Diagnostics> {
    let (loaded, diagnostics) = finish(spec::load(name, files));
    loaded.map(|loaded| loaded.workflow).ok_or(diagnostics)
}

fn finish(Loaded { workflow, problems, sources, .. }: Loaded) -> (Option<Checked>, Diagnostics) {
    let workflow = workflow.filter(|_| !problems.iter().any(Problem::is_error));
    let files = sources.iter().map(|source| (source.name.clone(), source.text.to_string()));
    let checked = workflow.map(|workflow| Checked {
        file: sources.get(workflow.name.span.file).name.clone(),
        files: Arc::new(files.collect()),
        names: sources.iter().map(|source| source.name.clone()).collect(),
        workflow,
    });
    (checked, Diagnostics::new(problems, sources))
}

/// The words under a read of `name`, which may be by way of a `let`.
fn read_label(read: &str, name: &str) -> String {
    if read == name { "read here".to_owned() } else { format!("this reads `{name}`") }
}

impl Deref for Checked {
    type Target = Workflow;

    fn deref(&self) -> &Workflow {
        &self.workflow
    }
}
