use std::sync::Arc;

use miette::{MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use crate::shared::text::hide_credentials;

/// Marks that are further apart than this are drawn in separate excerpts.
const MAX_LINES_BETWEEN: usize = 8;

/// A file for `miette` to draw from. Its own sources count an excerpt's lines from the top of the
/// file, so that deep in a long one it draws every line between two marks.
#[derive(Debug, Default)]
pub(super) struct Excerpts {
    name: String,
    text: Arc<str>,
}

impl Excerpts {
    /// A git source's URL is drawn without a login that was written into it.
    pub fn new(name: &str, text: &Arc<str>) -> Self {
        let hide = |word: &str| match word.contains("git+") {
            true => hide_credentials(word),
            false => word.to_owned(),
        };
        let text = match text.contains("git+") {
            true => text.split_inclusive(char::is_whitespace).map(hide).collect::<String>().into(),
            false => text.clone(),
        };
        Self { name: name.to_owned(), text }
    }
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
