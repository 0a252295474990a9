//! Differences in a state's steps, checks and routes.

use super::Findings;
use super::Weight::{self, Other, Stricter, Weaker};
use super::outline::{Part, PartChange, quoted, replacing};
use super::pairing::{Pair, by_key, in_order};
use crate::language::spec::Workflow;

/// The kinds of step that can stop bad work.
pub(super) const SAFEGUARDS: [&str; 8] =
    ["gate", "check", "ask", "agent", "run", "sh", "call", "converge"];
/// Those of them that can do nothing else.
const OBSTACLES: [&str; 3] = ["gate", "check", "ask"];
/// Keys that only tell the person something, or name a result.
const HARMLESS: [&str; 7] = ["message", "about", "into", "session", "timeout", "idle", "parallel"];

pub(super) fn added(state: &Part) -> (Weight, String) {
    let list = |parts: Vec<&Part>, word: fn(&Part) -> String| {
        parts.into_iter().map(word).collect::<Vec<_>>().join(", ")
    };
    let steps = list(state.children_where(|kind| kind != "on"), |step| step.to_string());
    let routes = list(state.children_where(|kind| kind == "on"), |route| {
        format!("{} to {}", quoted(&route.args.join(" ")), target(route))
    });
    let steps = if steps.is_empty() { steps } else { format!(", with {steps}") };
    let routes = if routes.is_empty() { routes } else { format!(". It routes {routes}") };
    let weight = match state {
        _ if unlocks(state) => Weaker,
        _ if state.holds(&OBSTACLES) => Stricter,
        _ => Other,
    };
    (weight, steps + unconfined(state) + &routes)
}

pub(super) fn changed(findings: &mut Findings<'_>, old: &Part, new: &Part) {
    let place = format!("In {},", quoted(new.name()));
    inside(findings, &place, old, new, false);

    let [old, new] = [old, new].map(|state| state.children_where(|kind| kind == "on"));
    let conditional = |route: &&Part| (route.args.clone(), route.key("when").is_some());
    for pair in in_order(&old, &new, conditional) {
        let what = |route: &Part| {
            let when = route.key("when").map(|when| format!(" when {}", quoted(when)));
            let outcomes = quoted(&route.args.join(" "));
            format!(
                "{place} the route on {outcomes}{} to {}",
                when.unwrap_or_default(),
                target(route)
            )
        };
        match pair {
            Pair::Both(old, new) => {
                findings.keys(&what(old), old, new, |findings, change| match change.key {
                    "max" | "per" => weigh_bound(findings, change),
                    _ => Other,
                });
                inside(findings, &place, old, new, false);
            }
            Pair::Removed(route) => findings.note(Other, format!("{} is gone.", what(route))),
            Pair::Added(route) => {
                let most = route.key("max").map(|max| format!(", with max {}", quoted(max)));
                findings
                    .note(Other, format!("{} is new{}.", what(route), most.unwrap_or_default()));
            }
            Pair::Moved(route) => {
                findings.note(Other, format!("{} is tried in another order.", what(route)))
            }
        }
    }
}

fn target(route: &Part) -> String {
    quoted(route.key("goto").unwrap_or_default())
}

/// Compares all children but routes. In a check, every step takes part in the verdict.
fn inside(findings: &mut Findings<'_>, place: &str, old: &Part, new: &Part, in_check: bool) {
    let is_ordered = !matches!(new.kind, "gate" | "ask" | "call");
    let [old, new] = [old, new].map(|part| part.children_where(|kind| kind != "on"));
    let identity = |part: &&Part| match part.kind {
        "run" | "sh" | "ask" | "show" | "wait" | "end" | "files" | "agent" => {
            (part.kind, String::new())
        }
        _ => (part.kind, part.name().to_owned()),
    };
    let pairs =
        if is_ordered { in_order(&old, &new, identity) } else { by_key(&old, &new, identity) };
    for pair in pairs {
        let risky = |part: &Part| if in_check || part.holds(&SAFEGUARDS) { Weaker } else { Other };
        match pair {
            Pair::Both(old, new) => step(findings, place, old, new, in_check),
            Pair::Removed(part) => {
                findings.note(risky(part), format!("{place} {} is gone.", named(part)))
            }
            Pair::Moved(part) => {
                findings.note(risky(part), format!("{place} {} has moved.", named(part)))
            }
            Pair::Added(part) => {
                let weight = match part.kind {
                    _ if unlocks(part) => Weaker,
                    "end" if part.name() == "success" => Weaker,
                    _ if part.holds(&OBSTACLES) => Stricter,
                    _ => Other,
                };
                findings
                    .note(weight, format!("{place} {} is new{}.", named(part), unconfined(part)));
            }
        }
    }
}

/// Keys that allow what `wf` otherwise refuses.
const UNLOCKING: [&str; 3] = ["trust", "default-branch", "unconfined"];

fn unlocks(part: &Part) -> bool {
    UNLOCKING.iter().any(|key| part.holds_key(key))
}

/// What to add of a new part, whose name does not show why it is weaker.
fn unconfined(part: &Part) -> &'static str {
    match part.key("unconfined") {
        _ if !part.holds_key("unconfined") => "",
        Some(_) => ", and runs unconfined",
        None => ", and holds an unconfined step",
    }
}

fn named(part: &Part) -> String {
    match part.kind {
        "check" | "choice" => format!("the {} {}", part.kind, quoted(part.name())),
        "with" => format!("the call's input {}", quoted(part.name())),
        "env" => "a command's environment".into(),
        _ => format!("the step {part}"),
    }
}

fn step(findings: &mut Findings<'_>, place: &str, old: &Part, new: &Part, in_check: bool) {
    let what = format!("{place} {}", named(old));
    let guards = in_check || new.holds(&SAFEGUARDS);
    if old.args != new.args {
        let is_riskier =
            (guards && new.kind != "ask") || (new.kind == "end" && new.name() == "success");
        let words = replacing(&old.args.join(" "), &new.args.join(" "));
        findings.note(
            if is_riskier { Weaker } else { Other },
            format!("{place} a step `{}` has {words}.", new.kind),
        );
    }
    findings.keys(&what, old, new, |findings, change| match change.key {
        "max" | "per" => weigh_bound(findings, change),
        key if UNLOCKING.contains(&key) => {
            if change.new.is_some() {
                Weaker
            } else {
                Stricter
            }
        }
        key if !guards || HARMLESS.contains(&key) => Other,
        "when" if change.new.is_none() => Stricter,
        _ => Weaker,
    });
    inside(findings, place, old, new, in_check || new.kind == "check");
}

/// A bound that allows more rounds is weaker, and so is one that cannot be told.
pub(super) fn weigh_bound(findings: &Findings<'_>, change: &PartChange<'_>) -> Weight {
    let number = |workflow: &Workflow, count: Option<&str>| -> Option<i64> {
        let default = || workflow.inputs.get(count?)?.default.as_ref()?.as_int();
        count?.parse().ok().or_else(default)
    };
    match (number(findings.before, change.old), number(findings.after, change.new)) {
        (Some(old), Some(new)) if new == old => Other,
        (Some(old), Some(new)) if new < old => Stricter,
        _ if change.key == "max" && change.old.is_none() => Stricter,
        _ => Weaker,
    }
}
