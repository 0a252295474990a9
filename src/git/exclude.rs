//! The lines of `.git/info/exclude` that keep runs' worktrees out of the main workspace's status.

use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::error::At;
use super::{Repo, Result, disk};

/// Stands above each such line.
const HEADING: &[u8] = b"# A worktree of wf\n";
/// In a worktree's git folder: its line, which thus lasts as long as the worktree does.
const RULE: &str = "wf-exclude";

impl Repo {
    pub(super) fn exclude_file(&self) -> PathBuf {
        self.common_dir().join("info/exclude")
    }

    /// Call it on the main workspace.
    pub(super) fn hide_worktree(&self, tree: &Repo) -> Result<()> {
        let Ok(path) = tree.root().strip_prefix(self.root()) else { return Ok(()) };
        let literal = path.as_os_str().as_bytes().iter().flat_map(|&byte| match byte {
            b'\\' | b'*' | b'?' | b'[' => vec![b'\\', byte],
            b'\n' => vec![b'?'],
            _ => vec![byte],
        });
        let rule: Vec<u8> = [b'/'].into_iter().chain(literal).chain(*b"/\n").collect();
        disk::write(&tree.git_dir().join(RULE), &rule)?;
        self.rewrite_excludes(|now| now)
    }

    /// Gives the file the text that `choose` makes of the present one, with a line for each
    /// worktree that there is now. Other runs make and remove theirs at any time.
    pub(super) fn rewrite_excludes(
        &self,
        choose: impl FnOnce(Option<Vec<u8>>) -> Option<Vec<u8>>,
    ) -> Result<()> {
        let folder = self.common_dir();
        let _lock = File::open(folder).and_then(|it| it.lock().map(|()| it)).at(folder)?;
        let file = self.exclude_file();
        let now = disk::read(&file)?;
        let mut text = choose(now.clone()).map(|text| without_worktrees(&text));
        let trees = fs::read_dir(folder.join("worktrees")).into_iter().flatten().flatten();
        let mut rules: Vec<_> = trees.flat_map(|tree| fs::read(tree.path().join(RULE))).collect();
        rules.sort();
        for rule in rules {
            let text = text.get_or_insert_default();
            if text.last().is_some_and(|&last| last != b'\n') {
                text.push(b'\n');
            }
            text.extend([HEADING, &rule].concat());
        }
        match text {
            text if text == now => Ok(()),
            Some(text) => disk::write(&file, &text),
            None => disk::remove(&file),
        }
    }
}

fn without_worktrees(text: &[u8]) -> Vec<u8> {
    let (mut lines, mut kept) = (text.split_inclusive(|&byte| byte == b'\n'), Vec::new());
    while let Some(line) = lines.next() {
        match line {
            HEADING => _ = lines.next(),
            _ => kept.extend(line),
        }
    }
    kept
}
