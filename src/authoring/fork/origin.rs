//! The workflow that a fork starts from, and where its files go in a copy.

use std::path::{Path, PathBuf};

use super::{ForkError, Result, WORKFLOWS, disk, stem};
use crate::authoring::scenario;
use crate::language::check::{self, Checked};
use crate::language::spec::{Files, GitFile, Pinned, normalize_path, split_prefix};

/// Another repository must not choose the team's settings, records or pins.
const RESERVED: [&str; 3] = [".wf/config.kdl", ".wf/origins", ".wf/sources"];

pub(crate) struct Origin {
    pub workflow: Checked,
}

impl Origin {
    /// `file` is a bundled name, a git source, or a path from `cwd`.
    pub fn find(root: &Path, cwd: &Path, file: &str) -> Result<Self> {
        if !split_prefix(file).0.is_empty() {
            return Self::open(Files::Disk(root), file);
        }
        let file = relative(root, &cwd.join(file));
        if file.starts_with(".wf/") {
            return Err(format!("`{file}` is the team's own already; edit it in place").into());
        }
        Self::open(Files::Disk(root), &file)
    }

    pub(super) fn open(files: Files<'_>, file: &str) -> Result<Self> {
        let (workflow, diagnostics) = check::check(file, files);
        let invalid = || ForkError::Invalid(format!("the base `{file}` is not valid"), diagnostics);
        Ok(Self { workflow: workflow.ok_or_else(invalid)? })
    }

    pub fn name(&self) -> &str {
        stem(&self.workflow.file)
    }

    /// The workflow's files and its scenarios.
    pub(super) fn with_scenarios(&self, root: &Path, files: Files<'_>) -> Result<Pinned> {
        let mut all = Pinned::clone(&self.workflow.files);
        let names = if GitFile::is_meant(&self.workflow.file) {
            let beside = all.keys().flat_map(|name| scenario::names_beside(name));
            beside.filter(|name| disk::source(files, name).is_ok()).collect()
        } else {
            scenario::of_workflow(&self.workflow, root)
        };
        for name in names {
            let is_copied = matches!(path_in_copy(root, &self.workflow.file, &name), Ok(Some(_)));
            if is_copied && !name.starts_with(".wf/") {
                all.insert(normalize_path(&name), disk::source(files, &name)?);
            }
        }
        Ok(all)
    }
}

/// Where a copy of `origin` has this file of it: as far from the workflow as it was, so that no
/// path needs changing. A file that is named from anywhere in the same way is not copied.
pub(super) fn path_in_copy(root: &Path, origin: &str, file: &str) -> Result<Option<String>> {
    if file.starts_with('/') || split_prefix(file).0 != split_prefix(origin).0 {
        return Ok(None);
    }
    let absolute = |name: &str| root.join(split_prefix(name).1);
    let from_origin = relative(&absolute(origin).join(".."), &absolute(file));
    let path = normalize_path(&format!("{WORKFLOWS}/{from_origin}"));
    if !path.starts_with(".wf/") {
        return Err(format!(
            "`{origin}` uses `{file}`, which a copy would need outside `.wf`; \
             move it nearer to the workflow, or fork without `--copy`"
        )
        .into());
    }
    let is_reserved = |it: &&str| Path::new(&path).starts_with(it);
    if let Some(place) =
        RESERVED.into_iter().find(is_reserved).filter(|_| GitFile::is_meant(origin))
    {
        let advice = "fork without `--copy`";
        return Err(format!("a copy of `{origin}` would write to `{place}`; {advice}").into());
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
