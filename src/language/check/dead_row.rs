//! Every row of a table can win.

use super::logic::{Bdd, Logic};
use crate::language::diagnostic::{Code, Problem};
use crate::language::spec::Table;

/// How many of the rows that come first are marked.
const MAX_MARKED: usize = 5;

/// `rows` are the conditions under which each row matches.
pub(super) fn check(table: &Table, rows: &[Bdd], logic: &mut Logic<'_>) -> Vec<Problem> {
    let (mut covered, mut problems) = (Bdd::FALSE, Vec::new());
    for (row, matches) in table.rows.iter().zip(rows) {
        if !logic.bdds.without(*matches, covered).is_possible() {
            let message = format!("this row of `{}` never wins", table.name.value);
            let mut problem = Problem::new(Code::DeadRow, row.span, message);
            let mut left = *matches;
            for (earlier, takes) in table.rows.iter().zip(rows) {
                let is_explained = !left.is_possible() || problem.related.len() == MAX_MARKED;
                if is_explained || !logic.bdds.spend(1) {
                    break;
                }
                let rest = logic.bdds.without(left, *takes);
                if std::mem::replace(&mut left, rest) != rest {
                    problem = problem.related(earlier.span, "this matches first");
                }
            }
            problems.push(problem.help(
                "the first matching row wins, so put the narrower row first, or remove this one",
            ));
        }
        covered = logic.bdds.or(covered, *matches);
    }
    problems
}
