//! Reading and writing a fork's files, which are named relative to a folder.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

use super::{ForkError, Result};
use crate::language::spec::Files;
use crate::shared::files::read_text;

/// More than all the files of a workflow may take, so that their record fits too.
const MAX_BYTES: u64 = 128 << 20;

/// A file as it was saved, or `None` if there is none.
pub(super) fn read(root: &Path, name: &str) -> Result<Option<String>> {
    match read_text(&root.join(name), MAX_BYTES) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        text => text.map(Some).map_err(|error| failed("read", name, &error)),
    }
}

/// A file that may be a bundled or a fetched one, as the loader would read it.
pub(crate) fn source(files: Files<'_>, name: &str) -> Result<String> {
    files.text(name, MAX_BYTES).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => format!("there is no file `{name}`").into(),
        _ => failed("read", name, &error),
    })
}

pub(crate) fn create(root: &Path, name: &str, text: &str) -> Result<()> {
    let path = root.join(name);
    match temporary_sibling(&path, text).and_then(|file| Ok(file.persist_noclobber(&path)?)) {
        Err(_) if path.symlink_metadata().is_ok() => {
            Err(format!("`{name}` exists already, and was left as it is").into())
        }
        made => made.map(drop).map_err(|error| failed("write", name, &error)),
    }
}

/// In one step, so that no file is ever half written. A link stays a link.
pub(crate) fn replace(root: &Path, name: &str, text: &str) -> Result<()> {
    let Ok(path) = root.join(name).canonicalize() else { return create(root, name, text) };
    let swap = |file: NamedTempFile| {
        file.as_file().set_permissions(path.metadata()?.permissions())?;
        Ok(file.persist(&path)?)
    };
    let replaced = temporary_sibling(&path, text).and_then(swap);
    replaced.map(drop).map_err(|error| failed("write", name, &error))
}

pub(super) fn replace_json(root: &Path, name: &str, value: &impl serde::Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(value).map_err(|error| error.to_string())?;
    replace(root, name, &format!("{json}\n"))
}

pub(super) fn remove(root: &Path, name: &str) -> Result<()> {
    fs::remove_file(root.join(name)).map_err(|error| failed("remove", name, &error))
}

fn temporary_sibling(path: &Path, text: &str) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file =
        tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    file.write_all(text.as_bytes())?;
    Ok(file)
}

fn failed(verb: &str, name: &str, error: &io::Error) -> ForkError {
    format!("cannot {verb} `{name}`: {error}").into()
}
