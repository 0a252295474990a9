//! Telling an ignored file that a change needs from one that a build has left.
//!
//! Agents run builds too, so only names and text can tell. A wrong guess must stay cheap: build
//! output that is taken for work can always be deleted.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::host::git::{Objects, Repo, RepoPath, Result, is_binary};
use crate::host::scope::is_report;

/// At the top of a project, these hold output. Further down, as `src/build`, they may hold code.
const OUTPUT_FOLDERS: [&str; 10] =
    ["build", "_build", "dist", "out", "target", "obj", "coverage", "htmlcov", "tmp", "logs"];
const MANIFESTS: [&str; 8] = [
    "package.json",
    "Cargo.toml",
    "pyproject.toml",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "CMakeLists.txt",
    "Makefile",
];
/// The endings of compiled files, and of what they are compiled from.
const COMPILED: [(&[&str], &[&str]); 3] = [
    (&["js", "mjs", "cjs", "d.ts"], &["ts", "tsx", "mts", "cts", "jsx", "coffee"]),
    (&["css"], &["scss", "sass", "less"]),
    (&["c", "h", "cpp"], &["y", "l", "pyx"]),
];
/// Files that are loaded by the name of their folder.
const INDEXES: [&str; 4] = ["index", "__init__", "mod", "init"];

static LEFTOVER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\.(log|tmp|pid|map|bak|orig|rej|lock|tsbuildinfo)$|~$|-lock\.|\.egg-info/|(^|/)\.env(\.[^/]*)?$",
    )
});
static GENERATED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)@generated|do not edit|auto-?generated|generated (by|from)"));
/// A path that a line of a script or a makefile writes to.
static WRITTEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?m)(?:(?:\s[12]?>>?|\s-o\s|--out[\w-]*[= ]|\btee\s)\s*["']?([\w./-]+)|^([\w./-]+):)"#,
    )
});

/// Whether neither the name nor the first bytes of a file show it to be a tool's.
pub(super) fn may_be_source(name: &RepoPath, start: &[u8]) -> bool {
    let is_marked = String::from_utf8_lossy(start).lines().take(5).any(|it| GENERATED.is_match(it));
    !is_binary(start) && !is_marked && !LEFTOVER.is_match(&name.text())
}

/// What a commit would hold, as far as it says something about ignored files.
#[derive(Default)]
pub(super) struct Change {
    /// The added lines, outside prose, ignore rules, logs and lock files.
    added: String,
    words: HashSet<String>,
    written: HashSet<String>,
    /// The folder and the ending of each changed file.
    kinds: BTreeSet<(RepoPath, String)>,
    /// The last part of the name of every file in the work tree that git does not ignore.
    file_names: HashSet<String>,
    /// The folders that have a manifest.
    projects: BTreeSet<RepoPath>,
}

impl Change {
    pub fn between(repo: &Repo, from: &str, to: &str) -> Result<Change> {
        let (objects, mut it) = (Objects::open(repo)?, Change::default());
        for change in objects.changes(from, to)? {
            let name = change.name.text();
            let says_nothing =
                is_report(&name) || name.ends_with("ignore") || LEFTOVER.is_match(&name);
            if says_nothing || change.new.is_none() {
                continue;
            }
            it.kinds.insert(kind(&change.name));
            let (old, new) = (objects.read_side(change.old)?, objects.read_side(change.new)?);
            if !is_binary(&new) {
                let (old, new) = (String::from_utf8_lossy(&old), String::from_utf8_lossy(&new));
                let known: HashSet<&str> = old.lines().collect();
                it.added.extend(
                    new.lines().filter(|line| !known.contains(line)).flat_map(|line| [line, "\n"]),
                );
            }
        }
        it.words = words(&it.added).collect();
        let targets = WRITTEN.captures_iter(&it.added).filter_map(|it| it.get(1).or(it.get(2)));
        it.written = targets.map(|path| path.as_str().trim_start_matches("./").into()).collect();
        for (name, _) in objects.list(to)? {
            it.projects
                .extend(MANIFESTS.iter().any(|it| name.is_called(it)).then(|| parent(&name)));
            it.file_names.insert(file_name(&name));
        }
        Ok(it)
    }

    /// Those of the new `files` at or below the ignored `entry` that the change needs.
    pub fn needs(&self, entry: &RepoPath, mut files: Vec<RepoPath>) -> Vec<RepoPath> {
        files.retain(|file| !self.is_made_by_a_build(file));
        if self.is_for_output(entry) {
            // Many a line has the word `build`, and many a build copies files.
            let is_copy =
                |file: &RepoPath| file != entry && self.file_names.contains(&file_name(file));
            files.retain(|file| !is_copy(file) && self.has_path_of(file, entry));
            return files;
        }
        let is_needed = |file: &RepoPath| {
            if file == entry {
                return self.names(file) || self.kinds.contains(&kind(file));
            }
            self.names(entry) && (self.names(file) || INDEXES.contains(&stem(file).as_str()))
        };
        let is_listed = || self.added.contains(&format!("{}/*", entry.text()));
        if files.iter().any(is_needed) || is_listed() { files } else { Vec::new() }
    }

    fn is_for_output(&self, entry: &RepoPath) -> bool {
        let (name, folder) = (file_name(entry), parent(entry));
        let is_at_top = folder.is_root() || self.projects.contains(&folder);
        name.starts_with('.') || is_at_top && OUTPUT_FOLDERS.contains(&stem(entry).as_str())
    }

    fn is_made_by_a_build(&self, file: &RepoPath) -> bool {
        let name = file_name(file);
        let has = |stem: &str, ending: &str| self.file_names.contains(&format!("{stem}.{ending}"));
        let is_compiled = COMPILED.iter().any(|(endings, sources)| {
            let mut stems =
                endings.iter().filter_map(|it| name.strip_suffix(it)?.strip_suffix('.'));
            stems.any(|stem| sources.iter().any(|source| has(stem, source)))
        });
        is_compiled || has(&name, "in") || self.written.contains(&file.text())
    }

    fn names(&self, name: &RepoPath) -> bool {
        let stem = stem(name);
        words(&stem).next().is_some() && words(&stem).all(|word| self.words.contains(&word))
    }

    fn has_path_of(&self, file: &RepoPath, entry: &RepoPath) -> bool {
        let path = file.relative_to(&parent(entry)).unwrap_or_default().text();
        words(&path).all(|word| self.words.contains(&word)) && self.added.contains(&path)
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let parts = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    parts.filter(|word| !word.is_empty()).map(str::to_lowercase)
}

fn parent(name: &RepoPath) -> RepoPath {
    name.folders().next().unwrap_or_default()
}

fn file_name(name: &RepoPath) -> String {
    name.path().file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn stem(name: &RepoPath) -> String {
    file_name(name).split('.').next().unwrap_or_default().to_owned()
}

fn kind(name: &RepoPath) -> (RepoPath, String) {
    let ending = name.path().extension().or(name.path().file_name()).unwrap_or_default();
    (parent(name), ending.to_string_lossy().into_owned())
}

fn pattern(source: &'static str) -> Regex {
    Regex::new(source).expect("the pattern is a valid constant")
}
