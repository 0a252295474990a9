//! Every name of a workflow, of its bases and of its callees, with the places where it stands.

mod companions;
mod parameters;
mod symbol;
mod texts;
mod walk;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use lsp_types::Position;

use self::parameters::Parameters;
pub(super) use self::symbol::{Namespace, Symbol, Use};
use self::walk::Context;
use super::position::{Place, offset, range};
use super::texts::Texts;
use crate::language::diagnostic::{FileId, Source, Sources, Span, Spanned, Text};
use crate::language::expr::{NameKind, Type};
use crate::language::spec::{Mentions, Survey, Unit, Workflow, grammar};

/// The workflow that was surveyed is the first file that was read.
const MAIN: FileId = FileId(0);

pub(super) struct Index {
    sources: Sources,
    /// By [`FileId`].
    paths: Vec<PathBuf>,
    /// By the workflow's own file.
    workflows: HashMap<FileId, Arc<Workflow>>,
    symbols: IndexMap<SymbolKey, Symbol>,
    links: Vec<(Span, FileId)>,
    parameters: Parameters,
    /// The names in expressions and templates, each with its type there.
    pub types: Vec<(Spanned<String>, Type)>,
    /// The words of the language, each with its form and its description.
    pub words: Vec<(Span, String, &'static str)>,
}

/// The workflow, the namespace, the state or pattern that the name belongs to if any, and the name.
type SymbolKey = (FileId, Namespace, String, String);

/// The cursor is on a word also when it is just after it.
pub(super) fn covers(span: Span, at: Span) -> bool {
    span.file == at.file && span.start <= at.start && at.end <= span.end
}

impl Index {
    pub fn new(
        sources: Sources,
        Survey { units, links, .. }: Survey,
        locate: impl Fn(&str) -> PathBuf,
    ) -> Self {
        let paths = sources.iter().map(|source| locate(&source.name)).collect();
        let workflows =
            units.iter().filter_map(|(id, it)| Some((*id, it.workflow.clone()?))).collect();
        let (symbols, parameters, types, words) = Default::default();
        let mut index =
            Self { sources, paths, workflows, symbols, links, parameters, types, words };
        // Callees come after their callers, which name their inputs and roles.
        for (id, unit) in units.iter().rev() {
            let base =
                |it: &&Unit| units.get(&it.workflow.as_ref()?.parent.as_ref()?.name.span.file);
            let family: Vec<&Unit> =
                std::iter::successors(Some(unit), base).take(units.len()).collect();
            unit.documents.iter().for_each(|document| index.explain(document, &grammar::FILE));
            for document in family.iter().rev().flat_map(|it| it.documents.iter().rev()) {
                index.walk(document, &grammar::FILE, Context::written(*id));
            }
            if let Some(workflow) = &unit.workflow {
                index.walk(&workflow.tree, &grammar::FILE, Context::expanded(*id));
            }
            index.add_mentions(*id, &unit.mentions);
        }
        index.labels_in_prompts();
        index
    }

    pub fn symbols(&self) -> impl DoubleEndedIterator<Item = &Symbol> {
        self.symbols.values()
    }

    /// Those of the outermost workflow come first.
    pub fn symbols_at(&self, at: Span) -> impl Iterator<Item = &Symbol> {
        self.symbols().rev().filter(move |symbol| symbol.uses.keys().any(|span| covers(*span, at)))
    }

    pub fn find(&self, namespace: Namespace, name: &str) -> Option<&Symbol> {
        let is_it = |it: &&Symbol| (it.namespace, it.name.as_str()) == (namespace, name);
        self.symbols().rev().filter(is_it).find(|symbol| !symbol.declarations().is_empty())
    }

    /// Whether `name` means something already wherever `symbol` does.
    pub fn is_taken(&self, symbol: &Symbol, name: &str) -> bool {
        let hides =
            |it: &Symbol| (symbol.namespace, it.namespace) == (Namespace::Value, Namespace::Local);
        let is_rival = |it: &Symbol| it.namespace == symbol.namespace || hides(it);
        self.symbols().any(|it| it.unit == symbol.unit && it.name == name && is_rival(it))
    }

    /// The start of the file that is named here.
    pub fn file_named_at(&self, at: Span) -> Option<Span> {
        self.links
            .iter()
            .find(|(span, _)| covers(*span, at))
            .map(|(_, file)| Span::new(*file, 0..0))
    }

    pub fn workflow(&self, symbol: &Symbol) -> Option<&Workflow> {
        self.workflows.get(&symbol.unit).map(Arc::as_ref)
    }

    pub fn path(&self, file: FileId) -> &Path {
        &self.paths[file.0]
    }

    pub fn source(&self, file: FileId) -> &Source {
        self.sources.get(file)
    }

    pub fn span_at(&self, path: &Path, cursor: Position) -> Option<Span> {
        let file = FileId(self.paths.iter().position(|it| it == path)?);
        let at = offset(self.source(file), cursor);
        Some(Span::new(file, at..at))
    }

    pub fn place(&self, span: Span) -> Place {
        Place { path: self.path(span.file).to_owned(), range: range(self.source(span.file), span) }
    }

    /// The same, once its file is there for an editor to open, with the files that this one names.
    pub fn reveal(&self, span: Span, texts: &Texts) -> Place {
        if texts.is_copy(self.path(span.file)) && !self.path(span.file).exists() {
            // The editor says so if a copy is missing.
            self.paths
                .iter()
                .zip(self.sources.iter())
                .for_each(|(path, it)| _ = texts.save_copy(path, it));
        }
        self.place(span)
    }

    fn add_mentions(&mut self, unit: FileId, mentions: &Mentions) {
        for (kind, name, ty) in mentions.0.take() {
            let namespace = match kind {
                NameKind::Value => Some(Namespace::Value),
                NameKind::Local => Some(Namespace::Local),
                NameKind::Table => Some(Namespace::Table),
                NameKind::Type => Some(Namespace::Type),
                NameKind::Field => None,
            };
            let text = Text::implied(&name.value, name.span);
            namespace
                .map(|namespace| self.add((unit, namespace, ""), &text, &text.value, Use::Reads));
            if ty != Type::Unknown && self.sources.text(name.span) == name.value {
                self.types.push((name, ty));
            }
        }
    }

    /// `name` is a slice of `text`. One that no file spells out, such as `$next`, is left out.
    fn add(
        &mut self,
        (unit, namespace, scope): (FileId, Namespace, &str),
        text: &Text,
        name: &str,
        how: Use,
    ) -> Option<&mut Symbol> {
        let start = name.as_ptr().addr().checked_sub(text.value.as_ptr().addr())?;
        let mut span = text.span_of(start..start + name.len());
        if self.sources.text(span) != name {
            let written = self.sources.text(text.span);
            let quotes = written.len() - written.trim_start_matches(['"', '\'']).len();
            (written.trim_matches(['"', '\'']) == name).then_some(())?;
            span = Span::new(
                span.file,
                text.span.start + quotes..text.span.start + quotes + name.len(),
            );
        }
        if name.is_empty() || name.contains('$') {
            self.parameters.as_names.insert(span);
            return None;
        }
        let key = (unit, namespace, scope.to_owned(), name.to_owned());
        let symbol = self.symbols.entry(key).or_insert_with(|| Symbol::new(unit, namespace, name));
        let known = symbol.uses.entry(span).or_insert(how);
        *known = how.max(*known);
        Some(symbol)
    }

    /// Adds a use to the first workflow that declares the name: this one, or one that it calls.
    fn add_wherever(&mut self, unit: FileId, namespace: Namespace, text: &Text, name: &str) {
        let callees = self.workflows.get(&unit).map(|it| it.with_callees()).unwrap_or_default();
        let declares = |unit: &FileId| {
            let symbol = self.symbols.get(&(*unit, namespace, String::new(), name.to_owned()));
            symbol.is_some_and(|symbol| !symbol.declarations().is_empty())
        };
        let owner = callees.iter().map(|it| it.name.span.file).find(declares).unwrap_or(unit);
        self.add((owner, namespace, ""), text, name, Use::Reads);
    }
}
