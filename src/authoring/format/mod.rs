//! One layout for KDL files. Only blank space and needless `;` change.

mod printer;
#[cfg(test)]
mod tests;

use crate::language::diagnostic::{Code, Diagnostics, Problem, Sources, Span};
use crate::language::syntax::{self, Language, Shape};
use crate::shared::text::normalize;

/// The text of a file, as it is saved, in the standard layout. One with errors has none.
pub(crate) fn format(
    name: &str,
    saved: &str,
    grammar: &'static Shape,
) -> Result<String, Diagnostics> {
    let (text, mut sources, mut problems) = (normalize(saved), Sources::default(), Vec::new());
    let file = sources.add(name, &text);
    let before = syntax::parse(Language::Kdl, file, &text, grammar, &mut problems);
    problems.retain(Problem::is_error);
    let Some(before) = before.filter(|_| problems.is_empty()) else {
        return Err(Diagnostics::new(problems, sources));
    };
    let formatted = printer::print(&text);
    if formatted != text {
        let after = syntax::parse(Language::Kdl, file, &formatted, grammar, &mut problems);
        let after = after.filter(|_| !problems.iter().any(Problem::is_error));
        let changed = after.map_or(Some(Span::new(file, 0..0)), |after| {
            syntax::first_difference(&before, &after, grammar)
        });
        if let Some(span) = changed {
            let problem =
                Problem::new(Code::Syntax, span, "formatting would change what this means");
            return Err(Diagnostics::new(vec![problem], sources));
        }
    }
    // Git or the editor chose these, and would only put them back.
    let mark = if saved.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let has_crlf = saved.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    Ok(mark.to_owned() + &if has_crlf { formatted.replace('\n', "\r\n") } else { formatted })
}
