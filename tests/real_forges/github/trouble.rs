//! Logins, outages, hosts and the user's settings for `gh`.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::hub::*;
use crate::support::Output;

const REMEDY: &str = "gh auth login --hostname github.localhost";

#[test]
#[ignore = "needs gh"]
fn a_missing_or_expired_login_halts_the_run_until_it_is_renewed() {
    let hub = Hub::with_pull();
    let resume = || Output::of(&mut hub.wf(&["resume", "--json"]));
    fs::remove_file(hub.sandbox.outside.join("gh/hosts.yml")).unwrap();
    Output::of(&mut hub.command(WAIT)).says("has no login").says(REMEDY);
    hub.log_in("github.other.invalid", TOKEN);
    resume().says("has no login");
    hub.log_in("github.localhost", "expired-token");
    let halted = resume().says("Bad credentials").says(REMEDY);
    assert!(!format!("{halted:?}").contains("expired-token"));
    hub.log_in("github.localhost", TOKEN);
    hub.resume().done();
}

#[test]
#[ignore = "needs gh"]
fn without_gh_the_run_halts_until_it_is_installed() {
    let hub = Hub::with_pull();
    let only_git = hub.sandbox.outside.join("only-git");
    fs::create_dir(&only_git).unwrap();
    let git = Output::of(hub.sandbox.command("sh").args(["-c", "command -v git"])).stdout;
    symlink(git.trim(), only_git.join("git")).unwrap();
    Output::of(hub.command(STATUS).env("PATH", only_git)).says("https://cli.github.com");
    hub.resume().done();
}

#[test]
#[ignore = "needs gh"]
fn rate_limits_and_outages_are_waited_out() {
    let hub = Hub::with_pull();
    let limited =
        json!({"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]});
    hub.set(json!({"checks": [check("test", "FAILURE")], "script": [
        {"on": "Pull", "reply": [200, limited]},
        {"on": "Reviews", "reply": [403, {"message": "You have exceeded a secondary rate limit."}]},
        {"on": "Checks", "reply": [502, "Bad Gateway"]},
        {"on": "Checks", "drop": true},
    ]}));
    hub.run(WAIT).is("failed", "");
    assert_eq!(hub.world()["script"], json!([]));
}

#[test]
#[ignore = "needs gh"]
fn a_pull_request_that_does_not_exist_is_not_waited_for() {
    let output = Output::of(&mut Hub::new().command(WAIT));
    assert_ne!(output.says("Could not resolve to a PullRequest").code, 0);
}

#[test]
#[ignore = "needs gh"]
fn an_enterprise_host_is_asked_at_its_own_address() {
    let hub = Hub::at("code.invalid");
    hub.sandbox.git(&["config", "wf.forge", "github"]);
    hub.run(OPEN).done();
    assert_eq!(hub.world()["requests"][0]["url"], "code.invalid/api/graphql");

    hub.sandbox.git(&["config", "wf.forgeUrl", "https://web.invalid:8443"]);
    hub.set(json!({"requests": []}));
    run(hub.command(STATUS).env("GH_ENTERPRISE_TOKEN", TOKEN)).done();
    assert_eq!(hub.world()["requests"][0]["url"], "web.invalid:8443/api/graphql");
}

#[test]
#[ignore = "needs gh"]
fn the_users_settings_for_gh_change_nothing() {
    let hub = Hub::with_pull();
    let settings = [
        ("GH_HOST", "other.invalid"),
        ("GH_REPO", "other.invalid/other/repo"),
        ("GH_FORCE_TTY", "80"),
        ("CLICOLOR_FORCE", "1"),
        ("GH_PAGER", "false"),
        ("GH_DEBUG", "api"),
    ];
    assert_eq!(run(hub.command(STATUS).envs(settings)).done()["head"], hub.commit("cart"));
    assert_eq!(hub.world()["requests"][0]["url"], "api.github.localhost/graphql");
}
