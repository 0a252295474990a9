//! Whether a run could work here. Nothing is spent, and nothing is changed.

use std::error::Error;
use std::path::Path;

use serde::Serialize;

use super::{Result, RunError};
use crate::host::agents::Agent;
use crate::host::forge::{self, AnyForge, Choice, Forge, ForgeContext};
use crate::host::git::{Repo, git_job};
use crate::host::process::Supervisor;
use crate::host::sandbox;
use crate::host::secrets::SECRETS;
use crate::host::workspace::Workspace;

const OLDEST_GIT: [u32; 2] = [2, 38];

#[derive(Debug, Serialize)]
pub(crate) struct Finding {
    pub subject: String,
    pub ok: bool,
    pub detail: String,
}

type CheckOutcome = Result<String, Box<dyn Error>>;

impl Finding {
    pub fn new(subject: &str, found: CheckOutcome) -> Self {
        let ok = found.is_ok();
        let detail = found.unwrap_or_else(|problem| problem.to_string());
        let masked = |text: &str| SECRETS.mask(text).to_string();
        Self { subject: masked(subject), ok, detail: masked(&detail) }
    }

    pub fn is_about(&self, agent: &Agent) -> bool {
        self.subject == format!("agent {agent}")
    }
}

pub(crate) async fn diagnose(dir: &Path, agents: &[Agent]) -> Result<Vec<Finding>> {
    let tag = uuid::Uuid::new_v4().simple().to_string();
    let supervisor = &Supervisor::start(&tag, None).map_err(RunError::System)?;
    let context = ForgeContext::unconfined(supervisor, dir);
    let mut findings = vec![Finding::new("git", git(context).await)];
    let confinement = sandbox::enforcement().map_err(|lack| RunError::CannotConfine(lack).into());
    findings.push(Finding::new("confinement", confinement.map(Into::into)));
    findings.push(Finding::new("workspaces", workspaces()));
    match Repo::discover(dir) {
        Ok(repo) => {
            let identity =
                repo.check_committing(supervisor).await.map(|()| "git can commit as you".into());
            findings.push(Finding::new("identity", identity.map_err(Into::into)));
            findings.push(Finding::new("forge", forge(context, &repo).await));
        }
        Err(problem) => findings.push(Finding::new("repository", Err(problem.into()))),
    }
    for agent in agents {
        findings.push(Finding::new(&format!("agent {agent}"), ready(agent, supervisor).await));
    }
    Ok(findings)
}

async fn git(context: ForgeContext<'_>) -> CheckOutcome {
    let printed = context.run(git_job(context.dir, ["--version"])).await?.stdout.text;
    let version = printed.split_whitespace().nth(2).unwrap_or("unknown");
    let numbers = version.split('.').map_while(|number| number.parse::<u32>().ok());
    if numbers.lt(OLDEST_GIT) {
        let [major, minor] = OLDEST_GIT;
        return Err(format!("version {version}; install git {major}.{minor} or later").into());
    }
    Ok(format!("version {version}"))
}

fn workspaces() -> CheckOutcome {
    let folder = sandbox::state_folder();
    let nearest = folder.ancestors().find(|it| it.exists()).unwrap_or(&folder);
    let shown = folder.display();
    if nix::unistd::access(nearest, nix::unistd::AccessFlags::W_OK).is_err() {
        let advice = "name another place with XDG_STATE_HOME";
        return Err(format!("{shown} cannot be written; {advice}").into());
    }
    let detail = match Workspace::can_mount_in(nearest) {
        true => "steps see theirs at the checkout's path, and share its large ignored folders",
        false => "there are no mount namespaces, so each gets a copy of the ignored files",
    };
    Ok(format!("in {shown}; {detail}"))
}

async fn ready(agent: &Agent, supervisor: &Supervisor) -> CheckOutcome {
    let version = agent.version(supervisor).await?;
    let version = version.map(|version| format!("version {version}, ")).unwrap_or_default();
    agent.check(supervisor).await.map_err(|problem| format!("{version}{problem}"))?;
    Ok(format!("{version}ready"))
}

async fn forge(context: ForgeContext<'_>, repo: &Repo) -> CheckOutcome {
    // Asking for the remote of a repository that has none would make one.
    if context.run(git_job(context.dir, ["remote"])).await?.stdout.text.trim().is_empty() {
        return Ok("there is no remote, so pull requests stay on this disk".into());
    }
    let remote = repo.remote(None)?;
    // Any branch will do to try the login.
    let branch = "wf-doctor";
    let choice = forge::choose(context, &remote, None).await?;
    let root = match &choice {
        Choice::Local(folder) => return Ok(format!("local, in {}", folder.display())),
        Choice::GitHub(address) | Choice::Gitea(address) => address.root.clone(),
    };
    AnyForge::open(context, choice, &remote.url).await?.find(branch).await?;
    Ok(format!("{root} shows its pull requests to your login"))
}
