//! The `remote` line: where the repository's remote runs go.

use std::ops::RangeInclusive;
use std::time::Duration;

use crate::language::diagnostic::{Code, Problem};
use crate::language::syntax::Node;

const TIMEOUTS: RangeInclusive<Duration> = Duration::from_secs(1)..=Duration::from_secs(3600);

#[derive(Debug, Clone)]
pub(crate) struct RemoteSettings {
    pub queue: String,
    /// The git remote's name.
    pub git: Option<String>,
    pub timeout: Duration,
}

impl RemoteSettings {
    pub(super) fn read(node: &Node, problems: &mut Vec<Problem>) -> Option<Self> {
        let (queue, mut timeout) = (node.arg()?, Duration::from_secs(20));
        let mut refuse =
            |span, message| problems.push(Problem::new(Code::InvalidValue, span, message));
        let is_plain = queue.value.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
        if !is_plain || !(1..=100).contains(&queue.value.len()) {
            refuse(queue.span, "a task queue's name has 1 to 100 letters, digits, or `-_./`");
        }
        if let Some(text) = node.prop("timeout") {
            match humantime::parse_duration(&text.value).ok().filter(|it| TIMEOUTS.contains(it)) {
                Some(time) => timeout = time,
                None => refuse(text.span, "`timeout` takes a time from `1s` to `1h`"),
            }
        }
        let git = node.prop("git").map(|name| name.value.clone());
        Some(Self { queue: queue.value.clone(), git, timeout })
    }
}
