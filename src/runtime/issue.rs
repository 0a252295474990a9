//! The issue that a run is for.

use serde::{Deserialize, Serialize};

use crate::host::secrets::SECRETS;
use crate::host::tracker::{Issue, Label, TrackerSetting};
use crate::shared::text::{normalize, one_line};

/// In characters, with its comments.
const LONGEST: usize = 100_000;

/// As it was when someone with write access asked for the run. Later edits change nothing.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct RunIssue {
    pub id: String,
    pub url: String,
    pub title: String,
    pub body: String,
    /// The author and the text of each that someone with write access wrote before the run began.
    pub comments: Vec<(String, String)>,
    /// Whether `wf watch` started the run, which then keeps to that service's limits.
    pub is_watched: bool,
}

impl RunIssue {
    /// With the text that the issue had when `label` was set, or else the one that it has now.
    pub fn new(id: &str, issue: &Issue, label: Option<&Label>) -> Self {
        let title = label.and_then(|it| it.title.as_ref()).unwrap_or(&issue.title);
        let body = label.and_then(|it| it.body.as_ref()).unwrap_or(&issue.body);
        let (id, url, title) = (id.into(), issue.url.clone(), one_line(&clean(title), 300));
        Self { id, url, title, body: clean(body), ..Self::default() }.with_comments(issue)
    }

    pub fn with_comments(self, issue: &Issue) -> Self {
        let comments = issue.trusted_comments().map(|it| (it.author.clone(), clean(&it.body)));
        Self { comments: comments.collect(), ..self }
    }

    /// All of it, as Markdown.
    pub fn text(&self) -> String {
        let comments =
            self.comments.iter().map(|(by, text)| format!("\n\n## Comment by {by}\n\n{text}"));
        format!("# {}\n\n{}{}", self.title, self.body, comments.collect::<String>())
            .trim_end()
            .into()
    }

    pub fn check_length(&self) -> Result<(), String> {
        match self.text().chars().nth(LONGEST) {
            Some(_) => {
                Err(format!("with its comments it has over {LONGEST} characters, so shorten it"))
            }
            None => Ok(()),
        }
    }

    /// The first line of the run's pull request.
    pub fn closing_line(&self, tracker: &TrackerSetting) -> String {
        match (tracker.is_the_forge(), &self.url) {
            (true, _) => format!("Closes #{}", self.id),
            (false, url) => format!("For the issue {} {url}", self.id).trim_end().into(),
        }
    }
}

fn clean(text: &str) -> String {
    SECRETS.mask(&normalize(text)).replace('\0', "").trim().into()
}
