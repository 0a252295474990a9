//! Hooks in a workspace. They run what agents wrote, so they are confined, though git itself is not.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::Workspace;
use crate::host::git::{At, Git, Repo, RepoPath, Result, disk, records};
use crate::host::{process, sandbox};

/// Stands in for each hook. It ends as [`Workspace::repair`] begins, since git goes on writing.
const HOOK_WRAPPER: &str = r#"#!/bin/sh
git_dir=$GIT_DIR hook=$WF_HOOKS/${0##*/}
unset GIT_DIR GIT_COMMON_DIR GIT_WORK_TREE GIT_CONFIG_PARAMETERS WF_HOOKS
GIT_LFS_SKIP_PUSH=1 "$WF_BIN" LAUNCHER "$hook" "$@"
status=$?
find "$git_dir" -path "$git_dir/hooks" -prune -o -type l -exec rm -f {} +
exit $status
"#;

impl Repo {
    /// Whoever runs it gives the hooks' sandbox in [`process::SANDBOX_VARIABLE`].
    pub fn with_confined_hooks(&self) -> Result<Git> {
        let Some(workspace) = Workspace::of(self) else { return Ok(Git::new(self.root())) };
        let (hooks, wrappers) = (workspace.restore_hooks()?, workspace.path("hooks"));
        disk::remove(&wrappers)?;
        for entry in self.root().join(&hooks).read_dir().into_iter().flatten().flatten() {
            let is_program =
                |found: fs::Metadata| found.is_file() && found.permissions().mode() & 0o111 != 0;
            if entry.path().metadata().is_ok_and(is_program) {
                let file = wrappers.join(entry.file_name());
                disk::write(&file, HOOK_WRAPPER.replace("LAUNCHER", process::CONFINE).as_bytes())?;
                fs::set_permissions(&file, Permissions::from_mode(0o755)).at(&file)?;
            }
        }
        let wf = std::env::current_exe().at(self.root())?;
        let git = self.pinned_git().env("WF_HOOKS", hooks).env("WF_BIN", wf);
        Ok(git.with(&[&format!("core.hooksPath={}", wrappers.display())]))
    }
}

impl Workspace {
    /// Gives the folder of the hooks, from the root if it is inside. Those that git does not track are
    /// copied anew, since no write scope keeps a step from changing or deleting them.
    fn restore_hooks(&self) -> Result<PathBuf> {
        let checkout = self.checkout();
        let source = sandbox::real(&checkout.hook("")?);
        if source.starts_with(checkout.common_dir()) {
            let hooks = self.repo.git_dir().join("hooks");
            disk::remove(&hooks)?;
            let is_hook = |name: &RepoPath| name.path().extension().is_none_or(|it| it != "sample");
            self.copier(&source, &hooks, self.can_mount()).tree(&RepoPath::default(), &is_hook)?;
            return Ok(".git/hooks".into());
        }
        let Ok(inside) = source.strip_prefix(checkout.root()) else { return Ok(source) };
        let inside = Path::new(".").join(inside);
        let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"];
        let copier = self.copier(checkout.root(), self.root(), self.can_mount());
        for name in records(&checkout.git().args(list).args([&inside]).run()?).map(RepoPath::new) {
            let own = disk::obstacle(self.root(), &name).unwrap_or_else(|| name.clone());
            disk::remove(&self.repo.on_disk(&own))?;
            disk::make_parent(&self.repo.on_disk(&name))?;
            copier.files(&[name])?;
        }
        Ok(inside)
    }
}
