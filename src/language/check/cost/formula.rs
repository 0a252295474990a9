use std::collections::BTreeMap;
use std::fmt;

/// A polynomial in quantities that are never negative.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Formula {
    /// From the factors of each term, in order, to its coefficient.
    terms: BTreeMap<Vec<String>, u128>,
}

impl Formula {
    pub fn number(number: impl Into<u128>) -> Self {
        match number.into() {
            0 => Self::default(),
            number => Self { terms: [(Vec::new(), number)].into() },
        }
    }

    pub fn quantity(name: impl Into<String>) -> Self {
        Self { terms: [(vec![name.into()], 1)].into() }
    }

    pub fn size(&self) -> usize {
        self.terms.len()
    }

    pub fn plus(self, other: &Formula) -> Self {
        self.merge(other, u128::saturating_add)
    }

    /// A formula that is at least as large as both, whatever the quantities are.
    pub fn max(self, other: &Formula) -> Self {
        self.merge(other, u128::max)
    }

    pub fn times(&self, other: &Formula) -> Self {
        let mut product = Self::default();
        for (own, coefficient) in &self.terms {
            for (theirs, multiplier) in &other.terms {
                let mut factors = [own.as_slice(), theirs].concat();
                factors.sort();
                let sum = product.terms.entry(factors).or_default();
                *sum = sum.saturating_add(coefficient.saturating_mul(*multiplier));
            }
        }
        product
    }

    /// Its value, if every quantity has one.
    pub fn value(&self, of: impl Fn(&str) -> Option<u128>) -> Option<u128> {
        self.terms.iter().try_fold(0_u128, |sum, (factors, coefficient)| {
            let term = factors.iter().try_fold(*coefficient, |product, factor| {
                Some(product.saturating_mul(of(factor)?))
            })?;
            Some(sum.saturating_add(term))
        })
    }

    fn merge(mut self, other: &Formula, combine: fn(u128, u128) -> u128) -> Self {
        for (factors, coefficient) in &other.terms {
            let own = self.terms.entry(factors.clone()).or_default();
            *own = combine(*own, *coefficient);
        }
        self
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut terms: Vec<_> = self.terms.iter().collect();
        terms.sort_by_key(|(factors, _)| factors.len());
        let term = |(factors, coefficient): (&Vec<String>, &u128)| {
            let number = (*coefficient > 1 || factors.is_empty()).then(|| coefficient.to_string());
            number.into_iter().chain(factors.iter().cloned()).collect::<Vec<_>>().join(" × ")
        };
        let text = terms.into_iter().map(term).collect::<Vec<_>>().join(" + ");
        f.write_str(if text.is_empty() { "0" } else { &text })
    }
}
