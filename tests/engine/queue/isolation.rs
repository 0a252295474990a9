//! What an item's steps can see: `clean`, and the workspaces of the others.

use super::queued;
use crate::support::harness::Output;

#[test]
fn a_clean_command_has_the_checkouts_dependencies_and_none_of_the_items_ignored_files() {
    let states = r#"state next {
            git snapshot into=now
            sh "echo $(cat new deps/lib cache/db; ls deps cache) >> $OUTSIDE/trace; touch stray" at=now clean=#true
            sh "echo $(cat deps/lib; ls . deps cache) >> $OUTSIDE/trace"
            on done goto=a
            on fail goto="no"
        }"#;
    for namespaces in ["on", "off"] {
        let agent = "echo item | tee new deps/lib deps/extra cache/extra; rm cache/db";
        let sandbox = queued(r#"in="['x']" max=1"#, agent, states);
        sandbox.sh("printf 'deps/\\ncache/\\n' > .git/info/exclude; mkdir deps cache
            echo installed | tee deps/lib cache/db; truncate -s 9M deps/big");
        sandbox.write(".git/wf/config.kdl", r#"setup "touch deps/set-up""#);
        Output::of(sandbox.run_command(&[]).env("WF_NAMESPACES", namespaces).env("LC_ALL", "C"))
            .expect(0);
        assert_eq!(
            sandbox.trace(),
            "item installed installed cache: db deps: big lib set-up,\
             item .: README.md cache deps new cache: extra deps: big extra lib set-up"
        );
        assert_eq!(sandbox.sh("cat deps/lib; ls deps"), "installed\nbig\nlib");
    }
}

#[test]
fn an_agent_can_neither_read_nor_write_the_workspace_of_another_item_or_of_the_run() {
    let agent = r#"echo $job > mine
        [ $job = x ] || while read -r other; do
            cat "$other/README.md" && note read; echo y > "$other/mine" && note wrote; note tried
        done < $OUTSIDE/others"#;
    let states = r#"var is_open type=bool shared=#true
        state next { ask "Go on?" { choice yes }; on yes goto=hold { set is_open="true" } }
        state hold { ask "Take it?" { choice take }; on take goto=a }"#;
    for namespaces in ["on", "off"] {
        let sandbox = queued(r#"in="is_open ? ['y'] : ['x']" max=2"#, agent, states);
        let wf = |mut command: std::process::Command| {
            Output::of(command.env("WF_NAMESPACES", namespaces)).expect(3)
        };
        let item = wf(sandbox.run_command(&[])).json()["work_tree"].as_str().unwrap().to_owned();
        let run = item.split_once(".wf/").unwrap().0.to_owned() + "repo";
        assert!(sandbox.exists(&format!("{run}/README.md")));
        sandbox.write_outside("others", format!("{item}\n{run}\n"));
        wf(sandbox.wf_command(&["answer", "r", "yes"]));
        assert_eq!(sandbox.trace(), "tried,tried");
        assert_eq!(sandbox.read(&format!("{item}/mine")), "x\n");
    }
}
