use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::{Lower, name_of};
use crate::language::diagnostic::{Code, Problem, Spanned};
use crate::language::expr::{Expr, Scope, Signature, Type};
use crate::language::spec::Let;
use crate::language::syntax::Node;

/// How many `let`s one may go through.
pub(super) const MAX_CHAIN: usize = 32;

/// The scope for learning who reads whom: every value exists, and no name is ever suggested.
struct Untyped;

impl Scope for Untyped {
    fn value(&self, _: &str) -> Option<Type> {
        Some(Type::Unknown)
    }

    fn value_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn table(&self, _: &str) -> Option<Signature> {
        None
    }

    fn table_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn named_type(&self, _: &str) -> Option<Type> {
        Some(Type::Unknown)
    }

    fn type_names(&self) -> Vec<String> {
        Vec::new()
    }
}

impl Lower<'_, '_> {
    pub(super) fn lets(&mut self, values: &IndexMap<String, &Node>) {
        let declared = self.names.let_names.iter().filter_map(|name| values.get(name).copied());
        let nodes: Vec<_> = declared.filter_map(|node| Some((node, node.prop("value")?))).collect();
        // No `let` has its type yet, so this pass only learns who reads whom.
        let reads = |value| Expr::reads_of(value, &Untyped);
        let uses = nodes.iter().map(|(node, value)| (name_of(node).value, reads(value))).collect();
        for index in dependency_order(&uses, "let", MAX_CHAIN, &mut self.loader.problems) {
            let (node, text) = nodes[index];
            let stated = node.prop("type").map(|_| self.type_at(node, "type"));
            let value = self.expr(text, stated.as_ref());
            let mut reads = BTreeSet::new();
            for read in value.reads() {
                if !reads.contains(&read.value)
                    && let Some(inner) = self.names.lets.get(&read.value)
                {
                    reads.extend(inner.reads.iter().cloned());
                }
                reads.insert(read.value);
            }
            let (name, ty) = (name_of(node), stated.unwrap_or_else(|| value.ty().clone()));
            self.names.lets.insert(name.value.clone(), Let { name, ty, value, reads });
        }
        self.names.lets.sort_by_key(|_, binding| binding.name.span);
    }
}

/// The indices of the declarations, each after those that it uses. One that uses itself, or goes
/// through more than `max` others, is reported and left out.
pub(super) fn dependency_order(
    uses: &IndexMap<String, Vec<Spanned<String>>>,
    kind: &str,
    max: usize,
    problems: &mut Vec<Problem>,
) -> Vec<usize> {
    let mut order = Vec::new();
    let mut seen = vec![false; uses.len()];
    let mut depths: Vec<Option<usize>> = vec![None; uses.len()];
    for root in 0..uses.len() {
        // Each entry is a declaration, how many of its uses have been followed, and its depth so far.
        let mut path =
            if std::mem::replace(&mut seen[root], true) { Vec::new() } else { vec![(root, 0, 0)] };
        while let Some((index, next, depth)) = path.pop() {
            let Some(used) = uses[index].get(next) else {
                depths[index] = Some(depth);
                order.push(index);
                continue;
            };
            let problem = match uses.get_index_of(&used.value).map(|other| (other, depths[other])) {
                None => {
                    path.push((index, next + 1, depth));
                    continue;
                }
                Some((_, Some(inner))) if inner < max => {
                    path.push((index, next + 1, depth.max(inner + 1)));
                    continue;
                }
                Some((other, _)) if !std::mem::replace(&mut seen[other], true) => {
                    path.extend([(index, next, depth), (other, 0, 0)]);
                    continue;
                }
                Some((_, Some(_))) => {
                    let message = format!("this goes through more than {max} `{kind}`s");
                    Problem::new(Code::Limit, used.span, message)
                }
                Some(_) => {
                    let message = format!("`{}` is defined by way of itself", used.value);
                    let help = format!("a `{kind}` cannot use itself, directly or through another");
                    Problem::new(Code::Recursion, used.span, message).help(help)
                }
            };
            problems.push(problem);
            depths[index] = Some(0);
        }
    }
    order
}
