//! A job's output on disk.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

pub(super) const LIMIT: usize = 64 << 20;

pub(super) struct Log {
    /// `None` once nothing more is to be written.
    path: Option<PathBuf>,
    file: Option<File>,
    room: usize,
}

impl Log {
    pub(super) fn new(path: Option<PathBuf>) -> Self {
        Log { path, file: None, room: LIMIT }
    }

    /// A log that cannot be written is dropped, since the job's own work matters more.
    pub(super) fn write(&mut self, bytes: &[u8]) {
        if !bytes.is_empty() && self.try_write(bytes).is_err() {
            self.path = None;
        }
    }

    fn try_write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let file = match &mut self.file {
            Some(file) => file,
            None => {
                path.parent().map_or(Ok(()), fs::create_dir_all)?;
                self.file.insert(File::options().create(true).append(true).open(path)?)
            }
        };
        let (fitting, rest) = bytes.split_at(bytes.len().min(self.room));
        file.write_all(fitting)?;
        self.room -= fitting.len();
        if !rest.is_empty() {
            self.path = None;
            writeln!(file, "\n[wf: the log stops here, at its limit of {} MiB]", LIMIT >> 20)?;
        }
        Ok(())
    }
}
