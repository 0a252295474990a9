//! The variables in a checkout's ignored `.env` files.

use std::path::{Path, PathBuf};

use super::name::{Name, records};
use super::{Repo, Result};

const LARGEST: u64 = 1 << 20;

impl Repo {
    /// Those that git ignores, outside folders that it ignores whole, from the root.
    pub(crate) fn env_files(&self) -> Result<Vec<PathBuf>> {
        let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        let listing = self.git().args(list).run()?;
        let files = records(&listing).map(Name::new).filter(|name| is_env_file(name.path()));
        Ok(files.filter_map(|name| name.path().to_str().map(PathBuf::from)).collect())
    }
}

fn is_env_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.starts_with(".env") || name.ends_with(".env")
}

/// What the `ignored` files set. A value that a sample beside them shows, as `.env.example` does, is no secret.
pub(crate) fn env_variables(root: &Path, ignored: &[PathBuf]) -> Vec<(String, String)> {
    let ignored: Vec<PathBuf> = ignored.iter().map(|name| root.join(name)).collect();
    let own = |file: &PathBuf| {
        let beside = file.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten();
        let samples = beside
            .flatten()
            .map(|entry| entry.path())
            .filter(|it| is_env_file(it) && !ignored.contains(it));
        let public: Vec<_> = samples.flat_map(|sample| read(&sample)).collect();
        read(file).into_iter().filter(move |variable| !public.contains(variable))
    };
    ignored.iter().flat_map(own).collect()
}

fn read(file: &Path) -> Vec<(String, String)> {
    let is_readable = file.metadata().is_ok_and(|found| found.is_file() && found.len() <= LARGEST);
    let bytes = is_readable.then(|| std::fs::read(file).ok()).flatten().unwrap_or_default();
    let text = crate::diagnostic::normalize(&String::from_utf8_lossy(&bytes));
    // Tools disagree on `$` and on spaces, so each line also counts as it is written.
    let as_written = text.lines().filter_map(|line| {
        let (name, value) = line.trim().trim_start_matches("export ").split_once('=')?;
        let value = value.trim().trim_matches(['"', '\'']);
        (!name.starts_with('#') && !value.starts_with('$'))
            .then(|| (name.trim().into(), value.into()))
    });
    dotenvy::from_read_iter(text.as_bytes()).flatten().chain(as_written).collect()
}
