//! What the person has said to a run, and the form for saying more.

use maud::{Markup, html};

use super::run::RunView;
use crate::frontends::web::html::form_error;
use crate::frontends::web::link::Link;
use crate::frontends::web::problem::Result;
use crate::shared::text::plain;

pub(super) fn card(view: &RunView) -> Result<Markup> {
    let (comments, has_ended) = (view.run.comments()?, view.status().is_final());
    Ok(html! {
        section.card #comments {
            h2 { "Comments" }
            @if comments.is_empty() && has_ended { p.quiet #no-comments { "There were none." } }
            ul.said #said {
                @for entry in &comments {
                    li {
                        span.quiet {
                            "comment:" (entry.comment.id) " · "
                            @match (entry.task, entry.is_undelivered) {
                                (Some(task), _) => a href=(Link::step(&view.run.id, task)) { "with an answer" },
                                (None, true) if has_ended => "no agent got it",
                                (None, true) => "waits for the next agent step",
                                (None, false) => "passed on",
                            }
                        }
                        p.lines { (plain(&entry.comment.text)) }
                    }
                }
            }
            @if !has_ended {
                form #comment action=(view.action("comments")) data-draft="comment" data-clears {
                    label for="comment-text" { "A message for the next agent step" }
                    textarea #comment-text name="text" rows="3" required {}
                    div.buttons { button { "Send" } }
                    (form_error())
                }
            }
        }
    })
}
