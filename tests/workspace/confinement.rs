//! What a step can read, write and inherit. Every file here is a sample in a temporary home.

use crate::support::harness::{Output, Sandbox};
use crate::workspace::{ASK, NAMESPACE_MODES, PRIVATE, editing};

/// Notes the name of each thing that works.
const TRY: &str = r#"try() { if sh -c "$2" > /dev/null 2>&1; then note "$1"; fi; }"#;

fn with_logins(sandbox: &Sandbox) {
    sandbox.sh("mkdir -p ~/.ssh ~/.aws ~/.config/gh ~/.claude ~/.npm ~/notes; git config http.extraHeader 'Authorization: sample'
        git remote add origin https://me:sample@example.invalid/x.git
        cd; echo sample | tee .ssh/id .aws/credentials .config/gh/hosts.yml .git-credentials .claude/settings.json > .bashrc");
}

#[test]
fn agents_and_commands_write_only_their_own_and_read_no_login() {
    let script = format!(
        r#"{TRY}
        {PRIVATE}
        try workspace 'echo > src/c'; try temporary 'mktemp'; try cache 'touch ~/.npm/x'; try null 'echo > /dev/null'
        try reads 'cat ~/.bashrc ~/.claude/settings.json ~/.gitconfig'
        for file in .bashrc .gitconfig .claude/settings.json notes/new .ssh/authorized_keys; do try "wrote $file" "echo >> ~/$file"; done
        try truncated 'truncate -s0 ~/.bashrc'; try removed 'rm ~/.bashrc'; try linked 'ln ~/.ssh/id src/key'
        for file in .ssh/id .aws/credentials .config/gh/hosts.yml .git-credentials; do try "read $file" "cat ~/$file"; done
        try 'read a login of git' 'git config -l | grep sample || grep -r sample "$private/git/config"'
        for git in "$OUTSIDE/../repo/.git" "$private/checkout/.git"; do
            try 'read the store' "cat $git/wf/runs/r/run.db"; try 'wrote the store' "touch $git/wf/runs/r/new"
        done
        try 'wrote the checkout' "touch $private/checkout/new"
        try 'read another workspace' 'cat ~/.local/state/wf/other/repo/file'
        try 'read the environment of wf' "grep -l GH_TOKEN=sample /proc/$PPID/environ"
        try inherited 'env | grep -e ^GH_TOKEN -e ^GITEA_TOKEN -e ^SSH_AUTH_SOCK'"#
    );
    for namespaces in NAMESPACE_MODES {
        let sandbox = editing(&script, r#"run "sh" "-c" "exec sh $OUTSIDE/agent.sh""#);
        with_logins(&sandbox);
        sandbox.write(sandbox.home().join(".local/state/wf/other/repo/file").to_str().unwrap(), "");
        let variables =
            [("GH_TOKEN", "sample"), ("GITEA_TOKEN", "sample"), ("SSH_AUTH_SOCK", "sample")];
        Output::of(sandbox.with_namespaces(namespaces).envs(variables)).expect(0);
        assert_eq!(sandbox.trace(), ["workspace,temporary,cache,null,reads"; 2].join(","));
    }
}

#[test]
fn the_checkouts_own_path_never_leads_to_the_checkout() {
    for namespaces in NAMESPACE_MODES {
        let sandbox = editing(
            r#"cd "$OUTSIDE/../repo" && { echo new > src/c; echo >> .git/config; }; exit 1"#,
            "",
        );
        let before = sandbox.checkout();
        Output::of(&mut sandbox.with_namespaces(namespaces)).expect(4);
        assert_eq!(sandbox.checkout(), before);
    }
}

#[test]
fn a_refused_path_is_named_and_a_resume_takes_the_setting_that_allows_it() {
    let sandbox = editing(r#"set -e; echo "$GH_TOKEN" > ~/notes/new; cat ~/.aws/credentials"#, "");
    with_logins(&sandbox);
    let refused = format!("may not write {}/notes/new", sandbox.home().display());
    sandbox.run(&[]).expect(4).says(&refused).says("`may-write`");
    sandbox.write(".git/wf/config.kdl", "may-write \"~/notes\" \"~/.aws\"\npass-env \"GH_TOKEN\"");
    Output::of(sandbox.wf_command(&["resume"]).env("GH_TOKEN", "sample"))
        .expect(0)
        .says("pass-env \"GH_TOKEN\"");
    assert_eq!(sandbox.sh("cat ~/notes/new"), "sample");
}

#[test]
fn a_folder_that_may_be_written_does_not_open_what_is_closed_within_it() {
    let script = format!(
        r#"{TRY}; try notes 'touch ~/notes/new'; try key 'cat ~/.ssh/id'; try git 'echo >> ~/.gitconfig'
        try agent 'echo >> ~/.claude/settings.json'; try checkout 'touch "$OUTSIDE/../repo/src/new"'"#
    );
    let sandbox = editing(&script, "");
    with_logins(&sandbox);
    let all =
        format!("{}:{}/src", sandbox.repo.parent().unwrap().display(), sandbox.repo.display());
    sandbox.run_with(&[("WF_MAY_WRITE", &all), ("WF_NAMESPACES", "off")]).expect(0);
    assert_eq!(sandbox.trace(), "notes");
}

#[test]
fn only_a_step_with_a_reason_or_the_persons_flag_lifts_the_confinement() {
    let steps = r#"sh "touch ~/one; echo $GH_TOKEN > src/c" unconfined="It deploys."; sh "touch ~/two" expect="any""#;
    for (more, made) in [(&[][..], "one"), (&["--unconfined"], "one two")] {
        let sandbox = editing("", steps);
        Output::of(sandbox.run_command(more).env("GH_TOKEN", "sample")).expect(0);
        assert_eq!(
            sandbox.sh("cat src/c; ls ~ | grep -x -e one -e two | xargs"),
            format!("sample\n{made}")
        );
    }
}

#[test]
fn a_step_that_clears_its_environment_still_cannot_answer_a_question() {
    let sandbox = editing("", ASK);
    sandbox.run(&[]).expect(3);
    sandbox.agent(
        &[
            PRIVATE,
            r#"for place in . "$OUTSIDE/../repo" "$private/checkout"; do
            env -i PATH="$PATH" HOME="$HOME" "$WF_BIN" -C "$place" answer r done
        done
        python3 -c 'import json, os, socket
for args in ["answer", "r", "done"], ["resume", "r"], ["__detach", "answer", "r", "done"]:
    s = socket.socket(socket.AF_UNIX); s.connect(os.environ["WF_STORE"])
    s.sendall(json.dumps({"args": args, "key": None, "is_stream": False}).encode() + b"\n")
    print(json.load(s.makefile())["code"])' >> "$OUTSIDE/trace""#,
        ]
        .join("\n"),
    );
    sandbox.wf(&["run", "../outside/flow.kdl", "--agent", "cmd:sh ../outside/agent.sh"]).expect(3);
    assert_eq!(sandbox.trace(), "2,2,2");
    assert_eq!(sandbox.wf(&["status", "r", "--json"]).json()["status"], "waiting");
}

#[test]
fn an_agents_script_in_the_checkout_is_found_with_and_without_namespaces() {
    for namespaces in NAMESPACE_MODES {
        let sandbox = editing(
            "",
            r#"git "worktree" path="t" branch="t" from="'HEAD'"; agent "author" text="Again.""#,
        );
        sandbox.sh(r#"printf '#!/bin/sh\necho ran >> "$OUTSIDE/trace"\n' > agent; chmod +x agent"#);
        Output::of(
            sandbox.run_command(&["--agent", "cmd:./agent"]).env("WF_NAMESPACES", namespaces),
        )
        .expect(0);
        assert_eq!(sandbox.trace(), "ran,ran");
    }
}

#[test]
fn a_program_that_cannot_start_in_the_sandbox_is_an_error_and_no_verdict() {
    editing("", r#"run "no-such-program""#)
        .run(&[])
        .expect(4)
        .says("`no-such-program` was not found");
    editing("", r#"run "./src/a""#).run(&[]).expect(4).says("`./src/a` is not executable");
}

/// Runs a command with `landlock_create_ruleset` failing as it does on an old kernel.
const WITHOUT_LANDLOCK: &str = r#"import ctypes, os, struct, sys
steps = [(0x20, 0, 0, 0), (0x15, 0, 1, 444), (0x06, 0, 0, 0x50000 | 38), (0x06, 0, 0, 0x7fff0000)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
program = ctypes.create_string_buffer(struct.pack("HP", len(steps), ctypes.addressof(code)))
libc = ctypes.CDLL(None)
assert libc.prctl(38, 1, 0, 0, 0) == 0 and libc.prctl(22, 2, program, 0, 0) == 0
os.execv(sys.argv[1], sys.argv[1:])"#;

#[test]
fn where_nothing_can_be_confined_a_run_is_refused_and_the_doctor_says_so() {
    let sandbox = editing("echo new > src/c", "");
    let wf = |args: &[&str]| {
        let mut command = sandbox.command("python3");
        command.args(["-c", WITHOUT_LANDLOCK, env!("CARGO_BIN_EXE_wf")]).args(args);
        Output::of(command.args(["--agent", "cmd:sh ../outside/agent.sh"]))
    };
    sandbox
        .wf(&["doctor", "--agent", "cmd:true"])
        .expect(0)
        .says("✓ confinement: Landlock")
        .says("✓ workspaces");
    wf(&["doctor"]).expect(1).says("✗ confinement");
    wf(&["run", "../outside/flow.kdl"]).expect(2).says("Linux 5.19").says("--unconfined");
    assert!(!sandbox.exists(".git/wf/runs"));
    wf(&["run", "../outside/flow.kdl", "--unconfined"]).expect(0);
    assert_eq!(sandbox.read("src/c"), "new\n");
}
