use serde_json::Value;

use crate::real_browser::browse;
use crate::support::markup::{self, NAMES, PROSE};
use crate::support::{Sandbox, project};

fn strings(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap()).collect()
}

/// Mermaid breaks lines where it likes.
fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect()
}

#[test]
#[ignore = "needs Chromium and Mermaid; .ci/run installs them"]
fn markup_in_names_and_descriptions_is_shown_as_it_was_typed() {
    let sandbox = Sandbox::new();
    sandbox.write("odd.yaml", markup::workflow());
    sandbox.wf(&["docs", "--out", "."]).expect(0);
    let graph = |format| sandbox.wf(&["graph", "odd.yaml", "--format", format]).expect(0).stdout;
    sandbox.write("whole.md", format!("```mermaid\n{}```\n", graph("mermaid")));
    sandbox.write("whole.svg", graph("svg"));
    let seen = browse(&sandbox, "render.cjs", &["u-odd-u-one.md", "whole.svg", "whole.md"]);

    let ours = "a br code h1 h2 h3 li ol p pre strong table tbody td th thead tr ul";
    assert_eq!(strings(&seen[0]["tags"]).join(" "), ours);
    assert!(
        seen[0]["text"].as_str().unwrap().starts_with(&format!("../<u>odd</u> *one*\n\n{PROSE}\n"))
    );
    let cells = strings(&seen[0]["cells"]);
    for typed in NAMES.into_iter().chain([PROSE, "<u> or `b`", "rule(note).keep || note == '<u>`'"])
    {
        assert!(cells.contains(&typed), "no cell holds {typed:?}: {cells:#?}");
    }
    for file in seen.as_array().unwrap() {
        let diagrams = file["diagrams"].as_array().unwrap();
        let labels: Vec<&str> = diagrams.iter().flat_map(|it| strings(&it["labels"])).collect();
        for typed in
            NAMES.into_iter().chain(["<u>*g*</u> | fa:fa-car", "\"] end `g`", "1. direction LR"])
        {
            assert!(
                labels.iter().any(|it| unwrapped(it).starts_with(&unwrapped(typed))
                    || unwrapped(it).contains(&format!(".{}", unwrapped(typed)))),
                "no label holds {typed:?}: {labels:#?}"
            );
        }
    }
    assert_eq!(strings(&seen[1]["diagrams"][0]["states"])[..NAMES.len()], NAMES);
}

#[test]
#[ignore = "needs Chromium and Mermaid; .ci/run installs them"]
fn mermaid_draws_the_largest_workflow_in_parts_that_fit_a_page() {
    let page = project("docs/reference/workflows/legion.md");
    let seen = browse(&Sandbox::without_repository(), "render.cjs", &[page.to_str().unwrap()]);
    let diagrams = seen[0]["diagrams"].as_array().unwrap();
    assert_eq!(
        diagrams.len(),
        std::fs::read_to_string(page).unwrap().matches("```mermaid").count()
    );
    assert!(diagrams.len() > 5);
    for diagram in diagrams {
        assert!(diagram["width"].as_f64().unwrap() < 1800.0, "{diagram}");
    }
}
