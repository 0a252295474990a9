//! `sh like=COMMAND` and `run like=COMMAND`.

use indexmap::IndexMap;

use super::original;
use crate::language::spec::loader::Loader;
use crate::language::syntax::Node;

/// The step's own keys, variables and script win.
pub(super) fn apply(loader: &mut Loader<'_>, commands: &IndexMap<&str, &Node>, step: &mut Node) {
    let Some(like) = step.remove("like") else { return };
    let Some(command) = original(loader, "command", commands, &like.value) else { return };
    let has_script = !step.args.is_empty();
    step.inherit_keys(
        command.props_without_doc().filter(|it| !has_script || it.key.value != "eval"),
    );
    let mut inherited = command.children.clone();
    for env in &mut inherited {
        env.props.retain(|prop| !step.children.iter().any(|own| own.has(&prop.key.value)));
    }
    step.children.splice(0..0, inherited);
}
