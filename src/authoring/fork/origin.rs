//! The workflow that a fork starts from, and where its files go in a copy.

use std::path::{Path, PathBuf};

use super::{ForkError, Result, WORKFLOWS, disk, stem};
use crate::authoring::scenario;
use crate::language::bundled;
use crate::language::check::{self, Checked};
use crate::language::spec::{Files, Pinned, normalize_path};

pub(crate) struct Origin {
    pub workflow: Checked,
}

impl Origin {
    /// `file` is a bundled name, or a path from `cwd`.
    pub fn find(root: &Path, cwd: &Path, file: &str) -> Result<Self> {
        if file.starts_with(bundled::PREFIX) {
            return Self::open(root, file);
        }
        let file = relative(root, &cwd.join(file));
        if file.starts_with(".wf/") {
            return Err(format!("`{file}` is the team's own already; edit it in place").into());
        }
        Self::open(root, &file)
    }

    pub(super) fn open(root: &Path, file: &str) -> Result<Self> {
        let (workflow, diagnostics) = check::check(file, Files::Disk(root));
        let invalid = || ForkError::Invalid(format!("the base `{file}` is not valid"), diagnostics);
        Ok(Self { workflow: workflow.ok_or_else(invalid)? })
    }

    pub fn name(&self) -> &str {
        stem(&self.workflow.file)
    }

    /// The workflow's files and its scenarios.
    pub(super) fn with_scenarios(&self, root: &Path) -> Result<Pinned> {
        let mut files = Pinned::clone(&self.workflow.files);
        for name in scenario::of_workflow(&self.workflow, root) {
            let is_copied = matches!(path_in_copy(root, &self.workflow.file, &name), Ok(Some(_)));
            if is_copied && !name.starts_with(".wf/") {
                files.insert(normalize_path(&name), disk::source(root, &name)?);
            }
        }
        Ok(files)
    }
}

/// Where a copy of `origin` has this file of it: as far from the workflow as it was, so that no
/// path needs changing. A file that is named from anywhere in the same way is not copied.
pub(super) fn path_in_copy(root: &Path, origin: &str, file: &str) -> Result<Option<String>> {
    let is_bundled = |name: &str| name.starts_with(bundled::PREFIX);
    if file.starts_with('/') || is_bundled(file) != is_bundled(origin) {
        return Ok(None);
    }
    let absolute = |name: &str| root.join(name.trim_start_matches(bundled::PREFIX));
    let from_origin = relative(&absolute(origin).join(".."), &absolute(file));
    let path = normalize_path(&format!("{WORKFLOWS}/{from_origin}"));
    if !path.starts_with(".wf/") {
        return Err(format!(
            "`{origin}` uses `{file}`, which a copy would need outside `.wf`; \
             move it nearer to the workflow, or fork without `--copy`"
        )
        .into());
    }
    Ok(Some(path))
}

/// The way from one absolute path to another.
pub(super) fn relative(folder: &Path, file: &Path) -> String {
    let [folder, file] =
        [folder, file].map(|path| PathBuf::from(normalize_path(&path.to_string_lossy())));
    let common = folder.iter().zip(&file).take_while(|(a, b)| a == b).count();
    let up = folder.iter().skip(common).map(|_| "..".as_ref());
    up.chain(file.iter().skip(common)).collect::<PathBuf>().to_string_lossy().into_owned()
}
