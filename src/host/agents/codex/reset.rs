//! When a usage limit is lifted. Codex tells that only in words, by the local clock.

use std::time::{Duration, SystemTime};

use jiff::civil::{DateTime, Time};

use crate::host::agents::Call;
use crate::host::process::Job;

pub(super) async fn time_in(message: &str, call: &Call<'_>) -> Option<SystemTime> {
    let (_, when) = message.split_once("ry again at ")?;
    let date = call.request.job("date".into(), vec!["+%Y-%m-%dT%H:%M:%S".into()], String::new());
    let clock = call.supervisor.run(Job { log: None, ..date }, &mut |_| {}).await.ok()?;
    SystemTime::now().checked_add(wait(when, clock.stdout.text.trim().parse().ok()?)?)
}

/// `when` is `5:47 PM.` for today, or `Dec 28th, 2026 10:20 AM.`
pub(super) fn wait(when: &str, now: DateTime) -> Option<Duration> {
    let when = when.split('.').next()?;
    let reset = match when.split_once(", ") {
        None => now.date().to_datetime(Time::strptime("%I:%M %p", when).ok()?),
        Some((day, rest)) => {
            let day = day.trim_end_matches(char::is_alphabetic);
            DateTime::strptime("%b %d %Y %I:%M %p", format!("{day} {rest}")).ok()?
        }
    };
    // The seconds are left out, so the limit may last to the end of that minute.
    let seconds = reset.duration_since(now).as_secs() + 60;
    seconds.try_into().ok().map(Duration::from_secs)
}
