//! A table's rows as formulas over all that it may be given.

use std::collections::BTreeSet;

use super::conditions::finite_values;
use super::{Bdd, Logic};
use crate::language::expr::{Type, Value};
use crate::language::spec::{Cell, Table};

/// For each row, when its cells match. Each given is a subject, named as its column.
pub(in crate::language::check) fn row_conditions(table: &Table, logic: &mut Logic<'_>) -> Vec<Bdd> {
    let mut conditions = vec![Bdd::TRUE; table.rows.len()];
    for (index, column) in table.givens.iter().enumerate() {
        let cells = || table.rows.iter().map(move |row| &row.cells[index]);
        let values = samples(&column.ty, cells());
        let subject = logic.new_subject(Some(column.name.value.clone()), Vec::new(), values);
        let cases = &logic.subjects[subject].cases;
        for (cell, condition) in cells().zip(&mut conditions) {
            if *cell != Cell::Any && logic.bdds.spend(cases.len() * cell.alternatives() / 8) {
                let matching = cases.iter().filter(|(_, value)| cell.matches(value));
                let fits = matching.fold(Bdd::FALSE, |sum, (is, _)| logic.bdds.or(sum, *is));
                *condition = logic.bdds.and(*condition, fits);
            }
        }
    }
    conditions
}

/// One value from each group that the cells cannot tell apart, the most telling first.
fn samples<'a>(ty: &Type, cells: impl Iterator<Item = &'a Cell>) -> Vec<Value> {
    if let Some(values) = finite_values(ty) {
        return values;
    }
    let (mut numbers, mut texts) = (BTreeSet::from([0_i64]), BTreeSet::new());
    for cell in cells {
        match cell {
            Cell::Any => {}
            Cell::OneOf(values) => texts.extend(values.iter().map(Value::to_string)),
            Cell::Within(ranges) => {
                numbers.extend(ranges.iter().flat_map(|(low, high)| {
                    [low.saturating_sub(1), *low, *high, high.saturating_add(1)]
                }));
            }
        }
    }
    if *ty == Type::Int {
        let mut numbers = Vec::from_iter(numbers);
        numbers.sort_by_key(|number| (*number < 0, number.unsigned_abs()));
        return numbers.into_iter().map(Value::from).collect();
    }
    let mut other = "anything else".to_owned();
    while texts.contains(&other) {
        other.push('!');
    }
    texts.into_iter().chain([other]).map(Value::from).collect()
}
