//! What the proofs can know about values.
//!
//! A *subject* is an expression that the proofs cannot see into, and that has few possible values:
//! a boolean or an enum. A condition is a formula over subjects. What is known of a subject is
//! forgotten when a *cell*, that is a variable of one running workflow, that it reads is written.

mod bdd;
mod conditions;
mod tables;

use rustc_hash::FxHashMap;

pub(super) use self::bdd::{Bdd, Bdds};
pub(super) use self::conditions::{Frame, type_at};
pub(super) use self::tables::row_conditions;
use crate::language::expr::Value;

pub(super) type CellId = usize;
pub(super) type SubjectId = usize;

/// The values that something may have, each with the condition under which it does.
pub(super) type Cases = Vec<(Bdd, Value)>;

pub(super) struct Subject {
    /// As a person would write it. The proofs' own bookkeeping has none.
    pub text: Option<String>,
    pub reads: Vec<CellId>,
    pub cases: Cases,
}

#[derive(Default)]
pub(super) struct Logic<'w> {
    pub bdds: Bdds,
    pub subjects: Vec<Subject>,
    subject_of_bit: Vec<SubjectId>,
    named_subjects: FxHashMap<(usize, String), Vec<SubjectId>>,
    named_cells: FxHashMap<(usize, &'w str), CellId>,
    cells: usize,
    lets: FxHashMap<(usize, &'w str, Vec<&'w str>), Option<Cases>>,
    depth: usize,
}

impl<'w> Logic<'w> {
    /// A cell that no name in the spec stands for.
    pub fn new_cell(&mut self) -> CellId {
        self.cells += 1;
        self.cells - 1
    }

    pub fn cell(&mut self, instance: usize, name: &'w str) -> CellId {
        let fresh = self.cells;
        let cell = *self.named_cells.entry((instance, name)).or_insert(fresh);
        self.cells += usize::from(cell == fresh);
        cell
    }

    /// A boolean for the proofs' own use: its cell, and the formula for "it is true".
    pub fn new_flag(&mut self) -> (CellId, Bdd) {
        let cell = self.new_cell();
        let subject = self.new_subject(None, vec![cell], vec![true.into(), false.into()]);
        (cell, self.subjects[subject].cases[0].0)
    }

    pub fn new_subject(
        &mut self,
        text: Option<String>,
        reads: Vec<CellId>,
        values: Vec<Value>,
    ) -> SubjectId {
        let (id, first) = (self.subjects.len(), self.subject_of_bit.len());
        let width = values.len().next_power_of_two().trailing_zeros() as usize;
        self.subject_of_bit.resize(first + width, id);
        // The last value takes the codes that are left over, so that every assignment means something.
        let (mut cases, mut rest) = (Vec::new(), Bdd::TRUE);
        let last = values.len().saturating_sub(1);
        for (code, value) in values.into_iter().enumerate() {
            let mut is = if code == last { rest } else { Bdd::TRUE };
            for place in (0..width).rev().filter(|_| code < last) {
                let bit = self.bdds.bit(first + place);
                is = if code >> place & 1 == 1 {
                    self.bdds.and(is, bit)
                } else {
                    self.bdds.without(is, bit)
                };
            }
            rest = self.bdds.without(rest, is);
            cases.push((is, value));
        }
        self.subjects.push(Subject { text, reads, cases });
        id
    }

    pub fn subjects_of(&mut self, formula: Bdd) -> Vec<SubjectId> {
        let mut subjects: Vec<_> =
            self.bdds.support(formula).into_iter().map(|bit| self.subject_of_bit[bit]).collect();
        subjects.dedup();
        subjects
    }

    pub fn forget(&mut self, formula: Bdd, chosen: impl Fn(SubjectId, &Subject) -> bool) -> Bdd {
        self.bdds.forget(formula, &|bit| {
            chosen(self.subject_of_bit[bit], &self.subjects[self.subject_of_bit[bit]])
        })
    }

    /// Narrows `within` to one value for each subject of `condition` that matters there, and returns those values.
    pub fn example(&mut self, within: &mut Bdd, condition: Bdd) -> Vec<String> {
        let mut assignments = Vec::new();
        // Only what the condition still depends on is worth a mention.
        let mut open = condition;
        for id in self.subjects_of(condition) {
            let Subject { text, cases, .. } = &self.subjects[id];
            let mut fits = |is: Bdd| self.bdds.and(*within, is).is_possible();
            let Some(&(is, ref value)) = cases.iter().find(|(is, _)| fits(*is)) else { continue };
            let words = text.as_ref().map(|text| format!("`{text}` is {}", value.to_json()));
            *within = self.bdds.and(*within, is);
            let narrowed = self.bdds.and(open, is);
            let narrowed = self.forget(narrowed, |subject, _| subject == id);
            assignments.extend(words.filter(|_| narrowed != open));
            open = narrowed;
        }
        assignments
    }
}
