//! The most agent calls that a run can make, as a number and then as a formula.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::markdown::{Document, code, join};
use crate::language::check::Checked;

const TOO_LARGE: &str =
    "The number of agent calls between two of your answers is finite, but too large to work out.";

pub(super) fn write(page: &mut Document, workflow: &Checked) {
    page.add("## Worst-case cost");
    let Some(formula) = workflow.most_agent_calls() else { return page.add(TOO_LARGE) };
    // Each quantity in the formula, with its default. One that only a run decides is taken as 1.
    let quantities = RefCell::new(BTreeMap::new());
    let calls = formula.value(|name| {
        let default = workflow.quantity(name, &BTreeMap::new());
        quantities.borrow_mut().insert(name.to_owned(), default);
        default.or(Some(1))
    });
    let quantities = quantities.into_inner();
    let calls = match calls {
        Some(0) if quantities.is_empty() => return page.add("A run starts no agent."),
        None | Some(u128::MAX) => return page.add(TOO_LARGE),
        Some(1) => "1 agent call".to_owned(),
        Some(calls) => format!("{} agent calls", with_commas(calls)),
    };
    let lead = if quantities.is_empty() { "A run" } else { "With the values below, a run" };
    page.add(format!(
        "{lead} makes at most **{calls}** before it ends or asks you a question. \
         This is an upper bound and not an estimate: it counts every loop, retry and repair up to its limit. \
         To cap a run, use `--max-calls` or `--max-cost`."
    ));
    if quantities.is_empty() {
        return;
    }
    page.add("The number grows with:");
    let (known, unknown): (Vec<_>, Vec<_>) = quantities.iter().partition(|(_, it)| it.is_some());
    page.list(known.into_iter().chain(unknown).map(|(name, default)| match default {
        Some(value) => format!("{}, which is {value} by default", in_words(name)),
        None => {
            format!("{}, which is not known before the run, and is counted as 1", in_words(name))
        }
    }));
    page.fold("The formula", code(&formula.to_string()));
}

fn in_words(quantity: &str) -> String {
    fn inside<'a>(text: &'a str, function: &str) -> Option<&'a str> {
        text.strip_prefix(function)?.strip_prefix('(')?.strip_suffix(')')
    }
    let quantity = inside(quantity, "max").unwrap_or(quantity);
    match inside(quantity, "size") {
        Some(list) => format!("the length of {}", code(list)),
        None => code(quantity),
    }
}

fn with_commas(number: u128) -> String {
    let digits: Vec<char> = number.to_string().chars().collect();
    join(digits.rchunks(3).rev().map(String::from_iter), ",")
}
