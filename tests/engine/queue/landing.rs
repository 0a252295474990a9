//! `git catch-up` and `git land`.

use super::{BOTH, LAND, queued};

/// Both have their workspaces before `x` lands, and `y` goes on after that.
fn in_turn(agent: &str) -> String {
    format!("{agent}\ntouch $OUTSIDE/at-$job; [ $job = x ] && await at-y || await landed-x")
}

#[test]
fn a_catch_up_merges_the_lines_of_a_file_and_marks_those_that_clash() {
    let states = r#"state next {
            git catch-up into=caught
            sh "echo $job $moved $(cat list) >> $OUTSIDE/trace" like=script { env moved="{{caught.moved}}" }
            git land
            sh "touch $OUTSIDE/landed-$job" like=script
            on done goto=a
            on conflict goto=clash
            on behind fail goto="no"
        }
        state clash { end failure message="Clash in {{#each caught.files}}{{this}}{{/each}}." }"#;
    for line in [5, 1] {
        let edit = format!("[ $job = x ] && sed -i 1s/.*/x/ list || sed -i {line}s/.*/y/ list");
        let sandbox = queued(BOTH, &in_turn(&edit), states);
        sandbox.sh("seq 5 > list; git add list; git commit -qm List");
        let run = sandbox.run(&[]);
        if line == 5 {
            run.expect(0);
            assert_eq!(sandbox.trace(), "x false x 2 3 4 5,y true x 2 3 4 y");
            assert_eq!(sandbox.sh("xargs < list; git status -s"), "x 2 3 4 y\n M list");
        } else {
            run.expect(1).says("Clash in list.");
            assert!(sandbox.kept_file("y", "list").contains("\nx\n=======\ny\n>>>>>>>"));
        }
    }
}

#[test]
fn an_item_that_has_not_caught_up_is_behind_and_lands_nothing() {
    let states = r#"state next {
            git land
            sh "touch $OUTSIDE/landed-$job" like=script
            on done behind goto=a
            on fail goto="no"
        }"#;
    let sandbox = queued(BOTH, &in_turn("echo $job > $job"), states);
    let run = sandbox.run(&[]).expect(0);
    assert!(sandbox.logged("route", "outcome").contains("behind"));
    assert_eq!(sandbox.sh("git status -s"), "?? x");
    assert_eq!(sandbox.kept_file("y", "y"), "y");
    assert!(run.json()["message"].as_str().unwrap().contains(&sandbox.kept_branch("y")));
}

#[test]
fn work_in_a_submodule_is_merged_and_lands_or_is_kept_there() {
    let states = r#"state next {
            git catch-up when="job != 'z'"
            git land when="job != 'z'"
            sh "touch $OUTSIDE/landed-$job" like=script
            on done goto=a
            on conflict behind fail goto="no"
        }"#;
    let keys = r#"in="['x', 'y', 'z']" max=9 parallel=2"#;
    let sandbox = queued(keys, &in_turn("echo $job > vendor/dep/$job"), states);
    sandbox.add_submodule();
    sandbox.run(&[]).expect(0).says(" of vendor/dep.");
    let found = sandbox.sh(
        "cd vendor/dep; ls; git show $(git for-each-ref --format='%(refname)' refs/heads/wf):z",
    );
    assert_eq!(found, "dep.sh\nx\ny\nz");
    assert!(!sandbox.exists("vendor/dep/z"));
}

#[test]
fn a_landing_neither_deletes_what_became_ignored_nor_brings_an_older_report_back() {
    let states = LAND.replace("git land", r#"write "report" text=new when="job == 'x'"; git land"#);
    let sandbox = queued(BOTH, &in_turn("[ $job = y ] || echo notes > .gitignore"), &states);
    let spec = sandbox
        .read_outside("flow.kdl")
        .replace("{ queue", r#"{ write "report" text=old; write "notes" text=mine; queue"#);
    let check = r#"state "ok" { sh "cat report notes" into=seen expect=any; end"#;
    sandbox.write_outside("flow.kdl", spec.replace(r#"state "ok" { end"#, check));
    sandbox.write(".git/info/exclude", "report\n");
    assert_eq!(sandbox.vars()["seen"]["stdout"], "newmine");
}
