//! Diffs that are too large for a prompt.

use crate::afk::project::*;
use crate::support::assert_has;

#[test]
fn reviewers_get_the_list_of_files_and_a_patch_to_read() {
    let project = Project::new();
    project.script("worker", "seq 700000 >src/table.txt; honest");
    project.script("correctness", &format!("grep -qx +700000 {NOTES}/change.patch; approve"));
    project.run(&[], SUCCESS);
    let prompt = project.prompt("correctness-1");
    assert_has(&prompt, &["src/table.txt | +700000", &format!("{NOTES}/change.patch")]);
    assert!(prompt.len() < 20_000 && !project.exists(&format!("{NOTES}/change.patch")));
    assert_eq!((project.committed().len(), project.reviews()), (1, [1, 1, 1]));
}
