//! Every table has a row for all that it may be given.

use super::logic::{Bdd, Logic};
use crate::language::diagnostic::{Code, Problem};
use crate::language::spec::Table;

/// `rows` are the conditions under which each row matches.
pub(super) fn check(table: &Table, rows: &[Bdd], logic: &mut Logic<'_>) -> Option<Problem> {
    let gap = rows.iter().fold(Bdd::TRUE, |rest, row| logic.bdds.without(rest, *row));
    if !gap.is_possible() {
        return None;
    }
    let example = logic.example(&mut gap.clone(), gap).join(" and ");
    let name = &table.name.value;
    let message = if example.is_empty() {
        format!("`{name}` has no rows")
    } else {
        format!("no row of `{name}` matches when {example}")
    };
    let problem = Problem::new(Code::TableGap, table.name.span, message);
    Some(problem.help("add a row for that, or a last row that leaves out every given"))
}
