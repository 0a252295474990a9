//! The host behind a name from the person's SSH configuration.

use std::time::Duration;

use super::{ForgeContext, Result};
use crate::host::process::Job;

/// The host that `name` stands for, if it is an alias.
pub(super) async fn resolve(context: ForgeContext<'_>, name: &str) -> Result<Option<String>> {
    let command = match std::env::var("GIT_SSH_COMMAND") {
        Ok(command) if !command.is_empty() => command,
        _ => context.setting("core.sshCommand").await?.unwrap_or("ssh".into()),
    };
    // Another program may take `-G` for something else.
    let program = command.split_whitespace().next().and_then(|path| path.rsplit('/').next());
    let command = if program == Some("ssh") { &command } else { "ssh" };
    let job = context.job("sh", ["-c", &format!("{command} -G \"$0\""), name]);
    let job = Job { timeout: Some(Duration::from_secs(10)), ..job };
    let Ok(printed) = context.run(job).await else { return Ok(None) };
    let host = printed.stdout.text.lines().find_map(|line| line.strip_prefix("hostname "));
    Ok(host.map(str::to_lowercase).filter(|host| is_alias(&name.to_lowercase(), host)))
}

/// A real name may be mapped too, to an address that takes SSH and serves no pages.
fn is_alias(name: &str, host: &str) -> bool {
    let is_domain = name.rsplit_once('.').is_some_and(|(_, top)| !top.contains(['-', '_']));
    let is_public = matches!(host, "github.com" | "ssh.github.com" | "codeberg.org");
    name != host && (!is_domain || is_public || name.starts_with(host))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_real_name_stays_whatever_ssh_connects_to() {
        for (name, host, expected) in [
            ("github.com-work", "github.com", true),
            ("work.github.com", "ssh.github.com", true),
            ("work", "git.example.com", true),
            ("git.example.com.work", "git.example.com", true),
            ("gitea.example.com", "10.0.0.5", false),
            ("git.example.com", "ssh.example.com", false),
        ] {
            assert_eq!(is_alias(name, host), expected, "{name}");
        }
    }
}
