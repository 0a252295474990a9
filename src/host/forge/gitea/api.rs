//! Requests to one repository's part of Gitea's API.

use std::io::ErrorKind;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::request::Builder;
use ureq::http::{Method, Request};

use super::login::{Login, remedy};
use crate::host::forge::{Address, ForgeError, Result};
use crate::host::http::ServerClock;
use crate::shared::text::one_line;

pub(super) const TIMEOUT: Duration = Duration::from_secs(60);
/// A server may allow fewer, so a short page is not the last.
pub(super) const PAGE_SIZE: usize = 50;
const MOST_PAGES: usize = 1000;
/// What Gitea says of an account that may do nothing at all.
const BARRED: [&str; 3] = ["must change your password", "is not activated", "is prohibited"];

pub(in crate::host) struct Api {
    agent: ureq::Agent,
    address: Address,
    login: Login,
    pub clock: ServerClock,
}

impl Api {
    pub(super) fn new(address: Address, login: Login) -> Api {
        Api {
            agent: crate::host::http::client(TIMEOUT),
            address,
            login,
            clock: ServerClock::default(),
        }
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.parse(&self.send(Method::GET, path, None).await?)
    }

    /// A private repository is hidden from a login that may not see it.
    pub async fn check_readable(&self, path: &str) -> Result<()> {
        let Address { root, owner, name } = &self.address;
        let why = match self.send_if_there(Method::GET, path, None).await {
            Ok(Some(_)) => return Ok(()),
            Ok(None) => format!("{root} has no {owner}/{name}, or hides it from this login"),
            Err(ForgeError::Refused(why)) => why,
            Err(error) => return Err(error),
        };
        Err(remedy(&self.address, &why))
    }

    /// Reads pages up to the first empty one, after passing over `gaps` of those. `path` ends in
    /// `?` or `&`, and `items` takes the list out of a page.
    pub async fn pages<P: DeserializeOwned, T>(
        &self,
        path: &str,
        mut gaps: usize,
        items: fn(P) -> Option<Vec<T>>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        for page in 1..=MOST_PAGES {
            let page = self.get(&format!("{path}limit={PAGE_SIZE}&page={page}")).await?;
            match items(page).filter(|items| !items.is_empty()) {
                Some(items) => all.extend(items),
                None if gaps == 0 => return Ok(all),
                None => gaps -= 1,
            }
        }
        Err(ForgeError::Broken(format!("{} lists over {MOST_PAGES} pages", self.address.host())))
    }

    /// A deleted comment leaves a `null` in the timeline of each issue that it mentioned.
    pub async fn timeline<T: DeserializeOwned>(&self, issue: u64, gaps: usize) -> Result<Vec<T>> {
        let path = format!("issues/{issue}/timeline?");
        let events: Vec<Option<T>> = self.pages(&path, gaps, std::convert::identity).await?;
        Ok(events.into_iter().flatten().collect())
    }

    /// The reply's body. What the forge does not have is an error.
    pub async fn send(&self, method: Method, path: &str, body: Option<Value>) -> Result<String> {
        let Address { root, owner, name } = &self.address;
        let resource = path.split('?').next().unwrap_or_default();
        let missing =
            format!("{root} has no {owner}/{name}/{resource}, or hides it from this login");
        let error = if method == Method::GET { ForgeError::Broken } else { ForgeError::Refused };
        self.send_if_there(method, path, body).await?.ok_or(error(missing))
    }

    pub async fn send_if_there(
        &self,
        method: Method,
        path: &str,
        body: Option<Value>,
    ) -> Result<Option<String>> {
        let Address { root, owner, name } = &self.address;
        let request = Request::builder()
            .method(method)
            .uri(format!("{root}/api/v1/repos/{owner}/{name}/{path}"))
            .header("Authorization", &self.login.header)
            .header("Content-Type", "application/json");
        match self.exchange(request, body).await? {
            (200..300, body) => Ok(Some(body)),
            (404, _) => Ok(None),
            (status, body) => Err(self.refusal(status, &body)),
        }
    }

    /// One of the repository's web pages, if anyone may see it. They take no token.
    pub async fn public_page(&self, path: &str) -> Result<Option<String>> {
        let Address { root, owner, name } = &self.address;
        let request = Request::builder().uri(format!("{root}/{owner}/{name}/{path}"));
        match self.exchange(request, None).await? {
            (200, body) => Ok(Some(body)),
            (status @ (408 | 429 | 500..), body) => Err(self.refusal(status, &body)),
            _ => Ok(None),
        }
    }

    async fn exchange(&self, request: Builder, body: Option<Value>) -> Result<(u16, String)> {
        let agent = self.agent.clone();
        let exchange = move || -> std::result::Result<_, ureq::Error> {
            let mut reply = match body {
                Some(body) => agent.run(request.body(body.to_string())?)?,
                None => agent.run(request.body(())?)?,
            };
            Ok((reply.body_mut().read_to_string()?, reply.into_parts().0))
        };
        let done = tokio::task::spawn_blocking(exchange).await;
        let done = done.map_err(|cause| ForgeError::Broken(cause.to_string()))?;
        let (body, head) = done.map_err(|cause| self.connection_error(&cause))?;
        self.clock.set(head.headers.get("date").and_then(|date| date.to_str().ok()));
        Ok((head.status.as_u16(), body))
    }

    pub fn parse<T: DeserializeOwned>(&self, body: &str) -> Result<T> {
        serde_json::from_str(body).map_err(|cause| {
            let (root, cause) = (&self.address.root, one_line(&cause.to_string(), 200));
            ForgeError::Broken(format!(
                "{root} does not answer as Gitea does ({cause}); check `git config wf.forgeUrl`"
            ))
        })
    }

    fn refusal(&self, status: u16, body: &str) -> ForgeError {
        let (host, source) = (self.address.host(), self.login.source);
        let body = serde_json::from_str::<Value>(body).unwrap_or_default();
        let detail = match one_line(body["message"].as_str().unwrap_or_default(), 500) {
            detail if detail.is_empty() => format!("{host} answers {status}"),
            detail => format!("{host} answers {status}: {detail}"),
        };
        let login = |cause| remedy(&self.address, &format!("the login from {source} {cause}"));
        match status {
            // Gitea's own words here may quote the token.
            401 => login(format!("is wrong for {host}, or has expired")),
            403 if detail.contains("scope") => login(format!("lacks a scope at {host}")),
            403 if BARRED.iter().any(|words| detail.contains(words)) => ForgeError::SetUp(format!(
                "{detail}; put the account right at {}",
                self.address.root
            )),
            300..=399 => ForgeError::Broken(format!(
                "{host} redirects elsewhere; correct the remote's URL, or `git config wf.forgeUrl`"
            )),
            408 | 429 | 500.. => ForgeError::Outage(detail),
            _ => ForgeError::Refused(detail),
        }
    }

    fn connection_error(&self, cause: &ureq::Error) -> ForgeError {
        use ureq::Error::{ConnectProxyFailed, ConnectionFailed, HostNotFound, Io, Timeout};
        let message = format!("{} cannot be reached: {cause}", self.address.host());
        match cause {
            // A certificate that is not trusted.
            Io(cause) if cause.kind() == ErrorKind::InvalidData => ForgeError::Broken(message),
            Io(_) | Timeout(_) | HostNotFound | ConnectionFailed | ConnectProxyFailed(_) => {
                ForgeError::Outage(message)
            }
            _ => ForgeError::Broken(message),
        }
    }
}
