//! The examples in the reference work.

use crate::language::{all, assert_found};
use crate::support::code_blocks;

#[test]
fn every_whole_workflow_in_the_reference_is_valid_with_no_warning() {
    let mut checked = 0;
    for page in ["docs/reference/language.md", "docs/reference/pull-request.md"] {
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
