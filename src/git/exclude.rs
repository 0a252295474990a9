//! The lines of `.git/info/exclude` that keep runs' worktrees out of the checkout's status.

use std::path::{Path, PathBuf};

use super::{Repo, Result, disk};

/// Stands above each such line.
const HEADING: &[u8] = b"# A worktree of wf\n";

impl Repo {
    pub(super) fn exclude_file(&self) -> PathBuf {
        self.common_dir().join("info/exclude")
    }

    /// Adds or removes the line for `path`. The caller has its turn among the runs.
    pub(super) fn exclude(&self, path: &Path, is_excluded: bool) -> Result<()> {
        let Ok(path) = path.strip_prefix(self.root()) else { return Ok(()) };
        let literal = path.as_os_str().as_encoded_bytes().iter().flat_map(|&byte| match byte {
            b'\\' | b'*' | b'?' | b'[' | b' ' => vec![b'\\', byte],
            b'\n' => vec![b'?'],
            _ => vec![byte],
        });
        let rule: Vec<u8> = [b'/'].into_iter().chain(literal).collect();
        let old = disk::read(&self.exclude_file())?.unwrap_or_default();
        let (mut lines, mut text) =
            (old.split_inclusive(|&byte| byte == b'\n').peekable(), Vec::new());
        let is_rule =
            |line: &&[u8]| matches!(line.strip_prefix(rule.as_slice()), Some(b"\n" | b"/\n"));
        while let Some(line) = lines.next() {
            if line != HEADING || lines.next_if(is_rule).is_none() {
                text.extend(line);
            }
        }
        if is_excluded {
            text.extend(text.last().filter(|last| **last != b'\n').map(|_| b'\n'));
            text.extend([HEADING, &rule, b"\n"].concat());
        }
        if text == old { Ok(()) } else { disk::write(&self.exclude_file(), &text) }
    }
}
