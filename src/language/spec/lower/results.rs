//! The variables that steps declare with `into` and `session`, and their types. They are found
//! ahead of any expression, since a `let` or an earlier state may read them.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::types::known_type;
use super::{Lower, builtins, name_of, spanned};
use crate::language::diagnostic::{Code, Problem, Text};
use crate::language::expr::Type;
use crate::language::spec::builtin::{CommandOutput, ResultType};
use crate::language::spec::{BuiltinKind, Variable};
use crate::language::syntax::Node;

impl Lower<'_, '_> {
    pub(super) fn step_variables(&mut self, states: &IndexMap<String, &Node>) {
        let declared: HashSet<String> = self.names.vars.keys().cloned().collect();
        let mut steps = Vec::new();
        states.values().for_each(|state| collect_inner_first(state, &mut steps));
        // An `each` may end in a `set` of a variable that another step declares.
        steps.sort_by_key(|step| step.kind() == "each");
        for step in steps {
            if self.loader.has_given_up() {
                return;
            }
            if let Some(name) = step.prop("session") {
                self.declare(name, Type::session(), &declared);
            }
            let Some(name) = step.prop("into") else { continue };
            let ty = self.result_type(step);
            if ty.is_none() {
                let message = format!("this `{}` has no result", step.kind());
                let help =
                    "an `each` gives what its last step does, and a `call` the `value` of an `end`";
                self.report(Problem::new(Code::TypeMismatch, name.span, message).help(help));
            }
            self.declare(name, ty.unwrap_or(Type::Unknown), &declared);
        }
    }

    fn declare(&mut self, name: &Text, ty: Type, declared: &HashSet<String>) {
        let Some(known) = self.names.vars.get_mut(name.as_str()) else {
            if self.check_value_name(&spanned(name)) {
                let variable = Variable::implied(spanned(name), ty, None);
                self.names.vars.insert(name.value.clone(), variable);
            }
            return;
        };
        if known.is_shared {
            let message = format!("`{}` is shared, so only `set` may change it", name.value);
            let problem = Problem::new(Code::Misplaced, name.span, message);
            return self.report(problem.help("give this result a name of its own"));
        }
        let steps = known.ty.check_steps() + ty.check_steps();
        if !self.loader.check_budget.spend(steps, name.span) || known.ty.accepts(&ty) {
            return;
        }
        if let Some(joined) = known.ty.join(&ty).filter(|_| !declared.contains(name.as_str())) {
            known.ty = joined;
            return;
        }
        let message = format!("`{}` is a `{}`", name.value, known.ty);
        let problem = Problem::new(Code::TypeMismatch, name.span, message)
            .label(format!("this step gives a `{ty}`"))
            .related(known.name.span, "declared here");
        self.report(problem.help("give this result a name of its own"));
    }

    fn result_type(&mut self, step: &Node) -> Option<Type> {
        if step.has("output") {
            return Some(self.type_at(step, "output"));
        }
        Some(match step.kind() {
            "agent" => Type::String,
            "run" | "sh" => CommandOutput::ty()?,
            "gate" => {
                known_type("{failed: list<{name: string, why: string}>, passed: list<string>}")
            }
            "ask" => {
                let choices = step.children.iter().map(|choice| name_of(choice).value).collect();
                let texts = ["text", "id", "time", "about"].map(|field| (field, Type::String));
                let choice = ("choice", Type::enumeration(None, choices));
                Type::record(texts.into_iter().chain([choice]))
            }
            "each" => {
                let last = step.children.last()?;
                let ty = self.result_type(last)?;
                Type::list(if last.has("when") { Type::optional(ty) } else { ty })
            }
            "set" => self.variable_type(&name_of(step)).unwrap_or(Type::Unknown),
            "call" => match step.arg().and_then(|file| self.loader.workflow(file)) {
                Some(callee) => callee.returns.clone()?,
                None => Type::Unknown,
            },
            "end" | "converge" | "queue" => return None,
            _ => builtins::find(step).map_or(Some(Type::Unknown), BuiltinKind::result)?,
        })
    }
}

fn collect_inner_first<'n>(parent: &'n Node, steps: &mut Vec<&'n Node>) {
    for child in parent.children.iter().filter(|child| child.kind() != "env") {
        collect_inner_first(child, steps);
        steps.push(child);
    }
}
