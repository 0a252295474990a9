//! The profile file, TLS and API keys.

use serde_json::Value;

use super::team::{COMMITS, Team};
use crate::support::{project, wait_until};

const KEY: &str = "sample-7c41e9b05a3d28f6";

const CERTIFICATES: &str = r#"cd "$OUTSIDE"
    make() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "$@"; }
    make -subj /CN=ours -keyout ours.key -out ours.pem
    make -subj /CN=theirs -keyout theirs.key -out theirs.pem
    make -subj /CN=gate -keyout gate.key -out gate.pem -CA ours.pem -CAkey ours.key \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"#;

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn a_profile_or_variables_connect_with_tls_and_an_api_key_and_wrong_ones_are_refused() {
    let mut team = Team::new(COMMITS);
    team.agent("echo work > work.txt");
    team.sh(CERTIFICATES);
    let mut gate = team.command("node");
    gate.arg(project("tests/real_temporal/gate.cjs")).args([&team.server.address, KEY]);
    gate.current_dir(&team.outside);
    let gate = team.spawn(gate);
    wait_until("the gate listens", || gate.stderr().ends_with('\n'));
    let address =
        format!("127.0.0.1:{}", serde_json::from_str::<Value>(&gate.stderr()).unwrap()["port"]);
    let [ours, theirs] =
        ["ours.pem", "theirs.pem"].map(|it| team.outside.join(it).display().to_string());

    let mut worker = team.machine("worker");
    let profile = format!(
        "[profile.shop]\naddress = '{address}'\napi_key = '{KEY}'\n\
         [profile.shop.tls]\nserver_ca_cert_path = '{ours}'\n"
    );
    worker.write("../home/.config/temporalio/temporal.toml", profile);
    worker.env.remove("TEMPORAL_ADDRESS");
    worker.env.insert("TEMPORAL_PROFILE", "shop".into());
    worker.serve(1);

    let mut run_with = |key: &str, authority: &str| {
        team.author.env.extend([
            ("TEMPORAL_ADDRESS", address.clone()),
            ("TEMPORAL_API_KEY", key.into()),
            ("TEMPORAL_TLS_SERVER_CA_CERT_PATH", authority.into()),
        ]);
        team.run("r", &[])
    };
    run_with(KEY, &theirs).expect(2).says("certificate");
    run_with("another", &ours).expect(2).says("wrong API key");
    run_with(KEY, &ours).expect(0);
    assert_eq!(team.on_remote(&["show", "wf/r:work.txt"]), "work");
    assert!(!team.everything_on_remote().contains(KEY) && !worker.worker_log().contains(KEY));
}
