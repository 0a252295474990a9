use indexmap::IndexMap;

use super::{Lower, name_of};
use crate::language::diagnostic::{Code, Problem};
use crate::language::expr::{Type, Value};
use crate::language::spec::Variable;
use crate::language::syntax::Node;

impl Lower<'_, '_> {
    /// Declares the inputs and variables, and reserves the names of the `let`s.
    pub(super) fn variables(&mut self, values: &IndexMap<String, &Node>) {
        for (name, node) in values {
            self.check_value_name(&name_of(node));
            if node.kind() == "let" {
                self.names.let_names.insert(name.clone());
                continue;
            }
            let variable = self.variable(node);
            let declared =
                if node.kind() == "input" { &mut self.names.inputs } else { &mut self.names.vars };
            declared.insert(name.clone(), variable);
        }
    }

    fn variable(&mut self, node: &Node) -> Variable {
        let ty = self.type_at(node, "type");
        let schema = node.prop("type").and_then(|text| self.named_schema(text));
        let default = matches!(ty, Type::Optional(_)).then_some(Value::Null);
        let (doc, is_shared) = (node.doc(), node.flag("shared"));
        let mut variable = Variable { name: name_of(node), doc, ty, default, schema, is_shared };
        if let Some(text) = node.prop("default") {
            let value = variable.read(text.as_str()).unwrap_or_else(|reason| {
                let message = format!("this default is not a `{}`", variable.ty);
                let problem = Problem::new(Code::TypeMismatch, text.span, message).help(reason);
                self.report(problem.offer(variable.ty.alternatives_to(text.as_str())));
                Value::Null
            });
            variable.default = Some(value);
        } else if node.has("group") || is_shared {
            variable.default = variable.ty.empty();
            if variable.default.is_none() {
                let message = "this variable needs a `default`, since its type holds an enum";
                self.report_missing(node, message);
            }
        }
        variable
    }
}
