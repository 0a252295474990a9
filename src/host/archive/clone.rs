//! The clone that stands for the person's checkout while a run is on a worker.

use std::path::Path;

use super::{Archive, ref_of};
use crate::host::git::{At, Git, Repo, Result, disk};
use crate::host::workspace::{Config, copy_files};

impl Archive {
    /// A clone at `root` with this one's configuration, hooks and `.env` files, the remote's
    /// branches, and the saved run `id`. It has no files checked out yet.
    pub fn clone_for(&self, id: &str, root: &Path) -> Result<Archive> {
        let (source, git_dir) = (&self.repo, root.join(".git"));
        std::fs::create_dir_all(&git_dir).at(root)?;
        // On one disk, this links the objects.
        let clone = Git::new(root).args(["clone", "--quiet", "--bare", "--template=", "--"]);
        clone.args([source.common_dir(), &git_dir]).run()?;
        let copy = Repo::new(root.to_owned(), git_dir.clone(), git_dir.clone());
        let config = Config::of(source)?.with("gc.auto", "0");
        let format = copy.setting("extensions.refStorage")?;
        let config = format.into_iter().fold(config, |config, format| {
            config.with("core.repositoryformatversion", "1").with("extensions.refStorage", format)
        });
        disk::write(&git_dir.join("config"), config.text().as_bytes())?;
        let shared = ["hooks", "info/exclude", "info/attributes", "git-crypt"];
        copy_files(source.common_dir(), &git_dir, &shared)?;
        for name in source.git().args(["remote"]).line()?.lines() {
            // A relative path would lead elsewhere from here.
            if let Some(folder) = source.remote(Some(name))?.folder {
                copy.git().args(["remote", "set-url", "--", name]).args([folder]).run()?;
            }
        }

        let branches = copy.tips(&["refs/heads"])?;
        let run = ref_of(id);
        let fetch = copy.git().args(["fetch", "--quiet", "--no-tags", "--update-shallow", "--"]);
        let specs = ["+refs/remotes/*:refs/remotes/*".into(), format!("+{run}:{run}")];
        fetch.args([source.common_dir()]).args(specs).run()?;
        // What is only in the worker's own branches is no part of the run.
        let (upstream, mut updates) = (self.upstream(), String::new());
        for (_, name) in branches {
            let branch = name.trim_start_matches("refs/heads/");
            updates += &match copy.object(&upstream.tracking(branch))? {
                Some(tip) if !branch.starts_with("wf/") => format!("update {name} {tip}\n"),
                _ => format!("delete {name}\n"),
            };
        }
        copy.git()
            .args(["update-ref", "--no-deref", "--stdin"])
            .input(updates.as_bytes())?
            .run()?;
        Archive::open(&copy, Some(&self.remote.name))
    }
}

impl Repo {
    /// For such a clone of `source`, once its own files are there.
    pub fn complete_clone(&self, source: &Repo) -> Result<()> {
        for name in source.env_files()? {
            let copy = self.root().join(&name);
            disk::make_parent(&copy)?;
            if copy.symlink_metadata().is_err() {
                std::fs::copy(source.root().join(name), &copy).at(&copy)?;
            }
        }
        if self.root().join(".gitmodules").exists() {
            let git = self.users_git()?.with(&["core.hooksPath=/dev/null"]);
            git.args(["submodule", "update", "--quiet", "--init", "--recursive"]).run()?;
        }
        Ok(())
    }
}
