//! A folder that a step can write, held open so that no link which it makes leads `wf` elsewhere.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::fs::{Dir, Mode, OFlags, openat, renameat};

/// What Claude Code files beside its conversations, and would load as instructions.
const MEMORY: &str = "memory";
const LARGEST_READ: u64 = 1 << 20;
const LARGEST_RECORD: u64 = 256 << 20;
const DEEPEST: usize = 16;

pub(super) struct OpenFolder(File);

impl OpenFolder {
    pub(super) fn open(path: &Path) -> io::Result<OpenFolder> {
        File::open(path).map(OpenFolder)
    }

    pub(super) fn read(&self, name: &OsStr) -> io::Result<Vec<u8>> {
        let mut contents = Vec::new();
        self.entry(name)?.take(LARGEST_READ).read_to_end(&mut contents)?;
        Ok(contents)
    }

    /// The file is replaced at once, and only its owner may read it.
    pub(super) fn write(&self, name: &OsStr, contents: &[u8]) -> io::Result<()> {
        let aside = format!(".wf-{}", uuid::Uuid::new_v4());
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        File::from(openat(&self.0, &aside, flags, Mode::RUSR | Mode::WUSR)?).write_all(contents)?;
        Ok(renameat(&self.0, &aside, &self.0, name)?)
    }

    /// Copies plain files and folders, and nothing else.
    pub(super) fn copy_to(&self, target: &Path) -> io::Result<()> {
        fs::create_dir_all(target)?;
        self.walk(target, DEEPEST, &mut |path, mut file| {
            if file.metadata()?.is_dir() {
                return fs::create_dir_all(path);
            }
            io::copy(&mut file, &mut File::create(path)?).map(drop)
        })
    }

    /// Passes on each line of the JSON Lines files in it.
    pub(super) fn read_lines(&self, on_line: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        self.walk(Path::new(""), DEEPEST, &mut |path, file| {
            if path.extension().is_some_and(|extension| extension == "jsonl") {
                let lines = BufReader::new(file.take(LARGEST_RECORD)).split(b'\n');
                lines.map_while(Result::ok).for_each(|line| on_line(&line));
            }
            Ok(())
        })
    }

    /// Visits each plain file and folder, with its path as if this folder were `base`.
    fn walk(
        &self,
        base: &Path,
        levels: usize,
        visit: &mut dyn FnMut(&Path, &File) -> io::Result<()>,
    ) -> io::Result<()> {
        for entry in Dir::read_from(&self.0)? {
            let entry = entry?;
            let name = OsStr::from_bytes(entry.file_name().to_bytes());
            if [".", "..", MEMORY].iter().any(|skipped| name == *skipped) {
                continue;
            }
            let Ok(file) = self.entry(name) else { continue };
            let (kind, path) = (file.metadata()?.file_type(), base.join(name));
            if kind.is_file() {
                visit(&path, &file)?;
            } else if kind.is_dir() && levels > 0 {
                visit(&path, &file)?;
                OpenFolder(file).walk(&path, levels - 1, visit)?;
            }
        }
        Ok(())
    }

    fn entry(&self, name: &OsStr) -> io::Result<File> {
        // Without `NONBLOCK`, opening a FIFO would wait for a writer.
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        Ok(openat(&self.0, name, flags, Mode::empty())?.into())
    }
}
