//! What `wf test` found.

use std::fmt;

use serde::Serialize;
use serde_json::json;

use super::coverage::Coverage;
use crate::language::diagnostic::{Diagnostics, Sources, Span};

/// A longer path is shown by its end.
const MAX_STATES_SHOWN: usize = 80;

#[derive(Default)]
pub(crate) struct Report {
    pub(super) results: Vec<ScenarioResult>,
    /// The scenarios of bases, as they go on their forks.
    pub(super) inherited: Vec<Inherited>,
    /// Shared results that no scenario of their file used.
    pub(super) unused: Vec<Remark>,
    pub(super) coverage: Coverage,
    /// Of the scenario files, and of workflows that cannot run.
    pub diagnostics: Vec<Diagnostics>,
}

#[derive(Serialize)]
pub(super) struct ScenarioResult {
    pub name: String,
    pub file: String,
    pub line: usize,
    pub passed: bool,
    pub failures: Vec<Remark>,
    pub path: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Inherited {
    pub fork: String,
    #[serde(rename = "standing")]
    pub status: InheritedStatus,
    pub reason: Option<String>,
    #[serde(flatten)]
    pub result: ScenarioResult,
}

#[derive(Serialize, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub(super) enum InheritedStatus {
    Same,
    /// Changed, as a `changes` line says.
    Meant,
    Changed,
    /// Not changed, although a `changes` line says so.
    Unchanged,
    /// It fails on the base too.
    Broken,
}

impl Inherited {
    pub fn passed(&self) -> bool {
        matches!(self.status, InheritedStatus::Same | InheritedStatus::Meant)
    }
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
        self.results.is_empty() && self.inherited.is_empty()
    }

    pub fn passed(&self) -> bool {
        self.unused.is_empty()
            && self.results.iter().all(|result| result.passed)
            && self.inherited.iter().all(Inherited::passed)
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
            "scenarios": self.results,
            "inherited": self.inherited,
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

impl ScenarioResult {
    fn write_failure(&self, f: &mut fmt::Formatter<'_>, word: &str) -> fmt::Result {
        writeln!(f, "{word:7} {} ({}:{})", self.name, self.file, self.line)?;
        self.failures.iter().try_for_each(|failure| writeln!(f, "{failure}"))?;
        let (cut, shown) = self.path.split_at(self.path.len().saturating_sub(MAX_STATES_SHOWN));
        writeln!(f, "  path: {}{}\n", if cut.is_empty() { "" } else { "… " }, shown.join(" → "))
    }
}

/// What one fork makes of its bases' scenarios. Those that go as before are only counted.
fn write_inherited(f: &mut fmt::Formatter<'_>, all: &[Inherited]) -> fmt::Result {
    writeln!(f, "\nInherited by {}:", all[0].fork)?;
    for Inherited { status, reason, result, .. } in all {
        match status {
            InheritedStatus::Same => {}
            InheritedStatus::Meant => {
                writeln!(f, "meant   {}: {}", result.name, reason.as_deref().unwrap_or_default())?;
            }
            InheritedStatus::Changed => result.write_failure(f, "CHANGED")?,
            InheritedStatus::Unchanged => result.write_failure(f, "FAILED")?,
            InheritedStatus::Broken => result.write_failure(f, "FAILED ON THE BASE TOO:")?,
        }
    }
    let count = |status| all.iter().filter(|it| it.status == status).count();
    let (same, total) = (all.iter().filter(|it| it.result.passed).count(), all.len());
    let (meant, changed) = (count(InheritedStatus::Meant), count(InheritedStatus::Changed));
    writeln!(
        f,
        "{same} of {total} inherited scenarios go as before; changed as stated: {meant}; changed without a word: {changed}"
    )?;
    if changed > 0 {
        let advice = "write `changes NAME reason=…` in the scenario file beside the fork";
        writeln!(f, "If a change is meant, {advice}.")?;
    }
    Ok(())
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for result in &self.results {
            if result.passed {
                writeln!(f, "ok      {}", result.name)?;
            } else {
                result.write_failure(f, "FAILED")?;
            }
        }
        self.unused.iter().try_for_each(|unused| writeln!(f, "FAILED\n{unused}"))?;
        let mut forks = self.inherited.chunk_by(|a, b| a.fork == b.fork);
        forks.try_for_each(|fork| write_inherited(f, fork))?;
        if !self.is_covered() {
            writeln!(f, "\nNot reached:")?;
        }
        for Remark { file, line, message, .. } in self.coverage.missed() {
            writeln!(f, "  {file}:{line}: {message}")?;
        }
        let kept = self.inherited.iter().filter(|it| it.status != InheritedStatus::Meant);
        let total = self.results.len() + kept.clone().count();
        let passed = self.results.iter().filter(|result| result.passed).count()
            + kept.filter(|it| it.passed()).count();
        write!(f, "\n{passed} of {total} scenarios passed")?;
        let ((taken, routes), (used, rows)) =
            (self.coverage.count(false), self.coverage.count(true));
        if routes + rows > 0 {
            write!(f, ", and reached {taken} of {routes} routes and {used} of {rows} table rows")?;
        }
        Ok(())
    }
}
