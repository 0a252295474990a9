use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreError {
    #[error("this repository has no runs yet; start one with `wf run FILE`")]
    Empty,
    #[error("there is no run {id:?}; {}", near.as_ref().map_or("`wf list` shows them".into(), |near| format!("did you mean `{near}`?")))]
    Unknown { id: String, near: Option<String> },
    #[error(
        "{0:?} cannot be a run's id; use up to 64 letters, digits, `-`, `_` and `.`, and start with a letter or digit"
    )]
    BadId(String),
    #[error("there is already a run `{0}`; choose another --id, or go on with `wf resume {0}`")]
    Taken(String),
    #[error("the run `{id}` is stored in format {found}, which this wf does not read; upgrade wf")]
    Format { id: String, found: i64 },
    /// A request of a person or an agent that changed nothing, with the reason and the remedy.
    #[error("{0}")]
    Refused(String),
    #[error("cannot use {path}: {cause}; check its permissions and the free disk space")]
    Io { path: PathBuf, cause: io::Error },
    #[error(
        "the run's database failed: {0}; check the free disk space. If it is damaged, other runs are not affected"
    )]
    Database(#[from] rusqlite::Error),
    #[error("a record in the run's database is damaged: {0}; other runs are not affected")]
    Record(#[from] serde_json::Error),
}

pub(super) trait At<T> {
    fn at(self, path: &Path) -> Result<T, StoreError>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, StoreError> {
        self.map_err(|cause| StoreError::Io { path: path.to_owned(), cause })
    }
}
