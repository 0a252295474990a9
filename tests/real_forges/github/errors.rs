//! Logins, outages, hosts and the user's settings for `gh`.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::fixture::*;
use crate::support::Output;

const REMEDY: &str = "gh auth login --hostname github.localhost";

#[test]
#[ignore = "needs gh"]
fn a_missing_or_expired_login_halts_the_run_until_it_is_renewed() {
    let github = FakeGitHub::with_pull();
    let resume = || Output::of(&mut github.wf(&["resume", "--json"]));
    fs::remove_file(github.sandbox.outside.join("gh/hosts.yml")).unwrap();
    Output::of(&mut github.command(WAIT)).says("has no login").says(REMEDY);
    github.log_in("github.other.invalid", TOKEN);
    resume().says("has no login");
    github.log_in("github.localhost", "expired-token");
    let halted = resume().says("Bad credentials").says(REMEDY);
    assert!(!format!("{halted:?}").contains("expired-token"));
    github.log_in("github.localhost", TOKEN);
    github.resume().done();
}

#[test]
#[ignore = "needs gh"]
fn without_gh_the_run_halts_until_it_is_installed() {
    let github = FakeGitHub::with_pull();
    let only_git = github.sandbox.outside.join("only-git");
    fs::create_dir(&only_git).unwrap();
    let git = Output::of(github.sandbox.command("sh").args(["-c", "command -v git"])).stdout;
    symlink(git.trim(), only_git.join("git")).unwrap();
    Output::of(github.command(STATUS).env("PATH", only_git)).says("https://cli.github.com");
    github.resume().done();
}

#[test]
#[ignore = "needs gh"]
fn rate_limits_and_outages_are_waited_out() {
    let github = FakeGitHub::with_pull();
    let limited =
        json!({"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]});
    github.set(json!({"checks": [check("test", "FAILURE")], "script": [
        {"on": "Pull", "reply": [200, limited]},
        {"on": "Reviews", "reply": [403, {"message": "You have exceeded a secondary rate limit."}]},
        {"on": "Checks", "reply": [502, "Bad Gateway"]},
        {"on": "Checks", "drop": true},
    ]}));
    github.run(WAIT).is("failed", "");
    assert_eq!(github.world()["script"], json!([]));
}

#[test]
#[ignore = "needs gh"]
fn a_pull_request_that_does_not_exist_is_not_waited_for() {
    let output = Output::of(&mut FakeGitHub::new().command(WAIT));
    assert_ne!(output.says("Could not resolve to a PullRequest").code, 0);
}

#[test]
#[ignore = "needs gh"]
fn an_enterprise_host_is_asked_at_its_own_address() {
    let github = FakeGitHub::at("code.invalid");
    github.sandbox.git(&["config", "wf.forge", "github"]);
    github.run(OPEN).done();
    assert_eq!(github.world()["requests"][0]["url"], "code.invalid/api/graphql");

    github.sandbox.git(&["config", "wf.forgeUrl", "https://web.invalid:8443"]);
    github.set(json!({"requests": []}));
    run(github.command(STATUS).env("GH_ENTERPRISE_TOKEN", TOKEN)).done();
    assert_eq!(github.world()["requests"][0]["url"], "web.invalid:8443/api/graphql");
}

#[test]
#[ignore = "needs gh"]
fn the_users_settings_for_gh_change_nothing() {
    let github = FakeGitHub::with_pull();
    let settings = [
        ("GH_HOST", "other.invalid"),
        ("GH_REPO", "other.invalid/other/repo"),
        ("GH_FORCE_TTY", "80"),
        ("CLICOLOR_FORCE", "1"),
        ("GH_PAGER", "false"),
        ("GH_DEBUG", "api"),
    ];
    assert_eq!(run(github.command(STATUS).envs(settings)).done()["head"], github.commit("cart"));
    assert_eq!(github.world()["requests"][0]["url"], "api.github.localhost/graphql");
}

#[test]
#[ignore = "needs gh"]
fn doctor_finds_a_token_that_cannot_read_checks_and_names_one_that_can() {
    let github = FakeGitHub::new();
    github.set(json!({"checks": [check("test", "SUCCESS")]}));
    let doctor = || Output::of(&mut github.wf(&["doctor"]));
    doctor().says("shows its pull requests");
    github.set(json!({"isFineGrained": true}));
    doctor().says("a classic token");
    github.run(OPEN).done();
    Output::of(&mut github.command(WAIT)).expect(4).says("a classic token");
}

#[test]
#[ignore = "needs gh"]
fn an_ssh_alias_is_resolved() {
    let github = FakeGitHub::with_pull();
    let config = "Host github.localhost-work work\n  HostName github.localhost\n";
    let ssh = format!("ssh -F {}", github.sandbox.write_outside("ssh-config", config));
    github.sandbox.git(&["config", "core.sshCommand", &ssh]);
    for url in ["git@github.localhost-work:acme/shop.git", "ssh://work/acme/shop"] {
        github.sandbox.git(&["remote", "set-url", "origin", url]);
        github.set(json!({"requests": []}));
        github.run(STATUS).done();
        assert_eq!(github.world()["requests"][0]["url"], "api.github.localhost/graphql");
    }
}
