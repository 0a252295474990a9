//! Reading files and folders that a user names.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Refuses a pipe or a device, which may never end.
pub(crate) fn read_text(path: &Path, max_bytes: u64) -> io::Result<String> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > max_bytes {
        let message = format!("it is larger than {} MiB", max_bytes >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    io::read_to_string(File::open(path)?.take(max_bytes))
}

/// Sorted. A folder that cannot be read has none.
pub(crate) fn file_names(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.flat_map(|it| it.file_name().into_string()).collect();
    names.sort();
    names
}
