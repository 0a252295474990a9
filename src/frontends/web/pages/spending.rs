//! Where a run's time and money went.

use std::cmp::Reverse;
use std::time::Duration;

use indexmap::IndexMap;
use maud::{Markup, html};

use super::run::{RunView, Tab};
use super::work::short;
use crate::engine::spending::Tally;
use crate::frontends::web::html::Page;
use crate::frontends::web::link::Link;
use crate::frontends::web::problem::Result;
use crate::runtime::store::StepRecord;
use crate::runtime::timeline::{Work, format_duration, work_by_commit};
use crate::shared::text::{one_line, pluralize};

#[derive(Default)]
pub(super) struct Sum {
    agents: Duration,
    other_steps: Duration,
    questions: Duration,
    pub spent: Tally,
}

impl Sum {
    pub fn of<'a>(view: &RunView, steps: impl IntoIterator<Item = &'a StepRecord>) -> Self {
        let mut sum = Self::default();
        steps.into_iter().for_each(|step| sum.add(view, step));
        sum
    }

    /// Without the waits for answers.
    pub fn time(&self) -> Duration {
        self.agents + self.other_steps
    }

    fn add(&mut self, view: &RunView, step: &StepRecord) {
        let part = match step.step.as_str() {
            "ask" => &mut self.questions,
            _ if step.is_agent() => &mut self.agents,
            _ => &mut self.other_steps,
        };
        *part += step.duration(view.is_live()).unwrap_or_default();
        step.calls.iter().for_each(|call| self.spent.add(call.usage));
    }
}

pub(in crate::frontends::web) fn spending(view: &RunView) -> Result<Page> {
    let work = work_by_commit(&view.run)?;
    let steps = || work.iter().flat_map(|work| &work.steps);
    let total = Sum::of(view, steps());
    let by = |name: fn(&StepRecord) -> Option<&str>| {
        let mut sums = IndexMap::<&str, Sum>::new();
        for (name, step) in steps().filter_map(|step| Some((name(step)?, step))) {
            sums.entry(name).or_default().add(view, step);
        }
        sums.sort_by_cached_key(|_, sum| Reverse(sum.time()));
        sums.into_iter().map(|(name, sum)| (html! { (name) }, sum)).collect::<Vec<_>>()
    };
    let has_commits = work.iter().any(|work| work.commit.is_some() || work.item().is_some());
    let commits =
        work.iter().filter(|_| has_commits).map(|it| (label(view, it), Sum::of(view, &it.steps)));
    let content = html! {
        section.card #total {
            h2 { "In all" }
            p {
                (format_duration(total.agents)) " for " (pluralize(total.spent.calls, "call")) " of agents, and "
                (format_duration(total.other_steps)) " for other steps."
                @if !total.questions.is_zero() { " Questions waited " (format_duration(total.questions)) " for your answers." }
            }
            @if total.spent.is_known() { p { (total.spent) } }
            p.quiet { "Steps that ran side by side each count in full. The tables leave out waits for you, for caps and for usage limits." }
        }
        (table("commit", &commits.collect::<Vec<_>>(), &total))
        (table("role", &by(|step| step.step.strip_prefix("agent/")), &total))
        (table("state", &by(|step| Some(&step.state)), &total))
    };
    Ok(view.page(Tab::Spending, view.link(Tab::Spending), content))
}

fn label(view: &RunView, work: &Work) -> Markup {
    html! {
        @match (&work.commit, work.item()) {
            (Some(commit), _) => a href=(Link::commit(&view.run.id, commit.task)) {
                code { (short(&commit.made.id)) } " " (one_line(commit.subject(), 100))
            },
            (None, Some(item)) => { (item) ", in no commit" },
            (None, None) => "Other steps",
        }
    }
}

fn table(kind: &str, rows: &[(Markup, Sum)], total: &Sum) -> Markup {
    html! {
        @if !rows.is_empty() {
            section.card id={ "by-" (kind) } {
                h2 { "By " (kind) }
                table.figures.sums {
                    thead {
                        tr {
                            th scope="col" { (kind) } th scope="col" { "time" } th.wide scope="col" { "share of the time" }
                            th scope="col" { "calls" } th.wide scope="col" { "tokens" } th scope="col" { "cost" }
                        }
                    }
                    @for (name, sum) in rows {
                        @let spent = &sum.spent;
                        tr {
                            th scope="row" { (name) }
                            td { (format_duration(sum.time())) }
                            td.wide { meter value=(sum.time().as_millis()) max=(total.time().as_millis()) aria-label="Share of the time" {} }
                            td { @if spent.calls > 0 { (spent.calls) } }
                            td.wide { @if spent.is_known() { (spent.input_tokens) " in, " (spent.output_tokens) " out" } }
                            td { @if spent.calls > spent.calls_of_unknown_cost { (spent.cost()) } @else if spent.calls > 0 { "unknown" } }
                        }
                    }
                }
            }
        }
    }
}
