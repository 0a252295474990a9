//! What is proved about a workflow before it may run.

pub(crate) mod explain;
mod hidden_read;

use std::ops::Deref;
use std::sync::Arc;

use crate::diagnostic::{Diagnostics, Problem};
use crate::spec::{self, Files, Loaded, Pinned, Workflow};

/// A workflow that has passed every check. Only this can run.
#[derive(Debug, Clone)]
pub(crate) struct Checked {
    workflow: Arc<Workflow>,
    /// The name of the workflow's own file among `files`.
    pub file: String,
    pub files: Arc<Pinned>,
}

/// Loads and checks a workflow. There is one to run unless the diagnostics hold an error.
pub(crate) fn check(name: &str, files: Files<'_>) -> (Option<Checked>, Diagnostics) {
    let mut loaded = spec::load(name, files);
    for workflow in loaded.workflow.iter().flat_map(|workflow| workflow.with_callees()) {
        hidden_read::check(workflow, &mut loaded.problems);
    }
    finish(loaded)
}

/// Loads the files that a run pinned. They were checked when it started, and a later release with
/// stricter checks must still carry it on.
pub(crate) fn reopen(name: &str, files: &Pinned) -> Result<Checked, Diagnostics> {
    let (checked, diagnostics) = finish(spec::load(name, Files::Pinned(files)));
    checked.ok_or(diagnostics)
}

fn finish(Loaded { workflow, problems, sources }: Loaded) -> (Option<Checked>, Diagnostics) {
    let checked =
        workflow.filter(|_| !problems.iter().any(Problem::is_error)).map(|workflow| Checked {
            file: sources.get(workflow.name.span.file).name.clone(),
            files: Arc::new(
                sources
                    .iter()
                    .map(|source| (source.name.clone(), source.text.to_string()))
                    .collect(),
            ),
            workflow,
        });
    (checked, Diagnostics::new(problems, sources))
}

impl Deref for Checked {
    type Target = Workflow;

    fn deref(&self) -> &Workflow {
        &self.workflow
    }
}
