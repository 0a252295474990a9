//! Which request gets which page or action.

use std::sync::Arc;

use axum::extract::{Json, Path, Query, State};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Router, middleware};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::actions::Notice;
use super::html::{Page, capitalized};
use super::pages::{self, RunView};
use super::problem::{Problem, Result};
use super::{AppState, access, actions, assets};
use crate::engine::machine::TaskId;
use crate::runtime::store::Run;

type Shared = State<Arc<AppState>>;
type Route = MethodRouter<Arc<AppState>>;

pub(super) fn all(app: Arc<AppState>, port: u16) -> Router {
    Router::new()
        .route("/", get(|State(app): Shared| page(app, pages::runs)))
        .route("/workflows", get(workflows))
        .route("/assets/{name}", get(assets::file))
        .route("/runs/{id}", tab(|view, NoParameters {}| pages::overview(view)))
        .route("/runs/{id}/graph", tab(pages::graph))
        .route("/runs/{id}/timeline", tab(pages::timeline))
        .route("/runs/{id}/changes", tab(pages::changes))
        .route("/runs/{id}/spending", tab(|view, NoParameters {}| pages::spending(view)))
        .route("/runs/{id}/steps/{task}", get(step))
        .route("/runs/{id}/steps/{task}/{part}", get(step_text))
        .route("/runs/{id}/rounds/{number}", get(round_text))
        .route("/runs/{id}/diff", get(whole_diff))
        .route("/runs/{id}/brief", action(actions::edit_brief))
        .route("/runs/{id}/comments", action(actions::comment))
        .route("/runs/{id}/answer", action(actions::answer))
        .route("/runs/{id}/resume", action(actions::resume))
        .route("/runs/{id}/cancel", action(|app, run, NoParameters {}| actions::cancel(app, run)))
        .route("/runs/{id}/apply", action(|_, run, NoParameters {}| actions::apply(run)))
        .fallback(|State(app): Shared| {
            page(app, |_| Err(Problem::missing("there is no such page")))
        })
        .layer(middleware::from_fn_with_state(port, access::guard))
        .with_state(app)
}

#[derive(Deserialize)]
struct NoParameters {}

fn tab<Q: DeserializeOwned + Send + 'static>(show: fn(&RunView, Q) -> Result<Page>) -> Route {
    get(move |State(app): Shared, Path(id): Path<String>, Query(query): Query<Q>| {
        page(app, move |app| show(&RunView::open(app, &id)?, query))
    })
}

/// It answers with what the person is to be told, if anything, as plain text.
fn action<B: DeserializeOwned + Send + 'static>(
    act: fn(&AppState, &Run, B) -> Result<Notice>,
) -> Route {
    post(move |State(app): Shared, Path(id): Path<String>, Json(body): Json<B>| {
        plain(app, id, move |app, run| {
            let told = act(app, run, body)?;
            Ok((
                if told.is_some() { StatusCode::OK } else { StatusCode::NO_CONTENT },
                told.unwrap_or_default(),
            ))
        })
    })
}

async fn workflows(State(app): Shared, Query(query): Query<pages::WorkflowQuery>) -> Response {
    page(app, |app| pages::workflows(app, query)).await
}

async fn step(
    State(app): Shared,
    Path((id, task)): Path<(String, TaskId)>,
    Query(query): Query<pages::LogQuery>,
) -> Response {
    page(app, move |app| pages::step(&RunView::open(app, &id)?, task, query)).await
}

async fn step_text(
    State(app): Shared,
    Path((id, task, part)): Path<(String, TaskId, String)>,
    Query(query): Query<pages::LogQuery>,
) -> Response {
    plain(app, id, move |_, run| pages::step_text(run, task, &part, &query)).await
}

async fn round_text(State(app): Shared, Path((id, number)): Path<(String, i64)>) -> Response {
    plain(app, id, move |_, run| pages::round_text(run, number)).await
}

async fn whole_diff(State(app): Shared, Path(id): Path<String>) -> Response {
    plain(app, id, |_, run| pages::whole_diff(run)).await
}

async fn page(
    app: Arc<AppState>,
    show: impl FnOnce(&AppState) -> Result<Page> + Send + 'static,
) -> Response {
    blocking(move || {
        let (status, page) = match show(&app) {
            Ok(page) => (StatusCode::OK, page),
            Err(problem) => (problem.status, Page::error(&problem)),
        };
        (status, Html(page.render(&app))).into_response()
    })
    .await
}

async fn plain<T: IntoResponse>(
    app: Arc<AppState>,
    id: String,
    work: impl FnOnce(&AppState, &Run) -> Result<T> + Send + 'static,
) -> Response {
    blocking(move || {
        let run = app.store().open(Some(&id)).map_err(Problem::from);
        let done = run.and_then(|run| work(&app, &run));
        done.map_err(|Problem { status, message }| (status, capitalized(&message))).into_response()
    })
    .await
}

/// The store, git and other `wf` commands all block.
async fn blocking(work: impl FnOnce() -> Response + Send + 'static) -> Response {
    let done = tokio::task::spawn_blocking(work).await;
    done.unwrap_or_else(|cause| {
        (StatusCode::INTERNAL_SERVER_ERROR, cause.to_string()).into_response()
    })
}
