//! The addresses of the pages.

use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::access::TOKEN;
use crate::engine::machine::TaskId;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

#[derive(Clone, Default)]
pub(super) struct Link {
    path: String,
    query: String,
    fragment: String,
}

impl Link {
    pub fn runs() -> Self {
        Self::default()
    }

    pub fn workflows() -> Self {
        Self::default().under("workflows")
    }

    pub fn asset(name: &str) -> Self {
        Self::default().under("assets").under(name)
    }

    pub fn run(id: &str) -> Self {
        Self::default().under("runs").under(id)
    }

    pub fn step(run: &str, task: TaskId) -> Self {
        Self::run(run).under("steps").under(task)
    }

    pub fn round(run: &str, number: i64) -> Self {
        Self::run(run).under("changes").with("round", number)
    }

    /// The commit that this step made.
    pub fn commit(run: &str, task: TaskId) -> Self {
        Self::run(run).under("changes").with("commit", task)
    }

    pub fn under(mut self, part: impl ToString) -> Self {
        self.path += &format!("/{}", utf8_percent_encode(&part.to_string(), ESCAPED));
        self
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.query += &format!("{name}={}&", utf8_percent_encode(&value.to_string(), ESCAPED));
        self
    }

    pub fn with_any(self, name: &str, value: Option<impl ToString>) -> Self {
        value.into_iter().fold(self, |link, value| link.with(name, value))
    }

    /// The element with this id.
    pub fn at(self, id: impl fmt::Display) -> Self {
        Self { fragment: format!("#{id}"), ..self }
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { path, query, fragment } = self;
        write!(f, "/{}?{query}token={}{fragment}", path.trim_start_matches('/'), *TOKEN)
    }
}
