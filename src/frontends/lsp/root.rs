//! A file that is checked by itself, along with all that it names.

use std::path::PathBuf;

use super::index::Index;
use super::texts::Texts;
use crate::authoring::scenario;
use crate::frontends::discovery::{FileKind, RunnableWorkflows};
use crate::language::check;
use crate::language::diagnostic::{Diagnostics, Sources};
use crate::language::spec::{self, Files, Loaded, Survey};
use crate::language::syntax::{self, Language};
use crate::runtime::Project;
use crate::runtime::settings::Config;

const MAX_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone)]
pub(super) struct Root {
    /// The root of its repository, or else its own folder.
    pub folder: PathBuf,
    pub path: PathBuf,
    pub kind: FileKind,
}

impl Root {
    /// What `wf validate` or `wf test` would report, and the names of the files that this depends on.
    pub fn check(&self, texts: &Texts) -> (Diagnostics, Vec<String>) {
        let (name, mut read) = (self.name(), Vec::new());
        let found = texts.with_files(&self.folder, |files| match self.kind {
            FileKind::Workflow => check::check(&name, files).1,
            FileKind::Part => {
                let (mut sources, mut problems, text) =
                    (Sources::default(), Vec::new(), self.text(files));
                let (file, language) = (sources.add(&name, &text), self.language());
                syntax::parse(language, file, &text, self.kind.grammar(), &mut problems);
                Diagnostics::new(problems, sources)
            }
            FileKind::Scenario => {
                let [workflow, own] = scenario::check_file(&name, &self.folder, files);
                read.extend(workflow.files().map(str::to_owned));
                own
            }
            FileKind::Settings => {
                match (Config::parse(&name, self.text(files)), self.runnable(files)) {
                    (Ok(config), Some(runnable)) => {
                        read.extend(runnable.files().map(|(_, file)| file.to_owned()));
                        config.check(&runnable, &self.folder)
                    }
                    (config, _) => config.err().unwrap_or_default(),
                }
            }
        });
        read.extend(found.files().map(str::to_owned));
        (found, read)
    }

    /// As many mistakes as can be found, and for a workflow also its names.
    pub fn survey(&self, texts: &Texts) -> (Diagnostics, Option<Index>) {
        if self.kind != FileKind::Workflow {
            return (self.check(texts).0, None);
        }
        let (loaded, survey) =
            texts.with_files(&self.folder, |files| spec::survey(&self.name(), files));
        let found = Diagnostics::new(loaded.problems, loaded.sources.clone());
        (found, Some(Index::new(loaded.sources, survey, |name| texts.path(&self.folder, name))))
    }

    /// The names of each workflow that this file is about.
    pub fn indexes(&self, texts: &Texts) -> Vec<Index> {
        let (name, locate) = (self.name(), |name: &str| texts.path(&self.folder, name));
        texts.with_files(&self.folder, |files| {
            let of = |workflow: &str| {
                let (Loaded { sources, .. }, survey) = spec::survey(workflow, files);
                Index::new(sources, survey, locate)
            };
            let alone = || Index::new(Sources::default(), Survey::default(), locate);
            let text = self.text(files);
            match self.kind {
                FileKind::Workflow => vec![of(&name)],
                FileKind::Part => vec![alone().with_part(self, &text)],
                FileKind::Scenario => {
                    let subject = scenario::subject(&name, &self.folder, files);
                    vec![subject.map_or_else(alone, |it| of(&it)).with_scenarios(self, &text)]
                }
                FileKind::Settings => {
                    let runnable = self.runnable(files);
                    let all = runnable.iter().flat_map(RunnableWorkflows::files);
                    all.map(|(name, file)| of(file).with_settings(self, &text, name)).collect()
                }
            }
        })
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        self.path.strip_prefix(&self.folder).unwrap_or(&self.path).to_string_lossy().into_owned()
    }

    pub fn language(&self) -> Language {
        Language::of(&self.path.to_string_lossy()).unwrap_or(Language::Kdl)
    }

    fn text(&self, files: Files<'_>) -> String {
        files.text(&self.name(), MAX_BYTES).unwrap_or_default()
    }

    fn runnable<'a>(&self, files: Files<'a>) -> Option<RunnableWorkflows<'a>> {
        RunnableWorkflows::find(&Project::at(&self.folder).ok()?, files).ok()
    }
}
