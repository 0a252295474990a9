//! An empty project from which a read-only role looks at the work tree.
//!
//! OpenCode and Gemini CLI run the plugins and hooks of the folder that they start in, and a
//! writing role may have put some in the work tree.

use std::path::Path;
use std::{fs, io};

use super::Request;

/// It is a repository, so that the search for settings goes no further up. Its index cannot be read,
/// so that a reader's `git diff` there fails, rather than show that nothing has changed.
pub(super) fn make(empty_project: &Path) -> io::Result<()> {
    let repository = git2::Repository::init(empty_project).map_err(io::Error::other)?;
    fs::write(repository.path().join("index"), "")
}

pub(super) fn system_prompt(request: &Request) -> String {
    if !request.read_only {
        return request.system.clone();
    }
    format!(
        "{}\n\n# Where the project is\n\n\
         The project is in `{}`, not in your working directory. Paths in your task start from \
         there. Give your tools absolute paths, also when you search, and run any command in \
         that folder: git fails in any other.",
        request.system_with_instructions(),
        request.work_tree.display()
    )
}
