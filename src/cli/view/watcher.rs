//! A run as it goes: a line that moves for each working step in a terminal, and plain lines elsewhere.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::lines::title;
use super::{colour_on_stderr, describe, plain, say};
use crate::machine::{Event, TaskId};
use crate::runner::Progress;

/// Without a terminal, an agent's actions are printed no more often than this.
const PLAIN_PACE: Duration = Duration::from_secs(5);

pub(in crate::cli) struct Watcher {
    bars: Option<MultiProgress>,
    working: RefCell<HashMap<TaskId, Working>>,
    /// How long the task took that has just finished.
    took: RefCell<Option<Duration>>,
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
        Self { bars, working: RefCell::default(), took: RefCell::default() }
    }

    fn line(&self, text: &str) {
        match &self.bars {
            Some(bars) => bars.suspend(|| say(text)),
            None => say(text),
        }
    }

    fn begin(&self, task: TaskId, step: &str, item: Option<&str>) {
        let (title, is_agent) = (title(step, item), step.starts_with("agent/"));
        let bar = self.bars.as_ref().map(|bars| {
            let style = ProgressStyle::with_template(
                "  {spinner:.cyan} {prefix:.bold} {elapsed:.dim}  {wide_msg:.dim}",
            );
            let bar = bars.add(ProgressBar::new_spinner());
            bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
            bar.set_prefix(title.clone());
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

impl Progress for Watcher {
    fn event(&self, event: &Event) {
        if let Event::Started { task, step, item, .. } = event
            && step != "ask"
        {
            self.begin(*task, step, item.as_deref());
        }
        let Some(mut text) = describe(event, false, colour_on_stderr()) else { return };
        if let (Event::Ended { .. }, Some(took), false) =
            (event, self.took.take(), text.contains('\n'))
        {
            let took = humantime::format_duration(Duration::from_secs(took.as_secs()));
            text += &format!(" {}", console::style(format!("({took})")).dim().for_stderr());
        }
        self.line(&text);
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
        if let (Some(bars), Some(bar)) = (&self.bars, step.and_then(|step| step.bar)) {
            bar.finish_and_clear();
            bars.remove(&bar);
        }
    }
}
