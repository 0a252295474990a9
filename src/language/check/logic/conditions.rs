//! From expressions to formulas. It sees through `let` (field by field) and tables, and understands
//! booleans, enum comparisons, `!`, `&&` and `||`. Anything else is a subject of its own.

use super::{Bdd, Cases, CellId, Logic};
use crate::language::expr::BinaryOp::{And, Equal, In, NotEqual, Or};
use crate::language::expr::{Expr, Term, TermKind, Type, Value, is_identifier};
use crate::language::spec::{Cell, Table, Workflow};

/// How far terms and `let`s are followed, well within the stack.
const MAX_DEPTH: usize = 300;

/// One running workflow: the checked one, or a callee at one `call`.
#[derive(Clone, Copy)]
pub(in crate::language::check) struct Frame<'w> {
    pub workflow: &'w Workflow,
    pub instance: usize,
    /// Written each time that it starts, when all its values are new.
    pub entry: CellId,
}

impl<'w> Logic<'w> {
    /// A condition that is not there holds.
    pub fn condition(&mut self, frame: Frame<'w>, expr: Option<&'w Expr>) -> Bdd {
        expr.map_or(Bdd::TRUE, |expr| self.truth(frame, &expr.root))
    }

    /// For a variable or input of `owner` that gets a value from `frame`: pairs of a condition before
    /// that, and what then holds after it.
    pub fn assignment(
        &mut self,
        (owner, name): (Frame<'w>, &'w str),
        frame: Frame<'w>,
        to: &'w Expr,
    ) -> Option<Vec<(Bdd, Bdd)>> {
        let reads = vec![owner.entry, self.cell(owner.instance, name)];
        let variable = owner.workflow.vars.get(name).or(owner.workflow.inputs.get(name))?;
        let target = self.subject(owner, name.to_owned(), &variable.ty, reads)?;
        let is = |value: &Value| {
            target.iter().find(|(_, own)| own == value).map_or(Bdd::TRUE, |(is, _)| *is)
        };
        let cases = self.cases(frame, &to.root, &[])?;
        Some(cases.iter().map(|(when, value)| (*when, is(value))).collect())
    }

    /// The values that an expression may have, if they are known and few.
    pub fn values(&mut self, frame: Frame<'w>, expr: &'w Expr) -> Option<Vec<Value>> {
        Some(self.cases(frame, &expr.root, &[])?.into_iter().map(|(_, value)| value).collect())
    }

    /// The cells that a term reads, also through `let`s.
    pub fn cells_read(&mut self, frame: Frame<'w>, term: &'w Term) -> Vec<CellId> {
        let mut cells = vec![frame.entry];
        term.walk(&mut |term| {
            if let TermKind::Name(name) = &term.kind {
                let through =
                    frame.workflow.lets.get(name).into_iter().flat_map(|binding| &binding.reads);
                cells.extend(through.chain([name]).map(|name| self.cell(frame.instance, name)));
            }
        });
        self.bdds.spend(cells.len());
        cells.sort_unstable();
        cells.dedup();
        cells
    }

    fn truth(&mut self, frame: Frame<'w>, term: &'w Term) -> Bdd {
        match self.cases(frame, term, &[]) {
            Some(cases) => self.when(&cases, |value| *value == Value::Bool(true)),
            // Only a term that has no value at all, such as `[][0]`, gets here.
            None => self.new_flag().1,
        }
    }

    fn when(&mut self, cases: &Cases, wanted: impl Fn(&Value) -> bool) -> Bdd {
        self.bdds.spend(cases.len());
        let matching = cases.iter().filter(|(_, value)| wanted(value));
        matching.fold(Bdd::FALSE, |sum, (when, _)| self.bdds.or(sum, *when))
    }

    fn boolean(&mut self, truth: Bdd) -> Cases {
        let cases = [(truth, true.into()), (self.bdds.not(truth), false.into())];
        cases.into_iter().filter(|(when, _)| when.is_possible()).collect()
    }

    /// The cases of the field at `path` in `term`.
    fn cases(&mut self, frame: Frame<'w>, term: &'w Term, path: &[&'w str]) -> Option<Cases> {
        if self.depth == MAX_DEPTH {
            self.bdds.give_up();
        }
        if !self.bdds.spend(1) {
            return None;
        }
        self.depth += 1;
        let structural = self.structural_cases(frame, term, path);
        self.depth -= 1;
        structural.or_else(|| {
            let ty = type_at(&term.ty, path).filter(|ty| finite_values(ty).is_some())?;
            let reads = self.cells_read(frame, term);
            self.subject(frame, subject_text(term, path), &ty, reads)
        })
    }

    fn structural_cases(
        &mut self,
        frame: Frame<'w>,
        term: &'w Term,
        path: &[&'w str],
    ) -> Option<Cases> {
        let truth = match (&term.kind, path) {
            (TermKind::Literal(value), _) => return Some(vec![(Bdd::TRUE, value_at(value, path))]),
            (TermKind::Name(name), _) => {
                let binding = frame.workflow.lets.get(name)?;
                let key = (frame.instance, name.as_str(), path.to_vec());
                if let Some(known) = self.lets.get(&key) {
                    return known.clone();
                }
                let cases = self.cases(frame, &binding.value.root, path);
                return self.lets.entry(key).or_insert(cases).clone();
            }
            (TermKind::Field(record, field), _) => {
                return self.cases(frame, record, &[&[field.as_str()], path].concat());
            }
            (TermKind::Record(fields), [field, rest @ ..]) => {
                return self.cases(frame, &fields.iter().find(|(name, _)| name == field)?.1, rest);
            }
            (TermKind::List(items), []) => {
                let literal = |item: &Term| match &item.kind {
                    TermKind::Literal(value) => Some(value.clone()),
                    _ => None,
                };
                let list: Vec<_> = items.iter().map(literal).collect::<Option<_>>()?;
                return Some(vec![(Bdd::TRUE, list.into())]);
            }
            (TermKind::Conditional(test, then, otherwise), _) => {
                let (then, otherwise) =
                    (self.cases(frame, then, path)?, self.cases(frame, otherwise, path)?);
                let holds = self.truth(frame, test);
                let mut cases = Cases::new();
                for (side, when) in [(then, holds), (otherwise, self.bdds.not(holds))] {
                    for (inner, value) in side {
                        let both = self.bdds.and(when, inner);
                        self.add_case(&mut cases, both, value);
                    }
                }
                return Some(cases);
            }
            (TermKind::Table(name, givens), _) => {
                return self.table(frame, frame.workflow.tables.get(&name.value)?, givens, path);
            }
            (TermKind::Not(operand), []) => {
                let operand = self.truth(frame, operand);
                self.bdds.not(operand)
            }
            (TermKind::Binary(op @ (And | Or), left, right), []) => {
                let (left, right) = (self.truth(frame, left), self.truth(frame, right));
                if *op == And { self.bdds.and(left, right) } else { self.bdds.or(left, right) }
            }
            (TermKind::Binary(op @ (Equal | NotEqual | In), left, right), []) => {
                if *op == In && !matches!(right.ty, Type::List(_)) {
                    return None;
                }
                let (left, right) = (self.cases(frame, left, &[])?, self.cases(frame, right, &[])?);
                let mut truth = Bdd::FALSE;
                for (when, other) in &right {
                    let matching = self.when(&left, |value| match op {
                        In => other.as_list().is_some_and(|items| items.contains(value)),
                        _ => (value == other) == (*op == Equal),
                    });
                    let both = self.bdds.and(*when, matching);
                    truth = self.bdds.or(truth, both);
                }
                truth
            }
            _ => return None,
        };
        Some(self.boolean(truth))
    }

    /// That a table has no gap is proved apart, so its last row takes what the others leave.
    fn table(
        &mut self,
        frame: Frame<'w>,
        table: &'w Table,
        givens: &'w [Term],
        path: &[&'w str],
    ) -> Option<Cases> {
        let known: Vec<Option<Cases>> =
            givens.iter().map(|given| self.cases(frame, given, &[])).collect();
        let (mut cases, mut rest) = (Cases::new(), Bdd::TRUE);
        for (index, row) in table.rows.iter().enumerate() {
            let mut matches = rest;
            let cells = if index + 1 < table.rows.len() { &row.cells[..] } else { &[] };
            for ((cell, given), known) in cells.iter().zip(givens).zip(&known) {
                let fits = match (cell, known) {
                    (Cell::Any, _) => Bdd::TRUE,
                    (_, Some(cases)) => self.when(cases, |value| cell.matches(value)),
                    (_, None) => {
                        let reads = self.cells_read(frame, given);
                        let text = format!("{given} matches {cell}");
                        let cases = self.subject(frame, text, &Type::Bool, reads)?;
                        self.when(&cases, |value| *value == Value::Bool(true))
                    }
                };
                matches = self.bdds.and(matches, fits);
            }
            rest = self.bdds.without(rest, matches);
            self.add_case(&mut cases, matches, value_at(&row.result, path));
        }
        (!table.rows.is_empty()).then_some(cases)
    }

    fn add_case(&mut self, cases: &mut Cases, when: Bdd, value: Value) {
        if !self.bdds.spend(cases.len()) {
            return;
        }
        match cases.iter_mut().find(|(_, known)| *known == value) {
            Some((known, _)) => *known = self.bdds.or(*known, when),
            None if when.is_possible() => cases.push((when, value)),
            None => {}
        }
    }

    /// The same text is the same subject. Items of two loops may share a name and not a type.
    fn subject(
        &mut self,
        frame: Frame,
        text: String,
        ty: &Type,
        reads: Vec<CellId>,
    ) -> Option<Cases> {
        let values = finite_values(ty)?;
        self.bdds.spend(values.len());
        let key = (frame.instance, text);
        let same =
            |id: &&usize| self.subjects[**id].cases.iter().map(|(_, value)| value).eq(&values);
        let id = match self.named_subjects.get(&key).into_iter().flatten().find(same) {
            Some(id) => *id,
            None => {
                let id = self.new_subject(Some(key.1.clone()), reads, values);
                self.named_subjects.entry(key).or_default().push(id);
                id
            }
        };
        Some(self.subjects[id].cases.clone())
    }
}

pub(super) fn finite_values(ty: &Type) -> Option<Vec<Value>> {
    match ty {
        Type::Bool => Some(vec![true.into(), false.into()]),
        Type::Enum(choices) if !choices.values.is_empty() => {
            Some(choices.values.iter().map(|value| value.as_str().into()).collect())
        }
        Type::Optional(inner) => Some([finite_values(inner)?, vec![Value::Null]].concat()),
        _ => None,
    }
}

/// A map's key that is missing stops the run, so a value that is there has the map's element type.
pub(in crate::language::check) fn type_at(ty: &Type, path: &[&str]) -> Option<Type> {
    match (ty, path) {
        (_, []) => Some(ty.clone()),
        (Type::Record(record), [field, rest @ ..]) => type_at(record.fields.get(*field)?, rest),
        (Type::Map(element), [_, rest @ ..]) => type_at(element, rest),
        _ => None,
    }
}

fn value_at(value: &Value, path: &[&str]) -> Value {
    path.iter().try_fold(value, |value, field| value.field(field)).cloned().unwrap_or(Value::Null)
}

fn subject_text(term: &Term, path: &[&str]) -> String {
    let needs_brackets =
        !path.is_empty() && matches!(term.kind, TermKind::Conditional(..) | TermKind::Binary(..));
    let field = |name: &&str| {
        if is_identifier(name) { format!(".{name}") } else { format!("[{name:?}]") }
    };
    let fields: String = path.iter().map(field).collect();
    if needs_brackets { format!("({term}){fields}") } else { format!("{term}{fields}") }
}
