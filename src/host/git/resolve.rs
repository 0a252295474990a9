use std::fs;
use std::path::{Component, Path, PathBuf};

use super::{GitError, Repo, Result, is_dot_git};

/// As many as Linux follows in one path.
const MAX_LINKS: u32 = 40;

impl Repo {
    /// Where `path` really leads, if that is in the work tree. It need not exist.
    pub fn resolve(&self, path: &str) -> Result<PathBuf> {
        self.locate(Path::new(path))
            .map_err(|reason| GitError::BadPath { path: path.to_owned(), reason })
    }

    /// The same, but a link at `path` itself is not followed.
    pub fn resolve_link(&self, path: &str) -> Result<PathBuf> {
        match (Path::new(path).parent().and_then(Path::to_str), Path::new(path).file_name()) {
            (Some(folder), Some(name)) if !is_dot_git(name) => Ok(self.resolve(folder)?.join(name)),
            _ => self.resolve(path),
        }
    }

    pub fn locate(&self, path: &Path) -> std::result::Result<PathBuf, &'static str> {
        if path.is_absolute() {
            return Err("is absolute");
        }
        let place = follow(self.root().to_owned(), path, &mut 0).ok_or("has a loop of symlinks")?;
        let inside = place.strip_prefix(self.root()).map_err(|_| "leads out of the work tree")?;
        // A linked work tree may itself lie in the shared git folder.
        let enters = |dir: &Path| place.starts_with(dir) && !self.root().starts_with(dir);
        if inside.iter().any(is_dot_git) || enters(self.git_dir()) || enters(self.common_dir()) {
            return Err("leads into .git");
        }
        Ok(place)
    }
}

/// Like `canonicalize`, but goes on past what does not exist.
fn follow(mut place: PathBuf, path: &Path, links: &mut u32) -> Option<PathBuf> {
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = place.pop(),
            _ => {
                place.push(part);
                if let Ok(target) = fs::read_link(&place) {
                    *links += 1;
                    if *links > MAX_LINKS {
                        return None;
                    }
                    place.pop();
                    place = follow(place, &target, links)?;
                }
            }
        }
    }
    Some(place)
}
