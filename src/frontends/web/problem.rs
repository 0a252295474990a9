//! Why a request could not be met.

use axum::http::StatusCode;

use crate::runtime::RunError;
use crate::runtime::background::SubmitError;
use crate::runtime::store::StoreError;

pub(super) type Result<T> = std::result::Result<T, Problem>;

pub(super) struct Problem {
    pub status: StatusCode,
    pub message: String,
}

impl Problem {
    pub fn missing(message: impl Into<String>) -> Self {
        Self { status: StatusCode::NOT_FOUND, message: message.into() }
    }

    pub fn refused(message: impl Into<String>) -> Self {
        Self { status: StatusCode::BAD_REQUEST, message: message.into() }
    }

    pub fn broken(cause: impl ToString) -> Self {
        Self { status: StatusCode::INTERNAL_SERVER_ERROR, message: cause.to_string() }
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Unknown { .. } => Self::missing(error.to_string()),
            StoreError::Refused(reason) => Self::refused(reason),
            _ => Self::broken(error),
        }
    }
}

impl From<RunError> for Problem {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Store(error) => error.into(),
            _ => Self::refused(error.to_string()),
        }
    }
}

impl From<SubmitError> for Problem {
    fn from(error: SubmitError) -> Self {
        match error {
            SubmitError::Refused(refusal) => Self::refused(refusal.error),
            _ => Self::broken(error),
        }
    }
}
