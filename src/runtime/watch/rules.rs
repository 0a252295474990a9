//! The settings in force, which are the last good ones.

use super::Service;
use super::trial::check_in_child;
use crate::host::tracker::TrackerSetting;
use crate::runtime::settings::{COMMITTED, Config, ResolvedSettings, Rule, WatchSettings};
use crate::runtime::{IssueChoice, Result, RunError, RunIssue, SettingsSource, Start};

const KEY: &str = "settings";

type Files = Vec<(String, String)>;

pub(super) struct Rules {
    /// Runs get these texts, since the files may be broken by the time that one starts.
    files: Files,
    pub watch: WatchSettings,
    pub tracker: TrackerSetting,
    is_unconfined: bool,
}

impl Rules {
    /// With what is wrong with the files, if these are earlier settings.
    pub fn current(service: &Service<'_>, known: Option<Self>) -> Result<(Self, Option<String>)> {
        let files = service.watch.project.configs().map(|file| file.map(|it| (it.name, it.text)));
        let files = files.collect::<Result<Files, _>>().map_err(RunError::Settings);
        let fresh = match (files, known) {
            (Ok(files), Some(known)) if files == known.files => return Ok((known, None)),
            (files, known) => {
                files.and_then(|it| Self::checked(service, it)).map_err(|it| (it, known))
            }
        };
        let (error, known) = match fresh {
            Ok(fresh) => return Ok((fresh, None)),
            Err(failure) => failure,
        };
        let saved = || Self::read(service, service.store.get(KEY).ok()??).ok();
        let Some(known) = known.or_else(saved) else {
            return Err(RunError::Usage(error.describe()));
        };
        let cause = error.describe();
        Ok((
            known,
            Some(format!(
                "the settings cannot be used, so the last good ones stay in force:\n{}",
                cause.trim_end()
            )),
        ))
    }

    fn read(service: &Service<'_>, files: Files) -> Result<Self> {
        let configs = Config::parse_all(&files).map_err(RunError::Settings)?;
        let watch = configs.iter().find_map(|file| file.watch.clone()).ok_or_else(|| {
            RunError::Usage(format!(
                "the settings have no `watch` block; add one to {COMMITTED}, such as:\n  \
                 watch {{ label \"LABEL\" workflow=\"NAME\" }}"
            ))
        })?;
        let tracker =
            ResolvedSettings::tracker(configs, service.repo.root()).map_err(RunError::Settings)?;
        Ok(Self { files, watch, tracker, is_unconfined: service.watch.is_unconfined })
    }

    /// No issue is claimed for a run that could never start.
    fn checked(service: &Service<'_>, files: Files) -> Result<Self> {
        let rules = Self::read(service, files)?;
        let sample =
            RunIssue { id: "1".into(), title: "1".into(), body: "1".into(), ..RunIssue::default() };
        for rule in &rules.watch.rules {
            check_in_child(service.watch.project, &rule.label, &rules.start(rule, &sample, &[]))?;
        }
        service.store.put(KEY, &rules.files)?;
        Ok(rules)
    }

    pub fn labels(&self) -> Vec<String> {
        self.watch.rules.iter().map(|rule| rule.label.clone()).collect()
    }

    pub fn rule(&self, label: &str) -> Option<&Rule> {
        self.watch.rules.iter().find(|rule| rule.label == label)
    }

    pub fn start(&self, rule: &Rule, issue: &RunIssue, labels: &[String]) -> Start {
        let part = |name: &str| match name {
            "id" => issue.id.clone(),
            "url" => issue.url.clone(),
            "title" => issue.title.clone(),
            "body" => issue.body.clone(),
            "labels" => serde_json::json!(labels).to_string(),
            _ => issue.text(),
        };
        Start {
            workflow: rule.workflow.value.clone(),
            inputs: rule
                .fills
                .iter()
                .map(|(input, from)| (input.value.clone(), part(from)))
                .collect(),
            settings: SettingsSource::Saved(self.files.clone()),
            issue: Some(IssueChoice::Read(RunIssue { is_watched: true, ..issue.clone() }.into())),
            is_unconfined: self.is_unconfined,
            is_remote: self.watch.is_remote,
            ..Start::default()
        }
    }
}
