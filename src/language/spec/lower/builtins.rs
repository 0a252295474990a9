use super::Lower;
use super::types::known_type;
use crate::language::diagnostic::Text;
use crate::language::spec::{BuiltinKind, BuiltinStep, Operand};
use crate::language::syntax::{Key, KeyKind, Node};

pub(super) fn find(node: &Node) -> Option<BuiltinKind> {
    BuiltinKind::find(node.kind())
        .or_else(|| BuiltinKind::find(&format!("{}/{}", node.kind(), node.arg()?.value)))
}

impl Lower<'_, '_> {
    pub(super) fn builtin(&mut self, node: &Node) -> Option<BuiltinStep> {
        let kind = find(node)?;
        let builtin = kind.description();
        let mut operands = Vec::new();
        match builtin.argument {
            Some(Key { name, kind: KeyKind::Glob, .. }) => {
                self.check_has_patterns(node);
                let globs = node.args.iter().map(|arg| self.template(arg, KeyKind::Glob));
                operands.push((name, Operand::Globs(globs.collect())));
            }
            Some(key) => {
                operands.extend(node.arg().map(|text| (key.name, self.operand(text, key.kind))))
            }
            None => {}
        }
        for key in builtin.operands() {
            let text = node.prop(key.name);
            operands.extend(text.map(|text| (key.name, self.operand(text, key.kind))));
        }
        if !builtin.exactly_one_of.is_empty() {
            let keys = builtin.exactly_one_of.iter().map(|key| (*key, node.prop(key)));
            self.check_exactly_one(node, &keys.collect::<Vec<_>>());
        }
        for (key, needed) in builtin.needs {
            self.check_needs(node, key, needed);
        }
        if kind == BuiltinKind::Brief && operands.iter().all(|(name, _)| *name == "append") {
            self.report_missing(node, "`brief` needs a field to update");
        }
        Some(BuiltinStep { kind, operands, output: self.output(node) })
    }

    fn operand(&mut self, text: &Text, kind: KeyKind) -> Operand {
        match kind {
            KeyKind::Expr(ty) => Operand::Expr(self.expr(text, Some(&known_type(ty)))),
            KeyKind::Template
            | KeyKind::TemplateFile
            | KeyKind::Path
            | KeyKind::Glob
            | KeyKind::Duration => Operand::Text(self.template(text, kind)),
            KeyKind::Flag => Operand::Literal((text.as_str() == "true").into()),
            KeyKind::Text | KeyKind::Data | KeyKind::Count | KeyKind::OneOf(_) => {
                Operand::Literal(text.as_str().into())
            }
        }
    }
}
