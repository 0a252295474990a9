//! Where a hosted repository is, from its remote's URL.

/// A repository on a forge. It never holds the credentials that a URL may carry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    /// The forge's front page, with no slash at the end: `https://example.com:3000/git`.
    pub root: String,
    pub owner: String,
    pub name: String,
}

/// The parts of a URL that say where it leads.
struct UrlParts<'a> {
    scheme: &'a str,
    /// With its port.
    host: &'a str,
    path: &'a str,
}

impl<'a> UrlParts<'a> {
    fn of(url: &'a str) -> Option<Self> {
        let (scheme, authority, path) = match url.split_once("://") {
            Some((scheme, rest)) => {
                let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
                (scheme, authority, path)
            }
            None => url.split_once(':').map(|(authority, path)| ("ssh", authority, path))?,
        };
        let host = authority.rsplit('@').next()?;
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._:[]".contains(c);
        let is_host = !host.is_empty() && !host.starts_with('-') && host.chars().all(is_plain);
        // An `@` further on is a password with a slash in it, and what looks like a host is not.
        (is_host && !authority.contains('/') && !path.contains(['@', '?', '#']))
            .then_some(UrlParts { scheme, host, path: path.trim_matches('/') })
    }

    fn web_root(&self, path: &str) -> Option<String> {
        let scheme = self.scheme.to_ascii_lowercase();
        let root = format!("{scheme}://{}/{path}", self.host.to_ascii_lowercase());
        matches!(&*scheme, "http" | "https").then(|| root.trim_end_matches('/').to_owned())
    }
}

impl Address {
    /// Reads `https://host/owner/name.git`, `ssh://git@host:22/owner/name` or `git@host:owner/name`.
    pub(super) fn of_remote(url: &str) -> Option<Address> {
        let parts = UrlParts::of(url)?;
        let (rest, name) = parts.path.rsplit_once('/')?;
        let (prefix, owner) = rest.rsplit_once('/').unwrap_or(("", rest));
        let name = name.strip_suffix(".git").unwrap_or(name);
        let is_name = |name: &str| {
            !matches!(name, "" | "." | "..")
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let root = parts.web_root(prefix).unwrap_or_else(|| {
            format!("https://{}", without_port(parts.host).to_ascii_lowercase())
        });
        let address = Address { root, owner: owner.into(), name: name.into() };
        (is_name(owner) && is_name(name)).then_some(address)
    }

    /// The same repository on the forge whose front page, or whose API, is at `url`.
    pub(super) fn served_at(self, url: &str) -> Option<Address> {
        let parts = UrlParts::of(url)?;
        let path = parts.path.trim_end_matches("api/v1").trim_end_matches("api/v3");
        Some(Address { root: parts.web_root(path)?, ..self })
    }

    /// The forge's host, with its port if it has one.
    pub fn host(&self) -> &str {
        self.root.split('/').nth(2).unwrap_or_default()
    }

    pub(super) fn host_name(&self) -> &str {
        without_port(self.host())
    }
}

/// The host's name, if `url` is reached through SSH.
pub(super) fn ssh_host(url: &str) -> Option<&str> {
    UrlParts::of(url).filter(|parts| parts.scheme.contains("ssh")).map(|it| without_port(it.host))
}

fn without_port(host: &str) -> &str {
    host.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).map_or(host, |(name, _)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(url: &str) -> Option<String> {
        Address::of_remote(url).map(|at| format!("{} {} {}", at.root, at.owner, at.name))
    }

    #[test]
    fn every_form_of_url_gives_the_address_and_drops_the_credentials() {
        for (url, address) in [
            ("https://GitHub.com/o/n.git", "https://github.com o n"),
            ("git@github.com:o/n.git", "https://github.com o n"),
            ("host:/o/n/", "https://host o n"),
            ("ssh://git@host:2222/o/n.js.git", "https://host o n.js"),
            ("http://me:p@ss@host:3000/git/o/n", "http://host:3000/git o n"),
            ("ssh://[::1]/o/n", "https://[::1] o n"),
        ] {
            assert_eq!(read(url).as_deref(), Some(address), "{url}");
        }
    }

    #[test]
    fn what_names_no_hosted_repository_is_refused() {
        for url in
            ["", "/srv/o/n", "./a:o/n", "https://h/n", "https://h/../n", "http://u:p/w@h/o/n"]
        {
            assert_eq!(read(url), None, "{url}");
        }
    }

    #[test]
    fn a_configured_url_replaces_the_root() {
        let moved = |url| Some(Address::of_remote("h:o/n")?.served_at(url)?.root);
        assert_eq!(
            moved("http://u:p@web:3000/git/api/v1/").as_deref(),
            Some("http://web:3000/git")
        );
        assert_eq!(moved("web:3000"), None);
    }
}
