//! Gives a checked term its value.

mod comprehension;
mod lists;
mod methods;
mod operators;
mod strings;

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::sync::Arc;

use regex::Regex;

use super::{Budget, Env, EvalError, Term, TermKind, Type, Value};
use crate::shared::glob::Globs;
use crate::shared::text::cut_after;

type EvalResult<T = Value> = Result<T, EvalError>;

pub(super) struct Evaluator<'a> {
    env: &'a dyn Env,
    budget: &'a Budget,
    locals: Vec<(&'a str, Value)>,
    /// These three save a loop from doing the same work for each item.
    names: BTreeMap<&'a str, Value>,
    regexes: HashMap<String, Regex>,
    globs: HashMap<Vec<Arc<str>>, Globs>,
}

impl<'a> Evaluator<'a> {
    pub fn new(env: &'a dyn Env) -> Self {
        Self {
            env,
            budget: env.budget(),
            locals: Vec::new(),
            names: BTreeMap::new(),
            regexes: HashMap::new(),
            globs: HashMap::new(),
        }
    }

    pub fn eval(&mut self, term: &'a Term) -> EvalResult {
        let _guard = self.budget.descend(1)?;
        match &term.kind {
            TermKind::Literal(value) => Ok(value.clone()),
            TermKind::Name(name) => self.name(name),
            TermKind::Local(name) => self.local(name, term),
            TermKind::List(items) => self.list(items),
            TermKind::Record(fields) => self.record(fields),
            TermKind::Field(target, name) => member(term, target, &self.eval(target)?, name),
            TermKind::Has(target, name) => self.has(target, name),
            TermKind::Index(target, index) => self.index(term, target, index),
            TermKind::Not(operand) => self.test(operand).map(|holds| Value::Bool(!holds)),
            TermKind::Negate(operand) => self.negate(term, operand),
            TermKind::Binary(op, left, right) => self.binary(term, *op, left, right),
            TermKind::Conditional(test, then, otherwise) => {
                let branch = if self.test(test)? { then } else { otherwise };
                self.eval(branch)
            }
            TermKind::Table(name, givens) => self.table(&name.value, givens),
            TermKind::Builtin(builtin, arguments) => self.builtin(term, *builtin, arguments),
            TermKind::Comprehension(comprehension) => self.comprehension(comprehension),
            TermKind::Invalid(_) => Err(EvalError::new("the expression has a mistake in it")),
        }
    }

    fn test(&mut self, term: &'a Term) -> EvalResult<bool> {
        self.eval(term)?.as_bool().ok_or_else(|| ill_typed(term))
    }

    fn all(&mut self, terms: &'a [Term]) -> EvalResult<Vec<Value>> {
        let mut values = Vec::with_capacity(terms.len());
        for term in terms {
            values.push(self.eval(term)?);
        }
        Ok(values)
    }

    /// Evaluates something that is to be kept in a list or a record.
    fn element(&mut self, term: &'a Term) -> EvalResult {
        let value = self.eval(term)?;
        self.budget.charge_value(&value)?;
        Ok(value)
    }

    fn name(&mut self, name: &'a str) -> EvalResult {
        if let Some(value) = self.names.get(name) {
            return Ok(value.clone());
        }
        let value = self.env.value(name)?;
        self.names.insert(name, value.clone());
        Ok(value)
    }

    fn local(&self, name: &str, term: &Term) -> EvalResult {
        let found = self.locals.iter().rfind(|(local, _)| *local == name);
        found.map(|(_, value)| value.clone()).ok_or_else(|| ill_typed(term))
    }

    fn list(&mut self, items: &'a [Term]) -> EvalResult {
        let list = Value::List(Arc::new(self.all(items)?));
        self.budget.charge_value(&list)?;
        Ok(list)
    }

    fn record(&mut self, fields: &'a [(String, Term)]) -> EvalResult {
        let mut values = BTreeMap::new();
        self.budget.steps(4 * fields.len())?;
        for (name, term) in fields {
            self.budget.bytes(name.len())?;
            values.insert(name.clone(), self.element(term)?);
        }
        Ok(Value::Map(Arc::new(values)))
    }

    fn table(&mut self, name: &str, givens: &'a [Term]) -> EvalResult {
        let givens = self.all(givens)?;
        self.env.table(name, &givens)
    }

    fn has(&mut self, target: &'a Term, name: &str) -> EvalResult {
        let is_map = matches!(target.ty, Type::Map(_));
        Ok(self.eval(target)?.field(name).is_some_and(|value| is_map || !value.is_null()).into())
    }

    fn index(&mut self, term: &Term, target: &'a Term, index: &'a Term) -> EvalResult {
        match (self.eval(target)?, self.eval(index)?) {
            (Value::List(items), index) => {
                let item = index.as_int().and_then(|at| items.get(usize::try_from(at).ok()?));
                let size = items.len();
                let reason = || format!("there is no item {index} in a list of {size}");
                item.cloned().ok_or_else(|| failure(term, reason()))
            }
            (value, Value::String(key)) => member(term, target, &value, &key),
            _ => Err(ill_typed(term)),
        }
    }
}

fn member(term: &Term, target: &Term, value: &Value, key: &str) -> EvalResult {
    match (value.field(key), &target.ty) {
        (Some(value), _) => Ok(value.clone()),
        (None, Type::Map(_)) => {
            let key = Value::from(key).describe();
            Err(failure(term, format!("the map has no key {key}; test for it first with `in`")))
        }
        (None, _) => Ok(Value::Null),
    }
}

fn failure(term: &Term, reason: impl Display) -> EvalError {
    let source = cut_after(&term.to_string(), 120, "…");
    EvalError::new(format!("`{source}` has no value: {reason}"))
}

/// The [`Env`] gave something that its scope had not promised.
fn ill_typed(term: &Term) -> EvalError {
    failure(term, "a value in it does not have its declared type")
}
