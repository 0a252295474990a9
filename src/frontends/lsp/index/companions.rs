//! The names in files that no workflow reads: scenarios, settings, and parts that nothing imports.

use super::walk::Context;
use super::{Index, MAIN, Namespace, Use};
use crate::frontends::lsp::root::Root;
use crate::language::diagnostic::{FileId, Text};
use crate::language::syntax::{self, Node, Prop};

impl Index {
    pub fn with_part(mut self, root: &Root, text: &str) -> Self {
        let tree = self.read(root, text);
        self.walk(&tree, root.kind.grammar(), Context::written(MAIN));
        self
    }

    pub fn with_scenarios(mut self, root: &Root, text: &str) -> Self {
        self.read(root, text).walk(&mut |node| self.scenario_line(node));
        self
    }

    /// `workflow` is what the settings call the one that was surveyed.
    pub fn with_settings(mut self, root: &Root, text: &str, workflow: &str) -> Self {
        let mut tree = self.read(root, text);
        tree.walk_mut(&mut |parent| {
            parent.children.retain(|node| match node.kind() {
                "workflow" => node.arg_str() == workflow,
                _ => node.prop("workflow").is_none_or(|name| name.as_str() == workflow),
            });
        });
        tree.walk(&mut |node| match (node.kind(), node.arg()) {
            ("role" | "fallback" | "mcp", Some(name)) => {
                self.add_wherever(MAIN, Namespace::Role, name, name.as_str())
            }
            ("set" | "fill", Some(name)) => {
                // One that is for another workflow would apply here too, if an input took its name.
                let scope = if self.has_input(name) { "" } else { "settings" };
                self.add((MAIN, Namespace::Value, scope), name, name.as_str(), Use::Reads);
            }
            _ => {}
        });
        self
    }

    fn read(&mut self, root: &Root, text: &str) -> Node {
        let (file, grammar) = (self.sources.add(root.name(), text), root.kind.grammar());
        self.paths.push(root.path.clone());
        let tree = syntax::parse(root.language(), file, text, grammar, &mut Vec::new())
            .unwrap_or_default();
        self.explain(&tree, grammar);
        tree
    }

    fn scenario_line(&mut self, node: &Node) {
        let callee = node.prop("callee").and_then(|name| self.unit_named(name.as_str()));
        let unit = callee.unwrap_or(MAIN);
        for arg in &node.args {
            match (node.kind(), arg.as_str().split_once('/')) {
                ("path" | "visits" | "avoids", Some((callee, state))) => {
                    self.unit_named(callee)
                        .map(|unit| self.add((unit, Namespace::State, ""), arg, state, Use::Reads));
                }
                ("path" | "visits" | "avoids", None) => self.read_in(MAIN, Namespace::State, arg),
                ("step" | "calls" | "prompt", _) => {
                    for role in arg.as_str().split('|').filter_map(|it| it.strip_prefix("agent/")) {
                        self.add_wherever(unit, Namespace::Role, arg, role);
                    }
                }
                ("use", _) => self.read_in(MAIN, Namespace::Fragment, arg),
                ("fragment", _) => {
                    let symbol =
                        self.add((MAIN, Namespace::Fragment, ""), arg, arg.as_str(), Use::Declares);
                    symbol.into_iter().for_each(|it| it.declaration = Some(node.clone()));
                }
                ("holds", _) => self.expression(MAIN, arg),
                _ => {}
            }
        }
        for Prop { key, value } in &node.props {
            match (node.kind(), key.value.as_str()) {
                ("inputs", name) => {
                    self.read_in(MAIN, Namespace::Value, &Text::implied(name, key.span))
                }
                (_, "state") => self.add_wherever(unit, Namespace::State, value, value.as_str()),
                (_, "check") => self.add_wherever(unit, Namespace::Check, value, value.as_str()),
                (_, "into") => self.add_wherever(unit, Namespace::Value, value, value.as_str()),
                (_, "computed") => self.expression(unit, value),
                _ => {}
            }
        }
    }

    fn read_in(&mut self, unit: FileId, namespace: Namespace, name: &Text) {
        self.add((unit, namespace, ""), name, name.as_str(), Use::Reads);
    }

    fn has_input(&self, name: &Text) -> bool {
        self.workflows.get(&MAIN).is_some_and(|it| it.inputs.contains_key(name.as_str()))
    }

    fn unit_named(&self, name: &str) -> Option<FileId> {
        let callees = self.workflows.get(&MAIN)?.with_callees();
        callees.iter().find(|it| it.name.value == name).map(|it| it.name.span.file)
    }
}
