use serde_json::{Value, json};

use super::{Bench, answered};
use crate::host::agents::Ending;

const AGENT: &str = "replay:script.json";

fn scripted(calls: Value) -> Bench {
    let bench = Bench::new();
    bench.write("script.json", &format!("\u{feff}{}", json!({"calls": calls})));
    bench
}

#[tokio::test]
async fn an_entry_plays_its_parts_in_order() {
    let bench = scripted(json!([{
        "role": "author",
        "say": ["one", "two"],
        "write": {"new/a": "written ", "old/b": ""},
        "copy": {"c": "source"},
        "append": {"new/a": "appended ", "c": "!"},
        "delete": ["old", "never-there"],
        "sh": "cat new/a - > seen; echo $WF_ROLE",
        "output": null,
        "resumable": true,
    }]));
    bench.write("source", "copied");
    let answer = bench.call(AGENT).await;
    assert_eq!((answer.ending, answer.resumable), (answered("null", Some("null")), true));
    assert_eq!(bench.read("tree/seen"), "written appended Be brief.\n\nWrite $(it).");
    assert_eq!(bench.read("tree/c"), "copied!");
    assert!(!bench.request.work_tree.join("old").exists());
    assert_eq!(*bench.actions.borrow(), ["one", "two", "author"]);
}

#[tokio::test]
async fn each_call_takes_the_first_matching_entry_that_is_left() {
    let mut bench = scripted(json!([
        {"role": "other", "text": "other role"},
        {"role": "author", "state": "other", "text": "other state"},
        {"role": "author", "item": "x", "times": "always", "text": "x"},
        {"role": "author", "times": 2, "raw_output": "{"},
        {"role": "author", "error": "no"},
        {"role": "author", "timeout": true},
        {"role": "author", "sh": "exit 2", "text": "unreached"},
        {"role": "author", "sh": "printf said"},
    ]));
    for (item, expected) in [
        (None, answered("{", Some("{"))),
        (Some("x"), answered("x", None)),
        (Some("y"), answered("{", Some("{"))),
        (Some("x"), answered("x", None)),
        (None, Ending::Failed("no".into())),
        (None, Ending::TimedOut),
        (None, Ending::Failed("the agent exited with code 2".into())),
        (None, answered("said", None)),
    ] {
        bench.request.item = item.map(Into::into);
        assert_eq!(bench.call(AGENT).await.ending, expected);
        bench.request.earlier.push(bench.request.call());
    }
    let ending = bench.call(AGENT).await.ending;
    let expected = "no entry left for role `author` in state `draft`";
    assert!(matches!(&ending, Ending::Unusable(why) if why.contains(expected)), "{ending:?}");
}

#[tokio::test]
async fn the_check_names_what_is_wrong_with_a_script() {
    for (entry, expected) in [
        (json!({"role": "a", "txet": ""}), "unknown field `txet`"),
        (json!({"text": ""}), "missing field `role`"),
        (json!({"role": "a", "times": 0}), "`times` must be"),
        (json!({"role": "a", "text": "", "output": 1}), "entry 1 has several endings"),
        (json!({"role": "a", "copy": {"a": "gone"}}), "gone, which is not a file"),
        (json!({"role": "a", "write": {"a/../../b": ""}}), "stay inside the work tree"),
        (json!({"role": "a", "append": {"/b": ""}}), "stay inside the work tree"),
        (json!({"role": "a", "delete": ["./"]}), "stay inside the work tree"),
    ] {
        let message = scripted(json!([entry])).objection_to(AGENT).await;
        assert!(message.contains(expected), "{message}");
    }
    assert!(Bench::new().objection_to(AGENT).await.starts_with("cannot read the replay file"));
}

#[tokio::test]
async fn a_symbolic_link_is_no_way_out_of_the_work_tree() {
    for mut entry in [
        json!({"write": {"out/kept": "changed"}}),
        json!({"append": {"dangling": "changed"}}),
        json!({"delete": ["out/kept"]}),
    ] {
        entry["role"] = "author".into();
        let bench = scripted(json!([entry]));
        bench.write("kept", "kept");
        std::os::unix::fs::symlink("..", bench.request.work_tree.join("out")).unwrap();
        std::os::unix::fs::symlink("../new", bench.request.work_tree.join("dangling")).unwrap();
        let ending = bench.call(AGENT).await.ending;
        let is_refusal = |why: &str| why.contains("leads out") || why.contains("\"dangling\"");
        assert!(matches!(&ending, Ending::Failed(why) if is_refusal(why)), "{ending:?}");
        assert_eq!(bench.read("kept"), "kept");
        assert!(!bench.home.path().join("new").exists());
    }
}
