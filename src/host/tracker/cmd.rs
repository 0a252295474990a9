//! A tracker behind a program, which is started for each request.

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::{Changes, ForgeError, Issue, Result, SECRETS, Tracker};
use crate::host::forge::ForgeContext;
use crate::host::process::{Exit, Job};
use crate::shared::text::{normalize, one_line, tail};

/// `EX_TEMPFAIL` and `EX_CONFIG` of sysexits.h.
const OUTAGE: Exit = Exit::Code(75);
const SET_UP: Exit = Exit::Code(78);

pub(crate) struct Cmd<'a> {
    context: ForgeContext<'a>,
    job: Job,
}

#[derive(Deserialize)]
struct List {
    issues: Vec<String>,
    cursor: Option<String>,
}

#[derive(Deserialize)]
struct Posted {
    comment: String,
}

impl<'a> Cmd<'a> {
    pub fn new(context: ForgeContext<'a>, line: &str, tokens: &[String]) -> Self {
        SECRETS.learn(vec![("WF_SECRETS".into(), tokens.join(","))]);
        let mut words = shlex::split(line).unwrap_or_default().into_iter();
        // A login works only once the settings name it, and from then on steps do not get it.
        let unnamed = SECRETS.names().filter(|name| tokens.iter().all(|token| token != name));
        let env = unnamed.map(|name| (name.to_owned(), String::new())).collect();
        Self { context, job: Job { env, ..context.job(&words.next().unwrap_or_default(), words) } }
    }

    async fn call<T: DeserializeOwned>(&self, request: Value) -> Result<T> {
        let job = Job { stdin: Some(format!("{request}\n").into()), ..self.job.clone() };
        let done = self.context.run(job).await?;
        let op = request["op"].as_str().unwrap_or_default();
        let failure =
            |how: String| SECRETS.mask(&format!("asked to `{op}`, the tracker's program {how}"));
        let exited = || {
            failure(format!(
                "{}: {}",
                done.exit,
                one_line(&tail(&SECRETS.mask(&done.stderr.text), 400), 400)
            ))
        };
        match done.exit {
            Exit::Code(0) => serde_json::from_str(&normalize(&done.stdout.text)).map_err(|cause| {
                ForgeError::Broken(failure(format!("printed no fitting JSON: {cause}")))
            }),
            OUTAGE => Err(ForgeError::Outage(exited())),
            SET_UP => Err(ForgeError::SetUp(format!(
                "{}; it gets only the secret variables that `tracker … token=NAME` names",
                exited()
            ))),
            _ => Err(ForgeError::Broken(exited())),
        }
    }

    async fn act(&self, request: Value) -> Result<()> {
        self.call::<IgnoredAny>(request).await.map(drop)
    }
}

impl Tracker for Cmd<'_> {
    async fn list(&self, labels: &[String], cursor: Option<&str>) -> Result<Changes> {
        let list: List =
            self.call(json!({"op": "list", "labels": labels, "cursor": cursor})).await?;
        Ok(Changes { labelled: list.issues, others: Vec::new(), cursor: list.cursor })
    }

    async fn read(&self, id: &str) -> Result<Option<Issue>> {
        self.call(json!({"op": "read", "issue": id})).await
    }

    async fn comment(&self, id: &str, body: &str) -> Result<String> {
        Ok(self.call::<Posted>(json!({"op": "comment", "issue": id, "body": body})).await?.comment)
    }

    async fn edit_comment(&self, id: &str, comment: &str, body: &str) -> Result<()> {
        self.act(json!({"op": "edit", "issue": id, "comment": comment, "body": body})).await
    }

    async fn delete_comment(&self, id: &str, comment: &str) -> Result<()> {
        self.act(json!({"op": "delete", "issue": id, "comment": comment})).await
    }

    async fn set_label(&self, id: &str, label: &str, is_on: bool) -> Result<()> {
        self.act(json!({"op": "label", "issue": id, "label": label, "on": is_on})).await
    }

    async fn close(&self, id: &str) -> Result<()> {
        self.act(json!({"op": "close", "issue": id})).await
    }
}
