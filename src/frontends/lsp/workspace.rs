//! Which files are checked, which of them need checking again, and what the editor has been told.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use lsp_types::{Diagnostic, PublishDiagnosticsParams, Uri};
use tempfile::TempDir;

use super::documents::{Document, Documents, canonical, path_of};
use super::findings::Finding;
use super::root::Root;
use super::texts::Texts;
use crate::frontends::discovery::{self, FileKind};
use crate::language::syntax::Language;
use crate::runtime::{Project, settings};
use crate::shared::files::file_names;
use crate::shared::text::normalize;

pub(super) struct Workspace {
    pub documents: Documents,
    pub entries: IndexMap<PathBuf, Entry>,
    /// The most urgent one is last.
    stale: IndexSet<PathBuf>,
    searched: HashSet<PathBuf>,
    /// By file, with the version that they were for.
    published: HashMap<PathBuf, (Option<i32>, Vec<Diagnostic>)>,
    copies: TempDir,
}

pub(super) struct Entry {
    pub root: Root,
    /// The files that it depends on. There are none before its first check.
    pub files: HashSet<PathBuf>,
    pub findings: Vec<Finding>,
}

impl Workspace {
    pub fn new() -> io::Result<Self> {
        let copies = tempfile::Builder::new().prefix("wf-lsp-").tempdir()?;
        let (documents, entries, stale, searched, published) = Default::default();
        Ok(Self { documents, entries, stale, searched, published, copies })
    }

    pub fn texts(&self) -> Texts {
        let unsaved = self.documents.0.iter().map(|(path, it)| (path.clone(), normalize(&it.text)));
        Texts { unsaved: unsaved.collect(), copies: canonical(self.copies.path()) }
    }

    pub fn edit(&mut self, uri: Uri, version: i32, text: String) {
        let Some(path) = path_of(&uri) else { return };
        let is_new = !self.documents.0.contains_key(&path);
        if !path.starts_with(canonical(self.copies.path())) {
            if is_new {
                self.search(&folder_of(&path));
            }
            // While it is half typed, a file stays what it was.
            let known = self.entries.get(&path).map(|entry| entry.root.kind);
            let kind = FileKind::of(&path, &text).or(known).or_else(|| is_draft(&path, &text));
            kind.into_iter().for_each(|kind| self.add(&path, kind, || folder_of(&path)));
        }
        self.documents.0.insert(path.clone(), Document { uri, version, text });
        self.doubt(&path);
    }

    pub fn close(&mut self, uri: &Uri) {
        path_of(uri).map(|path| self.documents.0.remove(&path));
        self.changed_on_disk(uri);
    }

    pub fn changed_on_disk(&mut self, uri: &Uri) {
        let Some(path) = path_of(uri).filter(|it| !self.documents.0.contains_key(it)) else {
            return;
        };
        let folder = self.searched.iter().filter(|it| path.starts_with(it)).max().cloned();
        match (FileKind::of_saved(&path), folder) {
            (Some(kind), Some(folder))
                if self.entries.contains_key(&path) || is_listed(&folder, &path) =>
            {
                self.add(&path, kind, || folder);
            }
            _ => {
                self.entries.shift_remove(&path);
                self.stale.shift_remove(&path);
            }
        }
        self.doubt(&path);
    }

    /// An editor that reports no changes on disk still gets to see them.
    pub fn doubt_all(&mut self) {
        self.stale.extend(self.entries.keys().cloned());
    }

    pub fn has_stale(&self) -> bool {
        !self.stale.is_empty()
    }

    /// Whether some file has never been checked, so that it is not known what it uses.
    pub fn has_unread(&self) -> bool {
        self.entries.values().any(|entry| entry.files.is_empty())
    }

    pub fn check_next(&mut self) {
        let texts = self.texts();
        let Some(entry) = self.stale.pop().and_then(|it| self.entries.get_mut(&it)) else { return };
        let (found, read) = entry.root.check(&texts);
        // A file that cannot be read to its end still has the imports that it had.
        if !found.has_errors() {
            entry.files.clear();
        }
        entry.files.extend(read.iter().map(|name| texts.path(&entry.root.folder, name)));
        entry.files.insert(entry.root.path.clone());
        entry.findings = Finding::all(&found, &entry.root, &texts);
    }

    /// The diagnostics of each file, where the editor does not have them yet.
    pub fn news(&mut self) -> Vec<PublishDiagnosticsParams> {
        let is_checked = |path: &&PathBuf| {
            self.entries
                .iter()
                .any(|(root, it)| it.files.contains(*path) && !self.stale.contains(root))
        };
        let quiet = self.documents.0.keys().filter(is_checked).chain(self.published.keys());
        let mut all: IndexMap<PathBuf, Vec<Diagnostic>> =
            quiet.map(|it| (it.clone(), Vec::new())).collect();
        for finding in self.entries.values().flat_map(|entry| &entry.findings) {
            let (diagnostic, known) = (
                finding.diagnostic(&self.documents),
                all.entry(finding.place.path.clone()).or_default(),
            );
            if !known
                .iter()
                .any(|it| (it.range, &it.message) == (diagnostic.range, &diagnostic.message))
            {
                known.push(diagnostic);
            }
        }
        let mut news = Vec::new();
        for (path, diagnostics) in all {
            let version = self.documents.0.get(&path).map(|document| document.version);
            let now = (version, diagnostics.clone());
            if self.published.insert(path.clone(), now.clone()) != Some(now) {
                news.extend(self.documents.uri(&path).map(|uri| PublishDiagnosticsParams {
                    uri,
                    diagnostics,
                    version,
                }));
            }
        }
        news
    }

    /// The root that knows most about a file: the file itself, or the smallest workflow that uses it.
    pub fn main_root(&self, path: &Path) -> Option<&Root> {
        let users = self.entries.values().filter(|entry| entry.files.contains(path));
        users.min_by_key(|entry| entry.distance(path)).map(|entry| &entry.root)
    }

    /// Has everything that depends on a file checked again.
    fn doubt(&mut self, path: &Path) {
        let users =
            self.entries.values_mut().filter(|it| it.root.path == path || it.files.contains(path));
        let mut users: Vec<&mut Entry> = users.collect();
        users.sort_by_key(|entry| entry.distance(path));
        for entry in users.into_iter().rev() {
            // Their ranges are those of the old text.
            entry.findings.retain(|finding| finding.place.path != path);
            self.stale.shift_remove(&entry.root.path);
            self.stale.insert(entry.root.path.clone());
        }
    }

    fn add(&mut self, path: &Path, kind: FileKind, folder: impl FnOnce() -> PathBuf) {
        let entry = self.entries.entry(path.to_owned()).or_insert_with(|| {
            let root = Root { folder: folder(), path: path.to_owned(), kind };
            Entry { root, files: HashSet::new(), findings: Vec::new() }
        });
        entry.root.kind = kind;
        self.stale.insert(path.to_owned());
    }

    /// Outside a repository, only the folder itself and those of a usual layout are searched.
    fn search(&mut self, folder: &Path) {
        let Ok(project) = Project::at(folder) else { return };
        if !self.searched.insert(folder.to_owned()) {
            return;
        }
        let names: Vec<String> = match project.repo() {
            Ok(repo) => {
                // Git ignores these, but they count in a run.
                let team = project.team_workflows().into_iter().map(|(_, file)| file);
                let unlisted = team.chain([project.shown(&settings::personal(&repo))]);
                discovery::all_where(&project, |_| true)
                    .unwrap_or_default()
                    .into_iter()
                    .chain(unlisted)
                    .collect()
            }
            Err(_) => [".", "..", "../workflows"]
                .iter()
                .flat_map(|near| {
                    file_names(&folder.join(near)).into_iter().map(move |it| format!("{near}/{it}"))
                })
                .collect(),
        };
        for path in names.iter().map(|name| folder.join(name)) {
            if let Some(kind) = FileKind::of_saved(&path).filter(|kind| *kind != FileKind::Part) {
                self.add(&canonical(&path), kind, || folder.to_owned());
            }
        }
    }
}

impl Entry {
    fn distance(&self, path: &Path) -> (u8, usize) {
        let rank = match (self.root.kind, self.root.path == path) {
            (FileKind::Part, _) => 2,
            (_, true) => 0,
            (FileKind::Workflow, false) => 1,
            (_, false) => 3,
        };
        (rank, self.files.len())
    }
}

fn folder_of(path: &Path) -> PathBuf {
    let folder = path.ancestors().skip(1).find(|it| it.is_dir()).unwrap_or(path);
    // The personal settings lie inside `.git`.
    let folder =
        folder.ancestors().find(|it| it.ends_with(".git")).and_then(Path::parent).unwrap_or(folder);
    Project::at(folder).map_or_else(|_| folder.to_owned(), |project| project.root())
}

/// A build may copy workflows into a folder that git ignores.
fn is_listed(folder: &Path, path: &Path) -> bool {
    let Ok(project) = Project::at(folder) else { return false };
    let found = || discovery::all_where(&project, |it| it == path).is_ok_and(|it| !it.is_empty());
    project.repo().is_err() || found()
}

/// A file that is too new or too broken to be recognised, in a place that says what it will be.
fn is_draft(path: &Path, text: &str) -> Option<FileKind> {
    let is_in = |name: &str| path.ancestors().any(|folder| folder.ends_with(name));
    let is_ours = match Language::of(&path.to_string_lossy())? {
        Language::Kdl => {
            is_in(".wf") || is_in("workflows") || text.trim_start().starts_with("workflow ")
        }
        // In the YAML of other programs, `workflow` holds a mapping.
        Language::Yaml => is_in(".wf") || text.trim_start().starts_with("workflow: "),
    };
    is_ours.then_some(FileKind::Part)
}
