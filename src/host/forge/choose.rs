//! Which forge a remote belongs to.

use std::path::PathBuf;

use super::address::ssh_host;
use super::{Address, ForgeContext, ForgeError, Result, alias};
use crate::host::git::Remote;
use crate::shared::text::one_line;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    /// The folder of a repository on this disk.
    Local(PathBuf),
    GitHub(Address),
    /// Forgejo too.
    Gitea(Address),
}

/// `kind` stands in for the setting `wf.forge`.
pub(crate) async fn choose(
    context: ForgeContext<'_>,
    remote: &Remote,
    kind: Option<&str>,
) -> Result<Choice> {
    let (url, folder) = (&remote.url, remote.folder.clone());
    let kind = kind.map(String::from).or(context.setting("wf.forge").await?);
    let root = context.setting("wf.forgeUrl").await?;
    let root = match ssh_host(url).filter(|_| root.is_none() && folder.is_none()) {
        Some(name) => alias::resolve(context, name).await?.map(|host| format!("https://{host}")),
        None => root,
    };
    decide(kind.as_deref(), root.as_deref(), url, folder).map_err(ForgeError::Broken)
}

fn decide(
    kind: Option<&str>,
    root: Option<&str>,
    url: &str,
    folder: Option<PathBuf>,
) -> std::result::Result<Choice, String> {
    let hosted = match (kind.map(str::to_lowercase).as_deref(), folder) {
        (None | Some("local"), Some(folder)) => return Ok(Choice::Local(folder)),
        (Some("local"), None) => {
            return Err("`wf.forge` is `local`, but the remote is no repository on this disk; \
                        correct it with `git config wf.forge`"
                .into());
        }
        (None, None) => None,
        (Some("github"), _) => Some(Choice::GitHub as fn(Address) -> Choice),
        (Some("gitea" | "forgejo"), _) => Some(Choice::Gitea as fn(Address) -> Choice),
        (Some(other), _) => {
            let other = one_line(other, 40);
            return Err(format!(
                "`wf.forge` is `{other}`; set it to `github`, `gitea`, `forgejo` or `local`"
            ));
        }
    };
    // No message quotes a URL, since it may hold a password.
    let mut address = Address::of_remote(url).ok_or(
        "the remote is no repository on this disk, and its URL does not end in OWNER/NAME; \
         check it with `git remote -v`",
    )?;
    if let Some(root) = root {
        address = address
            .served_at(root)
            .ok_or("`wf.forgeUrl` is no address like `https://git.example.com`; correct it")?;
    }
    if matches!(address.host(), "ssh.github.com" | "www.github.com") {
        address.root = "https://github.com".into();
    }
    match hosted.or_else(|| by_name(address.host_name())) {
        Some(hosted) => Ok(hosted(address)),
        None => Err(format!(
            "wf cannot tell which forge {} is; run `git config wf.forge KIND` with `github`, \
             `gitea` or `forgejo`, and if its pages are not at {}, `git config wf.forgeUrl URL`",
            address.host(),
            address.root
        )),
    }
}

fn by_name(host: &str) -> Option<fn(Address) -> Choice> {
    match (host, host.split('.').next()?) {
        (_, "github") => Some(Choice::GitHub),
        ("codeberg.org", _) | (_, "gitea" | "forgejo") => Some(Choice::Gitea),
        _ => host.ends_with(".ghe.com").then_some(Choice::GitHub),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(kind: Option<&str>, root: Option<&str>, url: &str) -> String {
        match decide(kind, root, url, url.starts_with('/').then(|| url.into())) {
            Ok(Choice::Local(_)) => "local".into(),
            Ok(Choice::GitHub(address)) => format!("github {}", address.root),
            Ok(Choice::Gitea(address)) => format!("gitea {}", address.root),
            Err(message) => message,
        }
    }

    #[test]
    fn the_url_decides_unless_a_setting_does() {
        for (kind, root, url, choice) in [
            (None, None, "/srv/n.git", "local"),
            (None, None, "git@github.com:o/n", "github https://github.com"),
            (None, None, "ssh://git@ssh.github.com:443/o/n", "github https://github.com"),
            (None, None, "https://codeberg.org/o/n", "gitea https://codeberg.org"),
            (None, None, "https://forgejo.example.com/o/n", "gitea https://forgejo.example.com"),
            (Some("GitHub"), None, "https://example.com/o/n", "github https://example.com"),
            (Some("forgejo"), Some("http://web:3000"), "work:o/n", "gitea http://web:3000"),
        ] {
            assert_eq!(chosen(kind, root, url), choice);
        }
    }

    #[test]
    fn an_error_names_the_setting_and_no_password() {
        let url = "https://me:secret@example.com/o/n";
        for (kind, root, setting) in [
            (None, None, "git config wf.forge KIND"),
            (Some("gitlab"), None, "`wf.forge` is `gitlab`"),
            (Some("local"), None, "`wf.forge` is `local`"),
            (Some("gitea"), Some("me:secret@web"), "`wf.forgeUrl`"),
        ] {
            let message = chosen(kind, root, url);
            assert!(message.contains(setting) && !message.contains("secret"), "{message}");
        }
    }
}
