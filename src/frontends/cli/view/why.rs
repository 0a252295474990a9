//! The timeline in the terminal, for `wf log --why`.

use console::style;

use super::{describe, indent, plain};
use crate::engine::machine::Event;
use crate::runtime::StepFile;
use crate::runtime::store::{Run, StoreError};
use crate::runtime::timeline::{
    self, Entry, Step, StepStatus, Visit, format_duration, reasons, same_rows,
};
use crate::shared::text::one_line;

/// The whole result is on the step's page in `wf ui`.
const MAX_RESULT_CHARS: usize = 300;

pub(in crate::frontends::cli) fn why(run: &Run, visit: &Visit) -> Result<String, StoreError> {
    let mut lines = Vec::new();
    if let Some((state, time)) = &visit.entered {
        let item = visit.item.as_ref().map(|item| format!(" ({item})")).unwrap_or_default();
        let state = style(plain(&format!("▸ {state}{item}"))).bold();
        let time = style(time.get(..19).unwrap_or_default().replace('T', " ")).dim();
        lines.push(format!("{state}  {time}"));
    }
    for entry in &visit.entries {
        match entry {
            Entry::Step(it) => lines.extend(step(run, it)?),
            Entry::Event(logged) | Entry::Check(logged, _) => lines.extend(event(&logged.event)),
            Entry::SameRows(rows) => lines.push(format!("  • {}", same_rows(rows))),
        }
    }
    Ok(lines.join("\n"))
}

fn event(event: &Event) -> Vec<String> {
    let reasons = reasons(event);
    if reasons.is_empty() {
        return describe(event, true, console::colors_enabled()).into_iter().collect();
    }
    let first = if matches!(event, Event::Route { .. }) { "  →" } else { "  •" };
    let marks = std::iter::once(first).chain(std::iter::repeat("   "));
    let message = match event {
        Event::Stopped { message, .. } if !message.trim().is_empty() => Some(indent(message, 6)),
        _ => None,
    };
    marks.zip(reasons).map(|(mark, sentence)| format!("{mark} {sentence}")).chain(message).collect()
}

fn step(run: &Run, step: &Step) -> Result<Vec<String>, StoreError> {
    let (task, status) = (step.record.task, step.verdict.status);
    let mark = match status {
        StepStatus::Passed => style("✓").green(),
        StepStatus::Done => style("✓"),
        StepStatus::Held => style("!").yellow(),
        StepStatus::Failed => style("✗").red(),
        StepStatus::Neutral => style("•"),
        StepStatus::Unfinished => style("…").yellow(),
    };
    let mut head = format!("{} {}", step.record.title(), step.subject).trim_end().to_owned();
    if let Some(label) = &step.verdict.label {
        head += &format!(": {}", plain(label));
    }
    let mut figures = vec![format!("task {task}")];
    figures.extend(step.record.duration(false).map(format_duration));
    figures.extend(step.record.spent.is_known().then(|| step.record.spent.to_string()));
    let mut lines =
        vec![format!("  {mark} {head} {}", style(format!("({})", figures.join(", "))).dim())];

    let answer =
        if step.record.is_agent() && status == StepStatus::Done { run.reply(task)? } else { None };
    let answer = answer.map(|reply| one_line(&timeline::result(&reply), MAX_RESULT_CHARS));
    lines.extend(answer.filter(|it| !it.is_empty()).map(|it| format!("      result: {it}")));
    if !step.message.trim().is_empty() {
        lines.push(indent(&step.message, 6));
    }
    let files = [
        ("prompt", StepFile::Prompt(None)),
        ("transcript", StepFile::Transcript(None)),
        ("output", StepFile::Output),
        ("undone", StepFile::Undone),
    ];
    for (name, file) in files {
        let path = run.folder().step_path(task, file);
        let line = style(format!("      {name}: {}", path.display())).dim();
        lines.extend(path.exists().then(|| line.to_string()));
    }
    Ok(lines)
}
