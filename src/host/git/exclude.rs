//! The lines of `.git/info/exclude` that keep runs' worktrees out of the checkout's status.

use std::path::{Path, PathBuf};

use super::{Repo, Result, disk};

/// Stands above each such line.
const HEADING: &[u8] = b"# A worktree of wf\n";

impl Repo {
    pub fn exclude_file(&self) -> PathBuf {
        self.common_dir().join("info/exclude")
    }

    /// Whether `path` has such a line, and so was a run's worktree.
    pub fn is_excluded(&self, path: &Path) -> Result<bool> {
        let (Some(rule), Some(text)) = (self.rule(path), disk::read(&self.exclude_file())?) else {
            return Ok(false);
        };
        let lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
        Ok(lines.windows(2).any(|pair| pair[0] == HEADING && is_line(&rule, pair[1])))
    }

    /// Adds or removes the line for `path`. The caller holds the shared lock.
    pub fn exclude(&self, path: &Path, is_excluded: bool) -> Result<()> {
        let Some(rule) = self.rule(path) else { return Ok(()) };
        let old = disk::read(&self.exclude_file())?.unwrap_or_default();
        let (mut lines, mut text) =
            (old.split_inclusive(|&byte| byte == b'\n').peekable(), Vec::new());
        while let Some(line) = lines.next() {
            if line != HEADING || lines.next_if(|line| is_line(&rule, line)).is_none() {
                text.extend(line);
            }
        }
        if is_excluded {
            text.extend(text.last().filter(|last| **last != b'\n').map(|_| b'\n'));
            text.extend([HEADING, &rule, b"\n"].concat());
        }
        if text == old { Ok(()) } else { disk::write(&self.exclude_file(), &text) }
    }

    fn rule(&self, path: &Path) -> Option<Vec<u8>> {
        let path = path.strip_prefix(self.root()).ok()?;
        let literal = path.as_os_str().as_encoded_bytes().iter().flat_map(|&byte| match byte {
            b'\\' | b'*' | b'?' | b'[' | b' ' => vec![b'\\', byte],
            b'\n' => vec![b'?'],
            _ => vec![byte],
        });
        Some([b'/'].into_iter().chain(literal).collect())
    }
}

fn is_line(rule: &[u8], line: &[u8]) -> bool {
    matches!(line.strip_prefix(rule), Some(b"\n" | b"/\n"))
}
