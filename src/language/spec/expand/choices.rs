//! Choices that say where they lead, and those that a group's questions share.

use crate::language::diagnostic::{Code, Problem, Text};
use crate::language::spec::loader::Loader;
use crate::language::syntax::Node;

/// Gives a question the choices of its `groups`, and takes the routes out of all its choices.
pub(super) fn routes(loader: &mut Loader<'_>, groups: &[&Node], ask: &mut Node) -> Vec<Node> {
    for shared in groups.iter().flat_map(|group| group.children_named("choice")) {
        if !loader.may_copy(shared, ask.span()) {
            break;
        }
        match ask.children.iter_mut().find(|own| own.arg_str() == shared.arg_str()) {
            Some(own) if own.has("goto") => {}
            Some(own) => {
                own.inherit_keys(shared.props.iter());
                own.children.splice(0..0, shared.children.iter().cloned());
            }
            None => ask.children.push(shared.clone()),
        }
    }
    ask.children.iter_mut().filter_map(|choice| route(choice, &mut loader.problems)).collect()
}

fn route(choice: &mut Node, problems: &mut Vec<Problem>) -> Option<Node> {
    let (resume, children) = (choice.remove("resume"), std::mem::take(&mut choice.children));
    let Some(goto) = choice.remove("goto") else {
        if resume.is_some() || !children.is_empty() {
            let message = "a `choice` with `set` steps or `resume` needs `goto`";
            problems.push(Problem::new(Code::MissingKey, choice.span(), message));
        }
        return None;
    };
    choice.set_default("record", Text::implied("decisions", goto.key.span));
    let props = std::iter::once(goto).chain(resume).collect();
    Some(Node { args: choice.args.clone(), props, children, ..Node::new("on", choice.name.span) })
}
