use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::{EvalError, Value};

const MAX_STEPS: usize = 5_000_000;
const MAX_MEGABYTES: usize = 256;
const MAX_LEVELS: usize = 400;
/// How many times cheaper work is that has to be done again. It is not free, so that it is bounded too.
const REPEAT_DISCOUNT: usize = 16;
/// What one element of a list or a record costs, beside its text.
const ELEMENT_BYTES: usize = 32;

/// What one evaluation has used. It counts rather than times, so that a run repeats exactly.
///
/// One thread uses it at a time. The counters are atomic because a template's helpers must be `Sync`.
#[derive(Debug, Default)]
pub(crate) struct Budget {
    steps: AtomicUsize,
    bytes: AtomicUsize,
    levels: AtomicUsize,
}

/// Gives its levels back when it is dropped.
pub(super) struct DepthGuard<'a> {
    budget: &'a Budget,
    levels: usize,
}

impl Budget {
    pub fn steps(&self, count: usize) -> Result<(), EvalError> {
        if add(&self.steps, count) > MAX_STEPS {
            return Err(EvalError::new(format!(
                "the evaluation takes more than {MAX_STEPS} steps; use smaller lists or fewer nested loops"
            )));
        }
        Ok(())
    }

    /// Charges for text that is about to be built or searched.
    pub fn bytes(&self, count: usize) -> Result<(), EvalError> {
        if add(&self.bytes, count) > MAX_MEGABYTES << 20 {
            return Err(EvalError::new(format!(
                "the evaluation builds or searches more than {MAX_MEGABYTES} MiB; use smaller values"
            )));
        }
        Ok(())
    }

    /// Charges for a value in full. Shared parts are cheap to build, but they are stored, compared
    /// and printed once for each place that they stand in.
    pub(super) fn charge_value(&self, value: &Value) -> Result<(), EvalError> {
        self.bytes(ELEMENT_BYTES + value.as_str().map_or(0, str::len))?;
        match value {
            Value::List(items) => items.iter().try_for_each(|item| self.charge_value(item)),
            Value::Map(entries) => entries.iter().try_for_each(|(key, item)| {
                self.bytes(key.len())?;
                self.charge_value(item)
            }),
            _ => Ok(()),
        }
    }

    /// Does `work`, which is to be done again if it fails.
    pub(super) fn attempt<T, E>(&self, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let before = [&self.steps, &self.bytes].map(|counter| (counter, counter.load(Relaxed)));
        work().inspect_err(|_| {
            for (counter, before) in before {
                counter.store(before + (counter.load(Relaxed) - before) / REPEAT_DISCOUNT, Relaxed);
            }
        })
    }

    pub(super) fn descend(&self, levels: usize) -> Result<DepthGuard<'_>, EvalError> {
        if self.levels.load(Relaxed) + levels > MAX_LEVELS {
            return Err(EvalError::new(format!(
                "the evaluation nests more than {MAX_LEVELS} levels deep; shorten the chain of `let`s"
            )));
        }
        self.steps(levels)?;
        add(&self.levels, levels);
        Ok(DepthGuard { budget: self, levels })
    }
}

impl Drop for DepthGuard<'_> {
    fn drop(&mut self) {
        self.budget.levels.store(self.budget.levels.load(Relaxed) - self.levels, Relaxed);
    }
}

fn add(counter: &AtomicUsize, amount: usize) -> usize {
    let sum = counter.load(Relaxed).saturating_add(amount);
    counter.store(sum, Relaxed);
    sum
}
