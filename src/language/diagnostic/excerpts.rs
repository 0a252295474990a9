use std::sync::Arc;

use miette::{MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

/// Marks that are further apart than this are drawn in separate excerpts.
const MAX_LINES_BETWEEN: usize = 8;

/// A file for `miette` to draw from. Its own sources count an excerpt's lines from the top of the
/// file, so that deep in a long one it draws every line between two marks.
#[derive(Debug, Default)]
pub(super) struct Excerpts {
    pub name: String,
    pub text: Arc<str>,
}

impl SourceCode for Excerpts {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        before: usize,
        after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let read = self.text.read_span(span, before, after)?;
        let lines = read.data().iter().filter(|byte| **byte == b'\n').count();
        Ok(Box::new(MietteSpanContents::new_named(
            self.name.clone(),
            read.data(),
            *read.span(),
            read.line(),
            read.column(),
            read.line_count().min(lines + MAX_LINES_BETWEEN),
        )))
    }
}
