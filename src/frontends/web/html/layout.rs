//! What every page has around its own content.

use axum::http::StatusCode;
use maud::{DOCTYPE, Markup, html};

use super::{capitalized, inline_code, nav_link};
use crate::frontends::web::link::Link;
use crate::frontends::web::problem::Problem;
use crate::frontends::web::{AppState, assets};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::frontends::web) enum Section {
    Runs,
    Workflows,
}

pub(in crate::frontends::web) struct Page {
    pub title: String,
    pub section: Section,
    /// Where its next version is, if it can change.
    pub live: Option<Link>,
    pub body: Markup,
}

impl Page {
    pub fn error(problem: &Problem) -> Self {
        let title = match problem.status {
            StatusCode::NOT_FOUND => "Not found",
            _ => "This cannot be shown",
        };
        let body = html! {
            div.empty {
                h1 { (title) }
                p { (inline_code(&capitalized(&problem.message))) }
                p { a.button href=(Link::runs()) { "All runs" } }
            }
        };
        Self { title: title.into(), section: Section::Runs, live: None, body }
    }

    pub fn render(self, app: &AppState) -> String {
        let root = app.repo.root();
        let repository = root.file_name().unwrap_or_default().to_string_lossy();
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) " · " (repository) " · wf" }
                    link rel="icon" href=(Link::asset(assets::ICON));
                    link rel="stylesheet" href=(Link::asset(assets::STYLE));
                    script src=(Link::asset(assets::THEME.0)) {}
                    @for (name, _) in assets::MODULES { script type="module" src=(Link::asset(name)) {} }
                }
                body {
                    a.skip href="#main" { "Skip to the content" }
                    header.top {
                        a.brand href=(Link::runs()) { img src=(Link::asset(assets::ICON)) alt="" width="22" height="22"; "wf" }
                        span.repository title=(root.display()) { (repository) }
                        nav aria-label="Sections" {
                            (nav_link(&Link::runs(), self.section == Section::Runs, html! { "Runs" }))
                            (nav_link(&Link::workflows(), self.section == Section::Workflows, html! { "Workflows" }))
                        }
                        button #theme type="button" aria-label="Switch between light and dark" title="Light or dark" { "◐" }
                    }
                    p #contact .banner role="alert" hidden {}
                    p #notice .banner.lines role="status" hidden {}
                    noscript { p.banner { "Without JavaScript, this page stands still and its buttons do nothing." } }
                    main #main tabindex="-1" data-live=[self.live] { (self.body) }
                }
            }
        };
        page.into_string()
    }
}
