//! Both sides of a call: `call` and `end`.

use super::{Lower, name_of, spanned, type_mismatch};
use crate::language::diagnostic::{Code, Problem};
use crate::language::expr::Type;
use crate::language::spec::grammar::VERDICTS;
use crate::language::spec::{Call, End, Workflow};
use crate::language::syntax::{KeyKind, Node};

impl Lower<'_, '_> {
    pub(super) fn call(&mut self, node: &Node) -> Option<Call> {
        let callee = node.arg().and_then(|file| self.loader.workflow(file));
        let given = self.declarations(node, &["with"]);
        let mut inputs = Vec::new();
        let mut misspelt = false;
        for (name, with) in &given {
            if self.loader.has_given_up() {
                return None;
            }
            let input = callee.as_ref().and_then(|callee| callee.inputs.get(name));
            if let (Some(callee), None) = (&callee, input) {
                let span = name_of(with).span;
                self.report(Problem::unknown_name("input", name, span, callee.inputs.keys()));
                misspelt = true;
            }
            let value = self.expr_at(with, "value", input.map(|input| &input.ty));
            inputs.extend(value.map(|value| (name.clone(), value)));
        }
        let workflow = callee?;
        for (name, input) in &workflow.inputs {
            if input.default.is_none() && !given.contains_key(name) && !misspelt {
                let message = format!("this call gives no `{name}`");
                let problem = Problem::new(Code::MissingKey, node.span(), message)
                    .related(input.name.span, "an input with no default");
                self.report(problem.help("add a `with` for it"));
            }
        }
        Some(Call { workflow, inputs })
    }

    pub(super) fn end(&mut self, node: &Node) -> Option<End> {
        let verdict = node.arg()?;
        if !VERDICTS.contains(&verdict.as_str()) {
            self.report(Problem::unknown_name("end", verdict.as_str(), verdict.span, VERDICTS));
        }
        let outcome =
            node.prop("outcome").map(spanned).inspect(|name| self.check_own_outcome(name));
        Some(End {
            success: verdict.as_str() == "success",
            message: self.template_at(node, "message", KeyKind::Template),
            value: self.expr_at(node, "value", None),
            outcome: outcome.map(|name| name.value),
        })
    }

    /// What the `end` steps agree on. It is optional if some of them give nothing.
    pub(super) fn return_type(&mut self, workflow: &Workflow) -> Option<Type> {
        let mut values = workflow.ends().filter_map(|end| end.value.as_ref());
        let first = values.next()?;
        let mut ty = first.ty().clone();
        for value in values {
            ty = ty.join(value.ty()).unwrap_or_else(|| {
                let problem = type_mismatch(value.text.span, &format!("`{ty}`"), value.ty());
                let label = "every `end` gives the same type as this one";
                self.report(problem.related(first.text.span, label));
                Type::Unknown
            });
        }
        Some(if workflow.ends().all(|end| end.value.is_some()) { ty } else { Type::optional(ty) })
    }
}
