//! An entry's changes to files, kept inside the work tree.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;

use super::script::ScriptedCall;

/// A relative path that names something below the root of the work tree.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String")]
pub(super) struct TreePath(PathBuf);

impl TryFrom<String> for TreePath {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parts = Path::new(&text).components().filter(|part| *part != Component::CurDir);
        let path: PathBuf = parts.collect();
        let only_descends = path.components().all(|part| matches!(part, Component::Normal(_)));
        if only_descends && path.file_name().is_some() {
            Ok(TreePath(path))
        } else {
            Err(format!("the path {text:?} must be relative and stay inside the work tree"))
        }
    }
}

pub(super) fn apply(entry: &ScriptedCall, root: &Path) -> Result<(), String> {
    let edit = |verb: &str, path: &TreePath, change: &dyn Fn(&Path) -> io::Result<()>| {
        change(&root.join(&path.0))
            .map_err(|cause| format!("the replay cannot {verb} {:?}: {cause}", path.0))
    };
    for (path, text) in &entry.write {
        edit("write", path, &|file| fs::write(prepare(file, root)?, text))?;
    }
    for (path, source) in &entry.copy {
        edit("copy to", path, &|file| copy(source, prepare(file, root)?))?;
    }
    for (path, text) in &entry.append {
        edit("append to", path, &|file| {
            let mut file = File::options().create(true).append(true).open(prepare(file, root)?)?;
            file.write_all(text.as_bytes())
        })?;
    }
    entry.delete.iter().try_for_each(|path| edit("delete", path, &|file| delete(file, root)))
}

fn prepare<'a>(file: &'a Path, root: &Path) -> io::Result<&'a Path> {
    ensure_inside(file, root)?;
    fs::create_dir_all(file.parent().unwrap_or(root))?;
    Ok(file)
}

fn ensure_inside(path: &Path, root: &Path) -> io::Result<()> {
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok()).unwrap_or(root);
    if existing.canonicalize()?.starts_with(root.canonicalize()?) {
        Ok(())
    } else {
        Err(io::Error::other("a symbolic link leads out of the work tree"))
    }
}

/// Unlike `fs::copy`, this gives a fresh time and a writable file, as an edit would.
fn copy(source: &Path, file: &Path) -> io::Result<()> {
    fs::write(file, fs::read(source)?)?;
    if source.metadata()?.permissions().mode() & 0o100 != 0 {
        fs::set_permissions(file, Permissions::from_mode(0o755))?;
    }
    Ok(())
}

fn delete(path: &Path, root: &Path) -> io::Result<()> {
    ensure_inside(path.parent().unwrap_or(root), root)?;
    match path.symlink_metadata() {
        // A call that is played again after an interruption finds it gone.
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path),
        _ => fs::remove_file(path),
    }
}
