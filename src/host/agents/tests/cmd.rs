use std::time::Duration;

use serde_json::json;

use super::{Bench, answered};
use crate::host::agents::Ending;

async fn ending_of(bench: &Bench, script: &str) -> Ending {
    bench.write("agent.sh", script);
    bench.call("cmd:sh agent.sh").await.ending
}

#[tokio::test]
async fn the_program_gets_both_prompts_the_variables_and_the_schema() {
    let mut bench = Bench::new();
    bench.request.item = Some("a b".into());
    bench.request.schema = Some(json!({"type": "array"}));
    let script = r#"
        cat > input; cp "$WF_SCHEMA" schema
        printf '\033[1m%s\n\n' "$WF_RUN/$WF_STATE/$WF_ROLE/$WF_ITEM"
        printf '\357\273\277["```"]' > "$WF_OUTPUT"
    "#;
    let printed = "\x1b[1mr1/draft/author/a b\n\n";
    assert_eq!(ending_of(&bench, script).await, answered(printed, Some(r#"["```"]"#)));
    assert_eq!(bench.read("tree/input"), "Be brief.\n\nWrite $(it).");
    assert_eq!(bench.read("tree/schema"), "{\n  \"type\": \"array\"\n}\n");
    assert_eq!(bench.read("attempt/transcript.log"), printed);
    assert_eq!(*bench.actions.borrow(), ["r1/draft/author/a b"]);
}

#[tokio::test]
async fn a_failure_gives_the_end_of_stderr_and_never_the_answer() {
    let ending = ending_of(&Bench::new(), "echo secret; echo broken >&2; exit 4").await;
    assert_eq!(ending, Ending::Failed("the agent exited with code 4: broken".into()));
}

#[tokio::test]
async fn json_on_standard_output_is_no_answer() {
    let mut bench = Bench::new();
    bench.request.schema = Some(json!({}));
    assert_eq!(ending_of(&bench, "echo {}").await, answered("{}\n", None));
}

#[tokio::test]
async fn an_output_that_is_no_plain_text_file_fails_the_call() {
    let mut bench = Bench::new();
    bench.request.schema = Some(json!({}));
    for (script, expected) in [
        (r#"mkfifo "$WF_OUTPUT""#, "not a regular file"),
        (r#"mkdir "$WF_OUTPUT""#, "not a regular file"),
        (r#"ln -s /dev/zero "$WF_OUTPUT""#, "not a regular file"),
        (r#"printf '"\377"' > "$WF_OUTPUT""#, "UTF-8"),
        (r#"dd if=/dev/null of="$WF_OUTPUT" bs=1 seek=40000000"#, "limit of 32 MiB"),
    ] {
        let ending = ending_of(&bench, script).await;
        assert!(matches!(&ending, Ending::Failed(why) if why.contains(expected)), "{ending:?}");
    }
}

#[tokio::test]
async fn a_text_answer_without_end_is_stopped_at_the_limit() {
    let ending = ending_of(&Bench::new(), r#"yes "$(printf %04000d 0)""#).await;
    let expected = "the agent's standard output is past the limit of 32 MiB";
    assert_eq!(ending, Ending::Failed(expected.into()));
}

#[tokio::test]
async fn a_slow_program_times_out() {
    let mut bench = Bench::new();
    bench.request.timeout = Some(Duration::from_millis(50));
    assert_eq!(ending_of(&bench, "sleep 600").await, Ending::TimedOut);
}

#[tokio::test]
async fn a_missing_program_is_found_by_the_check_and_is_not_worth_a_retry() {
    let bench = Bench::new();
    assert!(bench.objection_to("cmd:./gone").await.contains("/gone` was not found"));
    assert!(matches!(bench.call("cmd:./gone").await.ending, Ending::Unusable(_)));
}
