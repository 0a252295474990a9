//! Where the login for Gitea's API comes from.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::host::forge::{Address, ForgeContext, ForgeError, Result};
use crate::host::git::{NO_PROMPTS, git_job};
use crate::host::process::Job;

const VARIABLES: [&str; 2] = ["GITEA_TOKEN", "FORGEJO_TOKEN"];

pub(super) struct Login {
    /// The value of the `Authorization` header.
    pub header: String,
    /// Completes "the login from …".
    pub source: &'static str,
}

impl Login {
    pub async fn find(context: ForgeContext<'_>, address: &Address, url: &str) -> Result<Login> {
        for source in VARIABLES {
            let token = std::env::var(source).unwrap_or_default();
            match token.trim_start_matches('\u{feff}').trim() {
                "" => {}
                token if token.bytes().all(|byte| byte.is_ascii_graphic()) => {
                    return Ok(Login { header: format!("token {token}"), source });
                }
                _ => return Err(remedy(address, &format!("{source} holds more than a token"))),
            }
        }
        // The remote's own URL may name the user, or hold the password.
        let is_same_site = url.starts_with("http")
            && Address::of_remote(url).is_some_and(|at| at.root == address.root);
        let url = match is_same_site {
            true => url.to_owned(),
            false => format!("{}/{}/{}.git", address.root, address.owner, address.name),
        };
        let job = Job {
            env: NO_PROMPTS.iter().map(|&(name, value)| (name.into(), value.into())).collect(),
            stdin: Some(format!("url={url}\n\n").into()),
            timeout: Some(super::api::TIMEOUT),
            ..git_job(context.dir, ["credential", "fill"])
        };
        let filled = context.run(job).await?.stdout.text;
        let field = |name| filled.lines().find_map(|line| line.strip_prefix(name));
        match (field("username="), field("password=")) {
            (Some(user), Some(password)) => Ok(Login {
                header: format!("Basic {}", STANDARD.encode(format!("{user}:{password}"))),
                source: "git's credentials",
            }),
            _ => Err(remedy(address, &format!("there is no login for {}", address.host()))),
        }
    }
}

pub(super) fn remedy(address: &Address, cause: &str) -> ForgeError {
    ForgeError::SetUp(format!(
        "{cause}; make a token with the scopes write:repository and write:issue at \
         {}/user/settings/applications, and set GITEA_TOKEN to it",
        address.root
    ))
}
