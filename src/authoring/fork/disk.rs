//! Reading and writing a fork's files, which are named relative to a folder.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

use super::{ForkError, Result};
use crate::language::bundled;
use crate::shared::files::read_text;
use crate::shared::text::normalize;

/// More than all the files of a workflow may take, so that their record fits too.
const MAX_BYTES: u64 = 128 << 20;

/// A file as it was saved, or `None` if there is none.
pub(super) fn read(root: &Path, name: &str) -> Result<Option<String>> {
    match read_text(&root.join(name), MAX_BYTES) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        text => text.map(Some).map_err(|error| failed("read", name, &error)),
    }
}

/// A file that may be a bundled one, as the loader would read it.
pub(crate) fn source(root: &Path, name: &str) -> Result<String> {
    let text = match name.strip_prefix(bundled::PREFIX) {
        Some(path) => bundled::read(path).map(str::to_owned),
        None => read(root, name)?,
    };
    Ok(normalize(&text.ok_or_else(|| format!("there is no file `{name}`"))?))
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
pub(super) fn replace(root: &Path, name: &str, text: &str) -> Result<()> {
    let Ok(path) = root.join(name).canonicalize() else { return create(root, name, text) };
    let swap = |file: NamedTempFile| {
        file.as_file().set_permissions(path.metadata()?.permissions())?;
        Ok(file.persist(&path)?)
    };
    let replaced = temporary_sibling(&path, text).and_then(swap);
    replaced.map(drop).map_err(|error| failed("write", name, &error))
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
