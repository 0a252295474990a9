//! Scenario files, and the workflows that they test.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::grammar;
use crate::host::git::{Repo, unignored_files};
use crate::language::bundled;
use crate::language::check::Checked;
use crate::language::diagnostic::{Problem, Sources, Span};
use crate::language::spec::{Files, GitFile, split_prefix};
use crate::language::syntax::{self, Language, Node};

const EXTENSIONS: [&str; 3] = ["kdl", "yaml", "yml"];
const MAX_BYTES: u64 = 1 << 20;

/// A scenario file as it was read.
#[derive(Default)]
pub(super) struct Document {
    pub tree: Option<Node>,
    pub sources: Sources,
    pub problems: Vec<Problem>,
}

/// `NAME`, of `NAME.test.kdl`.
fn stem(file: &str) -> Option<&str> {
    Language::of(file)?;
    file.rsplit_once('.')?.0.strip_suffix(".test")
}

pub(crate) fn is_scenario_file(name: &str) -> bool {
    stem(name).is_some()
}

/// The files that exist of `STEM.kdl`, `STEM.yaml` and `STEM.yml`.
fn spellings(stem: &str, cwd: &Path) -> Vec<String> {
    let exists = |name: &String| match split_prefix(name).0 {
        "" => cwd.join(name).is_file(),
        _ => Files::Disk(cwd).text(name, u64::MAX).is_ok(),
    };
    EXTENSIONS.iter().map(|extension| format!("{stem}.{extension}")).filter(exists).collect()
}

/// The names that a scenario file beside this file could have.
pub(crate) fn names_beside(file: &str) -> Vec<String> {
    let stem = Language::of(file).and(file.rsplit_once('.')).map(|(stem, _)| stem);
    stem.into_iter().flat_map(|stem| EXTENSIONS.map(|it| format!("{stem}.test.{it}"))).collect()
}

impl Document {
    pub fn open(name: &str, files: Files<'_>) -> Self {
        let mut document = Self::default();
        document.tree = document.read(name, files);
        document
    }

    /// Reads one more file, whose spans and mistakes join this one's.
    pub fn read(&mut self, name: &str, files: Files<'_>) -> Option<Node> {
        let Self { sources, problems, .. } = self;
        let text = files.text(name, MAX_BYTES);
        let file = sources.add(name, text.as_deref().unwrap_or_default());
        if let Err(error) = &text {
            problems.push(Problem::unreadable(name, Span::new(file, 0..0), error));
        }
        syntax::parse(Language::of(name)?, file, &text.ok()?, &grammar::FILE, problems)
    }

    /// The workflow that the file `name` names, or else stands beside.
    pub fn subject(&self, name: &str, cwd: &Path) -> Option<String> {
        let Some(named) = self.tree.as_ref()?.children_named("subject").find_map(Node::arg) else {
            return spellings(stem(name)?, cwd).into_iter().next();
        };
        if let Ok(fetched) = GitFile::parse(name) {
            return Some(fetched.resolve(named.as_str()).ok()?.to_string());
        }
        let file = Path::new(name).with_file_name(named.as_str()).to_string_lossy().into_owned();
        let bundled = bundled::workflow(named.as_str()).filter(|_| !cwd.join(&file).is_file());
        Some(bundled.unwrap_or(file))
    }
}

/// Whether this is a scenario file of `wf`: other tools have `.test.yaml` files too.
pub(crate) fn is_ours(name: &str, cwd: &Path) -> bool {
    let starts = |name: &str, word: &str| {
        let text = Files::Disk(cwd).text(name, MAX_BYTES).unwrap_or_default();
        // Indentation means nothing in KDL.
        let is_kdl = Language::of(name) == Some(Language::Kdl);
        text.lines().any(|line| if is_kdl { line.trim_start() } else { line }.starts_with(word))
    };
    stem(name).is_some_and(|stem| {
        starts(name, "scenario") || spellings(stem, cwd).iter().any(|file| starts(file, "workflow"))
    })
}

/// The workflow that a scenario file tests.
pub(crate) fn subject(name: &str, cwd: &Path, files: Files<'_>) -> Option<String> {
    Document::open(name, files).subject(name, cwd)
}

/// The scenario files of the repository that `cwd` is in, or else under `cwd`. Ignored files are
/// left out.
pub(crate) fn discover(cwd: &Path) -> Vec<String> {
    let repo = Repo::discover(cwd).ok();
    let root = repo.as_ref().map_or(cwd, Repo::root);
    let up: PathBuf = cwd.strip_prefix(root).into_iter().flatten().map(|_| "..").collect();
    let files: BTreeSet<PathBuf> = match repo.as_ref().map(|_| unignored_files(root)) {
        Some(Ok(files)) => files.iter().map(|file| root.join(file)).collect(),
        _ => {
            let entries = walkdir::WalkDir::new(root).into_iter();
            let own =
                entries.filter_entry(|it| it.depth() == 0 || !it.path().join(".git").exists());
            own.flatten().map(walkdir::DirEntry::into_path).collect()
        }
    };
    let name = |path: &PathBuf| {
        let from_root = |_| path.strip_prefix(root).map(|path| up.join(path));
        let relative = path.strip_prefix(cwd).map(PathBuf::from).or_else(from_root);
        relative.ok()?.into_os_string().into_string().ok()
    };
    // Git also lists files that were deleted.
    let names = files.iter().filter_map(name);
    names.filter(|name| is_ours(name, cwd) && cwd.join(name).exists()).collect()
}

/// The scenario file that stands beside a workflow.
pub(crate) fn file_for(workflow: &str, cwd: &Path) -> Option<String> {
    spellings(&format!("{}.test", workflow.rsplit_once('.')?.0), cwd).into_iter().next()
}

/// The scenario files of a workflow, of its bases and of those that it calls.
pub(crate) fn of_workflow(workflow: &Checked, cwd: &Path) -> Vec<String> {
    let files = workflow.files.keys().map(String::as_str);
    of_files(files.filter(|name| Language::of(name).is_some()).collect(), cwd)
}

/// The same without those of its bases, which are to be played on the fork and not on the base.
pub(crate) fn own_files(workflow: &Checked, cwd: &Path) -> Vec<String> {
    let files = workflow.with_callees().into_iter().map(|it| workflow.file_of(it.name.span));
    of_files(files.collect(), cwd)
}

fn of_files(workflows: BTreeSet<&str>, cwd: &Path) -> Vec<String> {
    let same = |a: &str, b: &str| identity(a, cwd) == identity(b, cwd);
    let stems = workflows.iter().filter_map(|name| name.rsplit_once('.'));
    let adjacent = stems.flat_map(|(stem, _)| spellings(&format!("{stem}.test"), cwd));
    let elsewhere = discover(cwd).into_iter().filter(|name| {
        let subject = subject(name, cwd, Files::Disk(cwd));
        subject.is_some_and(|subject| workflows.iter().any(|workflow| same(workflow, &subject)))
    });
    let mut seen = BTreeSet::new();
    adjacent.chain(elsewhere).filter(|name| seen.insert(identity(name, cwd))).collect()
}

/// The same for every name of one file.
pub(super) fn identity(name: &str, cwd: &Path) -> PathBuf {
    cwd.join(name).canonicalize().unwrap_or_else(|_| name.into())
}
