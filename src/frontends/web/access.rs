//! Who is answered, and what a browser may do with the answer.

use std::sync::LazyLock;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

/// It is in every address, and in no cookie: a browser would send that to every port of this host.
pub(super) static TOKEN: LazyLock<String> =
    LazyLock::new(|| uuid::Uuid::new_v4().simple().to_string());

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         form-action 'none'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub(super) async fn guard(State(port): State<u16>, request: Request, next: Next) -> Response {
    let mut response = match admit(port, &request) {
        Ok(()) => next.run(request).await,
        // Plain text, since a page's own links would give the token away.
        Err(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

fn admit(port: u16, request: &Request) -> Result<(), &'static str> {
    // A browser leaves out the port that is HTTP's own.
    let ending = if port == 80 { String::new() } else { format!(":{port}") };
    let is_ours = |host: &[u8]| {
        matches!(host.strip_suffix(ending.as_bytes()), Some(b"127.0.0.1" | b"localhost"))
    };
    let all = |name| request.headers().get_all(name).into_iter().map(HeaderValue::as_bytes);
    if !request.headers().contains_key(header::HOST) || !all(header::HOST).all(is_ours) {
        return Err("wf ui answers only to the host in the address that it printed.\n");
    }
    if !all(header::ORIGIN).all(|origin| origin.strip_prefix(b"http://").is_some_and(is_ours)) {
        return Err("wf ui does not answer other sites.\n");
    }
    let pairs = request.uri().query().unwrap_or_default().split('&');
    let token = pairs.filter_map(|pair| pair.strip_prefix("token=")).next().unwrap_or_default();
    if !bool::from(token.as_bytes().ct_eq(TOKEN.as_bytes())) {
        return Err("Open the whole address that wf ui printed. Its token is new at each start.\n");
    }
    Ok(())
}
