//! The values that a step can see, and the evaluation of its keys against them.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use super::frames::{Flow, LastStep, Vars};
use super::trace::Coverage;
use super::turn::StepContext;
use super::{Branch, Lookup};
use crate::language::expr::{Budget, Env, EvalError, Expr, Template, Term, Value};
use crate::language::spec::{Bound, Count, Patterns, Workflow};
use crate::shared::glob::Globs;

/// Between two events. A loop over a long list could make any number.
const MOST_LOOKUPS: usize = 20;

pub(super) struct Scope<'a> {
    pub context: StepContext<'a>,
    pub state: &'a str,
    pub last: &'a LastStep,
    /// What `set` and `into` change.
    pub vars: &'a mut Vars,
    /// The variables outside each enclosing `each`, outermost first.
    pub outer: Vec<&'a Vars>,
}

impl<'a> Scope<'a> {
    /// Outside any `each`.
    pub fn new(
        context: StepContext<'a>,
        state: &'a str,
        last: &'a LastStep,
        vars: &'a mut Vars,
    ) -> Self {
        Scope { context, state, last, vars, outer: Vec::new() }
    }

    /// The scope of one item of an `each`.
    pub fn of_item<'b>(&'b self, item: &'b str, vars: &'b mut Vars) -> Scope<'b> {
        let outer = self.outer.iter().copied().chain([&*self.vars]).collect();
        let context = StepContext { item: Some(item), nested: true, ..self.context };
        Scope { context, state: self.state, last: self.last, vars, outer }
    }

    fn env(&self) -> Evaluation<'_> {
        let (budget, lets) = Default::default();
        Evaluation { scope: self, purpose: Purpose::Rendering, budget, lets }
    }

    /// Evaluates terms without that counting as a use of anything.
    pub fn eval_untracked<'t>(&self, terms: impl Iterator<Item = &'t Term>) -> Vec<Option<Value>> {
        let env = Evaluation { purpose: Purpose::Explaining, ..self.env() };
        terms.map(|term| term.eval(&env).ok()).collect()
    }

    pub fn eval(&self, expr: &Expr) -> Result<Value, EvalError> {
        expr.eval(&Evaluation { purpose: Purpose::Deciding, ..self.env() }).map_err(|error| {
            EvalError::new(format!("`{}` cannot be evaluated: {error}", expr.text.value.trim()))
        })
    }

    /// A condition that is not there holds.
    pub fn is_true(&self, condition: Option<&Expr>) -> Result<bool, EvalError> {
        condition.map_or(Ok(true), |condition| Ok(self.eval(condition)? == Value::Bool(true)))
    }

    pub fn render(&self, template: &Template) -> Result<String, EvalError> {
        template
            .render(&self.env())
            .map_err(|error| EvalError::new(format!("a template cannot be rendered: {error}")))
    }

    pub fn render_any(&self, template: Option<&Template>) -> Result<Option<String>, EvalError> {
        template.map(|template| self.render(template)).transpose()
    }

    pub fn glob(&self, template: &Template) -> Result<String, EvalError> {
        template.render_escaped(&self.env(), Globs::escape)
    }

    pub fn patterns(&self, patterns: &Patterns) -> Result<Vec<String>, EvalError> {
        let mut all =
            patterns.globs.iter().map(|glob| self.glob(glob)).collect::<Result<Vec<_>, _>>()?;
        for list in &patterns.lists {
            all.extend(self.eval(list)?.as_list().into_iter().flatten().map(Value::to_string));
        }
        Ok(all)
    }

    pub fn duration(&self, template: Option<&Template>) -> Result<Option<Duration>, EvalError> {
        let parse = |text: String| {
            humantime::parse_duration(&text)
                .map_err(|_| EvalError::new(format!("`{text}` is no duration like `90s` or `10m`")))
        };
        self.render_any(template)?.map(parse).transpose()
    }

    /// An input below 0 counts as 0.
    pub fn count(&self, count: &Count) -> Result<u32, EvalError> {
        let name = match count {
            Count::Fixed(number) => return Ok(*number),
            Count::Input(name) => name,
        };
        let number = self.env().value(&name.value)?.as_int().unwrap_or_default();
        Ok(u32::try_from(number.max(0)).unwrap_or(u32::MAX))
    }

    /// The name under which a bound is counted now, and its `max`.
    pub fn bound(&self, name: &str, bound: &Bound) -> Result<(String, u32), EvalError> {
        let per = bound.per.as_ref().map(|per| self.eval(per)).transpose()?;
        let per = per.map(|value| format!(" per {}", value.to_json())).unwrap_or_default();
        Ok((format!("{}: {name}{per}", self.state), self.count(&bound.max)?))
    }
}

/// One evaluation, within which nothing changes, so each `let` is computed once.
struct Evaluation<'a> {
    scope: &'a Scope<'a>,
    purpose: Purpose,
    budget: Budget,
    lets: RefCell<HashMap<String, Value>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// The rows that it is given go in the log.
    Deciding,
    /// They only count as reached.
    Rendering,
    Explaining,
}

impl Env for Evaluation<'_> {
    fn value(&self, name: &str) -> Result<Value, EvalError> {
        let Scope { context, last, vars, outer, .. } = self.scope;
        if let Some(binding) = context.workflow.lets.get(name) {
            if let Some(known) = self.lets.borrow().get(name) {
                return Ok(known.clone());
            }
            let value = binding.value.eval(self)?;
            self.lets.borrow_mut().insert(name.to_owned(), value.clone());
            return Ok(value);
        }
        match name {
            "run" => {
                Ok(Value::record([("id", context.run.into()), ("folder", context.folder.into())]))
            }
            "last" => Ok((*last).into()),
            _ => {
                let mut layers = std::iter::once(&**vars).chain(outer.iter().rev().copied());
                let has =
                    |vars: &&Vars| vars.values.contains_key(name) || vars.masked.contains(name);
                let value = layers.find(has).and_then(|vars| vars.values.get(name).cloned());
                value.ok_or_else(|| EvalError::new(format!("`{name}` is not set")))
            }
        }
    }

    fn table(&self, name: &str, givens: &[Value]) -> Result<Value, EvalError> {
        let StepContext { workflow, coverage, .. } = self.scope.context;
        let found = workflow.tables.get(name).and_then(|it| Some((it, it.lookup(givens)?)));
        let (table, index) = found.ok_or_else(|| {
            EvalError::new(format!("no row of `{name}` matches {}", Value::from(givens.to_vec())))
        })?;
        let result = &table.rows[index].result;
        if self.purpose != Purpose::Explaining {
            coverage.branches.borrow_mut().insert(Branch::row(workflow, table, index));
        }
        let mut lookups = coverage.lookups.borrow_mut();
        if self.purpose == Purpose::Deciding && lookups.len() < MOST_LOOKUPS {
            let lookup = Lookup::new(table, index, givens, result);
            if !lookups.contains(&lookup) {
                lookups.push(lookup);
            }
        }
        Ok(result.clone())
    }

    fn budget(&self) -> &Budget {
        &self.budget
    }
}

/// A workflow's values outside any step: its defaults, and those that are given.
pub(crate) struct Standalone<'a> {
    pub workflow: &'a Workflow,
    pub run: &'a str,
    pub values: &'a BTreeMap<String, Value>,
}

impl Standalone<'_> {
    pub fn eval(&self, expr: &Expr) -> Result<Value, EvalError> {
        self.within(|scope| scope.eval(expr))
    }

    pub fn render(&self, template: &Template) -> Result<String, EvalError> {
        self.within(|scope| scope.render(template))
    }

    fn within<T>(&self, work: impl FnOnce(&Scope<'_>) -> T) -> T {
        let Flow { mut vars, last, state, .. } = Flow::new(self.workflow, self.values.clone());
        let coverage = &Coverage::default();
        let context = StepContext::root(self.workflow, self.run, coverage);
        work(&Scope::new(context, &state, &last, &mut vars))
    }
}
