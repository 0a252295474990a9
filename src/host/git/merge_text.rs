//! A three-way merge of texts, which needs no repository.

use super::{At, Git, Result};

/// Ours with the changes from the base to theirs, given in that order. A conflict shows all three.
pub(crate) fn merge_text(texts: [&str; 3], labels: [&str; 3]) -> Result<String> {
    const FILES: [&str; 3] = ["ours", "base", "theirs"];
    let folder = tempfile::tempdir().at(&std::env::temp_dir())?;
    for (name, text) in FILES.into_iter().zip(texts) {
        std::fs::write(folder.path().join(name), text).at(folder.path())?;
    }
    // The exit code counts the conflicts, up to 127.
    let merged = Git::new(folder.path())
        .args(["merge-file", "--stdout", "--diff3"])
        .args(labels.into_iter().flat_map(|label| ["-L", label]))
        .args(FILES)
        .run_accepting(&Vec::from_iter(0..=127))?;
    Ok(String::from_utf8_lossy(&merged).into_owned())
}
