//! Logins and signing: the user's own programs answer, and nothing asks.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use super::{COMMIT, OPEN, cloned};
use crate::support::assert_has;
use crate::support::harness::{Output, Sandbox};

/// Points `origin` at a server that accepts no login, and gives the logins that it is offered.
fn demand_login(sandbox: &Sandbox) -> Receiver<String> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/repo.git", listener.local_addr().unwrap());
    sandbox.git(&["remote", "set-url", "origin", &url]);
    let (sender, logins) = channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head = BufReader::new(&stream).lines().map_while(Result::ok);
            for line in head.take_while(|line| !line.is_empty()) {
                _ = line.strip_prefix("Authorization: ").map(|login| sender.send(login.into()));
            }
            let refusal = "HTTP/1.1 401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"x\"\r\n";
            _ = write!(stream, "{refusal}Content-Length: 0\r\nConnection: close\r\n\r\n");
        }
    });
    logins
}

#[test]
fn a_missing_login_interrupts_the_run_and_no_program_asks_for_it() {
    let sandbox = cloned(r#"git "fetch""#);
    let logins = demand_login(&sandbox);
    let ask = sandbox.program("../outside/ask", "note asked; echo typed");
    sandbox.git(&["config", "core.askPass", &ask]);
    let output =
        Output::of(sandbox.run_command(&[]).env("GIT_ASKPASS", &ask).env("SSH_ASKPASS", &ask));
    assert_eq!(output.says("store it in a credential helper").json()["status"], "interrupted");
    assert_eq!((sandbox.trace(), logins.try_iter().count()), (String::new(), 0));

    sandbox.git(&[
        "config",
        "credential.helper",
        "!f() { echo username=me; echo password=old; }; f",
    ]);
    sandbox.resume().says("Authentication failed");
    assert_eq!(logins.try_recv().unwrap(), "Basic bWU6b2xk");

    sandbox.git(&["remote", "set-url", "origin", "../outside/remote.git"]);
    sandbox.resume().expect(0);
}

#[test]
fn a_transfer_that_stalls_is_ended() {
    let sandbox = cloned(r#"git "fetch""#);
    let upload = sandbox.program("../outside/upload", "await never");
    sandbox.git(&["config", "remote.origin.uploadPack", &upload]);
    sandbox.git(&["config", "wf.transferTimeout", "200ms"]);
    sandbox.run(&[]).says("raise `git config wf.transferTimeout`");
}

/// A stand-in for GnuPG, which signs anything.
const GPG: &str = r#"cat >/dev/null; note "$1"
    printf '\n[GNUPG:] SIG_CREATED \n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\n\nsigned\n-----END PGP SIGNATURE-----\n'"#;

#[test]
fn commits_and_rebased_commits_are_signed_with_no_passphrase_prompt() {
    let sandbox = cloned(&format!(
        r#"{OPEN}; {COMMIT}; sh ". $OUTSIDE/lib; theirs trunk new 1"
        git "fetch" into="fetched"; git "rebase" onto="fetched.head"; git "push""#
    ));
    sandbox.git(&["config", "commit.gpgSign", "true"]);
    sandbox.git(&["config", "gpg.program", &sandbox.program("../outside/my tools/gpg", GPG)]);
    sandbox.run(&[]).expect(0);
    assert_has(&sandbox.on_remote("cat-file commit topic"), &["gpgsig -----BEGIN"]);
    assert_eq!(sandbox.trace(), "--pinentry-mode=error,--pinentry-mode=error");
}

#[test]
fn a_rebase_that_cannot_sign_is_undone_and_stops_the_run() {
    let sandbox = cloned(&format!(
        r#"{OPEN}; {COMMIT}; sh ". $OUTSIDE/lib; theirs trunk new 1; git config --global commit.gpgSign true"
        git "fetch" into="fetched"; git "rebase" onto="fetched.head""#
    ));
    sandbox.git(&["config", "gpg.program", "false"]);
    sandbox.run(&[]).expect(4).says("git cannot sign").says("failed to sign");
    assert_eq!(
        sandbox.sh("cd trees/t; git status -sb; git log --format=%s"),
        "## topic\nOurs\nStart"
    );
    sandbox.git(&["config", "commit.gpgSign", "false"]);
    sandbox.git(&["config", "user.name", ""]);
    sandbox.resume().expect(4).says("does not know who you are");
    sandbox.git(&["config", "--unset", "user.name"]);
    sandbox.resume().expect(0);
}

#[test]
fn a_daemon_that_a_hook_leaves_is_ended_and_not_waited_for() {
    let sandbox = cloned(COMMIT);
    sandbox.program(".git/hooks/pre-commit", r#"await never & echo $! > "$OUTSIDE/pid""#);
    sandbox.run(&[]).expect(0);
    assert!(!sandbox.is_alive("pid"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_hook_cannot_wait_on_the_terminal() {
    let sandbox = cloned(COMMIT);
    sandbox.program(
        ".git/hooks/pre-commit",
        "read -r word < /dev/tty || { echo no terminal; exit 1; }",
    );
    let (typed, _keys) = std::io::pipe().unwrap();
    let mut script = sandbox.command("script");
    script.args(["-qefc", r#"exec "$WF" run ../outside/flow.kdl"#, "/dev/null"]).stdin(typed);
    script.env("WF", env!("CARGO_BIN_EXE_wf")).env("SHELL", "/bin/sh");
    sandbox.spawn(script).finish().expect(1).says("no terminal");
}
