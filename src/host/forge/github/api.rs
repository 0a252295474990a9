//! Requests to GitHub through `gh api`, which holds the login.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::reply;
use crate::host::forge::{Address, ForgeContext, ForgeError, Result};
use crate::host::http::ServerClock;
use crate::host::process::{Exit, Job, ProcessError, find_program};

const MOST_PAGES: usize = 100;

/// Whatever the user has set, `gh` asks nothing and prints the reply alone, with no colour.
const PLAIN: [(&str, &str); 5] = [
    ("GH_PROMPT_DISABLED", "1"),
    ("GH_NO_UPDATE_NOTIFIER", "1"),
    ("GH_FORCE_TTY", ""),
    ("CLICOLOR_FORCE", "0"),
    ("GH_DEBUG", "0"),
];

pub(in crate::host) struct Api<'a> {
    pub context: ForgeContext<'a>,
    pub address: Address,
    pub clock: ServerClock,
}

impl Api<'_> {
    /// The `data` of the reply. The query gets `$owner` and `$name` if it declares them.
    pub async fn query(&self, query: &str, mut variables: Value) -> Result<Value> {
        if let Err(ProcessError::NotFound { .. }) = find_program("gh".as_ref(), self.context.dir) {
            return Err(ForgeError::SetUp(format!(
                "GitHub is reached through the program `gh`, which was not found; install it from \
                 https://cli.github.com, then run `gh auth login --hostname {}`",
                self.address.host()
            )));
        }
        if query.contains("$owner") {
            variables["owner"] = json!(self.address.owner);
            variables["name"] = json!(self.address.name);
        }
        let mut job = self.gh(&["api", "graphql", "--include", "--input", "-"]);
        job.stdin = Some(json!({"query": query, "variables": variables}).to_string().into());
        let gh = self.context.run(job).await?;
        self.clock.set(gh.stdout.text.lines().find_map(|line| line.strip_prefix("Date:")));
        reply::data(&gh, self.address.host())
    }

    /// A text that only the REST API has, if it gives that. `path` follows the repository's.
    pub async fn text(&self, path: &str) -> Result<Option<String>> {
        let path = format!("repos/{}/{}/{path}", self.address.owner, self.address.name);
        // A new `gh` prints no colour codes without the flag, and an old one does not know it.
        let mut gh = self.context.run(self.gh(&["api", &path, "--allow-escape-sequences"])).await?;
        if gh.stderr.text.contains("unknown flag") {
            gh = self.context.run(self.gh(&["api", &path])).await?;
        }
        Ok((gh.exit == Exit::Code(0)).then_some(gh.stdout.text))
    }

    fn gh(&self, args: &[&str]) -> Job {
        // Unlike `--hostname`, the variable takes a port.
        let env = PLAIN.into_iter().chain([("GH_HOST", self.address.host())]);
        let env = env.map(|(name, value)| (name.into(), value.into())).collect();
        Job { env, ..self.context.job("gh", args) }
    }

    /// Runs a mutation.
    pub async fn mutate(&self, mutation: &str, input: Value) -> Result<()> {
        self.query(mutation, json!({"input": input})).await.map(drop)
    }

    /// The `data` of each page of the list at the JSON pointer `list`.
    pub async fn pages(&self, query: &str, mut variables: Value, list: &str) -> Result<Vec<Value>> {
        let mut pages = Vec::new();
        while pages.len() < MOST_PAGES {
            let page = self.query(query, variables.clone()).await?;
            let info = page.pointer(&format!("{list}/pageInfo")).cloned().unwrap_or_default();
            pages.push(page);
            if info["hasNextPage"] != true {
                return Ok(pages);
            }
            variables["after"] = info["endCursor"].clone();
        }
        Err(ForgeError::Broken(format!("a list on GitHub has more than {MOST_PAGES} pages")))
    }

    /// The items of all pages. GitHub gives null for some empty lists.
    pub async fn list<T: DeserializeOwned>(
        &self,
        query: &str,
        variables: Value,
        list: &str,
    ) -> Result<Vec<T>> {
        let (pages, nodes) = (self.pages(query, variables, list).await?, format!("{list}/nodes"));
        let items = pages.iter().filter_map(|page| page.pointer(&nodes)?.as_array()).flatten();
        items.filter(|item| !item.is_null()).map(|item| read(item, "")).collect()
    }
}

/// The part of `data` at a JSON pointer.
pub(in crate::host) fn read<T: DeserializeOwned>(data: &Value, pointer: &str) -> Result<T> {
    T::deserialize(data.pointer(pointer).unwrap_or(&Value::Null))
        .map_err(|error| ForgeError::Broken(format!("GitHub's reply makes no sense: {error}")))
}
