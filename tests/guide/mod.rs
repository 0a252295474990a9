//! The examples of the README and the guide work. `page.rs` says how they are marked.

mod page;
mod reader;

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use self::reader::Reader;
use crate::support::{Sandbox, project};

/// In the order of reading.
const PAGES: [&str; 8] = [
    "docs/guide/first-run.md",
    "docs/guide/afk.md",
    "docs/guide/processes.md",
    "docs/guide/changing.md",
    "docs/guide/writing.md",
    "docs/guide/sharing.md",
    "docs/guide/tracker.md",
    "docs/guide/troubleshooting.md",
];

#[test]
fn a_new_user_runs_the_demo_and_then_a_fork_of_it_with_no_account() {
    Reader::new()
        .follow("docs/guide/first-run.md")
        .follow("docs/guide/changing.md")
        .follow("README.md");
}

#[test]
fn a_night_of_afk() {
    Reader::prepared_by("afk.sh").follow("docs/guide/afk.md");
}

#[test]
fn the_other_processes() {
    Reader::prepared_by("processes.sh").follow("docs/guide/processes.md");
}

#[test]
fn a_workflow_is_written_and_then_shared() {
    Reader::prepared_by("sharing.sh")
        .follow("docs/guide/writing.md")
        .follow("docs/guide/sharing.md");
}

#[test]
fn a_tracker_is_watched() {
    Reader::prepared_by("tracker.sh").follow("docs/guide/tracker.md").validate();
}

#[test]
fn troubles_are_put_right() {
    Reader::prepared_by("troubleshooting.sh").follow("docs/guide/troubleshooting.md").validate();
}

#[test]
fn the_guide_has_eight_pages_and_at_most_8000_words() {
    let found = project("docs/guide").read_dir().unwrap().map(|entry| entry.unwrap().path());
    assert_eq!(found.collect::<BTreeSet<_>>(), PAGES.map(project).into());
    let words: usize = PAGES.iter().map(|it| page::read(it).split_whitespace().count()).sum();
    assert!(words <= 8000, "{words} words");
}

#[test]
fn each_page_ends_with_a_link_to_the_next() {
    for pair in PAGES.windows(2) {
        let (text, next) = (page::read(pair[0]), pair[1].trim_start_matches("docs/guide/"));
        assert!(text.rsplit("\n\n").next().unwrap().contains(&format!("]({next})")), "{}", pair[0]);
    }
}

#[test]
fn the_commands_and_flags_that_are_not_run_exist() {
    let call = Regex::new(r"(?:^| |bin/)wf (?:-C \S+ )?([a-z]+)([^#]*)").unwrap();
    let flag = Regex::new(r"(?:^| )(--[a-z-]+)").unwrap();
    let sandbox = Sandbox::without_repository();
    let (mut helps, mut unknown) = (BTreeMap::new(), BTreeSet::new());
    for line in PAGES.iter().chain(&["README.md"]).flat_map(|it| page::typed_lines(it)) {
        let Some((_, [command, rest])) = call.captures(&line).map(|it| it.extract()) else {
            continue;
        };
        let help =
            helps.entry(command.to_owned()).or_insert_with(|| sandbox.wf(&[command, "--help"]));
        let is_listed = |name: &str| help.stdout.split_whitespace().any(|word| word == name);
        if help.code != 0 || !flag.captures_iter(rest).all(|it| is_listed(&it[1])) {
            unknown.insert(line.clone());
        }
    }
    assert!(helps.contains_key("watch"), "no commands were found");
    assert!(unknown.is_empty(), "{unknown:#?}");
}
