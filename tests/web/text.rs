//! What agents, people and workflows write is never markup.

use std::collections::BTreeSet;

use serde_json::json;

use crate::support::harness::Sandbox;
use crate::support::markup::{self, NAMES};
use crate::support::ui::{Page, Ui};

const MARKUP: &str = r#"</textarea></title></pre>"'><u onclick=x>marked"#;

/// Every page that links lead to from the first.
fn every_page(ui: &Ui) -> Vec<(String, Page)> {
    let (mut pending, mut seen, mut pages) =
        (vec![ui.with_token("/")], BTreeSet::new(), Vec::new());
    while let Some(path) = pending.pop() {
        // The bundled workflows hold none of the test's text.
        if path.contains("builtin") || !seen.insert(path.clone()) {
            continue;
        }
        let page = ui.send(&path, &[], None).expect(200);
        if page.headers["content-type"].to_str().unwrap().starts_with("text/html") {
            pending.extend(page.all(r##"<a [^>]*href="(/[^"#]*)"##));
            assert!(
                !page.body.contains("<u>") && !page.body.contains("<u "),
                "{path}: {}",
                page.body
            );
            assert!(
                page.all("<script([^>]*)>").iter().all(|it| it.contains(r#"src="/assets/"#)),
                "{path}"
            );
            pages.push((path, page));
        }
    }
    pages
}

#[test]
fn an_agents_and_a_persons_text_is_text_on_every_page() {
    let sandbox = Sandbox::with(
        r#"role "author" { writes "**" }
        table "kind" { given "word" type="string"; gives "known" type="bool"; row known=#true }
        state "a" {
            agent "author" text="Go." into="said"
            show "{{said}}"
            run "echo" "{{said}}" expect="any"
            gate { check "it is quiet" that="said == ''" message="{{said}}" }
            on "fail" when="kind(said).known && said != ''" goto="b"
            on "done" "fail" goto="no"
        }
        state "b" { ask "{{said}}" about="{{said}}" details="details.md" { choice "yes" }; on "yes" goto="no" }"#,
    );
    sandbox.write_outside("details.md", "{{said}}");
    sandbox.write_outside("markup", MARKUP);
    sandbox.agent(
        r#"text=$(cat "$OUTSIDE/markup"); echo "$text" | tee '<u onclick=x>.md'
        "$WF_BIN" brief --set goal="$text" > /dev/null 2>&1; "$WF_BIN" lessons --add "$text" > /dev/null 2>&1"#,
    );
    sandbox.run(&[]).expect(3);
    let ui = Ui::start(&sandbox);
    ui.post("/runs/r/comments", json!({"text": MARKUP})).expect(204);
    ui.get("/runs/%3Cu%20onclick=x%3E").expect(404).shows(&["<u onclick=x>"]);
    let waiting = every_page(&ui);
    sandbox.wf(&["answer", "r", "yes", "--text", MARKUP]).expect(1);
    let pages: Vec<_> = waiting.into_iter().chain(every_page(&ui)).collect();
    assert!(pages.len() > 20);
    for (_, page) in pages.iter().filter(|(path, _)| !path.starts_with("/workflows")) {
        page.shows(&[MARKUP]);
    }
}

#[test]
fn evidence_is_shown_with_every_character_that_markdown_would_drop() {
    const EVIDENCE: &str = r"rm *a* \$b __c__ &amp; `d`";
    let sandbox = Sandbox::with(
        r#"state "a" { ask "May it?" details="details.md" { choice "yes" }; on "yes" goto="ok" }"#,
    );
    sandbox.write_outside("details.md", format!("## Commands\n\n{EVIDENCE}\n\n[aside]: unseen"));
    sandbox.run(&[]).expect(3);
    let shown = ["## Commands", EVIDENCE, "[aside]: unseen", "Read it as Markdown"];
    Ui::start(&sandbox).page("/runs/r").shows(&shown);
}

#[test]
fn a_workflows_names_and_descriptions_are_text_on_every_page() {
    let sandbox = Sandbox::new();
    sandbox.write("odd.yaml", markup::workflow());
    sandbox.wf(&["run", "odd.yaml", "--id", "r", "--agent", "cmd:true"]).expect(0);
    let ui = Ui::start(&sandbox);
    assert!(every_page(&ui).len() > 20);
    for path in ["/runs/r/timeline", "/runs/r/graph?group=0", "/workflows?file=odd.yaml"] {
        ui.page(path).shows(&[NAMES[1]]).shows(&[NAMES[2]]);
    }
}
