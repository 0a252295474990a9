use super::{EvalResult, Evaluator, failure, ill_typed, lists};
use crate::language::expr::{BinaryOp, Budget, Term, Type, Value};

impl<'a> Evaluator<'a> {
    pub(super) fn negate(&mut self, term: &Term, operand: &'a Term) -> EvalResult {
        arithmetic(term, BinaryOp::Subtract, &Value::Int(0), &self.eval(operand)?)
    }

    pub(super) fn binary(
        &mut self,
        term: &Term,
        op: BinaryOp,
        left: &'a Term,
        right: &'a Term,
    ) -> EvalResult {
        match op {
            BinaryOp::And => Ok((self.test(left)? && self.test(right)?).into()),
            BinaryOp::Or => Ok((self.test(left)? || self.test(right)?).into()),
            _ => apply(term, op, &self.eval(left)?, &self.eval(right)?, self.budget),
        }
    }
}

fn apply(term: &Term, op: BinaryOp, left: &Value, right: &Value, budget: &Budget) -> EvalResult {
    let order = || {
        charge_comparison(left, right, budget)?;
        left.order(right).ok_or_else(|| ill_typed(term))
    };
    Ok(match (op, left, right) {
        (BinaryOp::Equal, ..) => equal(left, right, budget)?.into(),
        (BinaryOp::NotEqual, ..) => (!equal(left, right, budget)?).into(),
        (BinaryOp::Less, ..) => order()?.is_lt().into(),
        (BinaryOp::LessEqual, ..) => order()?.is_le().into(),
        (BinaryOp::Greater, ..) => order()?.is_gt().into(),
        (BinaryOp::GreaterEqual, ..) => order()?.is_ge().into(),
        (BinaryOp::In, _, Value::List(items)) => {
            lists::position(items, left, budget)?.is_some().into()
        }
        (BinaryOp::In, ..) => left.as_str().is_some_and(|key| right.field(key).is_some()).into(),
        (BinaryOp::Add, Value::String(a), Value::String(b)) => {
            budget.bytes(a.len() + b.len())?;
            [&**a, &**b].concat().into()
        }
        (BinaryOp::Add, Value::List(a), Value::List(b)) => {
            budget.charge_value(left)?;
            budget.charge_value(right)?;
            [&a[..], &b[..]].concat().into()
        }
        _ => arithmetic(term, op, left, right)?,
    })
}

pub(super) fn equal(left: &Value, right: &Value, budget: &Budget) -> EvalResult<bool> {
    charge_comparison(left, right, budget)?;
    Ok(left == right)
}

fn charge_comparison(left: &Value, right: &Value, budget: &Budget) -> EvalResult<()> {
    match (left, right) {
        (Value::String(a), Value::String(b)) => budget.bytes(16 + a.len().min(b.len()) / 8),
        (Value::List(a), Value::List(b)) if a.len() == b.len() => budget.charge_value(left),
        (Value::Map(_), Value::Map(_)) => budget.charge_value(left),
        _ => budget.bytes(32),
    }
}

/// The type of `term` decides between whole and fractional arithmetic.
pub(super) fn arithmetic(term: &Term, op: BinaryOp, left: &Value, right: &Value) -> EvalResult {
    let (a, b) = left.as_double().zip(right.as_double()).ok_or_else(|| ill_typed(term))?;
    if matches!(op, BinaryOp::Divide | BinaryOp::Remainder) && b == 0.0 {
        return Err(failure(term, "it divides by zero"));
    }
    let result = if term.ty == Type::Double {
        let result = match op {
            BinaryOp::Add => a + b,
            BinaryOp::Subtract => a - b,
            BinaryOp::Multiply => a * b,
            _ => a / b,
        };
        result.is_finite().then_some(Value::Double(result))
    } else {
        let (a, b) = left.as_int().zip(right.as_int()).ok_or_else(|| ill_typed(term))?;
        let result = match op {
            BinaryOp::Add => a.checked_add(b),
            BinaryOp::Subtract => a.checked_sub(b),
            BinaryOp::Multiply => a.checked_mul(b),
            BinaryOp::Divide => a.checked_div(b),
            _ => a.checked_rem(b),
        };
        result.map(Value::Int)
    };
    result.ok_or_else(|| failure(term, "the result does not fit in 64 bits"))
}
