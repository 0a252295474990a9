//! Puts the lines of imported files in the place of the `import`s that name them.

use std::collections::HashSet;
use std::sync::Arc;

use super::loader::Loader;
use super::{Workflow, grammar};
use crate::language::diagnostic::{Code, FileId, Problem, Text};
use crate::language::syntax::{self, Language, Node};

/// Whether a file follows the grammar and has no header, so that it is good only for `import`.
pub(crate) fn is_part(language: Language, text: &str) -> bool {
    let mut problems = Vec::new();
    let document = syntax::parse(language, FileId(0), text, &grammar::FILE, &mut problems);
    let lines = document.map(|document| document.children).unwrap_or_default();
    let has_header = lines.iter().any(|node| node.kind() == "workflow");
    !lines.is_empty() && !has_header && !problems.iter().any(Problem::is_error)
}

/// There is no document if a file is missing, since every use of what it declares would be reported.
pub(super) fn resolve(
    loader: &mut Loader<'_>,
    document: Node,
    base: Option<&Arc<Workflow>>,
) -> Option<Node> {
    let children = lines(loader, document.children, base, &mut HashSet::new())?;
    Some(Node { children, ..document })
}

fn lines(
    loader: &mut Loader<'_>,
    written: Vec<Node>,
    base: Option<&Arc<Workflow>>,
    seen: &mut HashSet<FileId>,
) -> Option<Vec<Node>> {
    let (mut all, mut is_whole) = (Vec::new(), true);
    for node in written {
        if node.kind() != "import" {
            all.push(node);
            continue;
        }
        for name in &node.args {
            let imported = loader.import(name, seen, |loader, mut part, seen| {
                for header in part.children.extract_if(.., |node| node.kind() == "workflow") {
                    check_header(loader, &header, name, base)?;
                }
                lines(loader, part.children, base, seen)
            });
            is_whole &= imported.is_some();
            all.extend(imported.into_iter().flatten());
        }
    }
    (is_whole || loader.survey.is_some()).then_some(all)
}

/// Only a fork of the same base can be both a workflow and a part.
fn check_header(
    loader: &mut Loader<'_>,
    header: &Node,
    name: &Text,
    base: Option<&Arc<Workflow>>,
) -> Option<()> {
    let (message, help) = match (header.prop("extends"), base) {
        (Some(theirs), Some(ours)) if Arc::ptr_eq(&loader.base(theirs)?, ours) => return Some(()),
        (Some(_), _) => {
            ("is a fork of another base", "overlays combine in a fork that extends what they do")
        }
        (None, _) => ("is a whole workflow", "`call` it, or name it with `extends`"),
    };
    let problem = Problem::new(Code::Misplaced, name.span, format!("`{}` {message}", name.value));
    loader.problems.push(problem.related(header.span(), "its header").help(help));
    None
}
