use std::fmt;

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan};
use serde::Serialize;

use super::excerpts::Excerpts;
use super::{Code, FileId, Problem, Sources, Span};

/// Past this many, a report only counts: nobody reads further, and drawing them is slow.
const MAX_DRAWN: usize = 100;
/// A longer line is not drawn, since it would fill the screen.
const MAX_DRAWN_LINE_LENGTH: usize = 2000;

/// Whether a diagnostic stops a workflow from running.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The workflow cannot run.
    Error,
    /// The workflow runs.
    Warning,
}

/// One mistake in a workflow. Lines and columns count from 1, and columns count characters.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    /// The words that a report puts under the place.
    pub label: Option<String>,
    pub help: Option<String>,
    pub related: Vec<Related>,
}

/// Another place that explains a [`Diagnostic`], such as one step of the path that leads to it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Related {
    pub message: String,
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        })
    }
}

/// Everything that was found in one workflow and the files that it names, in reading order.
#[derive(Debug, Clone, Default)]
pub struct Diagnostics {
    problems: Vec<Problem>,
    sources: Sources,
}

impl Diagnostics {
    pub(crate) fn new(mut problems: Vec<Problem>, sources: Sources) -> Self {
        problems.sort_by(|a, b| (a.span, a.code, &a.message).cmp(&(b.span, b.code, &b.message)));
        problems.dedup_by(|a, b| (a.span, &a.message) == (b.span, &b.message));
        Self { problems, sources }
    }

    /// One mistake in a file of which there is no text to show.
    pub(crate) fn of_file(name: &str, problem: impl FnOnce(Span) -> Problem) -> Self {
        let mut sources = Sources::default();
        let span = Span::new(sources.add(name, ""), 0..0);
        Self::new(vec![problem(span)], sources)
    }

    pub fn is_empty(&self) -> bool {
        self.problems.is_empty()
    }

    pub fn has_errors(&self) -> bool {
        self.problems.iter().any(Problem::is_error)
    }

    pub fn iter(&self) -> impl Iterator<Item = Diagnostic> {
        self.problems.iter().map(|problem| self.locate(problem))
    }

    /// The name of every file that was read or looked for.
    pub(crate) fn files(&self) -> impl Iterator<Item = &str> {
        self.sources.names()
    }

    pub(crate) fn parts(&self) -> (&[Problem], &Sources) {
        (&self.problems, &self.sources)
    }

    pub(crate) fn filtered(&self, mut keep: impl FnMut(Diagnostic) -> bool) -> Self {
        let kept = self.problems.iter().filter(|problem| keep(self.locate(problem)));
        Self { problems: kept.cloned().collect(), sources: self.sources.clone() }
    }

    /// The report for a person, with source lines.
    pub fn render(&self, colour: bool) -> String {
        let theme =
            if colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
        let handler = GraphicalReportHandler::new_themed(theme)
            .with_width(100)
            .with_break_words(false)
            .with_word_splitter(textwrap::WordSplitter::NoHyphenation);
        let mut out = String::new();
        for problem in self.problems.iter().take(MAX_DRAWN) {
            // Other files are drawn after the first, since nesting them would wrap their lines.
            let main = self.report(problem);
            for report in std::iter::once(&main).chain(&main.related) {
                // Writing to a string cannot fail.
                let _ = handler.render_report(&mut out, report);
            }
            out.push('\n');
        }
        if self.problems.len() > MAX_DRAWN {
            out += &format!("…and {} more\n", self.problems.len() - MAX_DRAWN);
        }
        out
    }

    fn locate(&self, problem: &Problem) -> Diagnostic {
        let Related { message, file, line, column, end_line, end_column } =
            self.position(problem.span, &problem.message);
        Diagnostic {
            code: problem.code,
            severity: problem.code.severity(),
            message,
            file,
            line,
            column,
            end_line,
            end_column,
            label: problem.label.clone(),
            help: problem.help.clone(),
            related: problem.related.iter().map(|it| self.position(it.span, &it.value)).collect(),
        }
    }

    fn position(&self, span: Span, message: &str) -> Related {
        let source = self.sources.get(span.file);
        let (line, column) = source.position(span.start);
        let (end_line, end_column) = source.position(span.end);
        let (message, file) = (message.to_owned(), source.name.clone());
        Related { message, file, line, column, end_line, end_column }
    }

    fn report(&self, problem: &Problem) -> Report {
        let mut main = self.empty_report(problem.span.file, problem.message.clone());
        main.code = Some(problem.code);
        main.help.clone_from(&problem.help);
        self.add_label(&mut main, problem.span, problem.label.clone());
        for related in &problem.related {
            let label = Some(related.value.clone());
            if related.span.file == problem.span.file {
                self.add_label(&mut main, related.span, label);
            } else {
                let message = format!("in {}", self.sources.get(related.span.file).name);
                let mut other = self.empty_report(related.span.file, message);
                self.add_label(&mut other, related.span, label);
                main.related.push(other);
            }
        }
        main
    }

    fn empty_report(&self, file: FileId, message: String) -> Report {
        let source = self.sources.get(file);
        let source_text = Excerpts::new(&source.name, &source.text);
        Report { message, source_text, ..Report::default() }
    }

    fn add_label(&self, report: &mut Report, span: Span, label: Option<String>) {
        let source = self.sources.get(span.file);
        let start = source.text.floor_char_boundary(span.start);
        let end = source.text.ceil_char_boundary(span.end).max(start);
        let before = source.text[..start].rsplit('\n').take(2);
        let mut around = before.chain(source.text[start..].split('\n').take(2));
        if source.text.is_empty() || around.any(|line| line.len() > MAX_DRAWN_LINE_LENGTH) {
            let (line, column) = source.position(start);
            report.message += &format!(" ({}:{line}:{column})", source.name);
        } else if report.labels.is_empty() {
            report.labels.push(LabeledSpan::new_primary_with_span(label, start..end));
        } else {
            report.labels.push(LabeledSpan::new_with_span(label, start..end));
        }
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostics {}

#[derive(Debug, Default, thiserror::Error)]
#[error("{message}")]
struct Report {
    code: Option<Code>,
    message: String,
    help: Option<String>,
    source_text: Excerpts,
    labels: Vec<LabeledSpan>,
    related: Vec<Report>,
}

impl miette::Diagnostic for Report {
    fn code(&self) -> Option<Box<dyn fmt::Display + '_>> {
        let code = self.code?;
        Some(Box::new(format!("{}[{code}]", code.severity())))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.code.map(Code::severity) {
            Some(Severity::Error) => miette::Severity::Error,
            Some(Severity::Warning) => miette::Severity::Warning,
            None => miette::Severity::Advice,
        })
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(self.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn miette::SourceCode> {
        Some(&self.source_text)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        (!self.labels.is_empty()).then(|| Box::new(self.labels.iter().cloned()) as _)
    }
}
