//! A question that a run waits at.

use maud::{Markup, html};

use super::run::RunView;
use crate::engine::machine::AnswerOption;
use crate::frontends::web::html::{form_error, inline_code, markdown, verbatim};
use crate::runtime::store::OpenQuestion;
use crate::shared::text::plain;

pub(super) fn card(view: &RunView, open: &OpenQuestion) -> Markup {
    let question = &open.question;
    let text_id = format!("answer-text-{}", open.id);
    html! {
        // Another question is another element, so that nothing typed for one is sent to the next.
        section.card.tinted.waiting.question id={ "question-" (open.id) } tabindex="-1" {
            p.eyebrow { "Waiting for your answer" }
            h2.lines { (inline_code(&question.text)) }
            @if !question.names_its_subject() { p.quiet { "About " code { (plain(&question.about)) } } }
            @if let Some(root) = &open.work_tree { p.quiet { "Its workspace is " code { (root.display()) } } }
            @if !question.details.trim().is_empty() {
                pre.evidence { (verbatim(&question.details)) }
                details { summary { "Read it as Markdown" } div.rendered { (markdown(&question.details)) } }
            }
            (view.history_links())
            form id={ "answer-" (open.id) } action=(view.action("answer")) data-draft={ "answer " (open.id) } {
                input type="hidden" name="question" value=(open.id);
                label for=(text_id) { "In your own words" }
                textarea id=(text_id) name="text" rows="3" {}
                ul.choices {
                    @for offer in &question.choices {
                        li {
                            button name="choice" value=(offer.name) data-needs-text[offer.needs_text]
                                data-confirm=[offer.confirm.then(|| warning(offer))] { (offer.name) }
                            span.quiet {
                                (inline_code(offer.doc.as_deref().unwrap_or_default()))
                                @if offer.needs_text { " " span.tag { "needs your words" } }
                            }
                        }
                    }
                }
                (form_error())
            }
        }
    }
}

fn warning(offer: &AnswerOption) -> String {
    format!("Answer “{}”? {}", offer.name, offer.doc.as_deref().unwrap_or_default())
}
