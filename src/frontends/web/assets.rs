//! The styles, scripts and icon, which are part of the binary.

use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

pub(super) const STYLE: &str = "style.css";
pub(super) const ICON: &str = "icon.svg";
/// It runs before the page is drawn, so that the page is never seen in the other theme.
pub(super) const THEME: (&str, &str) = ("theme.js", include_str!("assets/theme.js"));
pub(super) const MODULES: [(&str, &str); 7] = [
    ("live.js", include_str!("assets/live.js")),
    ("forms.js", include_str!("assets/forms.js")),
    ("drafts.js", include_str!("assets/drafts.js")),
    ("questions.js", include_str!("assets/questions.js")),
    ("brief.js", include_str!("assets/brief.js")),
    ("log.js", include_str!("assets/log.js")),
    ("graph.js", include_str!("assets/graph.js")),
];
const STYLES: &str = concat!(
    include_str!("assets/base.css"),
    include_str!("assets/frame.css"),
    include_str!("assets/runs.css"),
    include_str!("assets/timeline.css"),
    include_str!("assets/reading.css"),
    include_str!("assets/graph.css"),
);

pub(super) async fn file(Path(name): Path<String>) -> Response {
    let script = MODULES.into_iter().chain([THEME]).find(|(known, _)| *known == name);
    let (kind, text) = match (name.as_str(), script) {
        (STYLE, _) => ("text/css; charset=utf-8", STYLES),
        (ICON, _) => ("image/svg+xml", include_str!("assets/icon.svg")),
        (_, Some((_, script))) => ("text/javascript; charset=utf-8", script),
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    // Its address holds the token, so another start of `wf ui` never gets this copy.
    let headers = [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "private, max-age=86400")];
    (headers, text).into_response()
}
