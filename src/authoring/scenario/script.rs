//! Which scripted result a step gets.

use std::rc::Rc;

use super::matcher::Matcher;
use super::playback::Call;
use crate::language::expr::Expr;
use crate::language::syntax::Node;

#[derive(Clone)]
pub(super) struct Rule<'n> {
    pub line: &'n Node,
    pub computed: Option<Rc<Expr>>,
    /// `None` is always.
    pub times: Option<usize>,
    pub after: usize,
    pub source: Source,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Scenario,
    Fragment,
    Defaults,
}

/// The rules of one run, in the order in which they are tried.
pub(super) struct Script<'n> {
    pub tallies: Vec<Tally<'n>>,
}

pub(super) struct Tally<'n> {
    pub rule: Rule<'n>,
    matched: usize,
    pub used: usize,
}

impl Rule<'_> {
    /// Whether it is enough that some scenario of the file uses it.
    pub fn is_shared(&self) -> bool {
        self.source == Source::Defaults || self.source == Source::Fragment && self.times.is_none()
    }
}

impl<'n> Script<'n> {
    pub fn new(rules: &[Rule<'n>]) -> Self {
        let mut rules = rules.to_vec();
        rules.sort_by_key(|rule| {
            (rule.source == Source::Defaults, rule.is_shared(), rule.times.is_none())
        });
        let unused = |rule| Tally { rule, matched: 0, used: 0 };
        Self { tallies: rules.into_iter().map(unused).collect() }
    }

    pub fn rule_for(&mut self, call: &Call<'_>) -> Option<Rule<'n>> {
        let mut found = None;
        for tally in self.tallies.iter_mut().filter(|tally| Matcher(tally.rule.line).matches(call))
        {
            tally.matched += 1;
            let has_more = tally.rule.times.is_none_or(|times| tally.used < times);
            if found.is_none() && has_more && tally.matched > tally.rule.after {
                tally.used += 1;
                found = Some(tally.rule.clone());
            }
        }
        found
    }
}

impl Tally<'_> {
    /// Why the scenario fails on this rule's account, if it does.
    pub fn shortfall(&self) -> Option<String> {
        let wanted = self.rule.times.unwrap_or(1);
        (!self.rule.is_shared() && self.used < wanted).then(|| match (self.used, self.matched) {
            (0, 0) => "this result was never used: no step matched it".into(),
            (0, matched) => format!(
                "this result was never used: the steps that match it ({matched}) got other results"
            ),
            (used, _) => format!("this result was used {used} of {wanted} times"),
        })
    }
}
