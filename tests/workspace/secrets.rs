//! Secrets from `.env` files are masked, and no known secret is committed, pushed or delivered.

use crate::support::harness::Sandbox;
use crate::workspace::{ASK, COMMIT, editing};

const SECRET: &str = "sample0secret1";

fn with_env(agent: &str, steps: &str) -> Sandbox {
    let sandbox = editing(&format!("PAY_KEY={SECRET}; {agent}"), steps);
    sandbox.write(".git/info/exclude", ".env\n.env.local\n");
    sandbox.write(".env", format!("PAY_KEY={SECRET}\n"));
    sandbox
}

impl Sandbox {
    fn history_has_secret(&self) -> bool {
        self.git(&["log", "--all", "-p"]).contains(SECRET)
    }
}

#[test]
fn a_value_is_masked_however_the_file_spells_it() {
    for (file, text) in [
        (".env", format!("\u{feff}PAY_KEY={SECRET}\r\n")),
        (".env", format!("not a line\nexport PAY_KEY='{SECRET}' # live\n")),
        (".env", format!("# Old\rPAY_KEY={SECRET}\rB=1\r")),
        (".env", format!("URL=postgres://app:{SECRET}@db/app\n")),
        ("src/.env.local", format!("PAY_KEY = \"{SECRET}\"\n")),
    ] {
        let sandbox = with_env("", &format!(r#"sh "cat {file}" into="shown"; {ASK}"#));
        sandbox.write(".env", "");
        sandbox.write(file, &text);
        let run = sandbox.run(&[]).expect(3).says("[secret:");
        sandbox.wf(&["comment", SECRET]).expect(0);
        assert!(
            !(run.stdout + &run.stderr + &sandbox.wf(&["log"]).expect(0).stdout).contains(SECRET),
            "{text}"
        );
        assert_eq!(sandbox.sh(&format!("grep -rl {SECRET} .git/wf || [ $? = 1 ]")), "");
    }
}

#[test]
fn a_value_that_the_committed_sample_has_too_is_no_secret() {
    let sandbox = with_env("echo $PAY_KEY > src/c", COMMIT);
    sandbox.sh("cp .env .env.example");
    sandbox.commit("Add a sample");
    sandbox.run(&[]).expect(0);
}

#[test]
fn a_commit_with_a_secret_is_refused_and_names_the_file() {
    for (agent, hook, place) in [
        ("echo $PAY_KEY >> src/b", ":", "src/b"),
        (r"printf '\0%s' $PAY_KEY > src/blob", ":", "src/blob"),
        ("echo new > src/c", "git add -f .env", ".env"),
    ] {
        let sandbox = with_env(agent, COMMIT);
        sandbox.sh(&format!(
            "printf '#!/bin/sh\\n{hook}\\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit"
        ));
        sandbox.run(&[]).expect(1).says(&format!("- {place} holds the value of PAY_KEY"));
        assert_eq!(sandbox.git_in_work(&["log", "-1", "--format=%s"]), "Add files");
    }
}

#[test]
fn a_secret_that_a_file_already_had_does_not_stop_a_change_to_it() {
    let sandbox = with_env("echo more >> src/b", COMMIT);
    sandbox.write("src/b", format!("{SECRET}\n"));
    sandbox.commit("Mine");
    sandbox.run(&[]).expect(0);
}

#[test]
fn a_commands_commit_with_a_secret_is_neither_pushed_nor_delivered_even_if_a_later_one_removes_it()
{
    let commits =
        r#"sh "git add -A; git commit -qm One; git tag v1; git rm -q src/c; git commit -qm Two""#;
    for (step, code) in [("", 0), (r#"git "push" default-branch=#true"#, 1)] {
        let sandbox = with_env("echo $PAY_KEY > src/c", &format!("{commits}\n{step}"));
        sandbox.sh("git clone -q --bare . ../outside/remote.git; git remote add origin ../outside/remote.git");
        sandbox
            .run(&[])
            .expect(code)
            .says("- src/c, in the commit")
            .says("holds the value of PAY_KEY");
        sandbox.wf(&["apply"]).expect(1).says("would publish a secret");
        assert!(!sandbox.history_has_secret());
        assert_eq!(
            sandbox.git(&["-C", "../outside/remote.git", "log", "-1", "--format=%s"]),
            "Add files"
        );
    }
}

#[test]
fn a_sample_that_is_not_committed_makes_nothing_public() {
    let sandbox = with_env("", COMMIT);
    sandbox.sh("cp .env .env.example");
    sandbox.run(&[]).expect(1).says(".env.example holds the value of PAY_KEY");
}

#[test]
fn one_at_the_top_of_an_ignored_folder_counts() {
    let sandbox = with_env("echo $PAY_KEY > src/c", COMMIT);
    sandbox.sh("echo local/ >> .git/info/exclude; mkdir local; mv .env local/");
    sandbox.run(&[]).expect(1).says("src/c holds the value of PAY_KEY");
}
