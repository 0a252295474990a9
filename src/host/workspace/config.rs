//! The git configuration of a workspace: the checkout's, with its includes resolved.

use std::path::Path;

use crate::host::git::{Git, Repo, Result};

/// Keys, and starts of keys, that are about one repository's own layout.
const LEFT_OUT: [&str; 9] = [
    "include.",
    "includeif.",
    "extensions.",
    "core.repositoryformatversion",
    "core.bare",
    "core.worktree",
    "core.fsmonitor",
    "core.untrackedcache",
    "lfs.storage",
];

const MARK: &str = "wf.workspace";

impl Repo {
    /// As a step can tell, which may find its workspace at the checkout's path.
    pub fn is_workspace(&self) -> Result<bool> {
        Ok(self.setting(MARK)?.is_some())
    }
}

pub(in crate::host) struct Config(Vec<(String, Option<String>)>);

impl Config {
    /// What holds in `repo` and not everywhere. That takes in an `includeIf` that names its folder.
    pub fn of(repo: &Repo) -> Result<Config> {
        let list = |git: Git| -> Result<Vec<(String, String)>> {
            let listing = git.args(["config", "--list", "-z", "--show-origin"]).run()?;
            let fields: Vec<String> =
                String::from_utf8_lossy(&listing).split('\0').map(Into::into).collect();
            let pairs = fields.as_chunks().0.iter();
            Ok(pairs.map(|[from, entry]| (from.clone(), entry.clone())).collect())
        };
        let everywhere = list(Git::new(Path::new("/")).env("GIT_DIR", "/nonexistent"))?;
        let own = list(repo.pinned_git())?.into_iter().filter(|it| !everywhere.contains(it));
        let entries = own.map(|(_, entry)| match entry.split_once('\n') {
            Some((key, value)) => (key.to_owned(), Some(value.to_owned())),
            None => (entry, None),
        });
        let config =
            entries.filter(|(key, _)| !LEFT_OUT.iter().any(|start| key.starts_with(start)));
        Ok(Config(config.collect())
            .with("core.repositoryformatversion", "0")
            .with("core.bare", "false"))
    }

    pub fn with(mut self, key: &str, value: impl Into<String>) -> Config {
        self.0.push((key.into(), Some(value.into())));
        self
    }

    /// Without logins. Its objects are precious, since git in a step may find them under two paths,
    /// and delete them as duplicates.
    pub fn for_steps(&self) -> Config {
        let is_login = |key: &str| {
            key.starts_with("credential.")
                || key.ends_with(".extraheader")
                || without_login(key) != key
        };
        let entries = self.0.iter().filter(|(key, _)| !is_login(key));
        let entries =
            entries.map(|(key, value)| (key.clone(), value.as_deref().map(without_login)));
        Config(entries.collect())
            .with("extensions.preciousObjects", "true")
            .with(MARK, "true")
            .with("gc.auto", "0")
            .with("maintenance.auto", "false")
    }

    pub fn text(&self) -> String {
        let quoted = |text: &str| {
            format!("\"{}\"", text.replace('\\', r"\\").replace('"', r#"\""#).replace('\n', r"\n"))
        };
        let entry = |(key, value): &(String, Option<String>)| {
            let (heading, name) = key.rsplit_once('.')?;
            let heading = match heading.split_once('.') {
                Some((section, part)) => format!("{section} {}", quoted(part)),
                None => heading.to_owned(),
            };
            let value = value.as_deref().map(|it| format!(" = {}", quoted(it))).unwrap_or_default();
            Some(format!("[{heading}]\n\t{name}{value}\n"))
        };
        self.0.iter().filter_map(entry).collect()
    }
}

/// An address of the web without the user and password in it.
fn without_login(text: &str) -> String {
    let login = || {
        let (scheme, rest) =
            text.split_once("://").filter(|(scheme, _)| scheme.contains("http"))?;
        let at = rest.split('/').next()?.rfind('@')?;
        Some(format!("{scheme}://{}", &rest[at + 1..]))
    };
    login().unwrap_or_else(|| text.to_owned())
}
