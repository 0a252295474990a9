//! The real `gh` (`WF_TEST_GH`) against a stand-in for GitHub's API, which runs on GitHub's
//! published schema (`WF_TEST_GITHUB_SCHEMA`).

mod acting;
mod actions;
mod errors;
mod fixture;
mod issues;
mod waiting;
