use std::cmp::Ordering;
use std::collections::HashSet;
use std::ops::Range;

use super::operators::{arithmetic, equal};
use super::{EvalResult, failure, ill_typed};
use crate::language::expr::value::non_null_fields;
use crate::language::expr::{BinaryOp, Budget, Builtin, Term, Value};

pub(super) fn method(
    term: &Term,
    builtin: Builtin,
    items: &[Value],
    arguments: &[Value],
    budget: &Budget,
) -> EvalResult {
    match (builtin, arguments) {
        (Builtin::Size, []) => return Ok(items.len().into()),
        (Builtin::First, []) => return Ok(items.first().cloned().into()),
        (Builtin::Last, []) => return Ok(items.last().cloned().into()),
        (Builtin::IndexOf, [item]) => {
            return Ok(position(items, item, budget)?.map_or(Value::Int(-1), Value::from));
        }
        (Builtin::Slice, [start, end]) => {
            let part = &items[range(term, start, end, items.len())?];
            budget.steps(part.len())?;
            return Ok(part.to_vec().into());
        }
        // The others touch every item.
        _ => items.iter().try_for_each(|item| budget.charge_value(item))?,
    }
    budget.steps(items.len())?;
    Ok(match (builtin, arguments) {
        (Builtin::Flatten, []) => {
            Vec::from_iter(items.iter().filter_map(Value::as_list).flatten().cloned()).into()
        }
        (Builtin::Reverse, []) => Vec::from_iter(items.iter().rev().cloned()).into(),
        (Builtin::Sort, []) => sorted(items, items, budget)?,
        (Builtin::Distinct, []) => {
            budget.steps(3 * items.len())?;
            let mut seen = HashSet::new();
            let first = |item: &&Value| seen.insert(without_nulls(item).to_json().to_string());
            Vec::from_iter(items.iter().filter(first).cloned()).into()
        }
        (Builtin::Join, [Value::String(separator)]) => {
            budget.bytes(separator.len().saturating_mul(items.len()))?;
            Vec::from_iter(items.iter().filter_map(Value::as_str)).join(separator).into()
        }
        (Builtin::Sum, []) => items
            .iter()
            .try_fold(Value::Int(0), |sum, item| arithmetic(term, BinaryOp::Add, &sum, item))?,
        _ => return Err(ill_typed(term)),
    })
}

pub(super) fn position(list: &[Value], item: &Value, budget: &Budget) -> EvalResult<Option<usize>> {
    for (at, other) in list.iter().enumerate() {
        if equal(other, item, budget)? {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

/// Items with equal keys keep their order.
pub(super) fn sorted(items: &[Value], keys: &[Value], budget: &Budget) -> EvalResult {
    budget.steps(items.len() * items.len().max(1).ilog2() as usize / 2)?;
    let mut pairs: Vec<_> = keys.iter().zip(items).collect();
    pairs.sort_by(|(a, _), (b, _)| a.order(b).unwrap_or(Ordering::Equal));
    Ok(Vec::from_iter(pairs.into_iter().map(|(_, item)| item.clone())).into())
}

/// A list of strings, paid for as it grows.
pub(super) fn strings<'t>(parts: impl Iterator<Item = &'t str>, budget: &Budget) -> EvalResult {
    let mut list = Vec::new();
    for part in parts {
        budget.steps(2)?;
        budget.bytes(part.len())?;
        list.push(Value::from(part));
    }
    Ok(list.into())
}

pub(super) fn range(term: &Term, from: &Value, to: &Value, len: usize) -> EvalResult<Range<usize>> {
    let place = |value: &Value| usize::try_from(value.as_int()?).ok();
    match (place(from), place(to)) {
        (Some(start), Some(end)) if start <= end && end <= len => Ok(start..end),
        _ => Err(failure(term, format!("{from} to {to} is not a range within 0 to {len}"))),
    }
}

/// One spelling for all the values that are equal.
fn without_nulls(value: &Value) -> Value {
    match value {
        Value::List(items) => Vec::from_iter(items.iter().map(without_nulls)).into(),
        Value::Map(fields) => {
            Value::record(non_null_fields(fields).map(|(k, v)| (k.as_str(), without_nulls(v))))
        }
        other => other.clone(),
    }
}
