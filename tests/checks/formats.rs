use serde_json::json;

use crate::support::{Sandbox, one_state};

/// An awkward name below the root, with a mistake that has a related place.
fn repeated_key() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("sub/a,b: 5%é.kdl", one_state("", "wait \"1s\" doc=\"a\" doc=\"b\""));
    sandbox
}

#[test]
fn github_annotations_are_escaped_and_name_files_from_the_root() {
    let output = repeated_key().wf(&["-C", "sub", "validate", "--format", "github"]).expect(1);
    assert_eq!(
        output.stdout,
        "::error file=sub/a%2Cb%3A 5%25é.kdl,line=4,endLine=4,col=19,endColumn=22,title=duplicate::\
         `doc` is given twice%0Ahere: again here%0Ahelp: keep one of them%0A\
         sub/a,b: 5%25é.kdl:4:11: first here\n"
    );
}

#[test]
fn text_from_a_workflow_cannot_start_a_github_command() {
    let sandbox = Sandbox::without_repository();
    sandbox.write("w.kdl", one_state("", r#"agent "x\r\n::warning::y" text="z""#));
    let output =
        sandbox.wf(&["validate", "--format", "github"]).expect(1).says("x%0D%0A::warning::y");
    assert!(output.stdout.contains("::warning::y"), "{output:?}");
    assert!(output.stdout.lines().all(|line| line.starts_with("::error ")), "{output:?}");
}

#[test]
fn a_warning_is_called_one_in_every_format_and_does_not_fail() {
    let sandbox = Sandbox::without_repository();
    sandbox.write("w.kdl", one_state("", "wait \"1s\" when=true"));
    let forms = [
        ("human", "warning[old-syntax]"),
        ("json", r#""severity":"warning""#),
        ("github", "::warning file=w.kdl,"),
        ("sarif", r#""level":"warning","message""#),
    ];
    for (format, text) in forms {
        sandbox.wf(&["validate", "--format", format]).expect(0).says(text);
    }
}

#[test]
fn json_has_the_related_places() {
    let json = repeated_key().wf(&["validate", "--format", "json"]).expect(1).json();
    let first = json!([{
        "message": "first here", "file": "sub/a,b: 5%é.kdl",
        "line": 4, "column": 11, "end_line": 4, "end_column": 14,
    }]);
    assert_eq!(json["diagnostics"][0]["related"], first);
}

#[test]
fn a_sarif_result_has_its_rule_and_its_places_as_uris() {
    let log = repeated_key().wf(&["-C", "sub", "validate", "--format", "sarif"]).expect(1).json();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!([&rule["id"], &result["ruleId"]], ["duplicate", "duplicate"]);
    assert!(rule["help"]["markdown"].as_str().unwrap().contains("## Right"));
    let place = |from: u32| {
        json!({
            "artifactLocation": { "uri": "sub/a%2Cb%3A%205%25%C3%A9.kdl" },
            "region": { "startLine": 4, "startColumn": from, "endLine": 4, "endColumn": from + 3 },
        })
    };
    assert_eq!(result["locations"][0]["physicalLocation"], place(19));
    assert_eq!(result["relatedLocations"][0]["physicalLocation"], place(11));
}

#[test]
fn a_long_line_of_another_file_is_drawn_whole() {
    let sandbox = Sandbox::without_repository();
    let line = format!("role \"r\" doc=\"{}\" {{ hides \"secret\" }}", "word ".repeat(30));
    let declarations = format!("input \"secret\" type=\"string\"\n{line}");
    sandbox.write("w.kdl", one_state(&declarations, "agent \"r\" prompt=\"p.md\""));
    sandbox.write("p.md", "{{secret}}");
    sandbox.wf(&["validate"]).expect(1).says(&line).says("hidden here");
}
