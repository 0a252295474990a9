//! Which states and variables belong to which groups.

use indexmap::IndexMap;

use crate::language::diagnostic::Text;
use crate::language::spec::Workflow;
use crate::language::syntax::Node;

/// The declared groups, by name.
pub(crate) struct Groups<'n>(pub IndexMap<&'n str, &'n Node>);

impl Workflow {
    pub fn groups(&self) -> Groups<'_> {
        Groups(super::by_name(&self.tree, "group"))
    }
}

impl<'n> Groups<'n> {
    /// How deep groups may lie within one another.
    pub const MAX_DEPTH: usize = 16;

    /// The groups of a state or a variable, from the inside out.
    pub fn of(&self, member: &Node) -> Vec<&'n Node> {
        self.enclosing(member.prop("group"))
    }

    /// This group and those that it lies within. A cycle, which lowering reports, is cut short.
    pub fn enclosing(&self, name: Option<&Text>) -> Vec<&'n Node> {
        let find = |name: Option<&Text>| self.0.get(name?.as_str()).copied();
        let chain = std::iter::successors(find(name), |group| find(group.prop("within")));
        chain.take(Self::MAX_DEPTH + 1).collect()
    }
}

/// Gives each state and each group's variable a `group` key, and moves those variables to the top.
pub(super) fn mark_members(document: &mut Node) {
    let mut current: Option<Text> = None;
    for mut node in std::mem::take(&mut document.children) {
        let mut variables = Vec::new();
        if node.kind() == "group" {
            variables.extend(node.children.extract_if(.., |child| child.kind() == "var"));
            for (variable, name) in variables.iter_mut().zip(node.arg().into_iter().cycle()) {
                variable.set_default("group", name.clone());
            }
        } else if node.kind() == "state" {
            current = node.prop("group").cloned().or(current);
            current.iter().for_each(|name| node.set_default("group", name.clone()));
        }
        document.children.extend(std::iter::once(node).chain(variables));
    }
}
