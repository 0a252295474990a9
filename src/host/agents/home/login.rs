//! A login file and a call's copy of it, kept alike.
//!
//! A refresh token serves only once, so a renewal that stayed in the copy would log the person out.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, mem};

use serde_json::Value;

use super::folder::OpenFolder;
use super::unless_absent;

pub(super) struct LoginFile {
    original: PathBuf,
    folder: OpenFolder,
    name: OsString,
    /// What both held when they were last alike.
    shared: Vec<u8>,
    has_warned: bool,
}

impl LoginFile {
    pub(super) fn copy_from(original: &Path, folder: OpenFolder) -> io::Result<Option<LoginFile>> {
        let Some(shared) = unless_absent(fs::read(original))? else { return Ok(None) };
        let name = original.file_name().unwrap_or_default().to_owned();
        folder.write(&name, &shared)?;
        let original = original.canonicalize()?;
        Ok(Some(LoginFile { original, folder, name, shared, has_warned: false }))
    }

    /// Passes on a change to either file. If both have changed, the person's counts.
    pub(super) fn share(&mut self) {
        // Either may be gone, or half written.
        let Some((original, old)) = fs::read(&self.original).ok().and_then(parsed) else {
            return;
        };
        let copy = self.folder.read(&self.name).ok().filter(|copy| *copy != self.shared);
        let passed = if original != self.shared {
            self.folder.write(&self.name, &original).map(|()| original)
        } else if let Some((copy, _)) = copy.and_then(parsed).filter(|it| is_renewal(&old, &it.1)) {
            replace(&self.original, &copy).map(|()| copy)
        } else {
            return;
        };
        match passed {
            Ok(contents) => self.shared = contents,
            Err(_) if mem::replace(&mut self.has_warned, true) => {}
            Err(cause) => tracing::warn!("cannot share {}: {cause}", self.original.display()),
        }
    }
}

/// For a call that is interrupted.
impl Drop for LoginFile {
    fn drop(&mut self) {
        self.share();
    }
}

fn parsed(contents: Vec<u8>) -> Option<(Vec<u8>, Value)> {
    let json = serde_json::from_slice(&contents).ok().filter(Value::is_object)?;
    Some((contents, json))
}

fn is_renewal(old: &Value, new: &Value) -> bool {
    keeps_refresh_tokens(old, new) && sources_of_settings(old) == sources_of_settings(new)
}

/// A call whose token another has just spent may clear it, which must not undo that renewal.
fn keeps_refresh_tokens(old: &Value, new: &Value) -> bool {
    let is_token = |value: &Value| value.as_str().is_some_and(|text| !text.is_empty());
    old.as_object().into_iter().flatten().all(|(key, value)| {
        if key.starts_with("refresh") && is_token(value) {
            is_token(&new[key])
        } else {
            keeps_refresh_tokens(value, &new[key])
        }
    })
}

/// OpenCode fetches settings, plugins among them, from the address that such an entry names.
fn sources_of_settings(login: &Value) -> Vec<(&String, &Value)> {
    let entries = login.as_object().into_iter().flatten();
    entries.filter(|(_, entry)| entry["type"] == "wellknown").collect()
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let at_once = || -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        file.write_all(contents)?;
        file.as_file().sync_all()?;
        Ok(file.persist(path).map(drop)?)
    };
    // A file that is mounted into a container can only be written in place.
    at_once().or_else(|_| fs::write(path, contents))
}
