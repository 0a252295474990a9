//! Differences in the header, values, types, roles, tables and requirements.

use super::Strictness::{Other, Stricter, Weaker};
use super::outline::{Outline, quoted};
use super::pairing::{Pair, by_key, in_order};
use super::{Comparison, bypass, groups, prompts, states};
use crate::language::spec::{Count, StepKind, Workflow};

pub(super) fn compare(diff: &mut Comparison<'_>) {
    let [old, new] = [diff.before, diff.after].map(groups::outline);
    let key = |part: &Outline| {
        (part.kind, if part.kind == "workflow" { String::new() } else { part.name().into() })
    };
    for pair in by_key(&old.children, &new.children, key) {
        let (Pair::Both(_, part) | Pair::Removed(part) | Pair::Added(part) | Pair::Moved(part)) =
            pair;
        diff.enter(part.kind, part.name());
        let noun = if part.kind == "require" { "requirement" } else { part.kind };
        let what = format!("The {noun} {}", quoted(part.name()));
        match pair {
            Pair::Both(old, new) => changed(diff, &what, old, new),
            Pair::Removed(part) => removed(diff, &what, part),
            Pair::Added(part) | Pair::Moved(part) => added(diff, &what, part),
        }
    }
    bypass::compare(diff);
}

fn removed(diff: &mut Comparison<'_>, what: &str, part: &Outline) {
    let waiver = diff.after.waivers.iter().find(|waiver| waiver.name.value == part.name());
    match waiver.filter(|_| part.kind == "require") {
        Some(waiver) => diff.note(Weaker, format!("{what} is waived: {}.", quoted(&waiver.reason))),
        None => {
            let is_safeguard = part.kind == "require" || part.contains_kind(&states::SAFEGUARDS);
            diff.note(if is_safeguard { Weaker } else { Other }, format!("{what} is gone."));
        }
    }
    if part.kind == "group" {
        groups::keep(diff, Some(part), None);
    }
}

fn added(diff: &mut Comparison<'_>, what: &str, part: &Outline) {
    let (weight, more) = match part.kind {
        "require" => (Stricter, format!(": {}", part.cells())),
        "role" => match entries(part, "writes") {
            globs if globs.is_empty() => (Other, ", and is read-only".into()),
            globs => (Weaker, format!(", and may write {}", quoted(&globs.join(" ")))),
        },
        "state" => states::added(part),
        "group" if !part.keys.is_empty() => (Other, format!(": {}", part.cells())),
        _ => (Other, String::new()),
    };
    diff.note(weight, format!("{what} is new{more}."));
    if part.kind == "group" {
        groups::keep(diff, None, Some(part));
    }
}

fn changed(diff: &mut Comparison<'_>, what: &str, old: &Outline, new: &Outline) {
    let name = new.name();
    let [old_value, new_value] =
        [diff.before, diff.after].map(|it| it.vars.get(name)?.default.as_ref());
    for change in old.changes_to(new) {
        let weight = match (new.kind, change.key) {
            // In a group, no default means the empty one.
            ("var", "default") if old_value == new_value => continue,
            // A group's `start` and `within` say when its counts and variables start afresh.
            ("require" | "group", _) | ("workflow", "start") | ("role", "remembers") => Weaker,
            ("input", "default") if bounds_a_loop(diff.after, name) => {
                states::weigh_bound(diff, &change)
            }
            ("input" | "var" | "let", "default" | "value") if feeds_safeguard(diff.after, name) => {
                Weaker
            }
            _ => Other,
        };
        diff.note(weight, format!("{what} {change}."));
    }
    match new.kind {
        "enum" => enumeration(diff, what, old, new),
        "type" => prompts::schema(diff, what, name),
        "table" => table(diff, what, old, new),
        "role" => {
            scope(diff, what, old, new);
            prompts::role(diff, what, name);
        }
        "group" => groups::keep(diff, Some(old), Some(new)),
        "var" => groups::membership(diff, new),
        "state" => {
            groups::membership(diff, new);
            states::changed(diff, old, new);
            prompts::state(diff, name);
        }
        _ => {}
    }
}

fn bounds_a_loop(workflow: &Workflow, input: &str) -> bool {
    let routes = workflow.states.values().flat_map(|state| &state.routes);
    let converges = workflow.steps().filter_map(|step| match &step.kind {
        StepKind::Converge(converge) => Some(&converge.bound),
        _ => None,
    });
    let mut bounds = routes.filter_map(|route| route.bound.as_ref()).chain(converges);
    bounds.any(|bound| matches!(&bound.max, Count::Input(name) if name.value == input))
}

/// Whether a requirement, a check, a `converge` or a write scope reads the value.
fn feeds_safeguard(workflow: &Workflow, value: &str) -> bool {
    let checks = workflow.steps().flat_map(|step| match &step.kind {
        StepKind::Gate(checks) => checks.as_slice(),
        _ => &[],
    });
    let conditions = checks.flat_map(|check| check.that.iter().chain(&check.when));
    let measures = workflow.steps().flat_map(|step| match &step.kind {
        StepKind::Converge(it) => Vec::from_iter(it.baseline.iter().chain([&it.measure])),
        _ => Vec::new(),
    });
    let exemptions = workflow.requirements.iter().flat_map(|requirement| &requirement.when);
    let scopes = workflow.roles.values().flat_map(|role| role.writes.reads());
    let mut reads =
        conditions.chain(measures).chain(exemptions).flat_map(|expr| expr.reads()).chain(scopes);
    reads.any(|read| workflow.reads_through(&read.value, value))
}

fn enumeration(diff: &mut Comparison<'_>, what: &str, old: &Outline, new: &Outline) {
    for pair in by_key(&old.args, &new.args, String::clone) {
        // Such an enum says who takes part.
        match pair {
            Pair::Removed(value) => {
                let weight = if diff.before.roles.contains_key(value) { Weaker } else { Other };
                diff.note(weight, format!("{what} loses {}.", quoted(value)));
            }
            Pair::Added(value) => diff.note(Other, format!("{what} gains {}.", quoted(value))),
            _ => {}
        }
    }
}

fn table(diff: &mut Comparison<'_>, what: &str, old: &Outline, new: &Outline) {
    let [old_columns, new_columns] = [old, new].map(|it| it.children_where(|kind| kind != "row"));
    if old_columns != new_columns {
        let typed =
            |it: &&Outline| format!("{}: {}", it.name(), it.key("type").unwrap_or_default());
        let names = quoted(&Vec::from_iter(new_columns.iter().map(typed)).join(", "));
        diff.note(Other, format!("{what} now has the columns {names}."));
    }
    let givens = |row: &&Outline| -> Vec<Option<String>> {
        let givens = new_columns.iter().filter(|column| column.kind == "given");
        givens.map(|column| row.key(column.name()).map(str::to_owned)).collect()
    };
    let [old_rows, new_rows] = [old, new].map(|it| it.children_where(|kind| kind == "row"));
    let place =
        |row: &Outline| new_rows.iter().position(|it| std::ptr::eq(*it, row)).unwrap_or(0) + 1;
    for pair in in_order(&old_rows, &new_rows, givens) {
        let text = match pair {
            Pair::Both(old, new) => format!("has {} in place of {}", new.cells(), old.cells()),
            Pair::Removed(row) => format!("loses the row {}", row.cells()),
            Pair::Added(row) => format!("gains {} as row {}", row.cells(), place(row)),
            Pair::Moved(row) => format!("now has {} as row {}", row.cells(), place(row)),
        };
        diff.note(Other, format!("{what} {text}."));
    }
}

/// The patterns or names of a role's children of one kind.
fn entries(role: &Outline, kind: &str) -> Vec<String> {
    let mut entries = Vec::new();
    for list in role.children_where(|own| own == kind) {
        entries.extend_from_slice(&list.args);
        entries.extend(list.key("from").map(|from| format!("from={from}")));
    }
    entries
}

fn scope(diff: &mut Comparison<'_>, what: &str, old: &Outline, new: &Outline) {
    for (kind, verb) in [("writes", "write"), ("hides", "read"), ("hides-files", "see")] {
        let (old, new) = (entries(old, kind), entries(new, kind));
        for pair in in_order(&old, &new, String::clone) {
            let (entry, is_added) = match pair {
                Pair::Added(entry) => (entry, true),
                Pair::Removed(entry) => (entry, false),
                // The last pattern that matches decides, so order counts once one of them excludes.
                Pair::Moved(entry) if new.iter().any(|entry| entry.starts_with('!')) => {
                    let text = format!("{what} has {} elsewhere in its {kind}.", quoted(entry));
                    diff.note(Weaker, text);
                    continue;
                }
                _ => continue,
            };
            let grants = (kind == "writes") != entry.starts_with('!');
            let (weight, may) =
                if grants == is_added { (Weaker, "now") } else { (Stricter, "no longer") };
            let entry = quoted(entry.trim_start_matches('!'));
            diff.note(weight, format!("{what} may {may} {verb} {entry}."));
        }
    }
}
