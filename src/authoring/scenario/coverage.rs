//! The routes and table rows that no scenario reached.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::find::identity;
use super::report::Remark;
use crate::engine::machine::Branch;
use crate::language::check::Checked;
use crate::language::diagnostic::Span;
use crate::language::spec::{self, Files};

/// By file, so that a callee's own scenarios count for its callers too.
#[derive(Default)]
pub(super) struct Coverage(IndexMap<(PathBuf, bool, String, usize), (Remark, bool)>);

impl Coverage {
    pub fn add(&mut self, workflow: &Checked, reached: &BTreeSet<Branch>, cwd: &Path) {
        // Loading the same files again numbers them in the same way.
        let sources = spec::load(&workflow.file, Files::Pinned(&workflow.files)).sources;
        for workflow in workflow.with_callees() {
            let file = identity(&sources.get(workflow.name.span.file).name, cwd);
            let mut note = |branch: Branch, shared: Option<Span>, span, message| {
                // A file's number differs between a callee's own scenarios and its caller's.
                let home = shared.map(|line| identity(&sources.get(line.file).name, cwd));
                let owner = home.map_or(branch.owner.clone(), |home| home.display().to_string());
                let key = (file.clone(), branch.is_row, owner, branch.index);
                let missed = || (Remark::new(&sources, span, message), false);
                self.0.entry(key).or_insert_with(missed).1 |= reached.contains(&branch);
            };
            for (name, table) in &workflow.tables {
                for (index, row) in table.rows.iter().enumerate() {
                    let message = format!("row {} of `{name}`", index + 1);
                    note(Branch::row(workflow, table, index), None, row.span, message);
                }
            }
            for (name, state) in &workflow.states {
                for (index, route) in state.routes.iter().enumerate() {
                    let outcomes: Vec<&str> = route.outcomes.iter().map(|it| &*it.value).collect();
                    let (outcomes, to) = (outcomes.join("|"), &route.goto.value);
                    let message = format!("the route from `{name}` on `{outcomes}` to `{to}`");
                    note(Branch::route(workflow, state, index), route.shared, route.span, message);
                }
            }
        }
    }

    /// How many of the rows, or of the routes, were reached, and how many there are.
    pub fn count(&self, rows: bool) -> (usize, usize) {
        let all = || self.0.iter().filter(|((_, is_row, ..), _)| *is_row == rows);
        (all().filter(|(_, (_, reached))| *reached).count(), all().count())
    }

    pub fn missed(&self) -> Vec<&Remark> {
        self.0.values().filter(|(_, reached)| !reached).map(|(remark, _)| remark).collect()
    }
}
