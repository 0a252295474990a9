//! The examples that `wf explain` shows are each code's failing and passing fixtures.

use serde_json::Value;
use wf::{Code, Severity};

use crate::support::{Output, Sandbox, project};

pub const LANGUAGES: [&str; 2] = ["kdl", "yaml"];

pub fn explanations() -> Vec<Value> {
    let json = Sandbox::without_repository().wf(&["explain", "--json"]).expect(0).json();
    json["codes"].as_array().unwrap().clone()
}

pub struct Example {
    pub sandbox: Sandbox,
    pub file: String,
    pub text: String,
}

impl Example {
    /// The `wrong` or `right` workflow of an explanation, with the files beside it.
    pub fn of(explanation: &Value, side: &str, language: &str) -> Option<Self> {
        let blocks = explanation[side].as_array().unwrap();
        let text = |block: &Value| format!("{}\n", block["text"].as_str().unwrap());
        let own = blocks.iter().find(|it| it["language"] == language && it["file"].is_null())?;
        let (sandbox, file) = (Sandbox::without_repository(), format!("example.{language}"));
        sandbox.write(&file, text(own));
        for block in blocks {
            if let Some(name) = block["file"].as_str() {
                sandbox.write(name, text(block));
            }
        }
        Some(Self { sandbox, file, text: text(own) })
    }

    pub fn report(&self) -> Output {
        self.sandbox.wf(&["validate", &self.file])
    }

    fn codes(&self) -> Vec<Code> {
        let found = wf::validate(self.sandbox.repo.join(&self.file));
        let mut codes: Vec<Code> = found.iter().map(|found| found.code).collect();
        codes.dedup();
        codes
    }
}

/// Every code with each syntax in which its mistake can be made.
fn wrong_examples() -> Vec<(Code, &'static str, Example)> {
    let mut all = Vec::new();
    for (code, explanation) in Code::ALL.iter().zip(explanations()) {
        for language in LANGUAGES.into_iter().filter(|it| (*code, *it) != (Code::OldSyntax, "yaml"))
        {
            let example = Example::of(&explanation, "wrong", language);
            all.push((
                *code,
                language,
                example.unwrap_or_else(|| panic!("{code} lacks wrong {language}")),
            ));
        }
    }
    all
}

#[test]
fn each_wrong_example_draws_its_code_and_no_other() {
    let found =
        wrong_examples().into_iter().map(|(code, language, it)| (code, language, it.codes()));
    let others: Vec<_> = found.filter(|(code, _, found)| *found != [*code]).collect();
    assert!(others.is_empty(), "{others:?}");
}

#[test]
fn each_code_has_a_right_example_in_both_syntaxes_that_draws_nothing() {
    let explanations = explanations();
    assert_eq!(explanations.len(), Code::ALL.len());
    for (code, explanation) in Code::ALL.iter().zip(explanations) {
        for language in LANGUAGES {
            let example = Example::of(&explanation, "right", language);
            let example = example.unwrap_or_else(|| panic!("{code} lacks right {language}"));
            assert_eq!(example.report().expect(0).stdout, "", "{code} in {language}");
        }
    }
}

#[test]
fn each_report_reads_as_its_snapshot() {
    let mut names = Vec::new();
    for (code, language, example) in wrong_examples() {
        let report = example.report().expect((code.severity() == Severity::Error).into());
        let report = report.says(&format!("`wf explain {code}`"));
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(format!("{code}-{language}"), report.stdout);
        });
        names.push(format!("{code}-{language}.snap"));
    }
    for entry in project("tests/checks/snapshots").read_dir().unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(!name.ends_with(".snap") || names.contains(&name), "no code has {name}");
    }
}

#[test]
fn explain_lists_the_codes_shows_one_and_mends_a_slip() {
    let sandbox = Sandbox::without_repository();
    assert_eq!(sandbox.wf(&["explain"]).expect(0).stdout.lines().count(), Code::ALL.len());
    let kdl = sandbox.wf(&["explain", "missing-file"]).expect(0);
    kdl.says("Wrong:").says("prompt=\"tsak.md\"").says("Right:").says("with task.md:");
    sandbox.wf(&["explain", "missing-file", "--yaml"]).expect(0).says("prompt: tsak.md");
    sandbox.wf(&["explain", "dead-rout"]).expect(2).says("did you mean `dead-route`?");
}
