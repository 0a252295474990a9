//! Work that the person's checkout does not have yet.

use maud::{Markup, html};

use super::change_list::Item;
use super::run::RunView;
use crate::frontends::web::html::form_error;
use crate::frontends::web::problem::Result;
use crate::runtime::store::Status;

pub(super) fn card(view: &RunView) -> Result<Markup> {
    let (run, status) = (&view.summary, view.status());
    let Some(place) = run.work_location().filter(|_| status != Status::Running) else {
        return Ok(html! {});
    };
    // A run that goes on has a workspace before it has work of its own. A killed one has left no diff.
    let has_work = status.is_final()
        || view.run.open_whole_diff()?.is_some()
        || status == Status::Interrupted && !view.run.rounds()?.is_empty();
    let caution =
        if status == Status::Success { "" } else { " The run has not finished its checks of it." };
    Ok(html! {
        @if has_work {
            section.card #delivery {
                h2 { "Not in your checkout" }
                p { (place) " " a href=(Item::All.link(&view.run)) { "See all that it has changed." } }
                form #apply action=(view.action("apply"))
                    data-confirm={ "Merge the work into " (run.checkout.display()) "?" (caution) } {
                    div.buttons {
                        button.primary[status == Status::Success] { "Apply to my checkout" }
                        span.quiet { "As " code { "wf apply " (run.id) } " does. If it clashes with your work, nothing is changed." }
                    }
                    (form_error())
                }
            }
        }
    })
}
