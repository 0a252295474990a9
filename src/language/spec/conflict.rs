//! The marks that `wf upgrade` leaves where it cannot merge. In a prompt they would pass for text.

use crate::language::diagnostic::{Code, FileId, Problem, Span};

pub(crate) const MERGE_LABELS: [&str; 3] = ["yours", "old base", "new base"];

/// Only marks with these labels count, so that a prompt may still show what a conflict looks like.
pub(super) fn first_mark(file: FileId, text: &str) -> Option<Problem> {
    let mut start = 0;
    for line in text.split('\n') {
        let mut marks = ["<<<<<<< ", "||||||| ", ">>>>>>> "].into_iter().zip(MERGE_LABELS);
        if line.starts_with(['<', '|', '>'])
            && marks.any(|(mark, label)| line.strip_prefix(mark) == Some(label))
        {
            let span = Span::new(file, start..start + line.len());
            let problem = Problem::new(Code::Syntax, span, "`wf upgrade` left a conflict here");
            return Some(problem.help("keep the lines that you want, and remove the marks"));
        }
        start += line.len() + 1;
    }
    None
}
