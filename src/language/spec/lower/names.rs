use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use indexmap::IndexSet;

use crate::language::diagnostic::Span;
use crate::language::expr::{NameKind, Scope, Signature, Type};
use crate::language::spec::budget::CheckBudget;
use crate::language::spec::{Mentions, Namespace, Workflow};

/// The workflow as far as it has been lowered, and the names that are still to come.
#[derive(Default)]
pub(super) struct Names {
    pub workflow: Workflow,
    pub let_names: IndexSet<String>,
    pub role_names: IndexSet<String>,
    pub state_names: IndexSet<String>,
    /// The variables of the `each` steps around the place that is being lowered.
    pub items: Vec<(String, Type)>,
    pub looked_up: RefCell<BTreeSet<(Namespace, String)>>,
    pub check_budget: Rc<CheckBudget>,
    /// Only a survey keeps them.
    pub mentions: Option<Mentions>,
}

impl Names {
    pub fn mention(&self, space: Namespace, name: &str) {
        self.looked_up.borrow_mut().insert((space, name.to_owned()));
    }

    /// The type of a value, without counting that as a use of it.
    pub fn declared(&self, name: &str) -> Option<Type> {
        let item = self.items.iter().rev().find(|(item, _)| item == name).map(|(_, ty)| ty.clone());
        item.or_else(|| self.workflow.value(name))
            .or_else(|| self.let_names.contains(name).then_some(Type::Unknown))
    }
}

impl Deref for Names {
    type Target = Workflow;

    fn deref(&self) -> &Workflow {
        &self.workflow
    }
}

impl DerefMut for Names {
    fn deref_mut(&mut self) -> &mut Workflow {
        &mut self.workflow
    }
}

impl Scope for Names {
    fn value(&self, name: &str) -> Option<Type> {
        self.mention(Namespace::Value, name);
        self.declared(name)
    }

    fn value_names(&self) -> Vec<String> {
        self.items.iter().map(|(name, _)| name.clone()).chain(self.workflow.value_names()).collect()
    }

    fn table(&self, name: &str) -> Option<Signature> {
        self.mention(Namespace::Table, name);
        self.workflow.table(name)
    }

    fn table_names(&self) -> Vec<String> {
        self.workflow.table_names()
    }

    fn named_type(&self, name: &str) -> Option<Type> {
        self.mention(Namespace::Type, name);
        self.workflow.named_type(name)
    }

    fn type_names(&self) -> Vec<String> {
        self.workflow.type_names()
    }

    fn spend(&self, steps: usize, at: Span) -> bool {
        self.check_budget.spend(steps, at)
    }

    fn note(&self, kind: NameKind, name: &str, at: Span, ty: &Type) {
        self.mentions.iter().for_each(|mentions| mentions.note(kind, name, at, ty));
    }
}
