//! A run as it goes: a line that moves for each working step in a terminal, and plain lines elsewhere.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressState, ProgressStyle};

use super::keyboard::QuietControls;
use super::{colour_on_stderr, describe, plain, say, width};
use crate::engine::machine::{Event, TaskId};
use crate::language::spec::DONE;
use crate::runtime::runner::Progress;
use crate::runtime::timeline::title;

/// Without a terminal, an agent's actions are printed no more often than this.
const PLAIN_PACE: Duration = Duration::from_secs(5);

pub(in crate::frontends::cli) struct Watcher {
    bars: Option<MultiProgress>,
    working: RefCell<BTreeMap<TaskId, Working>>,
    /// How long the task took that has just finished.
    took: RefCell<Option<Duration>>,
    _quiet: Option<QuietControls>,
}

struct Working {
    title: String,
    is_agent: bool,
    begun: Instant,
    spoke: Option<Instant>,
    bar: Option<ProgressBar>,
}

impl Watcher {
    pub fn new() -> Self {
        let bars = Some(MultiProgress::new()).filter(|bars| !bars.is_hidden());
        let _quiet = bars.as_ref().and_then(|_| QuietControls::begin());
        Self { bars, working: RefCell::default(), took: RefCell::default(), _quiet }
    }

    /// Leaves the terminal alone, even if there is one.
    pub fn plain() -> Self {
        Self { bars: None, working: RefCell::default(), took: RefCell::default(), _quiet: None }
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
            let style = ProgressStyle::with_template(
                "  {spinner:.cyan} {prefix:.bold} {clock:.dim}  {wide_msg:.dim}",
            );
            let bar = bars.add(ProgressBar::new_spinner());
            let style = style.unwrap_or_else(|_| ProgressStyle::default_spinner());
            bar.set_style(style.tick_chars("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏ ").with_key("clock", clock));
            bar.set_prefix(console::truncate_str(&title, width() / 2, "…").into_owned());
            bar.enable_steady_tick(Duration::from_millis(100));
            bar
        });
        if bar.is_none() && is_agent {
            self.line(&format!("  … {title} is working"));
        }
        self.working
            .borrow_mut()
            .insert(task, Working { title, is_agent, begun: Instant::now(), spoke: None, bar });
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

impl Drop for Watcher {
    fn drop(&mut self) {
        for (_, step) in self.working.take() {
            self.clear(step.bar);
            self.line(&format!("  ■ {} was stopped", step.title));
        }
    }
}

impl Progress for Watcher {
    fn events(&self, events: &[Event]) {
        let mut took = self.took.take();
        for (index, event) in events.iter().enumerate() {
            if let Event::Started { task, step, item, check, .. } = event
                && step != "ask"
            {
                let title = title(check.as_ref().unwrap_or(step), item.as_deref());
                self.begin(*task, title, step.starts_with("agent/"));
            }
            let text = describe(event, false, colour_on_stderr());
            let Some(mut text) = text.filter(|_| !is_repeated(event, events.get(index + 1))) else {
                continue;
            };
            if let (Some(took), Event::Ended { .. } | Event::Check { .. }) = (took.take(), event) {
                let took = humantime::format_duration(Duration::from_secs(took.as_secs()));
                let took = format!(" {}", console::style(format!("({took})")).dim().for_stderr());
                text.insert_str(text.find('\n').unwrap_or(text.len()), &took);
            }
            self.line(&text);
        }
    }

    fn action(&self, task: TaskId, line: &str) {
        let mut working = self.working.borrow_mut();
        let Some(step) = working.get_mut(&task).filter(|_| !line.trim().is_empty()) else { return };
        if let Some(bar) = &step.bar {
            bar.set_message(plain(line));
        } else if step.is_agent && step.spoke.is_none_or(|spoke| spoke.elapsed() > PLAIN_PACE) {
            step.spoke = Some(Instant::now());
            say(format!("    {}: {}", step.title, plain(line)));
        }
    }

    fn finished(&self, task: TaskId) {
        let step = self.working.borrow_mut().remove(&task);
        self.took.replace(
            step.as_ref().map(|step| step.begun.elapsed()).filter(|took| took.as_secs() > 0),
        );
        self.clear(step.and_then(|step| step.bar));
    }
}
