//! Words in the commands that `wf` prints for a person to type.

use std::path::Path;

pub(crate) fn quote(word: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default().into_owned()
}

pub(crate) fn quote_path(path: &Path) -> String {
    quote(&path.to_string_lossy())
}
