//! Differences in a state's steps, checks and routes.

use super::Comparison;
use super::Strictness::{self, Other, Stricter, Weaker};
use super::outline::{KeyChange, Outline, describe_replacement, quoted};
use super::pairing::{Pair, by_key, in_order};
use super::repeats::Source;
use crate::language::spec::Workflow;

/// The kinds of step that can stop bad work.
pub(super) const SAFEGUARDS: [&str; 8] =
    ["gate", "check", "ask", "agent", "run", "sh", "call", "converge"];
/// Those of them that can do nothing else.
const PURE_SAFEGUARDS: [&str; 3] = ["gate", "check", "ask"];
/// Keys that only tell the person something, or name a result.
const HARMLESS_KEYS: [&str; 7] =
    ["message", "about", "into", "session", "timeout", "idle", "parallel"];

pub(super) fn added(state: &Outline) -> (Strictness, String) {
    let list = |parts: Vec<&Outline>, word: fn(&Outline) -> String| {
        parts.into_iter().map(word).collect::<Vec<_>>().join(", ")
    };
    let steps =
        list(state.children_where(|kind| kind != "on"), |step| format!("{step}{}", step.purpose()));
    let routes = list(state.children_where(|kind| kind == "on"), |route| {
        format!("{}{} to {}", quoted(&route.args.join(" ")), route.purpose(), target(route))
    });
    let steps = if steps.is_empty() { steps } else { format!(", with {steps}") };
    let routes = if routes.is_empty() { routes } else { format!(". It routes {routes}") };
    let weight = match state {
        _ if unlocks(state) => Weaker,
        _ if state.contains_kind(&PURE_SAFEGUARDS) => Stricter,
        _ => Other,
    };
    (weight, steps + unconfined(state) + &routes)
}

pub(super) fn changed(diff: &mut Comparison<'_>, old: &Outline, new: &Outline) {
    compare_children(diff, old, new, false);

    let [old_routes, new_routes] =
        [old, new].map(|state| state.children_where(|kind| kind == "on"));
    let conditional = |route: &&Outline| (route.args.clone(), route.key("when").is_some());
    for pair in in_order(&old_routes, &new_routes, conditional) {
        let what = |route: &Outline| {
            let when = route.key("when").map(|when| format!(" when {}", quoted(when)));
            let outcomes = quoted(&route.args.join(" "));
            let (when, target) = (when.unwrap_or_default(), target(route));
            format!("the route on {outcomes}{when} to {target}")
        };
        let source = source(&pair);
        let (weight, words) = match pair {
            Pair::Both(old, new) => {
                keys(diff, &what(old), old, new, |diff, change| match change.key {
                    "max" | "per" => weigh_bound(diff, change),
                    _ => Other,
                });
                compare_children(diff, old, new, false);
                continue;
            }
            Pair::Removed(route) => (Other, format!("{} is gone", what(route))),
            Pair::Added(route) => {
                let most = route.key("max").map(|max| format!(", with max {}", quoted(max)));
                let weight = weigh_new_route(diff, route, &old_routes, &new_routes);
                (weight, format!("{} is new{}", what(route), most.unwrap_or_default()))
            }
            Pair::Moved(route) => (Other, format!("{} is tried in another order", what(route))),
        };
        diff.note_in(weight, source, words);
    }
}

/// It may add to a bounded route that leads the same way, or take its place with a higher bound.
fn weigh_new_route(
    diff: &Comparison<'_>,
    route: &Outline,
    old: &[&Outline],
    new: &[&Outline],
) -> Strictness {
    let is_rival = |other: &&&Outline| {
        other.key("max").is_some()
            && other.key("goto") == route.key("goto")
            && other.args.iter().any(|outcome| route.args.contains(outcome))
    };
    match old.iter().find(is_rival) {
        Some(rival) if new.contains(rival) || rival.key("per") != route.key("per") => Weaker,
        Some(rival) => weigh_bound(
            diff,
            &KeyChange { key: "max", old: rival.key("max"), new: route.key("max") },
        ),
        None => Other,
    }
}

fn source(pair: &Pair<'_, &Outline>) -> Source {
    match pair {
        Pair::Both(old, new) => Source::new(Some(old), Some(new), ""),
        Pair::Removed(old) => Source::new(Some(old), None, ""),
        Pair::Added(new) => Source::new(None, Some(new), ""),
        Pair::Moved(new) => Source::new(None, Some(new), "its place"),
    }
}

/// Notes each key that differs. `what` names the line.
fn keys(
    diff: &mut Comparison<'_>,
    what: &str,
    old: &Outline,
    new: &Outline,
    weigh: impl Fn(&Comparison<'_>, &KeyChange<'_>) -> Strictness,
) {
    for change in old.changes_to(new) {
        let source = Source::new(Some(old), Some(new), change.key);
        diff.note_in(weigh(diff, &change), source, format!("{what} {change}"));
    }
}

fn target(route: &Outline) -> String {
    quoted(route.key("goto").unwrap_or_default())
}

/// Compares all children but routes. In a check, every step takes part in the verdict.
pub(super) fn compare_children(
    diff: &mut Comparison<'_>,
    old: &Outline,
    new: &Outline,
    in_check: bool,
) {
    let is_ordered = !matches!(new.kind, "gate" | "ask" | "call");
    let [old, new] = [old, new].map(|part| part.children_where(|kind| kind != "on"));
    let identity = |part: &&Outline| match part.kind {
        "run" | "sh" | "ask" | "show" | "wait" | "end" | "files" | "agent" => {
            (part.kind, String::new())
        }
        _ => (part.kind, part.name().to_owned()),
    };
    let pairs =
        if is_ordered { in_order(&old, &new, identity) } else { by_key(&old, &new, identity) };
    for pair in pairs {
        let risky = |part: &Outline| {
            if in_check || part.contains_kind(&SAFEGUARDS) { Weaker } else { Other }
        };
        let source = source(&pair);
        let (weight, words) = match pair {
            Pair::Both(old, new) => {
                step(diff, old, new, in_check);
                continue;
            }
            Pair::Removed(part) => (risky(part), format!("{} is gone", describe(part))),
            Pair::Moved(part) => (risky(part), format!("{} has moved", describe(part))),
            Pair::Added(part) => {
                let weight = match part.kind {
                    _ if unlocks(part) => Weaker,
                    "end" if part.name() == "success" => Weaker,
                    _ if part.contains_kind(&PURE_SAFEGUARDS) => Stricter,
                    _ => Other,
                };
                (weight, format!("{}{} is new{}", describe(part), part.purpose(), unconfined(part)))
            }
        };
        diff.note_in(weight, source, words);
    }
}

/// Keys that allow what `wf` otherwise refuses.
const UNLOCKING_KEYS: [&str; 3] = ["trust", "default-branch", "unconfined"];

fn unlocks(part: &Outline) -> bool {
    UNLOCKING_KEYS.iter().any(|key| part.contains_key(key))
}

/// What to add of a new part, whose name does not show why it is weaker.
fn unconfined(part: &Outline) -> &'static str {
    match part.key("unconfined") {
        _ if !part.contains_key("unconfined") => "",
        Some(_) => ", and runs unconfined",
        None => ", and holds an unconfined step",
    }
}

fn describe(part: &Outline) -> String {
    match part.kind {
        "check" | "choice" => format!("the {} {}", part.kind, quoted(part.name())),
        "with" => format!("the call's input {}", quoted(part.name())),
        "env" => "a command's environment".into(),
        _ => format!("the step {part}"),
    }
}

fn step(diff: &mut Comparison<'_>, old: &Outline, new: &Outline, in_check: bool) {
    let guards = in_check || new.contains_kind(&SAFEGUARDS);
    if old.args != new.args {
        let is_riskier =
            (guards && new.kind != "ask") || (new.kind == "end" && new.name() == "success");
        let words = describe_replacement(&old.args.join(" "), &new.args.join(" "));
        let weight = if is_riskier { Weaker } else { Other };
        let source = Source::new(Some(old), Some(new), "");
        diff.note_in(weight, source, format!("a step `{}` has {words}", new.kind));
    }
    keys(diff, &describe(old), old, new, |diff, change| match change.key {
        "max" | "per" => weigh_bound(diff, change),
        key if UNLOCKING_KEYS.contains(&key) && change.new.is_some() => Weaker,
        key if UNLOCKING_KEYS.contains(&key) => Stricter,
        // The agents would no longer learn what the person has decided.
        "record" if change.new.is_none() => Weaker,
        key if !guards || HARMLESS_KEYS.contains(&key) => Other,
        "when" if change.new.is_none() => Stricter,
        _ => Weaker,
    });
    compare_children(diff, old, new, in_check || new.kind == "check");
}

/// A bound that allows more rounds is weaker, and so is one that cannot be told.
pub(super) fn weigh_bound(diff: &Comparison<'_>, change: &KeyChange<'_>) -> Strictness {
    let number = |workflow: &Workflow, count: Option<&str>| -> Option<i64> {
        let default = || workflow.inputs.get(count?)?.default.as_ref()?.as_int();
        count?.parse().ok().or_else(default)
    };
    match (number(diff.before, change.old), number(diff.after, change.new)) {
        (Some(old), Some(new)) if new == old => Other,
        (Some(old), Some(new)) if new < old => Stricter,
        _ if change.key == "max" && change.old.is_none() => Stricter,
        _ => Weaker,
    }
}
