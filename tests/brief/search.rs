use crate::brief::{parked, scripted};
use crate::support::{assert_has, assert_lacks};

#[test]
fn a_step_finds_two_character_words_in_comments_answers_and_transcripts() {
    let sandbox = parked(
        r#"case $WF_ROLE in
        first) printf '%s\n' '{"text": "\u8a8d\u8a3c\u3092"}' >&2; echo 这是缓存问题;;
        second) for word in 認証 缓存 設計 确认 '%'; do wf search "$word" > "$OUTSIDE/$word"; done;;
        esac"#,
    );
    sandbox.wf(&["comment", "この設計で"]).expect(0);
    sandbox.wf(&["answer", "r", "yes", "--text", "我确认了"]).expect(0);
    assert_has(&sandbox.read_outside("認証"), &["transcript:1 (first in a)", "認証を"]);
    assert_eq!(sandbox.read_outside("缓存"), "transcript:1 (first in a): 这是缓存问题\n");
    assert_eq!(sandbox.read_outside("設計"), "comment:1 (the person): この設計で\n");
    assert_eq!(sandbox.read_outside("确认"), "comment:2 (the person): 我确认了\n");
    assert_eq!(sandbox.read_outside("%"), "Nothing was found.\n");
}

#[test]
fn the_width_of_a_character_and_the_form_of_an_accent_make_no_difference() {
    let sandbox = parked("");
    sandbox.wf(&["comment", "ＡＰＩのｶﾞｲﾄﾞ, v2, cafe\u{301}, thé"]).expect(0);
    for query in ["api", "ガイド", "ｖ２", "café", "the\u{301}"] {
        sandbox.wf(&["search", query]).expect(0).says("comment:1");
    }
    sandbox.wf(&["search", "ｶﾞｲﾄﾞ"]).expect(0).says("ＡＰＩのｶﾞｲﾄﾞ");
}

#[test]
fn excerpts_are_bounded_in_length_and_number() {
    let items: Vec<u32> = (1..=21).collect();
    let spec = format!(
        r#"role "r"
        state "a" {{ each "n" in="{items:?}" parallel=4 {{ agent "r" text="Go."; }}; on "done" goto="ok"; }}"#
    );
    let sandbox = scripted(&spec, "printf '%05000dneedle%05000d' 0 0 >&2");
    sandbox.run(&[]).expect(0);
    let found = sandbox.wf(&["search", "NEEDLE", "--json"]).expect(0).json();
    assert_eq!((found["hits"].as_array().unwrap().len(), &found["more"]), (20, &true.into()));
    assert_eq!(found["hits"][0]["excerpt"], format!("…{0}needle{0}…", "0".repeat(200)));
    assert_has(&found.to_string(), &["\"transcript:21\""]);
    assert_lacks(&found.to_string(), &["\"transcript:1\""]);
    sandbox.wf(&["search", &"x".repeat(201)]).expect(2).says("1 to 200 characters");
}
