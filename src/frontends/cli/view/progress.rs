//! A run as it goes: a line that moves for each working step in a terminal, and plain lines elsewhere.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressState, ProgressStyle};

use super::keyboard::ControlEchoOff;
use super::{colour_on_stderr, describe, plain, print_json, say, width};
use crate::engine::machine::{Event, TaskId};
use crate::language::diagnostic::Diagnostics;
use crate::language::spec::DONE;
use crate::runtime::background::{self, Accepted};
use crate::runtime::store::Status;
use crate::runtime::timeline::title;
use crate::runtime::{Progress, RunFolder};

/// Without a terminal, an agent's actions are printed no more often than this.
const PLAIN_INTERVAL: Duration = Duration::from_secs(5);
const BAR: &str = "  {spinner:.cyan} {prefix:.bold} {clock:.dim}  {wide_msg:.dim}";

#[derive(Default)]
pub(in crate::frontends::cli) struct TerminalProgress {
    /// It is for the `wf` that was left to itself.
    is_detached: bool,
    bars: Option<MultiProgress>,
    active: RefCell<BTreeMap<TaskId, ActiveStep>>,
    /// How long the task took that has just finished.
    elapsed: Cell<Option<Duration>>,
    _echo_off: Option<ControlEchoOff>,
}

struct ActiveStep {
    title: String,
    is_agent: bool,
    started: Instant,
    last_printed: Option<Instant>,
    bar: Option<ProgressBar>,
}

impl TerminalProgress {
    pub fn new() -> Self {
        let mut progress = Self::plain();
        progress.bars = Some(MultiProgress::new()).filter(|bars| !bars.is_hidden());
        progress._echo_off = progress.bars.as_ref().and_then(|_| ControlEchoOff::begin());
        progress
    }

    /// Leaves the terminal alone, even if there is one.
    pub fn plain() -> Self {
        Self::default()
    }

    pub fn detached() -> Self {
        let mut progress = Self::plain();
        progress.is_detached = true;
        progress
    }

    fn line(&self, text: &str) {
        match &self.bars {
            Some(bars) => bars.suspend(|| say(text)),
            None => say(text),
        }
    }

    fn clear(&self, bar: Option<ProgressBar>) {
        if let (Some(bars), Some(bar)) = (&self.bars, bar) {
            bar.finish_and_clear();
            bars.remove(&bar);
        }
    }

    fn begin(&self, task: TaskId, title: String, is_agent: bool) {
        let bar = self.bars.as_ref().map(|bars| {
            let bar = bars.add(ProgressBar::new_spinner());
            let style = ProgressStyle::with_template(BAR);
            let style = style.unwrap_or_else(|_| ProgressStyle::default_spinner());
            bar.set_style(style.tick_chars("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏ ").with_key("clock", clock));
            bar.set_prefix(console::truncate_str(&title, width() / 2, "…").into_owned());
            bar.enable_steady_tick(Duration::from_millis(100));
            bar
        });
        if bar.is_none() && is_agent {
            self.line(&format!("  … {title} is working"));
        }
        let step = ActiveStep { title, is_agent, started: Instant::now(), last_printed: None, bar };
        self.active.borrow_mut().insert(task, step);
    }
}

/// Keeps its seconds after the first minute, so that a long step is seen to be alive.
fn clock(state: &ProgressState, out: &mut dyn std::fmt::Write) {
    let seconds = state.elapsed().as_secs();
    let _ = write!(out, "{}:{:02}", seconds / 60, seconds % 60);
}

/// Whether a step's failure is told again by the check that follows it.
fn is_repeated(event: &Event, next: Option<&Event>) -> bool {
    matches!((event, next), (Event::Ended { outcome, .. }, Some(Event::Check { passed: false, .. })) if outcome != DONE)
}

impl Drop for TerminalProgress {
    fn drop(&mut self) {
        for (_, step) in self.active.take() {
            self.clear(step.bar);
            self.line(&format!("  ■ {} was stopped", step.title));
        }
    }
}

impl Progress for TerminalProgress {
    fn warnings(&self, warnings: &Diagnostics) {
        self.line(warnings.render(colour_on_stderr()).trim_end());
    }

    fn is_detached(&self) -> bool {
        self.is_detached
    }

    fn under_way(&self, run: RunFolder<'_>) {
        if !self.is_detached {
            return;
        }
        console::set_colors_enabled_stderr(false);
        // Standard output is kept until the caller has its answer.
        print_json(&Accepted { id: run.id.to_owned(), status: Status::Running });
        if let Err(error) = background::release_streams(run) {
            say(format!("warning: the run's messages cannot go to its folder: {error}"));
        }
    }

    fn events(&self, events: &[Event]) {
        let mut elapsed = self.elapsed.take();
        for (index, event) in events.iter().enumerate() {
            if let Event::Started { task, step, item, check, .. } = event
                && step != "ask"
            {
                // An agent is known by its role, also inside a check.
                let check = check.as_ref().filter(|_| !step.starts_with("agent/"));
                let title = title(check.unwrap_or(step), item.as_deref());
                self.begin(*task, title, step.starts_with("agent/"));
            }
            let text = describe(event, false, colour_on_stderr());
            let Some(mut text) = text.filter(|_| !is_repeated(event, events.get(index + 1))) else {
                continue;
            };
            let is_end = matches!(event, Event::Ended { .. } | Event::Check { .. });
            if let Some(elapsed) = elapsed.take().filter(|_| is_end) {
                let elapsed = humantime::format_duration(Duration::from_secs(elapsed.as_secs()));
                let elapsed = console::style(format!("({elapsed})")).dim().for_stderr();
                text.insert_str(text.find('\n').unwrap_or(text.len()), &format!(" {elapsed}"));
            }
            self.line(&text);
        }
    }

    fn action(&self, task: TaskId, line: &str) {
        let mut active = self.active.borrow_mut();
        let Some(step) = active.get_mut(&task).filter(|_| !line.trim().is_empty()) else { return };
        if let Some(bar) = &step.bar {
            bar.set_message(plain(line));
        } else if step.is_agent && step.last_printed.is_none_or(|at| at.elapsed() > PLAIN_INTERVAL)
        {
            step.last_printed = Some(Instant::now());
            say(format!("    {}: {}", step.title, plain(line)));
        }
    }

    fn finished(&self, task: TaskId) {
        let step = self.active.borrow_mut().remove(&task);
        let elapsed = step.as_ref().map(|step| step.started.elapsed());
        self.elapsed.set(elapsed.filter(|elapsed| elapsed.as_secs() > 0));
        self.clear(step.and_then(|step| step.bar));
    }
}
