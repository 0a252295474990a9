use std::path::Path;

use super::Bench;
use crate::host::agents::Agent;

#[test]
fn an_agent_is_stored_whole_and_shown_as_typed() {
    for text in ["claude", "claude:vendor:model --a 'b: c'", "cmd:./a  'b c'", "replay:a b.json"] {
        let agent = Agent::parse(text, Path::new("/home")).unwrap();
        let stored: Agent = serde_json::from_str(&serde_json::to_string(&agent).unwrap()).unwrap();
        assert_eq!(stored, agent);
        assert_eq!(stored.to_string(), text);
        assert_eq!(stored.is_replay(), text.starts_with("replay"));
    }
}

#[test]
fn a_mistake_is_named_with_its_remedy() {
    for (text, expected) in [
        ("cluade:opus", "did you mean `claude`?"),
        ("./agent.sh", "`cmd:PROGRAM ARG…`"),
        ("", "expected `claude`, `codex`"),
        ("codex '--a", "unclosed quote"),
        ("claude:", "write it as `NAME[:MODEL] [FLAG…]`"),
        ("claude opus", "write it as `NAME[:MODEL] [FLAG…]`"),
        ("cmd: ", "write it as `cmd:PROGRAM ARG…`"),
        ("acp", "write it as `acp:PROGRAM ARG…`"),
        ("replay", "write it as `replay:FILE`"),
        ("cmd:a 'b", "unclosed quote"),
    ] {
        let message = Agent::parse(text, Path::new("/")).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[tokio::test]
async fn only_arguments_that_name_a_file_are_anchored() {
    let bench = Bench::new();
    bench.write("my agent.sh", r#"printf '%s|' "$@""#);
    let answer = bench.call("cmd:sh 'my agent.sh' tree 'no such' ''").await;
    assert_eq!(answer.ending, super::answered("tree|no such||", None));
}
