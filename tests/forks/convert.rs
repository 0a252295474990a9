//! `wf convert`.

use kdl::{KdlDocument, KdlValue};

use crate::support::{Sandbox, code_blocks, project};

fn convert(sandbox: &Sandbox, file: &str, to: &str) -> String {
    sandbox.wf(&["convert", file, "--to", to]).expect(0).stdout
}

/// Every value with the path to it, sorted, as a parser other than ours reads them.
fn values(text: &str) -> Vec<String> {
    fn gather(document: &KdlDocument, path: &str, found: &mut Vec<String>) {
        let text = |value: &KdlValue| match value {
            KdlValue::String(text) => text.clone(),
            other => other.to_string().trim_start_matches('#').to_owned(),
        };
        for node in document.nodes() {
            let here = format!("{path}/{}", node.name().value());
            // A `NAME=VALUE` pair comes back as the name and this key.
            let pair_key = match node.name().value() {
                _ if node.get(0).is_some() => None,
                "set" => Some("to"),
                "let" | "with" => Some("value"),
                "given" | "gives" => Some("type"),
                _ => None,
            };
            for entry in node.entries() {
                let mut key = entry.name().map_or("", |name| name.value());
                if let Some(pair_key) = pair_key.filter(|_| !["doc", "when", "type"].contains(&key))
                {
                    found.push(format!("{here} ={}", std::mem::replace(&mut key, pair_key)));
                }
                found.push(format!("{here} {key}={}", text(entry.value())));
            }
            if let Some(children) = node.children() {
                gather(children, &format!("{here}:{:?}", node.get(0).map(text)), found);
            }
        }
    }
    let mut found = Vec::new();
    gather(&KdlDocument::parse_v2(text).unwrap(), "", &mut found);
    found.sort();
    found
}

fn comments<'a>(text: &'a str, mark: &str) -> Vec<&'a str> {
    let mut found: Vec<_> = text.lines().filter_map(|it| it.trim().strip_prefix(mark)).collect();
    found.sort();
    found
}

#[test]
fn every_bundled_file_comes_back_from_yaml_with_its_values_and_comments() {
    let sandbox = Sandbox::without_repository();
    let files = walkdir::WalkDir::new(project("workflows")).into_iter().flatten();
    let files: Vec<_> = files.filter(|entry| entry.file_type().is_file()).collect();
    assert!(files.len() >= 10);
    for file in files {
        let name = file.file_name().to_str().unwrap().replace(".kdl", ".yaml");
        sandbox.write(&name, convert(&sandbox, file.path().to_str().unwrap(), "yaml"));
        let original = std::fs::read_to_string(file.path()).unwrap();
        let back = convert(&sandbox, &name, "kdl");
        assert_eq!(values(&back), values(&original), "{name}");
        let kept = comments(&back, "//");
        for comment in comments(&original, "//") {
            assert!(kept.contains(&comment), "{name} lost {comment}");
        }
    }
}

#[test]
fn the_bundled_workflows_are_valid_as_yaml() {
    let sandbox = Sandbox::without_repository();
    for folder in ["prompts", "schemas"] {
        let mut link = sandbox.command("ln");
        assert!(link.arg("-s").arg(project(folder)).arg(folder).status().unwrap().success());
    }
    for file in walkdir::WalkDir::new(project("workflows")).into_iter().flatten() {
        let name = file.path().strip_prefix(project("workflows")).unwrap().to_str().unwrap();
        if let Some(name) = name.strip_suffix(".kdl").filter(|name| !name.ends_with(".test")) {
            let yaml = convert(&sandbox, file.path().to_str().unwrap(), "yaml");
            sandbox.write(&format!("workflows/{name}.yaml"), yaml.replace(".kdl", ".yaml"));
        }
    }
    sandbox.wf(&["validate"]).expect(0).says("7 of 7 valid");
}

#[test]
fn awkward_text_stays_the_same_text() {
    #[rustfmt::skip]
    let texts = [
        "on", "no", "NULL", "null", "~", "", " ", "1.10", "007", "-0", "1e3", "0x1F", "1_000", "-5", "true", "inf", "<<",
        "!a && b", "*a", "&a", "a: b", "a:", "a #b", "#a", "- a", "? a", "[a]", "{{a}}", "a, b", "%a", "@a", "`a`", "|", "---",
        "it's", "\"", "\"\"a", "a\"", "a\"#b", "a\\b", "'\"\\", "// a", "/* a */", "/-a", "a ", "a\tb", "\u{1b}[0m", "a\r\nb",
        "a\nb", "a\nb\n", "a\nb\n\n", "\na\nb", " a\nb", "a \nb", "a\n\n  b\n# c\n// d", "a\n\"\"\"\nb", "a\\\nb\"#", "a\n \nb",
        "需求：评审", "一行\n二行", "\u{3000}全角", "a\u{a0}", "a\u{85}b", "a\u{2028}b", "\u{feff}a", "a\u{202e}b", "🙂",
    ];
    let mut kdl = String::from("workflow \"odd\" format=1 start=\"a\"\n");
    for text in texts {
        let text = format!("\"{}\"", text.escape_unicode());
        kdl += &format!(
            "state {text} doc={text} {{\n show {text}\n run {text} {text} {{ env {text}={text} }}\n}}\n"
        );
    }
    let sandbox = Sandbox::without_repository();
    sandbox.write("odd.kdl", &kdl);
    let yaml = convert(&sandbox, "odd.kdl", "yaml");
    for line in
        ["show: \"no\"", "show: \"1.10\"", "show: \"!a && b\"", "show: 需求：评审", "show: |-\n"]
    {
        assert!(yaml.contains(line), "no {line} in {yaml}");
    }
    sandbox.write("odd.yaml", yaml);
    let back = convert(&sandbox, "odd.yaml", "kdl");
    assert_eq!(values(&back), values(&kdl));
    assert_eq!(
        comments(&back, "//").len(),
        7,
        "only the seven uses of one text look like comments"
    );
}

#[test]
fn comments_go_above_their_nodes_whatever_the_line_ends() {
    let kdl = r#"// About it.
workflow "w" format=1 start="a"
role "r" { writes "src/**" "docs/**"; writes from="['x']" }
/* The start. */
state "a" {
    // Not http://a/comment inside.
    run "curl" "http://a//b" // Beside.
    /- show "off"
    end "success"
}
// The end.
"#;
    let sandbox = Sandbox::without_repository();
    sandbox.write("w.kdl", format!("\u{feff}{}", kdl.replace('\n', "\r\n")));
    insta::assert_snapshot!("comments", convert(&sandbox, "w.kdl", "yaml"));
}

#[test]
fn yaml_anchors_and_data_are_written_out() {
    let sandbox = Sandbox::without_repository();
    sandbox.write(
        "w.yml",
        "workflow: w\nformat: 1\nstart: a\ninputs:\n  # First.\n  a: &list {type: list<string>, default: [x, 1.10]}\n  b: *list\n\
         states:\n  a:\n    steps:\n      - show: \"a # b\" # Beside.\n      - sh: |\n          # No comment.\n          true\n      # Last.\n      - end: success\n",
    );
    insta::assert_snapshot!("anchors", convert(&sandbox, "w.yml", "kdl"));
}

#[test]
fn nothing_is_overwritten_and_a_broken_file_is_not_converted() {
    let sandbox = Sandbox::without_repository();
    sandbox
        .write("w.kdl", "workflow \"w\" format=1 start=\"a\"\nstate \"a\" { end \"success\" }\n");
    sandbox.write("w.yaml", "mine");
    let to = |out| sandbox.wf(&["convert", "w.kdl", "--to", "yaml", "--out", out]);
    to("w.yaml").expect(2).says("exists already");
    assert_eq!(sandbox.read("w.yaml"), "mine");
    to("x.kdl").expect(2).says("must end in `.yaml`");
    to("sub/w.yml").expect(0).says("another folder");
    sandbox.wf(&["validate", "sub/w.yml"]).expect(0);

    sandbox.write(
        "w.kdl",
        "workflow \"w\" format=1 start=\"a\"\nstate \"a\" { end \"success\" mesage=\"x\" }\n",
    );
    to("typo.yaml").expect(2).says("unknown-key");
    sandbox.write("w.kdl", "workflow \"w\" format=1 start=\"a\"\nstate \"a\"\nstate \"a\"\n");
    to("twice.yaml").expect(2).says("`a` is given twice");
    assert!(!sandbox.exists("typo.yaml") && !sandbox.exists("twice.yaml"));
}

#[test]
fn the_manuals_imports_patterns_commands_and_groups_mean_the_same_in_yaml_and_back() {
    let sandbox = Sandbox::without_repository();
    for name in ["fix", "parts/roles", "parts/ends"] {
        let original = code_blocks("docs/reference/reuse.md", &format!("kdl {name}.kdl")).remove(0);
        let (kdl, yaml) = (format!("{name}.kdl"), format!("{name}.yaml"));
        sandbox.write(&kdl, &original);
        sandbox.write(&yaml, convert(&sandbox, &kdl, "yaml"));
        sandbox.write(&format!("back/{kdl}"), convert(&sandbox, &yaml, "kdl"));
        sandbox.write(&yaml, sandbox.read(&yaml).replace(".kdl", ".yaml"));
    }
    sandbox.wf(&["validate"]).expect(0).says("3 of 3 valid");
    for converted in ["fix.yaml", "back/fix.kdl"] {
        sandbox.wf(&["diff", "fix.kdl", converted]).expect(0).says("the same process");
    }
}
