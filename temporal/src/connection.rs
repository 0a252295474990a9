//! Reaching the server that Temporal's variables and profile file name.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use temporalio_client::envconfig::{DataSource, LoadClientConfigProfileOptions};
use temporalio_client::{Client, ClientOptions, Connection, ConnectionOptions};
use temporalio_common::envconfig::load_client_config_profile;

use crate::Result;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub fn options() -> Result<(ConnectionOptions, ClientOptions)> {
    let loaded = ClientOptions::load_from_config(LoadClientConfigProfileOptions::default());
    Ok(loaded.map_err(|it| format!("Temporal's settings cannot be used: {}", causes(&it)))?)
}

pub async fn connect((mut server, client): (ConnectionOptions, ClientOptions)) -> Result<Client> {
    let address = server.target.authority().rsplit('@').next().unwrap_or_default().to_owned();
    server.connect_timeout = Some(CONNECT_TIMEOUT);
    let reason = match tokio::time::timeout(CONNECT_TIMEOUT, Connection::connect(server)).await {
        Ok(Ok(connection)) => return Ok(Client::new(connection, client)?),
        Ok(Err(error)) => root_cause(&error),
        Err(_) => "it does not answer".into(),
    };
    Err(format!(
        "cannot reach the Temporal server at {address}: {reason}. Start it, or name another with \
         TEMPORAL_ADDRESS or TEMPORAL_PROFILE"
    )
    .into())
}

/// The files with which a step could pass for this worker.
pub fn logins() -> Vec<PathBuf> {
    let profile = load_client_config_profile(LoadClientConfigProfileOptions::default(), None);
    let key = match profile.ok().and_then(|profile| profile.tls?.client_key) {
        Some(DataSource::Path(path)) => Some(path.into()),
        _ => None,
    };
    let usual = dirs::config_dir().map(|folder| folder.join("temporalio"));
    let files = [env::var_os("TEMPORAL_CONFIG_FILE").map(PathBuf::from), usual, key];
    files.into_iter().flatten().filter_map(|path| path.canonicalize().ok()).collect()
}

pub fn causes(error: &dyn std::error::Error) -> String {
    let mut all = Vec::from_iter(
        std::iter::successors(Some(error), |&it| it.source()).map(|it| it.to_string()),
    );
    all.dedup_by(|cause, outer| outer.contains(cause.as_str()));
    all.join(": ")
}

/// The client's own messages print their causes as Rust values.
fn root_cause(error: &dyn std::error::Error) -> String {
    std::iter::successors(Some(error), |&it| it.source()).last().unwrap_or(error).to_string()
}
