use std::cell::Cell;

use super::{EvalError, Value};

const MOST_STEPS: usize = 5_000_000;
const MOST_MEGABYTES: usize = 256;
const MOST_LEVELS: usize = 400;
/// What one element of a list or a record costs, beside its text.
const ELEMENT_BYTES: usize = 32;

/// What one evaluation has used. It counts rather than times, so that a run repeats exactly.
#[derive(Debug, Clone, Default)]
pub(crate) struct Budget {
    steps: Cell<usize>,
    bytes: Cell<usize>,
    levels: Cell<usize>,
}

/// Gives its levels back when it is dropped.
pub(super) struct Descent<'a> {
    budget: &'a Budget,
    levels: usize,
}

impl Budget {
    pub fn steps(&self, count: usize) -> Result<(), EvalError> {
        self.steps.set(self.steps.get().saturating_add(count));
        if self.steps.get() > MOST_STEPS {
            return Err(EvalError::new(format!(
                "the evaluation takes more than {MOST_STEPS} steps; use smaller lists or fewer nested loops"
            )));
        }
        Ok(())
    }

    /// Charges for text that is about to be built or searched.
    pub fn bytes(&self, count: usize) -> Result<(), EvalError> {
        self.bytes.set(self.bytes.get().saturating_add(count));
        if self.bytes.get() > MOST_MEGABYTES << 20 {
            return Err(EvalError::new(format!(
                "the evaluation builds or searches more than {MOST_MEGABYTES} MiB; use smaller values"
            )));
        }
        Ok(())
    }

    /// Charges for a value in full. Shared parts are cheap to build, but they are stored, compared
    /// and printed once for each place that they stand in.
    pub(super) fn weigh(&self, value: &Value) -> Result<(), EvalError> {
        self.bytes(ELEMENT_BYTES + value.as_str().map_or(0, str::len))?;
        match value {
            Value::List(items) => items.iter().try_for_each(|item| self.weigh(item)),
            Value::Map(entries) => entries.iter().try_for_each(|(key, item)| {
                self.bytes(key.len())?;
                self.weigh(item)
            }),
            _ => Ok(()),
        }
    }

    pub(super) fn descend(&self, levels: usize) -> Result<Descent<'_>, EvalError> {
        if self.levels.get() + levels > MOST_LEVELS {
            return Err(EvalError::new(format!(
                "the evaluation nests more than {MOST_LEVELS} levels deep; shorten the chain of `let`s"
            )));
        }
        self.steps(levels)?;
        self.levels.set(self.levels.get() + levels);
        Ok(Descent { budget: self, levels })
    }
}

impl Drop for Descent<'_> {
    fn drop(&mut self) {
        self.budget.levels.set(self.budget.levels.get() - self.levels);
    }
}
