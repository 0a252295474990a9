use std::cell::RefCell;

use indexmap::IndexMap;

use super::lets::{MAX_CHAIN, dependency_order};
use super::{Lower, declared_twice, invalid_name, name_of, spanned};
use crate::language::diagnostic::{Code, FileId, Problem, Spanned, Text};
use crate::language::expr::{Schema, Scope, Type, is_identifier};
use crate::language::spec::split_prefix;
use crate::language::spec::{NamedType, Namespace};
use crate::language::syntax::Node;

const MAX_ENUM_VALUES: usize = 1000;

/// A type that this crate spells out.
pub(super) fn known_type(text: &str) -> Type {
    Type::parse(&Text::whole(FileId::default(), text), &|_| None, &[], &mut Vec::new())
}

impl Lower<'_, '_> {
    pub(super) fn types(&mut self, nodes: &IndexMap<String, &Node>) {
        let uses = |node: &&Node| {
            let used = RefCell::new(Vec::new());
            if let Some(text) = node.prop("is") {
                let note = |name: &str| {
                    used.borrow_mut().push(Spanned::new(name.to_owned(), text.span));
                    Some(Type::Unknown)
                };
                Type::parse(text, &note, &[], &mut Vec::new());
            }
            used.into_inner()
        };
        let uses = nodes.iter().map(|(name, node)| (name.clone(), uses(node))).collect();
        for node in nodes.values() {
            let name = name_of(node);
            if !is_identifier(&name.value) || Type::BUILT_IN.contains(&name.value.as_str()) {
                let help = "use letters, digits and `_`, and not the name of a built-in type";
                self.report(invalid_name(&name, "type").help(help));
            }
            let unresolved = NamedType { name, ty: Type::Unknown, schema: None };
            self.names.types.insert(unresolved.name.value.clone(), unresolved);
        }
        // A type's size can double with each name that it goes through.
        for index in dependency_order(&uses, "type", MAX_CHAIN / 4, &mut self.loader.problems) {
            (self.names.types[index].ty, self.names.types[index].schema) =
                self.definition(nodes[index]);
        }
    }

    fn definition(&mut self, node: &Node) -> (Type, Option<Schema>) {
        if node.kind() == "enum" {
            return (self.enumeration(node), None);
        }
        self.check_exactly_one(node, &[("schema", node.prop("schema")), ("is", node.prop("is"))]);
        let Some(reference) = node.prop("schema") else { return (self.type_at(node, "is"), None) };
        let schema = self.schema(reference, node.arg_str());
        (schema.as_ref().map_or(Type::Unknown, |schema| schema.ty().clone()), schema)
    }

    fn enumeration(&mut self, node: &Node) -> Type {
        if let Some(extra) = node.args.get(MAX_ENUM_VALUES + 1) {
            let message = format!("this enum has more than {MAX_ENUM_VALUES} values");
            self.report(Problem::new(Code::Limit, extra.span, message).help("use `string`"));
            return Type::Unknown;
        }
        let mut values = IndexMap::new();
        for value in node.args.iter().skip(1) {
            if let Some(first) = values.insert(value.value.clone(), value.span) {
                self.report(declared_twice(&spanned(value), first));
            }
        }
        Type::enumeration(Some(node.arg_str()), values.into_keys().collect())
    }

    fn schema(&mut self, reference: &Text, name: &str) -> Option<Schema> {
        let (prefix, rest) = split_prefix(reference.as_str());
        let (path, pointer) = rest.split_once('#').unwrap_or((rest, ""));
        let document = self.loader.json(&[prefix, path].concat(), reference.span)?;
        if self.loader.schema_bytes.is_spent() || self.loader.has_given_up() {
            return None;
        }
        match Schema::compile(&document, pointer, name) {
            Ok(schema) => {
                let size = schema.json().to_string().len();
                self.loader.schema_bytes.spend(size, reference.span, &mut self.loader.problems);
                Some(schema)
            }
            Err(reason) => {
                let code =
                    document.pointer(pointer).map_or(Code::UnknownName, |_| Code::InvalidValue);
                let message = format!("this schema cannot be used: {reason}");
                self.report(Problem::new(code, reference.span, message));
                None
            }
        }
    }

    pub(super) fn type_at(&mut self, node: &Node, key: &str) -> Type {
        let Some(text) = node.prop(key).filter(|_| !self.names.check_budget.is_spent()) else {
            return Type::Unknown;
        };
        let named = |name: &str| self.names.named_type(name);
        let mut problems = Vec::new();
        let ty = Type::parse(text, &named, &[], &mut problems);
        if !problems.is_empty() && !self.loader.has_given_up() {
            // Only a mistake is worth listing the names for.
            return Type::parse(text, &named, &self.names.type_names(), &mut self.loader.problems);
        }
        self.names.spend(ty.check_steps(), text.span);
        ty
    }

    /// The schema of a type that is given by the name of one, and by nothing more.
    pub(super) fn named_schema(&self, text: &Text) -> Option<Schema> {
        self.names.mention(Namespace::Type, text.as_str().trim());
        self.names.types.get(text.as_str().trim())?.schema.clone()
    }

    /// The schema that a step's `output` is checked against.
    pub(super) fn output(&mut self, node: &Node) -> Option<Schema> {
        let named = self.named_schema(node.prop("output")?);
        Some(named.unwrap_or_else(|| Schema::of_type(&self.type_at(node, "output"))))
    }
}
