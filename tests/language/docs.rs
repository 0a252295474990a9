//! The examples in the manual work.

use crate::language::{all, assert_found};
use crate::support::{Output, Sandbox, code_blocks};

#[test]
fn every_whole_workflow_in_the_manual_is_valid_with_no_warning() {
    let mut checked = 0;
    for page in [
        "README.md",
        "docs/guide/first-run.md",
        "docs/reference/language.md",
        "docs/reference/pull-request.md",
    ] {
        for language in ["kdl", "yaml"] {
            for block in
                code_blocks(page, language).iter().filter(|block| block.starts_with("workflow"))
            {
                let found: Vec<_> = all(&[(&format!("w.{language}"), block)])
                    .into_iter()
                    .map(|(_, found)| found)
                    .collect();
                assert_found(&found, &[]);
                checked += 1;
            }
        }
    }
    assert!(checked >= 4);
}

#[test]
fn the_first_workflow_runs_as_the_page_says() {
    let sandbox = Sandbox::new();
    sandbox.write("note.kdl", &code_blocks("docs/guide/first-run.md", "kdl")[0]);
    let commands = code_blocks("docs/guide/first-run.md", "sh").concat();
    let codes: Vec<i32> = commands
        .lines()
        .map(|line| {
            Output::of(sandbox.command("sh").args([
                "-c",
                &line.replacen("wf", "\"$0\"", 1),
                env!("CARGO_BIN_EXE_wf"),
            ]))
            .code
        })
        .collect();
    assert_eq!(codes, [0, 3, 0, 0, 0]);
    assert_eq!(sandbox.read("NOTES.md"), "# Caching\n");
}
