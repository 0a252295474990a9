//! The HTTP client for forges and webhooks.

use std::cell::Cell;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use ureq::tls::{RootCerts, TlsConfig};

/// It trusts the system's certificates, and gives every status as a reply.
pub(super) fn client(timeout: Duration) -> ureq::Agent {
    let config = ureq::Agent::config_builder()
        .http_status_as_error(false)
        // A redirect would turn a POST into a GET, which then seems to have worked.
        .max_redirects(0)
        .timeout_global(Some(timeout))
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
    config.build().into()
}

/// A server's time, from the `Date` of its latest reply. This machine's may be far from it.
#[derive(Default)]
pub(super) struct ServerClock(Cell<Option<(Timestamp, Instant)>>);

impl ServerClock {
    pub fn set(&self, date: Option<&str>) {
        let time = date.and_then(|date| DateTimeParser::new().parse_timestamp(date.trim()).ok());
        self.0.set(time.map(|time| (time, Instant::now())));
    }

    /// What it showed `margin` before `moment`, to the second.
    pub fn before(&self, moment: Instant, margin: Duration) -> Option<String> {
        let (time, seen) = self.0.get()?;
        Some(format!("{:.0}", time.checked_sub(seen.duration_since(moment) + margin).ok()?))
    }
}
