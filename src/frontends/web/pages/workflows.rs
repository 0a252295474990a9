//! The repository's workflows and the bundled ones, each with the page that `wf docs` would write.

use maud::{Markup, html};
use serde::Deserialize;

use crate::authoring::docs::{self, Block};
use crate::authoring::fork::copied_from;
use crate::frontends::web::html::{Page, Section, diagram, generated, inline_code, preformatted};
use crate::frontends::web::link::Link;
use crate::frontends::web::problem::{Problem, Result};
use crate::frontends::web::{AppState, Workflow};
use crate::language::bundled;
use crate::language::check::Checked;

#[derive(Deserialize)]
pub(in crate::frontends::web) struct WorkflowQuery {
    file: Option<String>,
}

pub(in crate::frontends::web) fn workflows(app: &AppState, query: WorkflowQuery) -> Result<Page> {
    let all = (app.workflows)().map_err(Problem::broken)?;
    let page = |title, body| Page { title, section: Section::Workflows, live: None, body };
    let Some(file) = query.file else { return Ok(page("Workflows".into(), list(&all))) };
    // The name only picks from the list, so no request can have another file read.
    let workflow = all.iter().find(|workflow| workflow.file == file);
    let workflow =
        workflow.ok_or_else(|| Problem::missing(format!("there is no workflow {file:?}")))?;
    let diagnostics = preformatted(&workflow.diagnostics.render(false));
    let body = html! {
        p.quiet { a href=(Link::workflows()) { "Workflows" } " / " (file) }
        @match &workflow.checked {
            Some(checked) => {
                @let origin = copied_from(app.repo.root(), &file);
                @if let Err(damage) = &origin {
                    (warning("What this copy changes cannot be shown", html! { p { (inline_code(&damage.to_string())) } }))
                }
                @if !workflow.diagnostics.is_empty() { (warning("This workflow has warnings", diagnostics)) }
                (manual(checked, &file, origin.ok().flatten().as_ref()))
            },
            None => { h1 { "This workflow has errors" } (diagnostics) },
        }
    };
    Ok(page(file, body))
}

fn warning(title: &str, content: Markup) -> Markup {
    html! { section.card.tinted.interrupted.warning aria-label=(title) { p.eyebrow { (title) } (content) } }
}

fn list(all: &[Workflow]) -> Markup {
    let (built_in, own): (Vec<_>, Vec<_>) =
        all.iter().partition(|it| it.file.starts_with(bundled::PREFIX));
    html! {
        h1 { "Workflows" }
        @for (title, members) in [("In this repository", own), ("Bundled", built_in)] {
            section.group {
                h2 { (title) span.count { (members.len()) } }
                @if members.is_empty() { p.quiet { (inline_code("None yet. `wf fork NAME` makes a bundled one your own.")) } }
                ul.tiles { @for workflow in members { li { (tile(workflow)) } } }
            }
        }
    }
}

fn tile(Workflow { file, checked, diagnostics }: &Workflow) -> Markup {
    html! {
        a.card href=(Link::workflows().with("file", file)) {
            @match checked {
                Some(workflow) => { strong { (workflow.name.value) } span { (inline_code(workflow.doc.as_deref().unwrap_or_default())) } },
                None => span { span.badge.failure { "has errors" } },
            }
            @if checked.is_some() && !diagnostics.is_empty() { span { span.badge.interrupted { "has warnings" } } }
            code.quiet { (file) }
        }
    }
}

fn manual(workflow: &Checked, file: &str, origin: Option<&Checked>) -> Markup {
    let blocks = docs::blocks(workflow, file, origin);
    html! {
        div.split {
            nav.index aria-label="On this page" {
                @for (title, anchor) in blocks.iter().filter_map(Block::heading) { a href={ "#" (anchor) } { (title) } }
            }
            article.prose.manual {
                @for it in &blocks {
                    @match (it, it.heading()) {
                        (_, Some((title, anchor))) => h2 id=(anchor) { (title) },
                        (Block::Markdown(text), _) => (generated(text)),
                        (Block::Folded { summary, text }, _) => details { summary { (summary) } (generated(text)) },
                        (Block::Diagram(drawn), _) => (diagram(drawn, "Diagram")),
                    }
                }
            }
        }
    }
}
