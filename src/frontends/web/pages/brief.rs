//! The Mission Brief, with an editor for each field. `assets/brief.js` works them.

use maud::{Markup, html};

use super::run::RunView;
use crate::engine::brief::LONGEST_FIELD;
use crate::frontends::web::actions::version;
use crate::frontends::web::html::form_error;
use crate::shared::text::plain;

pub(super) fn card(view: &RunView) -> Markup {
    html! {
        section.card #brief {
            h2 { "Mission Brief" }
            @if !view.status().is_final() { p.quiet #brief-use { "Every agent step is given this, as it stands when the step starts." } }
            @for (name, text) in view.summary.brief.fields() { (field(view, name, text)) }
        }
    }
}

fn field(view: &RunView, name: &str, text: &str) -> Markup {
    let title = name.replace('_', " ");
    html! {
        div.field id={ "field-" (name) } data-text=(text) data-version=(version(text)) {
            h3 { (title) }
            @if text.trim().is_empty() { p.value.quiet { "Empty" } } @else { p.value.lines { (plain(text).trim_end()) } }
            @if !view.status().is_final() { (editor(view, name, &title)) }
        }
    }
}

fn editor(view: &RunView, name: &str, title: &str) -> Markup {
    html! {
        button.edit type="button" aria-label={ "Edit " (title) } { "Edit" }
        form action=(view.action("brief")) data-draft={ "brief " (name) } data-keep hidden {
            p.conflict role="alert" hidden {
                "This field was changed while you were editing it. Its new text is above, and yours is below."
            }
            input type="hidden" name="field" value=(name);
            input type="hidden" name="replaces";
            textarea name="text" rows="5" aria-label=(title) data-most=(LONGEST_FIELD) {}
            div.buttons {
                button.primary.save { "Save" }
                button.primary.both type="button" hidden { "Keep both" }
                button.close type="button" { "Discard" }
                button.danger.replace hidden { "Replace it with mine" }
                span.quiet.length {}
            }
            (form_error())
        }
    }
}
