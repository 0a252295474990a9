use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{Bound, DONE, End, FAIL, Requirement, Role, State, Step, StepKind, Table};
use crate::language::diagnostic::{FileId, Problem, Span, Spanned};
use crate::language::expr::{Expr, Schema, Scope, Signature, Type, Value};
use crate::language::syntax::Node;

#[derive(Debug, Clone, Default)]
pub(crate) struct Workflow {
    pub name: Spanned<String>,
    pub doc: Option<String>,
    pub start: Spanned<String>,
    pub goal: Option<Expr>,
    /// The revision at which a run's workspace starts. A callee's does not count.
    pub base: Option<Expr>,
    /// Globs of the files that `write` steps also write to the checkout. A callee's do not count.
    pub mirror: Option<Expr>,
    /// The variable that tells the person where the run stands.
    pub phase: Option<String>,
    pub inputs: IndexMap<String, Variable>,
    /// Declared with `var`, or by a step that sets them.
    pub vars: IndexMap<String, Variable>,
    pub lets: IndexMap<String, Let>,
    pub types: IndexMap<String, NamedType>,
    pub roles: IndexMap<String, Role>,
    pub tables: IndexMap<String, Table>,
    pub requirements: Vec<Requirement>,
    pub states: IndexMap<String, State>,
    /// The type of what its `end` steps give a caller, if any does.
    pub returns: Option<Type>,
    /// The names that an expression, a template, a type or a count reads.
    pub mentioned: BTreeSet<(Namespace, String)>,
    /// The document as forks edit it, with its imports and every base merged in.
    pub written: Arc<Node>,
    /// The same, with patterns, commands and the routes of choices written out.
    pub tree: Arc<Node>,
    /// The workflow that this one extends.
    pub parent: Option<Arc<Workflow>>,
    /// The inherited requirements that this workflow, or one of its bases, has dropped.
    pub waivers: Vec<Waiver>,
    pub extends: Option<Extends>,
}

/// Where a fork names its base.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Extends {
    pub span: Span,
    /// The files that were read from here on are the fork's own.
    pub first_own_file: FileId,
}

impl Extends {
    /// Says so, if a mistake that the base alone does not have lies in the base's text.
    pub fn blame(self, problem: &mut Problem) {
        let file = problem.span.file;
        if file != self.span.file && file < self.first_own_file {
            let label = "the base alone has no such mistake: this fork's changes cause it";
            problem.related.push(Spanned::new(label.into(), self.span));
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Waiver {
    pub name: Spanned<String>,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Namespace {
    Value,
    Type,
    Table,
}

#[derive(Debug, Clone)]
pub(crate) struct Variable {
    pub name: Spanned<String>,
    pub doc: Option<String>,
    pub ty: Type,
    pub default: Option<Value>,
    /// The schema that a value from outside must pass, where the type names one.
    pub schema: Option<Schema>,
    /// Whether the items of a queue all read and set this one.
    pub is_shared: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Let {
    pub name: Spanned<String>,
    pub ty: Type,
    pub value: Expr,
    /// Every value that it reads, also through other `let`s.
    pub reads: BTreeSet<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct NamedType {
    pub name: Spanned<String>,
    pub ty: Type,
    pub schema: Option<Schema>,
}

impl Variable {
    /// One that no line declares.
    pub fn implied(name: Spanned<String>, ty: Type, default: Option<Value>) -> Self {
        Self { name, doc: None, ty, default, schema: None, is_shared: false }
    }

    /// Reads a value as `--set` and defaults give it.
    pub fn read(&self, text: &str) -> Result<Value, String> {
        let value = self.ty.read(text)?;
        let violations: Vec<_> =
            self.schema.iter().flat_map(|schema| schema.violations(&value.to_json())).collect();
        if violations.is_empty() { Ok(value) } else { Err(violations.join("; ")) }
    }
}

impl Workflow {
    /// Every step, also inside other steps and on routes, but not in callees.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        let outer = self.states.values().flat_map(|state| {
            state.steps.iter().chain(state.routes.iter().flat_map(|route| &route.steps))
        });
        outer.flat_map(Step::with_inner)
    }

    /// This workflow and those that it calls, at any depth, each once.
    pub fn with_callees(&self) -> Vec<&Workflow> {
        let mut found = vec![self];
        let mut next = 0;
        while let Some(workflow) = found.get(next).copied() {
            for step in workflow.steps() {
                if let StepKind::Call(call) = &step.kind
                    && !found.iter().any(|known| std::ptr::eq(*known, &*call.workflow))
                {
                    found.push(&call.workflow);
                }
            }
            next += 1;
        }
        found
    }

    pub fn ends(&self) -> impl Iterator<Item = &End> {
        self.steps().filter_map(|step| {
            if let StepKind::End(end) = &step.kind { Some(&**end) } else { None }
        })
    }

    /// Whether reading `name` reads `wanted`, directly or through a `let`.
    pub fn reads_through(&self, name: &str, wanted: &str) -> bool {
        name == wanted || self.lets.get(name).is_some_and(|binding| binding.reads.contains(wanted))
    }

    /// The types of the two values that are always in scope.
    fn implicit(name: &str) -> Option<Type> {
        match name {
            "run" => Some(Type::record([("id", Type::String), ("folder", Type::String)])),
            "last" => {
                let texts = ["step", "outcome", "message", "text"].map(|it| (it, Type::String));
                let names = ["failed", "secrets"].map(|it| (it, Type::list(Type::String)));
                let strays = ("strays", Type::list(Type::Path));
                Some(Type::record(texts.into_iter().chain(names).chain([strays])))
            }
            _ => None,
        }
    }
}

impl End {
    /// The outcome of a `call` that ends here.
    pub fn call_outcome(&self) -> &str {
        self.outcome.as_deref().unwrap_or(if self.success { DONE } else { FAIL })
    }
}

/// For expressions that come from outside the file.
impl Scope for Workflow {
    fn value(&self, name: &str) -> Option<Type> {
        let variable = self.inputs.get(name).or_else(|| self.vars.get(name)).map(|it| &it.ty);
        let declared = variable.or_else(|| self.lets.get(name).map(|binding| &binding.ty));
        declared.cloned().or_else(|| Self::implicit(name))
    }

    fn value_names(&self) -> Vec<String> {
        let declared = self.inputs.keys().chain(self.vars.keys()).chain(self.lets.keys());
        let declared = declared.filter(|name| Bound::group_of(name).is_none());
        declared.cloned().chain(["last".into(), "run".into()]).collect()
    }

    fn table(&self, name: &str) -> Option<Signature> {
        self.tables.get(name).map(Table::signature)
    }

    fn table_names(&self) -> Vec<String> {
        self.tables.keys().cloned().collect()
    }

    fn named_type(&self, name: &str) -> Option<Type> {
        self.types.get(name).map(|named| named.ty.clone())
    }

    fn type_names(&self) -> Vec<String> {
        self.types.keys().cloned().collect()
    }
}
