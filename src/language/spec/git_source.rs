//! The names of files in other repositories: `git+URL#REV:PATH`.

use std::sync::LazyLock;
use std::{fmt, io};

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::files::normalize_path;

const FORM: &str = "write it as in `git+https://example.com/team/flows.git#v1:workflows/ship.kdl`";

/// Only these reach git, so none is an option, a command or a login. An ssh user is no secret.
static URL: LazyLock<Regex> = LazyLock::new(|| {
    let host = r"(?:[[:alnum:]][[:word:].-]*|\[[[:xdigit:]:.]+\])(?::[0-9]+)?";
    let start =
        format!(r"file://|(?:https?|git)://{host}|ssh://(?:[[:word:]][[:word:].-]*@)?{host}");
    Regex::new(&format!(r"^(?:{start})/[^?[:cntrl:]]+$")).expect("the pattern is valid")
});

/// A repository at a branch, a tag or a commit.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct GitSource {
    pub url: String,
    pub rev: String,
}

#[derive(Debug, Clone)]
pub(crate) struct GitFile {
    pub source: GitSource,
    /// From the root of the repository, without `.` and `..`.
    pub path: String,
}

/// Why a source's file cannot be had, and what to do about it.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}; {help}")]
pub(crate) struct SourceError {
    pub message: String,
    pub help: String,
}

impl SourceError {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into() }
    }

    pub fn not_fetched(file: &GitFile) -> Self {
        let help = "run `wf upgrade` to fetch it, and commit `.wf/sources`";
        Self::new(format!("`{file}` has not been fetched"), help)
    }
}

impl From<SourceError> for io::Error {
    fn from(error: SourceError) -> Self {
        Self::other(error)
    }
}

impl GitFile {
    pub const PREFIX: &str = "git+";

    /// Whether a name is meant as one, rightly written or not.
    pub fn is_meant(name: &str) -> bool {
        name.starts_with(Self::PREFIX) && name.contains([':', '#'])
    }

    /// An error never repeats the URL, which may hold a password.
    pub fn parse(name: &str) -> Result<Self, SourceError> {
        let parts = name.strip_prefix(Self::PREFIX).and_then(|rest| rest.split_once('#'));
        let Some((url, (rev, path))) =
            parts.and_then(|(url, rest)| Some((url, rest.split_once(':')?)))
        else {
            return Err(SourceError::new("a git source has the form `git+URL#REV:PATH`", FORM));
        };
        if !URL.is_match(url) {
            return Err(if url.contains("://") && url.contains(['@', '?']) {
                let help =
                    "remove it, and give the login to git's credential helper or to `ssh-agent`";
                SourceError::new("a source's URL cannot hold a login or a query", help)
            } else {
                let message = "a source's URL is `https://`, `http://`, `ssh://` or `git://` with a host \
                               and a path, or `file://` with an absolute path";
                SourceError::new(message, FORM)
            });
        }
        let is_plain = |c: char| c.is_alphanumeric() || "._-/+@".contains(c);
        if rev.is_empty() || rev.starts_with('-') || !rev.chars().all(is_plain) {
            let message = "a source's revision is a branch, a tag or a commit's whole id";
            return Err(SourceError::new(message, FORM));
        }
        GitSource { url: url.to_owned(), rev: rev.to_owned() }.file(path)
    }

    /// The file that `name`, which is not a bundled one, means inside this one.
    pub fn resolve(&self, name: &str) -> Result<Self, SourceError> {
        if !Self::is_meant(name) {
            let folder = self.path.rfind('/').filter(|_| !name.starts_with('/'));
            return self.source.file(&[&self.path[..folder.map_or(0, |at| at + 1)], name].concat());
        }
        let other = Self::parse(name)?;
        // Or a stranger's file could have your own repositories copied into the one that you push.
        if other.source.is_local() && !self.source.is_local() {
            let message = "a source on another machine cannot name a `file://` source";
            return Err(SourceError::new(
                message,
                "its authors need to give that one's public URL",
            ));
        }
        Ok(other)
    }
}

impl GitSource {
    pub fn file(&self, path: &str) -> Result<GitFile, SourceError> {
        let inside = normalize_path(&format!("./{path}"));
        let leaves = |part: &str| matches!(part, "" | "..") || part.eq_ignore_ascii_case(".git");
        if path.starts_with('/') || path.contains(char::is_control) || inside.split('/').any(leaves)
        {
            let message = format!("{path:?} is not a file inside `{self}`");
            let help = "a source's paths are relative and stay in its repository; \
                        name another repository with `git+URL#REV:PATH`";
            return Err(SourceError::new(message, help));
        }
        Ok(GitFile { source: self.clone(), path: inside })
    }

    fn is_local(&self) -> bool {
        self.url.starts_with("file:")
    }
}

impl fmt::Display for GitSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}#{}", GitFile::PREFIX, self.url, self.rev)
    }
}

impl fmt::Display for GitFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source, self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(url: &str) -> Result<GitFile, SourceError> {
        GitFile::parse(&format!("git+{url}#release/1.0:a/./b/../c.kdl"))
    }

    #[test]
    fn a_url_is_an_address_and_nothing_else() {
        for url in ["https://h.invalid:8443/a/b.git", "ssh://git@h.invalid/~me/b", "file:///a b/@c"]
        {
            assert_eq!(parse(url).unwrap().to_string(), format!("git+{url}#release/1.0:a/c.kdl"));
        }
        let others =
            ["-u", "ext::x", "fd::3", "ssh://-oX/a", "ssh://-o@h/a", "ssh://%2do/a", "../a"];
        for url in others.into_iter().chain(["file://a", "file:///a\nb", "git@h.invalid:a"]) {
            assert!(parse(url).is_err(), "{url}");
        }
        for url in
            ["https://t0k@h/a", "ssh://me:t0k@h/a", "https://me:t/t0k@h/a", "https://h/a?k=t0k"]
        {
            let message = parse(url).unwrap_err().to_string();
            assert!(message.contains("login") && !message.contains("t0k"), "{message}");
        }
    }

    #[test]
    fn only_a_local_source_names_a_local_one() {
        let local = "git+file:///b#v1:b.kdl";
        assert!(parse("file:///a").unwrap().resolve(local).is_ok());
        assert!(parse("https://h.invalid/a").unwrap().resolve(local).is_err());
    }
}
