use super::Lower;
use super::types::fixed;
use crate::language::diagnostic::{Code, Problem, Text};
use crate::language::spec::{Builtin, BuiltinStep, Operand, grammar};
use crate::language::syntax::{Kind, Node};

/// Keys that belong to every step, or that the machine deals with.
const NOT_OPERANDS: [&str; 4] = ["when", "into", "doc", "output"];

pub(super) fn find(node: &Node) -> Option<&'static Builtin> {
    Builtin::find(node.kind())
        .or_else(|| Builtin::find(&format!("{}/{}", node.kind(), node.arg()?.value)))
}

impl Lower<'_, '_> {
    pub(super) fn builtin(&mut self, node: &Node) -> Option<BuiltinStep> {
        let builtin = find(node)?;
        let shape = grammar::STEPS.iter().find(|shape| shape.name == node.kind())?;
        let named = |name: &str| node.arg().is_some_and(|arg| arg.as_str() == name);
        let operation = shape.operations.iter().filter(|operation| named(operation.name));
        let mut operands = Vec::new();
        match builtin.argument {
            Some((name, Kind::Glob)) => {
                self.check_has_patterns(node);
                operands.push((
                    name,
                    Operand::Globs(
                        node.args.iter().map(|arg| self.template(arg, Kind::Glob)).collect(),
                    ),
                ));
            }
            Some((name, kind)) => {
                operands.extend(node.arg().map(|text| (name, self.operand(text, kind))))
            }
            None => {}
        }
        for key in shape.keys.iter().chain(operation.flat_map(|operation| operation.keys)) {
            if let Some(text) = node.prop(key.name).filter(|_| !NOT_OPERANDS.contains(&key.name)) {
                operands.push((key.name, self.operand(text, key.kind)));
            }
        }
        if !builtin.either.is_empty() {
            self.check_either(
                node,
                &builtin.either.iter().map(|key| (*key, node.prop(key))).collect::<Vec<_>>(),
            );
        }
        for (key, needed) in builtin.needs {
            self.check_needs(node, key, needed);
        }
        if node.kind() == "brief" && operands.iter().all(|(name, _)| *name == "append") {
            self.report(Problem::new(
                Code::MissingKey,
                node.span(),
                "`brief` needs a field to update",
            ));
        }
        Some(BuiltinStep { builtin, operands, output: self.output(node) })
    }

    fn operand(&mut self, text: &Text, kind: Kind) -> Operand {
        match kind {
            Kind::Expr(ty) => Operand::Expr(self.expr(text, Some(&fixed(ty)))),
            Kind::Template | Kind::TemplateFile | Kind::Path | Kind::Glob | Kind::Duration => {
                Operand::Text(self.template(text, kind))
            }
            Kind::Flag => Operand::Fixed((text.as_str() == "true").into()),
            Kind::Text | Kind::Data | Kind::Count | Kind::OneOf(_) => {
                Operand::Fixed(text.as_str().into())
            }
        }
    }
}
