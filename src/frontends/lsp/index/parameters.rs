//! The parameters of patterns, and the names that pass through them.

use std::collections::HashSet;

use super::walk::Context;
use super::{Index, Namespace, Symbol, SymbolKey, Use, covers};
use crate::language::diagnostic::{Span, Text};
use crate::language::spec::PLACEHOLDER;
use crate::language::syntax::{Node, Prop};

#[derive(Default)]
pub(super) struct Parameters {
    /// Each text that a parameter is given.
    arguments: Vec<(Span, SymbolKey)>,
    /// Each `$NAME`, without its `$`.
    placeholders: HashSet<Span>,
    /// The places that hold a placeholder, and stand for the name of a declaration.
    pub as_names: HashSet<Span>,
}

impl Index {
    pub(super) fn parameters(&mut self, node: &Node, context: Context<'_>) {
        let (unit, namespace) = (context.unit, Namespace::Parameter);
        let like = context.inside("state").and_then(|state| state.prop("like"));
        if let Some(pattern) = like.filter(|_| node.kind() == "args") {
            for Prop { key, value } in &node.props {
                let name = Text::implied(&key.value, key.span);
                self.add((unit, namespace, pattern.as_str()), &name, name.as_str(), Use::Reads);
                self.parameters
                    .arguments
                    .push((value.span, (unit, namespace, pattern.value.clone(), name.value)));
            }
        }
        let Some(pattern) = context.inside("pattern").map(Node::arg_str) else { return };
        if let Some(default) = node.prop("default").filter(|_| node.kind() == "param") {
            let key = (unit, namespace, pattern.to_owned(), node.arg_str().to_owned());
            self.parameters.arguments.push((default.span, key));
        }
        // A script's `$` is the shell's.
        let args = node.args.iter().filter(|_| node.kind() != "sh");
        for text in args.chain(node.props_without_doc().map(|prop| &prop.value)) {
            for found in PLACEHOLDER.find_iter(text.as_str()) {
                let name = found.start() + 1..found.end();
                self.add((unit, namespace, pattern), text, &text.value[name.clone()], Use::Reads);
                self.parameters.placeholders.insert(text.span_of(name));
            }
        }
    }

    /// A parameter that is given this name, and puts it where it is only text, as in `notes/$role.md`.
    pub fn pasted_through(&self, symbol: &Symbol) -> Option<&str> {
        // These pass through as parts of expressions.
        if matches!(symbol.namespace, Namespace::Value | Namespace::Table | Namespace::Type) {
            return None;
        }
        let Parameters { arguments, placeholders, as_names } = &self.parameters;
        let given =
            arguments.iter().filter(|(text, _)| symbol.uses.keys().any(|it| covers(*text, *it)));
        let is_text = |span: &Span| {
            placeholders.contains(span) && !as_names.iter().any(|name| covers(*name, *span))
        };
        let mut parameters = given.filter_map(|(_, key)| self.symbols.get(key));
        parameters.find(|it| it.uses.keys().any(is_text)).map(|it| it.name.as_str())
    }
}
