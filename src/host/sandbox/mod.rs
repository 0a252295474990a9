//! What the operating system lets a step see and write.

#[cfg(target_os = "linux")]
mod landlock;
#[cfg(target_os = "linux")]
mod mounts;
mod places;
mod refusal;
#[cfg(any(test, not(target_os = "linux")))]
mod seatbelt;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[cfg(target_os = "linux")]
use self::landlock as system;
pub(crate) use self::places::{
    LOGIN_VARIABLES, TRACKER_VARIABLES, config_home, home_or, named_or, state_folder,
};
#[cfg(not(target_os = "linux"))]
use self::seatbelt as system;
pub(crate) use self::system::{enforcement, restrict};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Sandbox {
    pub mounts: Option<Mounts>,
    /// Without them, the step has all the person's rights.
    pub rules: Option<Rules>,
    /// Variables to change, or with `None` to withhold.
    pub env: Vec<(String, Option<String>)>,
}

/// A mount namespace in which the workspace stands at the checkout's own path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Mounts {
    pub workspace: PathBuf,
    pub checkout: PathBuf,
    /// Where the real checkout is to be found instead, for the git objects that are borrowed from it.
    pub alias: PathBuf,
    /// Folders, from the root, through which the checkout's files show until they are changed.
    pub overlays: Vec<PathBuf>,
    /// An empty folder that the overlays need to be writable.
    pub scratch: Option<PathBuf>,
}

/// All may be read and nothing written, except as listed. The deepest path that covers a file counts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Rules {
    pub unreadable: Vec<PathBuf>,
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    pub unwritable: Vec<PathBuf>,
    /// The checkout, if the step finds the real one at that path.
    pub checkout: Option<PathBuf>,
}

impl Sandbox {
    /// The path under which the step knows a file of the workspace.
    pub fn visible_path(&self, path: &Path) -> PathBuf {
        let inside = |it: &Mounts| Some(it.checkout.join(path.strip_prefix(&it.workspace).ok()?));
        let seen = self.mounts.as_ref().and_then(inside);
        seen.map_or_else(|| path.to_owned(), |seen| seen.components().collect())
    }
}

impl Rules {
    pub fn may_read(&self, path: &Path) -> bool {
        let allowed = depth(&self.readable, path).max(depth(&self.writable, path));
        allowed >= depth(&self.unreadable, path)
    }

    pub fn may_write(&self, path: &Path) -> bool {
        let refused = depth(&self.unreadable, path).max(depth(&self.unwritable, path));
        depth(&self.writable, path).is_some_and(|allowed| Some(allowed) >= refused)
    }
}

/// Of the deepest of `places` that holds `path`.
fn depth(places: &[PathBuf], path: &Path) -> Option<usize> {
    places.iter().filter(|place| path.starts_with(place)).map(|it| it.iter().count()).max()
}

/// Where a path leads, as far as it exists. The system's rules are about files, not their names.
pub(crate) fn real(path: &Path) -> PathBuf {
    let resolved =
        |part: &Path| Some(part.canonicalize().ok()?.join(path.strip_prefix(part).ok()?));
    path.ancestors()
        .find_map(resolved)
        .map_or_else(|| path.to_owned(), |it| it.components().collect())
}
