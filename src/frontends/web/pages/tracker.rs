//! The issues that wait for `wf watch`, and a run's issue and pull request.

use maud::{Markup, html};

use crate::frontends::web::html::{capitalized, inline_code, preformatted};
use crate::runtime::store::Summary;
use crate::runtime::watch::Overview;

pub(super) fn queue(Overview { queue, problems, .. }: &Overview) -> Markup {
    html! {
        @if !problems.is_empty() {
            section.group #watch-problems {
                h2 { "Problems of " code { "wf watch" } span.count { (problems.len()) } }
                ul.runs { @for problem in problems { li.plain { (preformatted(&capitalized(problem))) } } }
            }
        }
        @if !queue.is_empty() {
            section.group #queue {
                h2 { "Queued" span.count { (queue.len()) } }
                ol.runs {
                    @for entry in queue {
                        li.plain {
                            strong { (inline_code(&entry.title)) }
                            p.quiet {
                                (link("Issue", &entry.issue, &entry.url)) " · " (entry.workflow)
                                @if let Some(reason) = &entry.reason { " · " (inline_code(reason)) }
                            }
                        }
                    }
                }
            }
        }
    }
}

pub(super) fn links(run: &Summary) -> Vec<Markup> {
    let both = [("Issue", &run.issue), ("Pull request", &run.pull_request)].into_iter();
    both.filter_map(|(kind, it)| it.as_ref().map(|it| link(kind, &it.id, &it.url))).collect()
}

/// A tracker's program may give any text as an address.
fn link(kind: &str, id: &str, url: &str) -> Markup {
    html! {
        @if url.starts_with("https://") || url.starts_with("http://") {
            a href=(url) rel="noreferrer" { (kind) " " (id) }
        } @else {
            span { (kind) " " (id) }
        }
    }
}
