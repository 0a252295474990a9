use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::host::git::{At, Git, Repo, RepoPath, Result, disk, line, listing, records};

/// A copy of all that decided, at one moment, which files git ignores.
#[derive(Serialize, Deserialize)]
pub(super) struct IgnoreRules {
    files: Vec<(RepoPath, Vec<u8>)>,
    global: Vec<u8>,
    local: Option<Vec<u8>>,
    ignore_case: bool,
}

impl IgnoreRules {
    /// `names` must include every `.gitignore` that is in force.
    pub fn copy<'n>(repo: &Repo, names: impl Iterator<Item = &'n RepoPath>) -> Result<IgnoreRules> {
        let mut files = Vec::new();
        for name in names.filter(|name| name.bytes().ends_with(b".gitignore")) {
            // Git does not follow a `.gitignore` that is a symlink.
            if disk::stat(repo.root(), name).is_some_and(|found| found.is_file()) {
                files.push((name.clone(), disk::read(&repo.on_disk(name))?.unwrap_or_default()));
            }
        }
        let setting = |kind, key| repo.git().args(["config", "-z", kind, "--get", key]).query();
        let global = match records(&setting("--type=path", "core.excludesFile")?).next() {
            Some(path) => Some(repo.on_disk(&RepoPath::new(path))),
            None => default_global_file(),
        };
        Ok(IgnoreRules {
            files,
            // Git, too, goes on without a global file that it cannot read.
            global: global.and_then(|path| fs::read(path).ok()).unwrap_or_default(),
            local: disk::read(&repo.exclude_file())?,
            ignore_case: line(&setting("--type=bool", "core.ignoreCase")?).starts_with("true"),
        })
    }

    /// Which of `names` these rules ignore. Git answers, in a repository that has only the rules.
    pub fn ignored(&self, repo: &Repo, names: &[&RepoPath]) -> Result<BTreeSet<RepoPath>> {
        if names.is_empty() {
            return Ok(BTreeSet::new());
        }
        let scratch = disk::scratch()?;
        let (git_dir, tree) = (scratch.path().join("git"), scratch.path().join("tree"));
        for folder in [&git_dir.join("objects"), &git_dir.join("refs"), &tree] {
            fs::create_dir_all(folder).at(folder)?;
        }
        disk::write(&git_dir.join("HEAD"), b"ref: refs/heads/main\n")?;
        disk::write(&git_dir.join("info/exclude"), self.local.as_deref().unwrap_or_default())?;
        disk::write(&scratch.path().join("global"), &self.global)?;
        for (name, rules) in &self.files {
            disk::write(&tree.join(name.path()), rules)?;
        }
        for name in names.iter().filter(|name| disk::is_folder(repo.root(), name)) {
            // For rules that end in a slash. It fails only where a rule file has that name.
            _ = fs::create_dir_all(tree.join(name.path()));
        }
        // `check-ignore` has no literal mode; the dot keeps a leading colon from being magic.
        let dot = RepoPath::new(".");
        let asked: Vec<RepoPath> = names.iter().map(|name| dot.join(name.bytes())).collect();
        let ignore_case = format!("core.ignoreCase={}", self.ignore_case);
        let answer = Git::new(&tree)
            .env("GIT_DIR", &git_dir)
            .env("GIT_WORK_TREE", &tree)
            .with(&["core.excludesFile=../global", &ignore_case])
            .args(["check-ignore", "--no-index", "-z", "--stdin"])
            .input(&listing(&asked))?
            .query()?;
        let names = records(&answer).filter_map(|name| name.strip_prefix(b"./"));
        Ok(names.map(RepoPath::new).collect())
    }
}

fn default_global_file() -> Option<PathBuf> {
    let set = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let folder = set("XDG_CONFIG_HOME").or_else(|| Some(set("HOME")?.join(".config")))?;
    // Under test, git is kept from the user's configuration too.
    (!cfg!(test)).then(|| folder.join("git/ignore"))
}
