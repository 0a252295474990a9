//! `role NAME like=ROLE`.

use indexmap::IndexMap;

use crate::language::diagnostic::Problem;
use crate::language::spec::loader::Loader;
use crate::language::syntax::Node;

/// This comes before any fork's edits, so that an edit of one role changes no other.
pub(in crate::language::spec) fn copy_roles(loader: &mut Loader<'_>, document: &mut Node) {
    let mut earlier: IndexMap<String, usize> = IndexMap::new();
    for index in 0..document.children.len() {
        let (before, [role, ..]) = document.children.split_at_mut(index) else { break };
        if role.kind() != "role" || loader.has_given_up() {
            continue;
        }
        if let Some(like) = role.prop("like") {
            match earlier.get(like.as_str()) {
                Some(original) => copy_role(loader, &before[*original], role),
                None => {
                    let (name, known) = (like.as_str(), earlier.keys());
                    loader.problems.push(Problem::unknown_name(
                        "earlier role",
                        name,
                        like.span,
                        known,
                    ));
                }
            }
        }
        earlier.insert(role.arg_str().to_owned(), index);
    }
}

/// The role's own keys win, and its own lines come last.
pub(in crate::language::spec) fn copy_role(
    loader: &mut Loader<'_>,
    original: &Node,
    role: &mut Node,
) {
    if loader.may_copy(original, role.span()) {
        role.inherit_keys(original.props_without_doc());
        role.children.splice(0..0, original.children.iter().cloned());
    }
}
