//! The git folders of a workspace.
//!
//! Steps have a `.git` to do with as they like. `wf` shares its index and refs, but takes its
//! configuration from the private folder and writes its objects there. Both borrow the checkout's.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::Workspace;
use super::config::Config;
use super::copy::Copier;
use crate::host::git::{At, NestedRepo, OPERATIONS, Repo, RepoPath, Result, disk, set_alternates};

/// What is copied from the git folder that work trees share, and from a work tree's own.
const SHARED_FILES: [&str; 4] = ["info/exclude", "info/attributes", "shallow", "git-crypt"];
const OWN_FILES: [&str; 2] = ["info/sparse-checkout", "MERGE_MSG"];

const COPIED_REFS: &str = "copied-refs";

impl Workspace {
    pub(super) fn make_git_dirs(&self, source: &Repo) -> Result<()> {
        let (steps, private) = (self.repo.git_dir(), self.repo.common_dir());
        copy_git_dir(source, steps)?;
        copy_files(source.common_dir(), private, &SHARED_FILES)?;
        fs::copy(steps.join("packed-refs"), self.path(COPIED_REFS)).at(steps)?;
        self.link_refs()
    }

    /// For a workspace whose files, with the steps' `.git`, are a copy of `source`'s.
    pub(super) fn copy_private_git_dir(&self, source: &Workspace) -> Result<()> {
        let (from, to) = (source.repo.common_dir(), self.repo.common_dir());
        copy_files(from, to, &[&SHARED_FILES[..], &["objects"]].concat())?;
        copy_files(&source.private.folder, &self.private.folder, &[COPIED_REFS])?;
        self.private.set_nested(&source.private.nested()?)?;
        self.link_refs()
    }

    /// For a new copy, whose branches and stashes so far are its source's to look after.
    pub(super) fn disown_refs(&self) -> Result<()> {
        self.repo.git().args(["update-ref", "-d", "refs/stash"]).run()?;
        let refs = self.repo.git().args(["for-each-ref", "--format=%(objectname) %(refname)"]);
        disk::write(&self.path(COPIED_REFS), &refs.run()?)
    }

    fn link_refs(&self) -> Result<()> {
        let (steps, private) = (self.repo.git_dir(), self.repo.common_dir());
        for name in ["refs", "logs", "packed-refs"] {
            symlink(steps.join(name), private.join(name)).at(private)?;
        }
        self.connect()
    }

    /// The refs that the workspace began with, and their objects.
    pub fn copied_refs(&self) -> Result<BTreeMap<String, String>> {
        let listing = disk::read(&self.path(COPIED_REFS))?.unwrap_or_default();
        let entry = |line: &str| line.split_once(' ').map(|(tip, name)| (name.into(), tip.into()));
        Ok(String::from_utf8_lossy(&listing).lines().filter_map(entry).collect())
    }

    /// Points the workspace at the checkout where that is now, and takes over its configuration.
    pub fn connect(&self) -> Result<()> {
        self.repair()?;
        let (checkout, private) = (self.checkout(), self.repo.common_dir());
        let storage = checkout.setting("lfs.storage")?.unwrap_or_else(|| "lfs".into());
        let storage = checkout.common_dir().join(storage);
        let config = Config::of(checkout)?.with("lfs.storage", storage.to_string_lossy());
        disk::write(&private.join("config"), config.text().as_bytes())?;
        let lenders = [self.repo.git_dir().join("objects"), checkout.objects_dir()];
        set_alternates(&self.repo.objects_dir(), &lenders)?;
        for (name, inner) in self.repositories()?.into_iter().skip(1) {
            if let Some(source) = checkout.nested(&name) {
                set_alternates(&inner.objects_dir(), &self.alternates(&source)?)?;
            }
        }
        Ok(())
    }

    /// Where a step finds the objects of `source`, with a mount and without.
    fn alternates(&self, source: &Repo) -> Result<Vec<PathBuf>> {
        let objects = source.objects_dir();
        let alias =
            objects.strip_prefix(self.checkout().root()).map(|it| self.alias().join(it)).ok();
        // Git complains of a lender that is missing, and not of an empty one.
        alias.iter().try_for_each(|alias| fs::create_dir_all(alias).at(alias))?;
        Ok([objects].into_iter().chain(alias).collect())
    }

    pub(super) fn alias(&self) -> PathBuf {
        self.path("checkout")
    }

    /// Its git folder is where the checkout has it, since its lender's path may lead there.
    pub(super) fn make_nested(
        &self,
        root: &RepoPath,
        inner: &Repo,
        source: &Repo,
    ) -> Result<NestedRepo> {
        let git_dir = match inner.git_dir().strip_prefix(source.git_dir()) {
            Ok(inside) => RepoPath::new(".git").join(inside.as_os_str().as_encoded_bytes()),
            Err(_) => root.join(".git"),
        };
        let place = self.repo.on_disk(&git_dir);
        copy_git_dir(inner, &place)?;
        set_alternates(&place.join("objects"), &self.alternates(inner)?)?;
        if git_dir != root.join(".git") {
            let up = "../".repeat(root.path().iter().count());
            let pointer = [b"gitdir: ", up.as_bytes(), git_dir.bytes(), b"\n"].concat();
            disk::write(&self.repo.on_disk(&root.join(".git")), &pointer)?;
        }
        Ok(self.pin(root.clone(), git_dir))
    }

    fn pin(&self, root: RepoPath, git_dir: RepoPath) -> NestedRepo {
        let read = |name: RepoPath| Some((name.clone(), fs::read(self.repo.on_disk(&name)).ok()?));
        let pinned = [root.join(".git"), git_dir.join("config")].into_iter().filter_map(read);
        NestedRepo { pinned: pinned.collect(), root, git_dir }
    }

    /// Takes on the submodules that `wf` itself has just checked out.
    pub fn adopt_submodules(&self) -> Result<()> {
        let mut known = self.private.nested()?;
        let name = |path: &Path| path.strip_prefix(self.root()).ok().map(RepoPath::of_path);
        let mut pending = vec![self.repo.clone()];
        while let Some(outer) = pending.pop() {
            for inner in outer.gitlinks()?.iter().filter_map(|name| outer.discover_nested(name)) {
                if let (Some(root), Some(git_dir)) = (name(inner.root()), name(inner.git_dir()))
                    && known.iter().all(|nested| nested.root != root)
                {
                    known.push(self.pin(root, git_dir));
                }
                pending.push(inner);
            }
        }
        self.private.set_nested(&known)
    }

    /// The workspace's own, and then those in it that are still there, each with its folder.
    pub fn repositories(&self) -> Result<Vec<(RepoPath, Repo)>> {
        let own = (RepoPath::default(), self.repo.clone());
        Ok([own].into_iter().chain(self.private.nested_repos()?).collect())
    }

    /// Makes what a step has done to the git folders harmless to `wf`, which runs git there unconfined.
    pub fn repair(&self) -> Result<()> {
        let (root, steps) = (self.root(), self.repo.git_dir());
        if !disk::is_folder(root, &RepoPath::new(".git")) {
            disk::remove(steps)?;
        }
        let nested = self.private.nested()?;
        let embedded = nested.iter().map(|it| &it.git_dir).filter(|it| disk::is_folder(root, it));
        for git_dir in embedded.map(|name| self.repo.on_disk(name)).chain([steps.to_owned()]) {
            remove_redirections(&git_dir)?;
        }
        for (name, bytes) in nested.iter().flat_map(|nested| &nested.pinned) {
            let path = self.repo.on_disk(name);
            let is_intact = |found: fs::Metadata| {
                found.is_file() && fs::read(&path).is_ok_and(|it| it == *bytes)
            };
            if disk::stat(root, name).is_some_and(|found| !is_intact(found)) {
                disk::remove(&path).and_then(|()| disk::write(&path, bytes))?;
            }
        }
        fs::create_dir_all(steps.join("refs")).at(steps)?;
        if !steps.join("HEAD").exists() {
            disk::write(&steps.join("HEAD"), b"ref: refs/heads/main\n")?;
        }
        let alternates =
            [vec![self.repo.objects_dir()], self.alternates(self.checkout())?].concat();
        set_alternates(&steps.join("objects"), &alternates)
    }

    /// After a stop in the middle of a git command, with none at work.
    pub fn unlock(&self) -> Result<()> {
        let files = walkdir::WalkDir::new(self.repo.git_dir()).into_iter().flatten();
        let mut locks = files.filter(|it| it.path().extension().is_some_and(|it| it == "lock"));
        locks.try_for_each(|lock| disk::remove(lock.path()))
    }
}

/// Git would write through a link, and `commondir` sends it to other refs.
fn remove_redirections(git_dir: &Path) -> Result<()> {
    let entries = walkdir::WalkDir::new(git_dir).into_iter();
    let entries = entries.filter_entry(|it| it.depth() != 1 || it.file_name() != "hooks").flatten();
    let redirects = |it: &walkdir::DirEntry| {
        it.path_is_symlink() || it.depth() == 1 && it.file_name() == "commondir"
    };
    entries.filter(redirects).try_for_each(|entry| disk::remove(entry.path()))
}

fn copy_git_dir(source: &Repo, to: &Path) -> Result<()> {
    fs::create_dir_all(to.join("refs")).at(to)?;
    let current = source.read_head()?;
    let head = match (&current.branch, &current.commit) {
        (Some(branch), _) => format!("ref: refs/heads/{}\n", branch.text()),
        (None, commit) => format!("{}\n", commit.as_deref().unwrap_or_default()),
    };
    disk::write(&to.join("HEAD"), head.as_bytes())?;
    let refs = source.git().args(["for-each-ref", "--format=%(objectname) %(refname)"]);
    let refs = refs.args(["refs/heads", "refs/tags", "refs/remotes", "refs/wf-pushed"]).run()?;
    disk::write(&to.join("packed-refs"), &refs)?;
    disk::copy_index(&source.index_file(), &to.join("index"))?;
    disk::write(&to.join("config"), Config::of(source)?.for_steps().text().as_bytes())?;
    copy_files(source.common_dir(), to, &SHARED_FILES)?;
    let all = disk::children(source.git_dir(), &RepoPath::default())?;
    let all = all.into_iter().map(|(name, _)| name.text());
    let split_index: Vec<String> = all.filter(|name| name.starts_with("sharedindex.")).collect();
    let own = OWN_FILES.into_iter().chain(OPERATIONS.iter().map(|(mark, _)| *mark));
    let own: Vec<&str> = own.chain(split_index.iter().map(String::as_str)).collect();
    copy_files(source.git_dir(), to, &own)
}

pub(in crate::host) fn copy_files(from: &Path, to: &Path, names: &[&str]) -> Result<()> {
    for name in names.iter().filter(|name| from.join(name).exists()) {
        disk::make_parent(&to.join(name))?;
        Copier::exact(from, to).tree(&RepoPath::new(name), &|_| true)?;
    }
    Ok(())
}
