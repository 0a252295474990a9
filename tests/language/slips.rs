//! What looks right, has a meaning, and would go wrong in silence.

use super::{assert_found, errors, kdl_errors};
use crate::support::{Sandbox, one_state};

const DECLARATIONS: &str = r#"role "r"
input "wanted" type="string" default="ok"
var "kept" type="string" default="none"
var "mixed" type="string" default=""
let said="o.stdout" both="{out: o.stdout, clean: o.stdout.trim()}"
table "t" { given word=string; gives fine=bool; row word="ok" fine=#true; row fine=#false }"#;
const STEPS: &str = r#"run "echo" "ok" expect="any" into="o"
read "VERSION" into="f"
agent "r" text="Well?" into="answer"
each "n" in="[1]" into="all" { sh "echo ok" expect="any" }
set kept=o.stdout mixed=o.stdout
set mixed="mixed.trim()""#;

#[test]
fn untrimmed_text_is_not_compared_with_a_word() {
    let with = |step: &str| kdl_errors(DECLARATIONS, &format!("{STEPS}\n{step}"));
    let when = |condition: &str| with(&format!("show \"x\" when=#\"{condition}\"#"));
    for (condition, at) in [
        ("o.stdout == 'ok'", "o.stdout"),
        ("'ok' != o.stderr", "o.stderr"),
        ("f.text in ['1', '2']", "f.text"),
        ("answer.lowerAscii() == 'yes'", "answer.lowerAscii()"),
        ("said == wanted", "said"),
        ("both.out.endsWith('k')", "both.out"),
        ("kept == 'ok'", "kept"),
        ("t(said).fine", "said"),
        (r"said.matches(r'^\d+$')", "said"),
        ("all.exists(it, it.stdout == 'ok')", "it.stdout"),
        ("'ok' in all.map(it, it.stdout)", "all.map(it, it.stdout)"),
    ] {
        assert_found(&when(condition), &[("untrimmed-text", at)]);
    }
    let template = r#"show "{{#if (eq o.stdout 'ok')}}x{{/if}}""#;
    assert_found(&with(template), &[("untrimmed-text", "o.stdout")]);
    let fine = [
        r"o.stdout == 'ok\n' && said in ['ok', 'ok\n'] && o.stdout == '' && o.stdout == f.text",
        "o.stdout.trim() == 'ok' && both.clean == 'ok' && t(said.trim()).fine",
        "kept == 'none' && mixed == 'ok' && last.text == 'ok' && 'ok' in said.lines()",
        r"said.startsWith('ok') && said.matches(r'ok\s*$') && said.matches('(?m)^ok$')",
    ];
    assert_found(&when(&fine.join(" && ")), &[]);
}

#[test]
fn curly_quotes_do_not_quote_in_either_syntax() {
    assert_found(&kdl_errors("", "run “make test” expect=any"), &[("syntax", "“make")]);
    assert_found(&kdl_errors("", "show ‘done’"), &[("syntax", "‘done’")]);
    assert_found(&kdl_errors("", r#"show "“done”"; show it’s"#), &[]);
    let yaml = |step: &str| {
        let text = format!(
            "workflow: w\nformat: 1\nstart: s\nstates:\n  s:\n    steps:\n      - {step}\n      - end: success\n"
        );
        errors(&[("w.yaml", &text)])
    };
    assert_found(&yaml("show: “It’s done”"), &[("syntax", "“It’s done”")]);
    assert_found(&yaml("{run: [echo, „a, b“], expect: any}"), &[("syntax", "„a")]);
    for prose in ["“Done” is all", "“a” and “b”", "'“done”'"] {
        assert_found(&yaml(&format!("show: {prose}")), &[]);
    }
}

#[test]
fn settings_and_scenarios_refuse_curly_quotes_and_utf_16_by_name() {
    let sandbox = Sandbox::new();
    sandbox
        .write("w.kdl", one_state(r#"input "cmd" type="string" default="""#, r#"show "{{cmd}}""#));
    let utf_16 = |text: &str| {
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes))
    };
    for (file, text, command) in [
        ("w.test.kdl", r#"scenario “one” { end "success" }"#, "test"),
        (".wf/config.kdl", r#"set "cmd" “make”"#, "run"),
    ] {
        let mut outputs = Vec::new();
        for bytes in [text.as_bytes().to_vec(), utf_16(text)] {
            sandbox.write(file, bytes);
            outputs.push(sandbox.wf(&[command, "w.kdl"]).expect(2).says("error[syntax]"));
        }
        for (output, told) in outputs.into_iter().zip(["curly quotes", "is not UTF-8 text"]) {
            output.says(told);
        }
    }
}

#[test]
fn an_anchor_is_matched_by_its_doc_too() {
    let base = one_state("", r#"show "a" doc="First."; show "a" doc="Second."; wait "1s""#);
    let fork = |edit: &str| {
        let text = format!("workflow \"f\" format=1 extends=\"w.kdl\"\n{edit}");
        errors(&[("f.kdl", &text), ("w.kdl", &base)])
    };
    assert_found(&fork(r#"drop show doc="Second."; drop show doc="First.""#), &[]);
    assert_found(&fork(r#"drop show doc="Third.""#), &[("bad-anchor", "show")]);
    assert_found(&fork(r#"drop wait doc="First.""#), &[("bad-anchor", "wait")]);
}

#[test]
fn a_stored_run_goes_on_with_a_spec_that_could_no_longer_start() {
    let sandbox = Sandbox::new();
    let steps = r#"run "printf" "ok" expect="any" into="o"
        wait "1s"
        ask "Go?" when="o.stdout != 'AB'.trim()" { choice "go" goto="e" }"#;
    sandbox.write("w.kdl", one_state(r#"state "e" { end "success" message=XX }"#, steps));
    sandbox.write("f.kdl", "workflow \"f\" format=1 extends=\"w.kdl\"\ndrop wait //DOC\n");
    sandbox.wf(&["run", "f.kdl", "--id", "r"]).expect(3);
    let store = rusqlite::Connection::open(sandbox.repo.join(".git/wf/runs/r/run.db")).unwrap();
    for (old, new) in [("XX", "“Over”"), ("//DOC", "doc=Slow"), ("'AB'.trim()", "'AB'")] {
        let sql = "UPDATE run SET value = replace(value, ?1, ?2) WHERE key = 'files'";
        assert_eq!(store.execute(sql, [old, new]).unwrap(), 1);
    }
    sandbox.wf(&["answer", "r", "go"]).expect(0).says("“Over”");
}
