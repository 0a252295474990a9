//! The variables in a checkout's ignored `.env` files.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Repo, RepoPath, Result, records};

const LARGEST: u64 = 1 << 20;

impl Repo {
    /// Those that git ignores, from the root. A folder that it ignores whole is searched only at its top.
    pub fn env_files(&self) -> Result<Vec<PathBuf>> {
        let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        let mut files = BTreeSet::new();
        for name in records(&self.git().args(list).run()?).map(RepoPath::new) {
            let inside = self.on_disk(&name).read_dir().into_iter().flatten().flatten();
            files.extend(inside.map(|entry| name.path().join(entry.file_name())));
            files.insert(name.path().to_owned());
        }
        Ok(files.into_iter().filter(|file| is_env_file(file) && file.to_str().is_some()).collect())
    }
}

fn is_env_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.starts_with(".env") || name.ends_with(".env")
}

/// What the `ignored` files set. A value that a committed sample beside them shows, as `.env.example`
/// does, is no secret.
pub(crate) fn env_variables(root: &Path, ignored: &[PathBuf]) -> Vec<(String, String)> {
    let repo = LazyCell::new(|| Repo::discover(root).ok());
    let committed = |file: PathBuf| {
        let name = file.strip_prefix(root).ok()?.to_str()?;
        repo.as_ref()?.read_at("HEAD", name).ok().flatten()
    };
    let own = |name: &PathBuf| {
        let file = root.join(name);
        let folder = file.parent().and_then(|folder| folder.read_dir().ok());
        let siblings = folder.into_iter().flatten().flatten().map(|entry| entry.path());
        let samples = siblings.filter(|it| is_env_file(it) && *it != file);
        let public: Vec<_> =
            samples.filter_map(committed).flat_map(|bytes| parse(&bytes)).collect();
        let is_readable =
            file.metadata().is_ok_and(|found| found.is_file() && found.len() <= LARGEST);
        let bytes = is_readable.then(|| fs::read(file).ok()).flatten().unwrap_or_default();
        parse(&bytes).into_iter().filter(move |variable| !public.contains(variable))
    };
    ignored.iter().flat_map(own).collect()
}

fn parse(bytes: &[u8]) -> Vec<(String, String)> {
    let text = crate::shared::text::normalize(&String::from_utf8_lossy(bytes)).replace('\r', "\n");
    // Tools disagree on `$` and on spaces, so each line also counts as it is written.
    let as_written = text.lines().filter_map(|line| {
        let (name, value) = line.trim().trim_start_matches("export ").split_once('=')?;
        let value = value.trim().trim_matches(['"', '\'']);
        (!name.starts_with('#') && !value.starts_with('$'))
            .then(|| (name.trim().into(), value.into()))
    });
    dotenvy::from_read_iter(text.as_bytes()).flatten().chain(as_written).collect()
}
