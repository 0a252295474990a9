use super::{Lower, name_of, spanned};
use crate::language::diagnostic::Problem;
use crate::language::expr::{Scope, Type};
use crate::language::spec::{Count, Patterns, Role};
use crate::language::syntax::{KeyKind, Node};

const DEFAULT_REPAIRS: u32 = 2;

impl Lower<'_, '_> {
    pub(super) fn role(&mut self, node: &Node) -> Role {
        let name = name_of(node);
        self.check_plain_name(&name);
        node.prop("tier").inspect(|tier| self.check_plain_name(&spanned(tier)));
        let hides: Vec<_> =
            node.children_named("hides").flat_map(|hides| &hides.args).map(spanned).collect();
        for hidden in &hides {
            if self.names.declared(&hidden.value).is_none() && !self.loader.has_given_up() {
                let known = self.names.value_names();
                self.report(Problem::unknown_name("value", &hidden.value, hidden.span, known));
            }
        }
        Role {
            name,
            tier: node.prop("tier").map(|tier| tier.value.clone()),
            like: node.prop("like").map(|like| like.value.clone()),
            prompt: self.prompt(node),
            timeout: self.template_at(node, "timeout", KeyKind::Duration),
            idle: self.template_at(node, "idle", KeyKind::Duration),
            retries: self.count(node, "retries", 0).unwrap_or(Count::Fixed(0)),
            repairs: self.count(node, "repairs", 0).unwrap_or(Count::Fixed(DEFAULT_REPAIRS)),
            writes: self.patterns(node, "writes"),
            hides,
            remembers: node.flag("remembers"),
            hidden_files: self.patterns(node, "hides-files"),
        }
    }

    fn patterns(&mut self, role: &Node, kind: &str) -> Patterns {
        let mut patterns = Patterns::default();
        for node in role.children_named(kind) {
            self.check_has_patterns(node);
            patterns.globs.extend(node.args.iter().map(|glob| self.template(glob, KeyKind::Glob)));
            patterns.lists.extend(self.expr_at(node, "from", Some(&Type::list(Type::String))));
        }
        patterns
    }

    pub(super) fn check_has_patterns(&mut self, node: &Node) {
        if node.args.is_empty() && !node.has("from") {
            self.report_missing(node, format!("`{}` needs globs, or `from`", node.kind()));
        }
    }
}
