//! The scenarios of a fork's bases, and which of them the fork changes.

use std::cell::LazyCell;
use std::path::Path;

use super::catalog::Catalog;
use super::find::{self, Document};
use super::harness::Harness;
use super::load::{self, Scenario};
use super::report::{Inherited, InheritedStatus, Remark};
use crate::language::check::Checked;
use crate::language::diagnostic::Problem;
use crate::language::spec::Files;
use crate::language::syntax::Node;

/// The scenario files beside a fork's bases, from the first base down.
pub(super) fn files(
    fork: &Checked,
    cwd: &Path,
    files: Files<'_>,
    into: &mut Document,
) -> Vec<Node> {
    let bases = std::iter::successors(fork.base(), Checked::base);
    let names: Vec<String> = bases.filter_map(|base| find::file_for(&base.file, cwd)).collect();
    names.iter().rev().filter_map(|name| into.read(name, files)).collect()
}

/// Reports each `changes` line that names no scenario of a base.
pub(super) fn check_changes(bases: &[Node], own: &Node, problems: &mut Vec<Problem>) {
    let scenarios = bases.iter().flat_map(|tree| tree.children_named("scenario"));
    let known: Vec<&str> = scenarios.filter_map(|node| Some(node.arg()?.as_str())).collect();
    for name in own.children_named("changes").filter_map(Node::arg) {
        if !known.contains(&name.as_str()) {
            let kind = "inherited scenario";
            problems.push(Problem::unknown_name(kind, name.as_str(), name.span, &known));
        }
    }
}

/// Plays the bases' scenarios on the fork, whose own scenario file is `own`.
pub(super) fn evaluate(
    harness: &mut Harness<'_>,
    scenarios: &[Scenario<'_>],
    bases: &[Node],
    own: Option<&Node>,
) -> Vec<Inherited> {
    let (Some(base), sources) = (harness.workflow.base(), harness.sources) else {
        return Vec::new();
    };
    let catalog = LazyCell::new(|| Catalog::new(&base));
    let originals = LazyCell::new(|| load::scenarios(bases, None, &catalog, &mut Vec::new()).0);
    let fails_on_base = |scenario: &Scenario<'_>| {
        let original = originals.iter().find(|original| original.span == scenario.span);
        original.is_some_and(|it| !Harness::new(&base, &catalog, sources).evaluate(it).passed)
    };
    let mut judged = Vec::new();
    for scenario in scenarios {
        let mut result = harness.evaluate(scenario);
        let names = |line: &&Node| line.arg().is_some_and(|name| name.as_str() == scenario.name);
        let stated = own.and_then(|own| own.children_named("changes").find(names));
        let earlier = bases.iter().flat_map(|tree| tree.children_named("changes")).find(names);
        let status = match (result.passed, stated) {
            (true, None) => InheritedStatus::Same,
            (true, Some(line)) => {
                let message = "the fork does not change this scenario; remove the line".into();
                result.failures.push(Remark::new(sources, line.span(), message));
                InheritedStatus::Unchanged
            }
            (false, _) if stated.or(earlier).is_some() => InheritedStatus::Meant,
            (false, _) if fails_on_base(scenario) => InheritedStatus::Broken,
            (false, _) => InheritedStatus::Changed,
        };
        let reason = stated.or(earlier).filter(|_| status == InheritedStatus::Meant);
        let reason = reason.and_then(|line| Some(line.prop("reason")?.value.clone()));
        judged.push(Inherited { fork: harness.workflow.file.clone(), status, reason, result });
    }
    judged
}
