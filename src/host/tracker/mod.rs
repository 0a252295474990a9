//! Issues, behind one interface over the trackers that hold them.

mod any;
mod cmd;
mod defuse;
mod gitea;
mod github;
mod local;
mod model;

pub(crate) use self::any::{AnyTracker, TrackerSetting};
pub(crate) use self::defuse::defuse;
pub(crate) use self::local::Local;
pub(crate) use self::model::{Changes, Comment, Issue, Label, is_same_label};
use super::forge::{ForgeError, Result};
use super::secrets::SECRETS;
use crate::shared::text::{cut_after, one_line};

/// GitHub takes 65,536 characters.
const LONGEST_COMMENT: usize = 60_000;
/// A comment that `wf` wrote starts with this, a key, and the end of an HTML comment.
const MARK: &str = "<!-- wf ";

/// The issues of one repository.
pub(crate) trait Tracker {
    /// With no cursor, the open issues that have one of the labels. With that of an earlier list,
    /// all that have changed in any way since, which costs one request if none has.
    async fn list(&self, labels: &[String], cursor: Option<&str>) -> Result<Changes>;

    /// `None` if there is no such issue.
    async fn read(&self, id: &str) -> Result<Option<Issue>>;

    /// Gives the new comment's id.
    async fn comment(&self, id: &str, body: &str) -> Result<String>;

    async fn edit_comment(&self, id: &str, comment: &str, body: &str) -> Result<()>;

    async fn delete_comment(&self, id: &str, comment: &str) -> Result<()>;

    /// Adding one twice changes nothing, and neither does removing one that is not there.
    async fn set_label(&self, id: &str, label: &str, is_on: bool) -> Result<()>;

    async fn close(&self, id: &str) -> Result<()>;
}

/// The body of a comment of `wf`'s own, which is found again by its key.
pub(crate) fn own_comment(key: &str, text: &str) -> String {
    let text = cut_after(&defuse(&SECRETS.mask(text)), LONGEST_COMMENT, "…");
    format!("{MARK}{key} -->\n{}", text.trim_end())
}

/// On a forge an issue's id is a number.
fn number(id: &str) -> Result<u64> {
    let broken = || ForgeError::Broken(format!("`{}` is no issue's number", one_line(id, 40)));
    id.parse().map_err(|_| broken())
}
