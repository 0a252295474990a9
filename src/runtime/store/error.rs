use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode::{DatabaseCorrupt, DiskFull, NotADatabase, ReadOnly, SystemIoFailure};

#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreError {
    #[error("this repository has no runs yet; start one with `wf run FILE`")]
    Empty,
    #[error("there is no run {id:?}; {}", near.as_ref().map_or("`wf list` shows them".into(), |near| format!("did you mean `{near}`?")))]
    Unknown { id: String, near: Option<String> },
    #[error(
        "{0:?} cannot be a run's id; use up to 64 letters, digits, `-`, `_` and `.`, start with a letter or digit, and have no `..`, final `.` or final `.lock`"
    )]
    BadId(String),
    #[error("there is already a run `{0}`; choose another --id, or go on with `wf resume {0}`")]
    IdInUse(String),
    #[error("the run `{id}` is stored in format {found}, which this wf does not read; upgrade wf")]
    Format { id: String, found: i64 },
    /// A request of a person or an agent that changed nothing, with the reason and the remedy.
    #[error("{0}")]
    Refused(String),
    #[error("cannot use {path}: {cause}; check its permissions and the free disk space")]
    Io { path: PathBuf, cause: io::Error },
    #[error(
        "the run `{id}` is damaged: {cause}. Other runs are not affected; `wf gc {id}` removes it"
    )]
    Damaged { id: String, cause: String },
    #[error("the run's database {}", explain(.0))]
    Database(#[from] rusqlite::Error),
    #[error("a record in the run's database is damaged: {0}. {AFTER_DAMAGE}")]
    Record(#[from] serde_json::Error),
}

const AFTER_DAMAGE: &str = "Other runs are not affected; `wf gc` with its id removes it";

impl StoreError {
    /// Whether the run's data is at fault, and not the disk or this version of `wf`.
    pub fn is_damage(&self) -> bool {
        match self {
            Self::Damaged { .. } | Self::Record(_) => true,
            Self::Database(cause) => is_damage(cause),
            _ => false,
        }
    }

    pub(super) fn is_unwritable(&self) -> bool {
        matches!(self, Self::Database(cause) if is_unwritable(cause))
    }
}

pub(super) fn is_damage(error: &rusqlite::Error) -> bool {
    // An error without a code is a row that is missing, or not of its type.
    matches!(error.sqlite_error_code(), None | Some(DatabaseCorrupt | NotADatabase))
}

fn is_unwritable(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(DiskFull | SystemIoFailure | ReadOnly))
}

fn explain(error: &rusqlite::Error) -> String {
    if is_damage(error) {
        format!("is damaged: {error}. {AFTER_DAMAGE}")
    } else if is_unwritable(error) {
        format!(
            "cannot be written: {error}. Check the free disk space and its permissions; `wf gc` removes old runs. What was stored is kept"
        )
    } else {
        format!("failed: {error}")
    }
}

pub(super) trait At<T> {
    fn at(self, path: &Path) -> Result<T, StoreError>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, StoreError> {
        self.map_err(|cause| StoreError::Io { path: path.to_owned(), cause })
    }
}
