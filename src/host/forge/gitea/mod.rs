//! Gitea and Forgejo, through the API that they share.

mod api;
mod login;
mod replies;
mod view;

use std::convert::identity;
use std::time::Duration;

use serde_json::{Value, json};
use ureq::http::Method;

use self::api::{Api, PAGE_SIZE};
use self::login::Login;
use self::replies::{Actions, Label, PullRequest};
use super::error::{NO_REQUIRED_CHECKS, refuse};
use super::{
    Address, Check, Forge, ForgeContext, ForgeError, LABEL_COLOUR, Proposal, Pull, PullSummary,
    Result,
};

/// Between two tries, while Gitea works out whether a pull request can be merged.
const PAUSE: Duration = Duration::from_secs(1);
const MERGE_TRIES: usize = 10;

pub(crate) struct Gitea<'a> {
    context: ForgeContext<'a>,
    pub(in crate::host) api: Api,
}

impl<'a> Gitea<'a> {
    /// `url` is the remote's.
    pub async fn open(context: ForgeContext<'a>, address: Address, url: &str) -> Result<Self> {
        let login = Login::find(context, &address, url).await?;
        Ok(Gitea { context, api: Api::new(address, login) })
    }

    async fn edit(&self, number: u64, fields: Value) -> Result<()> {
        self.api.send(Method::PATCH, &format!("pulls/{number}"), Some(fields)).await.map(drop)
    }

    async fn squash(&self, number: u64, head: &str, when_ready: bool) -> Result<()> {
        let form = json!({"Do": "squash", "head_commit_id": head, "merge_when_checks_succeed": when_ready});
        let path = format!("pulls/{number}/merge");
        let send = async || self.api.send(Method::POST, &path, Some(form.clone())).await.map(drop);
        for _ in 1..MERGE_TRIES {
            match send().await {
                Err(ForgeError::Refused(why)) if why.contains("try again later") => {
                    tokio::time::sleep(PAUSE).await;
                }
                sent => return sent,
            }
        }
        send().await
    }
}

/// Only its title makes a pull request a draft.
fn marked(title: &str, is_draft: bool) -> String {
    let is_marked = ["WIP:", "[WIP]"].iter().any(|mark| title.to_uppercase().starts_with(mark));
    if is_draft && !is_marked { format!("WIP: {title}") } else { title.into() }
}

impl Forge for Gitea<'_> {
    /// The API cannot list by branch.
    async fn list(&self, branch: &str) -> Result<Vec<PullSummary>> {
        let mut all: Vec<PullRequest> = self.api.pages("pulls?state=open&", 0, identity).await?;
        let latest = format!("pulls?state=closed&sort=recentupdate&limit={PAGE_SIZE}");
        all.extend(self.api.get::<Vec<PullRequest>>(&latest).await?);
        let mut found = Vec::new();
        for pull in all {
            if pull.head.label == branch && pull.head.repo_id == pull.base.repo_id {
                found.push(self.listed(&pull).await?);
            }
        }
        Ok(found)
    }

    /// Labels need the same scope as the timeline, which every view reads.
    async fn check_rights(&self) -> Result<()> {
        self.api.check_readable("labels?limit=1").await
    }

    async fn create(&self, proposal: &Proposal<'_>) -> Result<PullSummary> {
        let Proposal { branch, base, title, body, is_draft } = *proposal;
        let title = marked(title, is_draft);
        let form = json!({"head": branch, "base": base, "title": title, "body": body});
        let Some(made) = self.api.send_if_there(Method::POST, "pulls", Some(form)).await? else {
            return refuse(format!("the forge lacks the branch `{branch}` or `{base}`; push it"));
        };
        self.listed(&self.api.parse(&made)?).await
    }

    async fn update(&self, number: u64, title: Option<&str>, body: Option<&str>) -> Result<()> {
        let is_draft = title.is_some() && self.pull(number).await?.draft;
        let title = title.map(|title| marked(title, is_draft));
        self.edit(number, json!({"title": title, "body": body})).await
    }

    /// Gitea passes over a name that neither the repository nor its organisation has.
    async fn add_label(&self, number: u64, label: &str) -> Result<()> {
        let path = format!("issues/{number}/labels");
        let add = async || -> Result<bool> {
            let reply =
                self.api.send(Method::POST, &path, Some(json!({"labels": [label]}))).await?;
            let labels: Vec<Label> = self.api.parse(&reply)?;
            Ok(labels.iter().any(|it| it.name.to_lowercase() == label.to_lowercase()))
        };
        if add().await? {
            return Ok(());
        }
        let form = json!({"name": label, "color": format!("#{LABEL_COLOUR}")});
        self.api.send(Method::POST, "labels", Some(form)).await?;
        if add().await? { Ok(()) } else { refuse("the forge passes over it") }
    }

    async fn view(&self, number: u64) -> Result<Pull> {
        self.load(number).await
    }

    /// A status of Gitea's Actions links to its job's page, whose address has none of the API's ids.
    async fn job_log(&self, head: &str, check: &Check) -> Result<Option<String>> {
        let page = check.url.split_once("/actions/runs/").map(|(_, page)| page);
        let Some((run_page, _)) = page.and_then(|page| page.split_once("/jobs/")) else {
            return Ok(None);
        };
        let runs = format!("actions/runs?head_sha={head}&");
        let runs = self.api.pages(&runs, 0, |page: Actions| page.workflow_runs).await?;
        let Some(run) = runs.iter().find(|run| run.is_at(run_page)) else { return Ok(None) };
        let jobs = format!("actions/runs/{}/jobs?", run.id);
        let jobs = self.api.pages(&jobs, 0, |page: Actions| page.jobs).await?;
        let job = jobs.iter().find(|job| page.is_some_and(|page| job.is_at(page)));
        let Some(job) = job else { return Ok(None) };
        self.api.send_if_there(Method::GET, &format!("actions/jobs/{}/logs", job.id), None).await
    }

    async fn enable_auto_merge(&self, number: u64, head: &str) -> Result<()> {
        if !self.base_of(&self.pull(number).await?).await?.enable_status_check {
            return refuse(NO_REQUIRED_CHECKS);
        }
        self.squash(number, head, true).await
    }

    async fn disable_auto_merge(&self, number: u64) -> Result<()> {
        let path = format!("pulls/{number}/merge");
        self.api.send_if_there(Method::DELETE, &path, None).await.map(drop)
    }

    async fn merge(&self, number: u64, head: &str) -> Result<()> {
        self.squash(number, head, false).await
    }

    async fn close(&self, number: u64) -> Result<()> {
        self.edit(number, json!({"state": "closed"})).await
    }
}
