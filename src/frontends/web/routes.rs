//! Which request gets which page or action.

use std::sync::Arc;

use axum::extract::{Json, Path, Query, State};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Router, middleware};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::html::Page;
use super::pages::{self, RunView};
use super::problem::{Problem, Result};
use super::{AppState, access, actions, assets};
use crate::engine::machine::TaskId;
use crate::runtime::store::Run;

type Shared = State<Arc<AppState>>;
type Route = MethodRouter<Arc<AppState>>;

pub(super) fn all(site: Arc<AppState>, port: u16) -> Router {
    Router::new()
        .route("/", get(|State(site): Shared| page(site, pages::runs)))
        .route("/workflows", get(workflows))
        .route("/assets/{name}", get(assets::file))
        .route("/runs/{id}", tab(|view, Nothing {}| pages::overview(view)))
        .route("/runs/{id}/graph", tab(pages::graph))
        .route("/runs/{id}/timeline", tab(pages::timeline))
        .route("/runs/{id}/changes", tab(pages::changes))
        .route("/runs/{id}/steps/{task}", get(step))
        .route("/runs/{id}/steps/{task}/{part}", get(step_text))
        .route("/runs/{id}/rounds/{number}", get(round_text))
        .route("/runs/{id}/brief", action(actions::edit_brief))
        .route("/runs/{id}/comments", action(actions::comment))
        .route("/runs/{id}/answer", action(actions::answer))
        .route("/runs/{id}/resume", action(actions::resume))
        .route("/runs/{id}/cancel", action(|site, run, Nothing {}| actions::cancel(site, run)))
        .fallback(|State(site): Shared| {
            page(site, |_| Err(Problem::missing("there is no such page")))
        })
        .layer(middleware::from_fn_with_state(port, access::guard))
        .with_state(site)
}

#[derive(Deserialize)]
struct Nothing {}

fn tab<Q: DeserializeOwned + Send + 'static>(show: fn(&RunView, Q) -> Result<Page>) -> Route {
    get(move |State(site): Shared, Path(id): Path<String>, Query(wanted): Query<Q>| {
        page(site, move |site| show(&RunView::open(site, &id)?, wanted))
    })
}

/// It answers with nothing, or with the reason as plain text.
fn action<B: DeserializeOwned + Send + 'static>(
    act: fn(&AppState, &Run, B) -> Result<()>,
) -> Route {
    post(move |State(site): Shared, Path(id): Path<String>, Json(body): Json<B>| {
        plain(site, id, move |site, run| act(site, run, body).map(|()| StatusCode::NO_CONTENT))
    })
}

async fn workflows(State(site): Shared, Query(wanted): Query<pages::WorkflowQuery>) -> Response {
    page(site, |site| pages::workflows(site, wanted)).await
}

async fn step(
    State(site): Shared,
    Path((id, task)): Path<(String, TaskId)>,
    Query(wanted): Query<pages::LogQuery>,
) -> Response {
    page(site, move |site| pages::step(&RunView::open(site, &id)?, task, wanted)).await
}

async fn step_text(
    State(site): Shared,
    Path((id, task, part)): Path<(String, TaskId, String)>,
    Query(wanted): Query<pages::LogQuery>,
) -> Response {
    plain(site, id, move |_, run| pages::step_text(run, task, &part, &wanted)).await
}

async fn round_text(State(site): Shared, Path((id, number)): Path<(String, i64)>) -> Response {
    plain(site, id, move |_, run| pages::round_text(run, number)).await
}

async fn page(
    site: Arc<AppState>,
    show: impl FnOnce(&AppState) -> Result<Page> + Send + 'static,
) -> Response {
    off_thread(move || {
        let (status, page) = match show(&site) {
            Ok(page) => (StatusCode::OK, page),
            Err(problem) => (problem.status, Page::error(&problem)),
        };
        (status, Html(page.render(&site))).into_response()
    })
    .await
}

async fn plain<T: IntoResponse>(
    site: Arc<AppState>,
    id: String,
    work: impl FnOnce(&AppState, &Run) -> Result<T> + Send + 'static,
) -> Response {
    off_thread(move || {
        let run = site.store().open(Some(&id)).map_err(Problem::from);
        let done = run.and_then(|run| work(&site, &run));
        done.map_err(|Problem { status, message }| (status, message)).into_response()
    })
    .await
}

/// The store, git and other `wf` commands all block.
async fn off_thread(work: impl FnOnce() -> Response + Send + 'static) -> Response {
    let done = tokio::task::spawn_blocking(work).await;
    done.unwrap_or_else(|cause| {
        (StatusCode::INTERNAL_SERVER_ERROR, cause.to_string()).into_response()
    })
}
