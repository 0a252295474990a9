//! Events in words, for the live view and for `wf log`.

use console::Style;

use super::{indent, plain};
use crate::engine::machine::Event;
use crate::engine::spending::Tally;
use crate::language::spec::{DONE, Fault};
use crate::runtime::timeline::{brief_change, title};
use crate::shared::text::one_line;

/// How many of a message's lines the live view shows. The log has them all.
const MAX_LIVE_LINES: usize = 12;

/// The lines for an event. With `in_full`, nothing is left out or cut short.
pub(in crate::frontends::cli) fn describe(
    event: &Event,
    in_full: bool,
    colour: bool,
) -> Option<String> {
    let paint = |with: Style, text: &str| with.force_styling(colour).apply_to(text).to_string();
    let mark = |good: bool| {
        if good { paint(Style::new().green(), "✓") } else { paint(Style::new().red(), "✗") }
    };
    let dim = |text: &str| paint(Style::new().dim(), text);
    let detail = |message: &str| match message.trim() {
        "" => String::new(),
        _ => format!("\n{}", indent(&excerpt(message, in_full), 6)),
    };
    Some(match event {
        Event::State { workflow, state, called: true } => {
            dim(&plain(&format!("  ▹ {workflow}: {state}")))
        }
        Event::State { state, .. } => paint(Style::new().bold(), &format!("▸ {}", plain(state))),
        Event::Item { name, state } => {
            let state = state.as_ref().map(|state| format!(", in {state}")).unwrap_or_default();
            paint(Style::new().bold().magenta(), &plain(&format!("■ {name}{state}")))
        }
        Event::Started { task, step, item, .. } if in_full => {
            dim(&format!("  {} started (task {task})", title(step, item.as_deref())))
        }
        Event::Retry { step, item, reason, .. } => {
            format!("  ↻ {} is tried again{}", title(step, item.as_deref()), detail(reason))
        }
        Event::Ended { step, item, outcome, message, .. } => {
            let title = title(step, item.as_deref());
            let is_fault = Fault::named(outcome).is_some();
            match step.as_str() {
                // Their checks, counts and items have spoken for them.
                "gate" | "converge" | "each" | "queue" if !is_fault || !in_full => return None,
                "ask" => format!("  {} answered {}{}", mark(true), plain(outcome), detail(message)),
                _ if outcome == DONE && in_full => {
                    format!("  {} {title}{}", mark(true), detail(message))
                }
                _ if outcome == DONE && step.starts_with("agent/") => {
                    format!("  {} {title}", mark(true))
                }
                _ if outcome == DONE => return None,
                _ if outcome == "merged" && step.starts_with("pr/") => {
                    format!("  {} {title}: merged", mark(true))
                }
                // A forge need not offer it.
                "pr/auto-merge" if !is_fault => {
                    format!("  • {title}: {}{}", plain(outcome), detail(message))
                }
                // A callee's own outcome may be good or bad, and its steps have said what happened.
                _ if step.starts_with("call/") && !is_fault && outcome != "fail" => {
                    let detail = if in_full { detail(message) } else { String::new() };
                    format!("  • {title}: {}{detail}", plain(outcome))
                }
                _ => format!("  {} {title}: {}{}", mark(false), plain(outcome), detail(message)),
            }
        }
        Event::Check { name, passed, why } => {
            format!("  {} {}{}", mark(*passed), plain(name), detail(why))
        }
        Event::Converge { measure, previous, count, max, outcome } => {
            let before = previous.map(|previous| format!(", from {previous}")).unwrap_or_default();
            format!("  • {outcome}: {measure} left{before} (round {count} of {max})")
        }
        Event::Route { outcome, to, when, count, .. }
            if in_full || count.is_some() && outcome != DONE =>
        {
            let when = when.as_ref().filter(|_| in_full);
            let when = when.map(|it| format!(" when {}", one_line(it, 200))).unwrap_or_default();
            let count =
                count.map(|(count, max)| format!(" ({count} of {max})")).unwrap_or_default();
            dim(&plain(&format!("  on {outcome}{when} → {to}{count}")))
        }
        Event::CallEnded { step, item, usage, .. } => dim(&format!(
            "  {} spent: {}",
            title(step, item.as_deref()),
            Tally::of_call(Some((*usage)?))
        )),
        Event::Brief { by, field, text, append } => {
            let change = brief_change(by.as_deref(), field, text, *append);
            format!("  {}{}", dim(&plain(&change)), detail(text))
        }
        Event::Late { task } => format!("  a late result for task {task} was ignored"),
        Event::Note { message } => paint(Style::new().cyan(), &plain(message)),
        Event::Started { .. } | Event::Route { .. } | Event::Row(_) | Event::Stopped { .. } => {
            return None;
        }
    })
}

fn excerpt(message: &str, in_full: bool) -> String {
    let lines: Vec<&str> = message.trim_end().lines().collect();
    if in_full || lines.len() <= MAX_LIVE_LINES {
        return message.to_owned();
    }
    let (head, tail) = (&lines[..3], &lines[lines.len() - (MAX_LIVE_LINES - 4)..]);
    format!("{}\n…\n{}", head.join("\n"), tail.join("\n"))
}
