//! The HTTP client for forges and webhooks.

use std::time::Duration;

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
