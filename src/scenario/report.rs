//! What `wf test` found.

use std::fmt;

use serde::Serialize;
use serde_json::json;

use super::coverage::Coverage;
use crate::diagnostic::{Diagnostics, Sources, Span};

/// A longer path is shown by its end.
const MOST_STATES_SHOWN: usize = 80;

#[derive(Default)]
pub(crate) struct Report {
    pub(super) verdicts: Vec<Verdict>,
    /// Shared results that no scenario of their file used.
    pub(super) unused: Vec<Remark>,
    pub(super) coverage: Coverage,
    /// Of the scenario files, and of workflows that cannot run.
    pub diagnostics: Vec<Diagnostics>,
}

#[derive(Serialize)]
pub(super) struct Verdict {
    pub name: String,
    pub file: String,
    pub line: usize,
    pub passed: bool,
    pub failures: Vec<Remark>,
    pub path: Vec<String>,
}

/// Something that is said of one line.
#[derive(Serialize)]
pub(super) struct Remark {
    pub file: String,
    pub line: usize,
    column: usize,
    message: String,
    #[serde(skip)]
    quoted: String,
}

impl Remark {
    pub fn new(sources: &Sources, span: Span, message: String) -> Self {
        let source = sources.get(span.file);
        let (line, column) = source.position(span.start);
        let quoted = source.text.lines().nth(line - 1).unwrap_or_default().trim();
        Self { file: source.name.clone(), line, column, message, quoted: format!("{quoted:.200}") }
    }
}

impl Report {
    pub fn is_empty(&self) -> bool {
        self.verdicts.is_empty()
    }

    pub fn passed(&self) -> bool {
        self.unused.is_empty() && self.verdicts.iter().all(|verdict| verdict.passed)
    }

    pub fn is_covered(&self) -> bool {
        self.coverage.missed().is_empty()
    }

    pub fn to_json(&self) -> serde_json::Value {
        let count = |rows| {
            let (reached, total) = self.coverage.count(rows);
            json!({ "reached": reached, "total": total })
        };
        json!({
            "scenarios": self.verdicts,
            "unused": self.unused,
            "coverage": { "routes": count(false), "rows": count(true), "missed": self.coverage.missed() },
            "diagnostics": self.diagnostics.iter().flat_map(Diagnostics::iter).collect::<Vec<_>>(),
        })
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, column, message, quoted } = self;
        write!(f, "  {file}:{line}:{column}\n    | {quoted}\n{}", textwrap::indent(message, "    "))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for verdict in &self.verdicts {
            if verdict.passed {
                writeln!(f, "ok      {}", verdict.name)?;
                continue;
            }
            writeln!(f, "FAILED  {} ({}:{})", verdict.name, verdict.file, verdict.line)?;
            verdict.failures.iter().try_for_each(|failure| writeln!(f, "{failure}"))?;
            let (cut, shown) =
                verdict.path.split_at(verdict.path.len().saturating_sub(MOST_STATES_SHOWN));
            writeln!(
                f,
                "  path: {}{}\n",
                if cut.is_empty() { "" } else { "… " },
                shown.join(" → ")
            )?;
        }
        self.unused.iter().try_for_each(|unused| writeln!(f, "FAILED\n{unused}"))?;
        if !self.is_covered() {
            writeln!(f, "\nNot reached:")?;
        }
        for Remark { file, line, message, .. } in self.coverage.missed() {
            writeln!(f, "  {file}:{line}: {message}")?;
        }
        let passed = self.verdicts.iter().filter(|verdict| verdict.passed).count();
        let (routes, rows) = (self.coverage.count(false), self.coverage.count(true));
        if routes.1 + rows.1 == 0 {
            return write!(f, "\n{passed} of {} scenarios passed", self.verdicts.len());
        }
        write!(
            f,
            "\n{passed} of {} scenarios passed, and reached {} of {} routes and {} of {} table rows",
            self.verdicts.len(),
            routes.0,
            routes.1,
            rows.0,
            rows.1
        )
    }
}
