//! A replay file, and which of its entries a call takes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::edits::TreePath;
use crate::host::agents::{AgentError, CallSite, Ending, OUTPUT_LIMIT};
use crate::shared::Usage;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with the key `calls`")]
pub(super) struct Script {
    calls: Vec<ScriptedCall>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with at least the key `role`")]
pub(super) struct ScriptedCall {
    role: String,
    run: Option<String>,
    state: Option<String>,
    item: Option<String>,
    #[serde(default)]
    times: Times,
    #[serde(default)]
    pub(super) say: Vec<String>,
    #[serde(default)]
    pub(super) pause_ms: u64,
    #[serde(default)]
    pub(super) write: BTreeMap<TreePath, String>,
    #[serde(default)]
    pub(super) copy: BTreeMap<TreePath, PathBuf>,
    #[serde(default)]
    pub(super) append: BTreeMap<TreePath, String>,
    #[serde(default)]
    pub(super) delete: Vec<TreePath>,
    pub(super) sh: Option<String>,
    text: Option<String>,
    #[serde(default, deserialize_with = "even_null")]
    output: Option<Value>,
    raw_output: Option<String>,
    error: Option<String>,
    #[serde(default)]
    timeout: bool,
    /// Seconds until the limit is reset.
    usage_limit: Option<u32>,
    #[serde(default)]
    outage: bool,
    pub(super) usage: Option<Usage>,
    #[serde(default)]
    pub(super) resumable: bool,
    pub(super) session: Option<String>,
}

struct Times(u64);

impl Script {
    pub(super) fn load(path: &Path) -> Result<Script, AgentError> {
        let malformed = |problem| AgentError::ReplayMalformed { path: path.to_owned(), problem };
        let text = read(path)
            .map_err(|cause| AgentError::ReplayUnreadable { path: path.to_owned(), cause })?;
        let mut script: Script = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| malformed(error.to_string()))?;
        let folder = path.parent().unwrap_or(path);
        for (entry, number) in script.calls.iter_mut().zip(1..) {
            let in_entry = |problem| malformed(format!("entry {number} {problem}"));
            entry.resolve(folder).map_err(in_entry)?;
        }
        Ok(script)
    }

    /// Deals the earlier calls out again, so that the choice needs no state of its own.
    pub(super) fn entry_for(
        &self,
        run: &str,
        call: &CallSite,
        earlier: &[CallSite],
    ) -> Option<&ScriptedCall> {
        let of_run =
            self.calls.iter().filter(|entry| entry.run.as_ref().is_none_or(|it| it == run));
        let mut left: Vec<_> = of_run.map(|entry| (entry, entry.times.0)).collect();
        let mut take = |call: &CallSite| {
            let (entry, times) =
                left.iter_mut().find(|(entry, times)| *times > 0 && entry.matches(call))?;
            *times -= 1;
            Some(*entry)
        };
        for call in earlier {
            take(call);
        }
        take(call)
    }
}

fn read(path: &Path) -> io::Result<String> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > OUTPUT_LIMIT as u64 {
        let mebibytes = OUTPUT_LIMIT >> 20;
        return Err(io::Error::other(format!("it is past the limit of {mebibytes} MiB")));
    }
    fs::read_to_string(path)
}

impl ScriptedCall {
    fn matches(&self, call: &CallSite) -> bool {
        self.role == call.role
            && self.state.as_ref().is_none_or(|state| *state == call.state)
            && (self.item.is_none() || self.item == call.item)
    }

    fn resolve(&mut self, folder: &Path) -> Result<(), String> {
        if self.endings().count() > 1 {
            let endings =
                "`text`, `output`, `raw_output`, `error`, `timeout`, `usage_limit` and `outage`";
            return Err(format!("has several endings; keep one of {endings}"));
        }
        for source in self.copy.values_mut() {
            *source = folder.join(&source);
            if !source.is_file() {
                return Err(format!("copies {}, which is not a file", source.display()));
            }
        }
        Ok(())
    }

    /// A loaded entry has one at most.
    pub(super) fn endings(&self) -> impl Iterator<Item = Ending> {
        let with_json = |json: String| Ending::Answered { text: json.clone(), json: Some(json) };
        [
            self.text.clone().map(|text| Ending::Answered { text, json: None }),
            self.output.as_ref().map(Value::to_string).map(with_json),
            self.raw_output.clone().map(with_json),
            self.error.clone().map(Ending::Failed),
            self.timeout.then_some(Ending::TimedOut),
            self.usage_limit.map(|seconds| Ending::UsageLimit {
                reset: Some(SystemTime::now() + Duration::from_secs(seconds.into())),
                reason: "the replay file scripts a usage limit".to_owned(),
            }),
            self.outage.then(|| Ending::Outage("the replay file scripts an outage".to_owned())),
        ]
        .into_iter()
        .flatten()
    }
}

fn even_null<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(input).map(Some)
}

impl Default for Times {
    fn default() -> Self {
        Times(1)
    }
}

impl<'de> Deserialize<'de> for Times {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(input)?;
        match value.as_u64() {
            Some(count @ 1..) => Ok(Times(count)),
            _ if value == "always" => Ok(Times(u64::MAX)),
            _ => Err(D::Error::custom(r#"`times` must be a whole number from 1, or "always""#)),
        }
    }
}
