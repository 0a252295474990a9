//! Diagnostics as an editor shows them, and their quick fixes.

use lsp_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, Diagnostic, DiagnosticRelatedInformation,
    DiagnosticSeverity, DiagnosticTag, NumberOrString, Range, TextEdit, Uri, WorkspaceEdit,
};

use super::documents::{Documents, path_of};
use super::position::{Place, range};
use super::root::Root;
use super::texts::Texts;
use super::workspace::Workspace;
use crate::frontends::full_message;
use crate::language::diagnostic::{Code, Diagnostics, Problem, Sources, Span};
use crate::shared::suggest::nearest;

pub(super) struct Finding {
    pub place: Place,
    pub problem: Problem,
    related: Vec<(Place, String)>,
    fix: Option<TextEdit>,
}

impl Finding {
    pub fn all(found: &Diagnostics, root: &Root, texts: &Texts) -> Vec<Self> {
        let (problems, sources) = found.parts();
        let place = |span: Span| {
            let source = sources.get(span.file);
            let path = texts.path(&root.folder, &source.name);
            // Without its copy, a related place is only not there to be opened.
            let _ = texts.save_copy(&path, source);
            Place { path, range: range(source, span) }
        };
        let finding = |problem: &Problem| {
            let related = problem.related.iter().map(|it| (place(it.span), it.value.clone()));
            let (mut place, mut related) = (place(problem.span), Vec::from_iter(related));
            let mut fix = fix(problem, sources);
            // A mistake in a file that cannot be edited is shown where the person's file leads to it.
            if texts.is_copy(&place.path) {
                let own =
                    related.iter().map(|(it, _)| it).find(|it| !texts.is_copy(&it.path)).cloned();
                let own = own.unwrap_or(Place { path: root.path.clone(), range: Range::default() });
                related.retain(|(it, _)| *it != own);
                related.insert(0, (std::mem::replace(&mut place, own), "it shows here".to_owned()));
                fix = None;
            }
            Self { place, problem: problem.clone(), related, fix }
        };
        problems.iter().map(finding).collect()
    }

    pub fn diagnostic(&self, documents: &Documents) -> Diagnostic {
        let Problem { code, message, label, help, .. } = &self.problem;
        let message = full_message(message, label.as_deref(), help.as_deref());
        let related = self.related.iter().filter_map(|(place, message)| {
            Some(DiagnosticRelatedInformation {
                location: documents.location(place)?,
                message: message.clone(),
            })
        });
        let is_error = self.problem.is_error();
        Diagnostic {
            range: documents.range(&self.place.path, self.place.range),
            severity: Some(if is_error {
                DiagnosticSeverity::ERROR
            } else {
                DiagnosticSeverity::WARNING
            }),
            code: Some(NumberOrString::String(code.name().to_owned())),
            source: Some("wf".to_owned()),
            message,
            related_information: Some(related.collect()),
            tags: (*code == Code::Unused).then(|| vec![DiagnosticTag::UNNECESSARY]),
            ..Diagnostic::default()
        }
    }
}

/// Puts the name that was meant in the place of the wrong one.
fn fix(problem: &Problem, sources: &Sources) -> Option<TextEdit> {
    let (alternatives, span) = (problem.alternatives.as_ref()?, problem.span);
    let (wrong, text) = (&alternatives.written, sources.text(span));
    let meant = nearest(wrong, &alternatives.names).filter(|meant| *meant != wrong)?;
    let is_whole = |(at, _): &(usize, &str)| {
        !text[..*at].ends_with(char::is_alphanumeric)
            && !text[at + wrong.len()..].starts_with(char::is_alphanumeric)
    };
    let start = span.start + text.rmatch_indices(wrong.as_str()).find(is_whole)?.0;
    let span = Span::new(span.file, start..start + wrong.len());
    let source = sources.get(span.file);
    let is_bare_flag =
        source.text[..start].ends_with('=') && matches!(meant.as_str(), "true" | "false");
    Some(TextEdit::new(
        range(source, span),
        if is_bare_flag { format!("#{meant}") } else { meant.clone() },
    ))
}

impl Workspace {
    /// For the diagnostics on the lines of `asked`.
    pub fn fixes(&self, uri: &Uri, asked: Range) -> Option<Vec<CodeActionOrCommand>> {
        let (path, mut actions) = (path_of(uri)?, Vec::<CodeAction>::new());
        for finding in self.entries.values().flat_map(|entry| &entry.findings) {
            let Range { start, end } = finding.place.range;
            let is_asked = finding.place.path == path
                && start.line <= asked.end.line
                && asked.start.line <= end.line;
            let Some(fix) = finding.fix.as_ref().filter(|_| is_asked) else { continue };
            let edit = TextEdit::new(self.documents.range(&path, fix.range), fix.new_text.clone());
            let edit = Some(WorkspaceEdit::new([(uri.clone(), vec![edit])].into()));
            if actions.iter().all(|known| known.edit != edit) {
                actions.push(CodeAction {
                    title: format!("Change to `{}`", fix.new_text),
                    kind: Some(CodeActionKind::QUICKFIX),
                    diagnostics: Some(vec![finding.diagnostic(&self.documents)]),
                    is_preferred: Some(true),
                    edit,
                    ..CodeAction::default()
                });
            }
        }
        Some(actions.into_iter().map(Into::into).collect())
    }
}
