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
    let body = html! {
        p.quiet { a href=(Link::workflows()) { "Workflows" } " / " (file) }
        @match &workflow.checked {
            Ok(checked) => (manual(app, checked, &file)?),
            Err(diagnostics) => { h1 { "This workflow has errors" } (preformatted(&diagnostics.render(false))) },
        }
    };
    Ok(page(file, body))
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

fn tile(Workflow { file, checked }: &Workflow) -> Markup {
    html! {
        a.card href=(Link::workflows().with("file", file)) {
            @match checked {
                Ok(workflow) => { strong { (workflow.name.value) } span { (inline_code(workflow.doc.as_deref().unwrap_or_default())) } },
                Err(_) => span { span.badge.failure { "has errors" } },
            }
            code.quiet { (file) }
        }
    }
}

fn manual(app: &AppState, workflow: &Checked, file: &str) -> Result<Markup> {
    let origin = copied_from(app.repo.root(), file).map_err(Problem::broken)?;
    let blocks = docs::blocks(workflow, file, origin.as_ref());
    let anchor = |title: &str| title.to_lowercase().replace(' ', "-");
    Ok(html! {
        div.split {
            nav.index aria-label="On this page" {
                @for title in blocks.iter().filter_map(heading) { a href={ "#" (anchor(title)) } { (title) } }
            }
            article.prose.manual {
                @for it in &blocks {
                    @match (it, heading(it)) {
                        (_, Some(title)) => h2 id=(anchor(title)) { (title) },
                        (Block::Markdown(text), _) => (generated(text)),
                        (Block::Diagram(drawn), _) => (diagram(drawn, "Diagram")),
                    }
                }
            }
        }
    })
}

/// These are the page's own words, never the workflow's.
fn heading(block: &Block) -> Option<&str> {
    let Block::Markdown(text) = block else { return None };
    text.strip_prefix("## ").filter(|title| !title.contains('\n'))
}
