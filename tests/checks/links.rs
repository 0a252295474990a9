//! Each link of the manual leads to a file, and to a heading in it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use crate::support::project;

fn files(folder: &str, extensions: &[&str]) -> Vec<PathBuf> {
    let all = walkdir::WalkDir::new(project(folder)).into_iter().map(|it| it.unwrap().into_path());
    all.filter(|path| extensions.iter().any(|it| path.extension() == Some(it.as_ref()))).collect()
}

fn pages() -> Vec<PathBuf> {
    [files("docs", &["md"]), vec![project("README.md"), project("CHANGELOG.md")]].concat()
}

fn links(page: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap();
    let target = |event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some(dest_url.to_string())
        }
        _ => None,
    };
    Parser::new_ext(&text, Options::ENABLE_TABLES)
        .filter_map(target)
        .filter(|it| !it.contains("://"))
        .collect()
}

/// As GitHub makes them.
fn anchors(page: &Path) -> HashSet<String> {
    let text = std::fs::read_to_string(page).unwrap();
    let (mut found, mut heading) = (HashSet::new(), String::new());
    for event in Parser::new(&text) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(words) | Event::Code(words) => heading += &words.to_lowercase(),
            Event::End(TagEnd::Heading(_)) => {
                let slug = heading
                    .replace(' ', "-")
                    .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "");
                let numbered = (1..).map(|count| format!("{slug}-{count}"));
                found.insert(
                    std::iter::once(slug.clone())
                        .chain(numbered)
                        .find(|it| !found.contains(it))
                        .unwrap(),
                );
            }
            _ => {}
        }
    }
    found
}

/// The file that a link leads to, unless the link is broken.
fn follow(page: &Path, link: &str) -> Option<PathBuf> {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) }
        .canonicalize()
        .ok()?;
    (anchor.is_empty() || anchors(&target).contains(anchor)).then_some(target)
}

#[test]
fn no_link_is_broken_and_every_page_has_a_link_to_it() {
    let (mut broken, mut reached) =
        (Vec::new(), HashSet::from([project("README.md").canonicalize().unwrap()]));
    for page in pages() {
        for link in links(&page) {
            match follow(&page, &link) {
                Some(target) => reached.extend(Some(target).filter(|it| *it != page)),
                None => broken.push(format!("{}: {link}", page.display())),
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
    let is_reached = |page: &PathBuf| {
        page.canonicalize().unwrap().ancestors().take(2).any(|it| reached.contains(it))
    };
    assert_eq!(
        Vec::from_iter(pages().into_iter().filter(|page| !is_reached(page))),
        [] as [PathBuf; 0]
    );
}

#[test]
fn the_pages_that_messages_and_comments_name_exist() {
    let named = Regex::new(r"docs/(guide|reference|internals)/[\w/-]+\.md(#[\w-]+)?").unwrap();
    let mut broken = Vec::new();
    for file in
        ["src", "workflows", "benches"].iter().flat_map(|it| files(it, &["rs", "kdl", "md"]))
    {
        let text = std::fs::read_to_string(&file).unwrap();
        let lost = named
            .find_iter(&text)
            .filter(|it| follow(&project("README.md"), it.as_str()).is_none());
        broken.extend(lost.map(|it| format!("{}: {}", file.display(), it.as_str())));
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}
