//! A file in the other syntax.

use super::{ForkError, Result};
use crate::language::diagnostic::{Code, Diagnostics, Problem, Sources};
use crate::language::syntax::{self, Comments, Language, Shape};

/// Needs only the file's shape to be right, so a workflow that fails its checks converts too.
pub(crate) fn convert(
    name: &str,
    text: &str,
    grammar: &'static Shape,
    to: Language,
) -> Result<String> {
    let from = Language::of(name)
        .ok_or_else(|| format!("`{name}` does not end in `.kdl`, `.yaml` or `.yml`"))?;
    let (mut sources, mut problems) = (Sources::default(), Vec::new());
    let file = sources.add(name, text);
    let tree = syntax::parse(from, file, text, grammar, &mut problems);
    if let Some(tree) = tree.filter(|_| !problems.iter().any(Problem::is_error)) {
        let written = syntax::write(to, &tree, grammar, Comments::of(from, text, &tree));
        let mut new_problems = Vec::new();
        let difference = match syntax::parse(to, file, &written, grammar, &mut new_problems) {
            Some(reread) => syntax::first_difference(&tree, &reread, grammar),
            None => Some(tree.span()),
        };
        let Some(span) = difference.or((!new_problems.is_empty()).then(|| tree.span())) else {
            return Ok(written);
        };
        let message = format!("this would not mean the same as .{}", to.extension());
        let problem = Problem::new(Code::InvalidValue, span, message);
        problems.push(match new_problems.first() {
            Some(first) => problem.help(format!("in the result, {}", first.message)),
            None => problem,
        });
    }
    let diagnostics = Diagnostics::new(problems, sources);
    Err(ForkError::Invalid(format!("`{name}` was not converted"), diagnostics))
}
