//! The pieces that pages are made of. Only `markdown` and `diagram` make HTML from a string.

mod diff;
mod layout;
mod markdown;
mod text;
mod value;

use maud::{Markup, PreEscaped, html};

pub(super) use self::diff::{diff, replacement};
pub(super) use self::layout::{Page, Section};
pub(super) use self::markdown::{generated, markdown};
pub(super) use self::text::{
    ago, capitalized, clock, inline_code, preformatted, sentence, verbatim,
};
pub(super) use self::value::structured;
use super::link::Link;
use crate::authoring::docs::diagram::Diagram;
use crate::runtime::store::Status;

pub(super) fn badge(status: Status) -> Markup {
    html! { span class={ "badge " (status) } { (status) } }
}

/// What stands in the place of something that is not there.
pub(super) fn empty_state(title: &str, advice: &str) -> Markup {
    html! { div.empty { h2 { (title) } p { (inline_code(advice)) } } }
}

/// One of several links, of which one leads to the page that is shown.
pub(super) fn nav_link(link: &Link, is_shown: bool, label: Markup) -> Markup {
    html! { a href=(link) aria-current=[is_shown.then_some("page")] { (label) } }
}

/// The place where a form says why it was refused.
pub(super) fn form_error() -> Markup {
    html! { p.refusal role="alert" data-keep {} }
}

/// Its SVG escapes every name itself.
pub(super) fn diagram(diagram: &Diagram, label: &str) -> Markup {
    html! {
        @match diagram.svg() {
            Ok(svg) => div.diagram tabindex="0" role="group" aria-label=(label) { (PreEscaped(svg)) },
            Err(limit) => (empty_state("Too large to draw", &format!("That is because {limit}. `group=` on some states splits it."))),
        }
    }
}
