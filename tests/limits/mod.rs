//! Each limit in docs/reference/limits.md from both sides, and files that nobody would write.

mod files;
mod fuzz;
mod names;
mod values;

use std::fs;

use wf::{Code, Diagnostic, Severity};

type File = (String, String);

/// The errors in the first of these files.
fn errors(files: &[File]) -> Vec<Diagnostic> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let start = std::time::Instant::now();
    let found = wf::validate(folder.path().join(&files[0].0));
    assert_eq!(found.render(false).is_empty(), found.is_empty());
    println!("{:?} in {}", start.elapsed(), std::thread::current().name().unwrap_or_default());
    found.iter().filter(|found| found.severity == Severity::Error).collect()
}

/// Asserts that the limit whose message has these words is passed by `most + 1`, and not by `most`.
#[track_caller]
fn assert_limit(words: &str, most: usize, files: impl Fn(usize) -> Vec<File>) {
    let limits = |size| {
        let found = errors(&files(size)).into_iter().filter(|found| found.code == Code::Limit);
        Vec::from_iter(found.map(|found| found.message))
    };
    let within = limits(most);
    assert!(!within.iter().any(|message| message.contains(words)), "{within:?}");
    let past = limits(most + 1);
    assert!(past.iter().any(|message| message.contains(words)), "{past:?}");
}

#[track_caller]
fn assert_refused(words: &str, files: &[File]) {
    let found = Vec::from_iter(errors(files).into_iter().map(|found| (found.code, found.message)));
    let refused = found.iter().any(|(code, text)| *code == Code::Limit && text.contains(words));
    assert!(refused, "{found:?}");
}

/// A workflow with these declarations, whose one state has these steps and then ends.
fn workflow(declarations: &str, steps: &str) -> Vec<File> {
    let text = format!(
        "workflow w format=1 start=s\n{declarations}\nstate s {{\n{steps}\nend success\n}}\n"
    );
    file("w.kdl", text)
}

fn file(name: &str, text: impl Into<String>) -> Vec<File> {
    vec![(name.to_owned(), text.into())]
}

fn numbered(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect()
}

fn nested(open: &str, middle: &str, close: &str, times: usize) -> String {
    open.repeat(times) + middle + &close.repeat(times)
}
