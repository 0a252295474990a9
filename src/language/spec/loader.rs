//! Reads a workflow and every file that it names, each once.

use std::collections::{HashMap, HashSet};
use std::io;
use std::rc::Rc;
use std::sync::Arc;

use super::budget::{CheckBudget, Quota};
use super::files::{Files, Location};
use super::{
    Extends, PinnedSources, SourceError, Survey, Workflow, conflict, expand, grammar, imports,
    lower, overlay,
};
use crate::language::diagnostic::{Alternatives, Code, FileId, Problem, Sources, Span, Text};
use crate::language::expr::MAX_PROBLEMS;
use crate::language::syntax::{self, Language, Node};
use crate::shared::suggest::nearest;

const MIB: u64 = 1 << 20;
const MAX_CALL_DEPTH: usize = 16;

/// What loading found. A workflow that comes with errors has gaps, and is good only for finding more.
pub(crate) struct Loaded {
    pub workflow: Option<Arc<Workflow>>,
    /// The file that it extends, which is known even if that cannot be loaded.
    pub base: Option<String>,
    pub problems: Vec<Problem>,
    /// The mistakes that count only along with those that the proofs find.
    pub deferred: Vec<Problem>,
    pub sources: Sources,
}

pub(crate) fn load(name: &str, files: Files<'_>) -> Loaded {
    load_with(name, files, None).0
}

/// Loads as much as it can, though mistakes may then bring false ones after them.
pub(crate) fn survey(name: &str, files: Files<'_>) -> (Loaded, Survey) {
    let (loaded, survey) = load_with(name, files, Some(Survey::default()));
    (loaded, survey.unwrap_or_default())
}

fn load_with(name: &str, files: Files<'_>, survey: Option<Survey>) -> (Loaded, Option<Survey>) {
    if let Files::Disk(folder) = files {
        return load_with(name, Files::WithSources(folder, &PinnedSources::of(folder)), survey);
    }
    let mut loader = Loader {
        files,
        survey,
        first_base: None,
        problems: Vec::new(),
        deferred: Vec::new(),
        sources: Sources::default(),
        locations: Vec::new(),
        file_ids: HashMap::new(),
        workflows: HashMap::new(),
        check_budget: Rc::default(),
        json_documents: HashMap::new(),
        call_stack: Vec::new(),
        file_count: Quota::new(1000, "this workflow names more than 1000 files in all"),
        spec_bytes: Quota::new(
            2 << 20,
            "the workflow, callee and schema files take more than 2 MiB in all",
        ),
        copied_bytes: Quota::new(
            2 << 20,
            "the copies of roles, patterns, commands and groups take more than 2 MiB in all",
        ),
        prompt_bytes: Quota::new(64 << 20, "the prompts take more than 64 MiB, counting each use"),
        tag_bytes: Quota::new(
            256 << 10,
            "the tags of all templates take more than 256 KiB, counting each use",
        ),
        schema_bytes: Quota::new(
            1 << 20,
            "the types take more than 1 MiB of schemas, counting each use",
        ),
    };
    let mut workflow = loader.workflow_at(Location::new(name), None);
    if let Some(span) = loader.problems.get(MAX_PROBLEMS).map(|problem| problem.span) {
        let message = format!("there are more than {MAX_PROBLEMS} mistakes, so checking stopped");
        loader.problems.truncate(MAX_PROBLEMS);
        loader.problems.push(Problem::new(Code::Limit, span, message).help("mend these first"));
        workflow = None;
    }
    if let Some(problem) = loader.check_budget.problem() {
        loader.problems.push(problem);
        workflow = None;
    }
    let Loader { first_base: base, problems, deferred, sources, survey, .. } = loader;
    (Loaded { workflow, base, problems, deferred, sources }, survey)
}

pub(super) struct Loader<'a> {
    files: Files<'a>,
    pub survey: Option<Survey>,
    first_base: Option<String>,
    pub problems: Vec<Problem>,
    deferred: Vec<Problem>,
    pub sources: Sources,
    /// By [`FileId`].
    locations: Vec<Location>,
    file_ids: HashMap<String, FileId>,
    workflows: HashMap<String, Option<Arc<Workflow>>>,
    json_documents: HashMap<FileId, Option<Arc<serde_json::Value>>>,
    call_stack: Vec<String>,
    file_count: Quota,
    spec_bytes: Quota,
    prompt_bytes: Quota,
    pub copied_bytes: Quota,
    pub tag_bytes: Quota,
    pub schema_bytes: Quota,
    pub check_budget: Rc<CheckBudget>,
}

impl Loader<'_> {
    /// Whether there are so many mistakes, or so much work, that no more are looked for.
    pub fn has_given_up(&self) -> bool {
        self.problems.len() > MAX_PROBLEMS
            || self.check_budget.is_spent()
            || self.copied_bytes.is_spent()
    }

    /// Whether to go on, given the mistakes since there were `count`. A survey always does.
    pub fn may_go_on(&self, count: usize) -> bool {
        self.survey.is_some() || !self.problems[count..].iter().any(Problem::is_error)
    }

    /// Says whether there is room for one more copy of `node`.
    pub fn may_copy(&mut self, node: &Node, at: Span) -> bool {
        !self.copied_bytes.is_spent()
            && self.copied_bytes.spend(node.size(), at, &mut self.problems).is_some()
    }

    /// The workflow in the file that `name` names.
    pub fn workflow(&mut self, name: &Text) -> Option<Arc<Workflow>> {
        self.load_nested(name, "calls cannot recurse", "calls")
    }

    /// The workflow that a fork extends.
    pub fn base(&mut self, name: &Text) -> Option<Arc<Workflow>> {
        self.load_nested(name, "a workflow cannot extend itself", "forks and calls")
    }

    fn load_nested(&mut self, name: &Text, on_cycle: &str, what: &str) -> Option<Arc<Workflow>> {
        let location = self.locate_nested(name, on_cycle, what)?;
        self.workflow_at(location, Some(name.span))
    }

    /// Hands the file that an `import` names to `take_in`, unless it is among `seen`.
    pub fn import<T>(
        &mut self,
        name: &Text,
        seen: &mut HashSet<FileId>,
        take_in: impl FnOnce(&mut Self, Node, &mut HashSet<FileId>) -> Option<Vec<T>>,
    ) -> Option<Vec<T>> {
        let location = self.locate_nested(name, "a file cannot import itself", "imports")?;
        let file = self.open(location, Some(name.span), MIB)?;
        if !seen.insert(file) {
            return Some(Vec::new());
        }
        self.with_document(file, name.span, |loader, document| take_in(loader, document, seen))
    }

    fn locate_nested(&mut self, name: &Text, on_cycle: &str, what: &str) -> Option<Location> {
        let location = self.locate(name.as_str(), name.span)?;
        if self.call_stack.contains(&location.name) {
            let chain = format!("{} → {}", self.call_stack.join(" → "), location.name);
            self.problems.push(Problem::new(Code::Recursion, name.span, on_cycle).help(chain));
            return None;
        }
        if self.call_stack.len() == MAX_CALL_DEPTH {
            let message = format!("{what} are nested more than {MAX_CALL_DEPTH} deep");
            self.problems.push(Problem::new(Code::Limit, name.span, message));
            return None;
        }
        Some(location)
    }

    /// The text of a prompt or template.
    pub fn text(&mut self, name: &str, span: Span) -> Option<Text> {
        self.prompt_bytes.spend(0, span, &mut self.problems)?;
        let location = self.locate(name, span)?;
        let file = self.open(location, Some(span), 16 * MIB)?;
        self.prompt_bytes.spend(self.sources.get(file).text.len(), span, &mut self.problems)?;
        Some(Text::whole(file, &*self.sources.get(file).text))
    }

    pub fn json(&mut self, name: &str, span: Span) -> Option<Arc<serde_json::Value>> {
        let location = self.locate(name, span)?;
        let file = self.open(location, Some(span), MIB)?;
        if let Some(document) = self.json_documents.get(&file) {
            return document.clone();
        }
        let text = &self.sources.get(file).text;
        self.spec_bytes.spend(text.len(), span, &mut self.problems)?;
        let document = serde_json::from_str(text).map(Arc::new).map_err(|error| {
            let lines_before: usize =
                text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let at = lines_before + error.column().saturating_sub(1);
            let message = format!("not valid JSON: {error}");
            self.problems.push(Problem::new(Code::Syntax, Span::new(file, at..at), message));
        });
        self.json_documents.entry(file).or_insert(document.ok()).clone()
    }

    fn locate(&mut self, name: &str, span: Span) -> Option<Location> {
        let report = |SourceError { message, help }| {
            self.problems.push(Problem::new(Code::InvalidValue, span, message).help(help));
        };
        self.locations[span.file.0].resolve(name).map_err(report).ok()
    }

    fn workflow_at(&mut self, location: Location, named_at: Option<Span>) -> Option<Arc<Workflow>> {
        let name = location.name.clone();
        let file = self.open(location, named_at, MIB)?;
        if let Some(loaded) = self.workflows.get(&name) {
            return loaded.clone();
        }
        let span = named_at.unwrap_or(Span::new(file, 0..0));
        self.survey.iter_mut().for_each(|survey| survey.open.push(file));
        let workflow = self.with_document(file, span, Self::lower).map(Arc::new);
        if let Some(survey) = &mut self.survey {
            survey.current().workflow.clone_from(&workflow);
            survey.open.pop();
        }
        self.workflows.insert(name, workflow.clone());
        workflow
    }

    /// While `work` runs, naming this file again is recursion.
    fn with_document<T>(
        &mut self,
        file: FileId,
        named_at: Span,
        work: impl FnOnce(&mut Self, Node) -> Option<T>,
    ) -> Option<T> {
        let source = self.sources.get(file);
        let (name, text) = (source.name.clone(), source.text.clone());
        let Some(language) = Language::of(&name) else {
            let problem = Problem::new(Code::Syntax, named_at, format!("`{name}` is no workflow"));
            let help = "a workflow's file name ends in `.kdl`, `.yaml` or `.yml`";
            self.problems.push(problem.help(help));
            return None;
        };
        self.spec_bytes.spend(text.len(), named_at, &mut self.problems)?;
        tracing::trace!(file = name, "parsing");
        let mut document =
            syntax::parse(language, file, &text, &grammar::FILE, &mut self.problems)?;
        self.defer();
        self.survey.iter_mut().for_each(|it| it.current().documents.push(document.clone()));
        expand::normalize(&mut document, language, &mut self.problems);
        self.call_stack.push(name);
        let result = work(self, document);
        self.call_stack.pop();
        result
    }

    fn lower(&mut self, document: Node) -> Option<Workflow> {
        let header = document.children_named("workflow").next();
        let Some(base_name) = header.and_then(|header| header.prop("extends")).cloned() else {
            let mut document = imports::resolve(self, document, None)?;
            overlay::refuse_fork_syntax(&document, &mut self.problems);
            expand::copy_roles(self, &mut document);
            return lower::workflow(self, document);
        };
        if self.call_stack.len() == 1 {
            self.first_base = Some(self.locate(base_name.as_str(), base_name.span)?.name);
        }
        // A broken base or a failed edit would only bring false mistakes after it.
        let earlier_count = self.problems.len();
        let base = self.base(&base_name).filter(|_| self.may_go_on(earlier_count))?;
        let extends =
            Extends { span: base_name.span, first_own_file: FileId(self.locations.len()) };
        let document = imports::resolve(self, document, Some(&base))?;
        let (tree, waivers) = overlay::merge(self, &base, &document);
        self.defer();
        if !self.may_go_on(earlier_count) {
            return None;
        }
        let merged = self.problems.len();
        let workflow = lower::workflow(self, tree);
        self.problems[merged..].iter_mut().for_each(|problem| extends.blame(problem));
        Some(Workflow { parent: Some(base), waivers, extends: Some(extends), ..workflow? })
    }

    fn defer(&mut self) {
        self.deferred.extend(self.problems.extract_if(.., |problem| problem.is_deferred));
        self.deferred.truncate(MAX_PROBLEMS);
    }

    fn open(&mut self, location: Location, named_at: Option<Span>, limit: u64) -> Option<FileId> {
        let file = self.read(location, named_at, limit)?;
        self.survey.iter_mut().for_each(|it| it.links.extend(named_at.map(|span| (span, file))));
        Some(file)
    }

    fn read(&mut self, location: Location, named_at: Option<Span>, limit: u64) -> Option<FileId> {
        if let Some(file) = self.file_ids.get(&location.name) {
            return Some(*file);
        }
        if self.has_given_up() || self.spec_bytes.is_spent() {
            return None;
        }
        self.file_count.spend(1, named_at.unwrap_or_default(), &mut self.problems)?;
        match self.files.read(&location, limit) {
            Ok(text) => {
                let name = location.name.clone();
                let file = self.add(location, &text);
                self.file_ids.insert(name, file);
                self.problems.extend(conflict::first_mark(file, &text));
                Some(file)
            }
            Err(error) => {
                let span =
                    named_at.unwrap_or_else(|| Span::new(self.add(location.clone(), ""), 0..0));
                self.sources.unread.push(location.name.clone());
                self.problems.push(self.unreadable(&location, span, &error, limit));
                None
            }
        }
    }

    fn add(&mut self, location: Location, text: &str) -> FileId {
        let file = self.sources.add(&location.name, text);
        self.locations.push(location);
        file
    }

    fn unreadable(&self, file: &Location, span: Span, error: &io::Error, limit: u64) -> Problem {
        let name = &file.name;
        let problem = |code, message: String| Problem::new(code, span, message);
        if let Some(SourceError { message, help }) =
            error.get_ref().and_then(|it| it.downcast_ref())
        {
            return problem(Code::MissingFile, message.clone()).help(help);
        }
        match error.kind() {
            io::ErrorKind::NotFound => {
                let file_name = name.rsplit('/').next().unwrap_or(name);
                let known = Alternatives::new("file", file_name, self.files.siblings(file));
                let help = match nearest(file_name, &known.names) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => "a file is looked for relative to the file that names it".to_owned(),
                };
                problem(Code::MissingFile, format!("there is no file `{name}`"))
                    .help(help)
                    .offer(known)
            }
            io::ErrorKind::FileTooLarge => {
                problem(Code::Limit, format!("`{name}` is larger than {} MiB", limit / MIB))
            }
            _ => Problem::unreadable(name, span, error),
        }
    }
}
