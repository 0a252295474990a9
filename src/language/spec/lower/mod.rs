//! From a tree of nodes to the typed model. It goes on after a mistake, with an unknown type in the
//! mistake's place, so that one pass finds them all.

mod builtins;
mod calls;
mod groups;
mod lets;
mod names;
mod programs;
mod queues;
mod requirements;
mod results;
mod roles;
mod states;
mod steps;
mod tables;
mod types;
mod values;
mod variables;

use indexmap::IndexMap;

use self::names::Names;
use super::expand::Expander;
use super::loader::Loader;
use super::{Count, StepKind, Workflow};
use crate::language::diagnostic::{Code, Problem, Span, Spanned, Text};
use crate::language::expr::Type;
use crate::language::syntax::Node;

const FORMAT: &str = "1";
/// How many declarations may share a namespace.
const MAX_NAMES: usize = 2000;

struct Lower<'a, 'f> {
    loader: &'a mut Loader<'f>,
    names: Names,
}

pub(super) fn workflow(loader: &mut Loader<'_>, written: Node) -> Option<Workflow> {
    let (expander, known) = (Expander::new(&written), loader.problems.len());
    let tree = expander.document(loader, &written);
    // A state that lacks its pattern would only bring false mistakes after it.
    if !loader.may_go_on(known) {
        return None;
    }
    let document = &tree;
    let mentions = loader.survey.is_some().then(Default::default);
    let names = Names { check_budget: loader.check_budget.clone(), mentions, ..Names::default() };
    let mut lower = Lower { loader, names };
    let header = lower.header(document)?;
    let values = lower.declarations(document, &["input", "var", "let"]);
    let types = lower.declarations(document, &["enum", "type"]);
    let tables = lower.declarations(document, &["table"]);
    let roles = lower.declarations(document, &["role"]);
    let requirements = lower.declarations(document, &["require"]);
    let states = lower.declarations(document, &["state"]);
    let shared = ["pattern", "command", "group"].map(|kind| lower.declarations(&written, &[kind]));
    for names in
        [&values, &types, &tables, &roles, &requirements, &states].into_iter().chain(&shared)
    {
        if let Some((_, extra)) = names.get_index(MAX_NAMES) {
            let message = format!("there are more than {MAX_NAMES} declarations like this one");
            let help = "move a part into a workflow of its own, and `call` it";
            lower.report(Problem::new(Code::Limit, extra.span(), message).help(help));
            return None;
        }
    }
    lower.names.role_names = roles.keys().cloned().collect();
    lower.names.state_names = states.keys().cloned().collect();

    // Each of these may use what those before it declare.
    lower.types(&types);
    lower.tables(&tables);
    lower.variables(&values);
    lower.step_variables(&states);
    lower.lets(&values);

    let start = match header.prop("start") {
        Some(name) => lower.state_name(name),
        None => Spanned::new(String::new(), header.span()),
    };
    let goal = lower.expr_at(header, "goal", Some(&Type::String));
    let base = lower.expr_at(header, "base", Some(&Type::String));
    let mirror = lower.expr_at(header, "mirror", Some(&Type::list(Type::String)));
    if let Some(name) = header.prop("phase").map(spanned) {
        lower.variable_type(&name);
        lower.names.phase = Some(name.value);
    }
    let roles = roles.iter().map(|(name, node)| (name.clone(), lower.role(node))).collect();
    let states = lower.states(&states, &written, &expander.groups);
    let requirements = requirements.values().map(|node| lower.requirement(node)).collect();
    let declared = std::mem::take(&mut lower.names.workflow);
    let (name, doc) = (name_of(header), header.doc());
    let mut workflow =
        Workflow { name, doc, start, goal, base, mirror, roles, requirements, states, ..declared };
    (workflow.tree, workflow.written) = (tree.into(), written.into());
    workflow.mentioned = lower.names.looked_up.take();
    workflow.returns = lower.return_type(&workflow);
    lower.check_places(&workflow);
    lower.check_parallel_steps(&workflow);
    lower.check_queues(&workflow);
    if let (Some(survey), Some(mentions)) = (&mut lower.loader.survey, lower.names.mentions) {
        survey.current().mentions = mentions;
    }
    Some(workflow)
}

fn name_of(node: &Node) -> Spanned<String> {
    node.arg().map_or_else(|| Spanned::new(String::new(), node.span()), spanned)
}

fn spanned(text: &Text) -> Spanned<String> {
    Spanned::new(text.value.clone(), text.span)
}

fn declared_twice(name: &Spanned<String>, first: Span) -> Problem {
    Problem::new(Code::Duplicate, name.span, format!("`{}` is declared twice", name.value))
        .label("again here")
        .related(first, "first here")
        .help("rename or remove one of them")
}

fn invalid_name(name: &Spanned<String>, what: &str) -> Problem {
    Problem::new(Code::InvalidValue, name.span, format!("`{}` cannot name a {what}", name.value))
}

fn type_mismatch(span: Span, expected: &str, found: &Type) -> Problem {
    Problem::new(Code::TypeMismatch, span, format!("expected {expected}, found `{found}`"))
}

impl Lower<'_, '_> {
    fn report(&mut self, problem: Problem) {
        self.loader.problems.push(problem);
    }

    fn report_missing(&mut self, node: &Node, message: impl Into<String>) {
        self.report(Problem::new(Code::MissingKey, node.span(), message));
    }

    fn header<'n>(&mut self, document: &'n Node) -> Option<&'n Node> {
        let mut headers = document.children_named("workflow");
        let Some(header) = headers.next() else {
            let message = "this file has no `workflow` header";
            let help = "a workflow starts with its name, `format` 1 and its `start` state";
            self.report(Problem::new(Code::MissingKey, document.span(), message).help(help));
            return None;
        };
        for extra in headers {
            self.report(declared_twice(&extra.name, header.name.span));
        }
        if let Some(format) = header.prop("format").filter(|format| format.as_str() != FORMAT) {
            let message = format!("this `wf` reads format {FORMAT}");
            let help = "if the file was written for a later `wf`, upgrade `wf`";
            self.report(Problem::new(Code::InvalidValue, format.span, message).help(help));
        }
        if !header.has("start") {
            let problem = Problem::new(Code::MissingKey, header.span(), "`workflow` needs `start`");
            self.report(problem.help("`start`: The first state."));
        }
        Some(header)
    }

    /// The children of these kinds, which share a namespace, by name.
    fn declarations<'n>(&mut self, parent: &'n Node, kinds: &[&str]) -> IndexMap<String, &'n Node> {
        let mut found: IndexMap<String, &Node> = IndexMap::new();
        let is_declaration = |node: &&Node| kinds.contains(&node.kind()) && node.arg().is_some();
        for node in parent.children.iter().filter(is_declaration) {
            let name = name_of(node);
            if name.value.trim().is_empty() || name.value.contains(char::is_control) {
                let message = "a name is one line of text, and not empty";
                self.report(Problem::new(Code::InvalidValue, name.span, message));
            }
            match found.get(&name.value) {
                Some(first) => self.report(declared_twice(&name, name_of(first).span)),
                None => drop(found.insert(name.value, node)),
            }
        }
        found
    }

    /// States and roles are named in places and in `--role`, where these characters have a meaning.
    fn check_plain_name(&mut self, name: &Spanned<String>) {
        if name.value.contains(['|', '/', ':', '=', '*']) {
            let message = format!("`{}` cannot hold `|`, `/`, `:`, `=` or `*`", name.value);
            self.report(Problem::new(Code::InvalidValue, name.span, message));
        }
    }

    fn check_parallel_steps(&mut self, workflow: &Workflow) {
        for step in workflow.steps() {
            let StepKind::Each(each) = &step.kind else { continue };
            if each.parallel == Count::Fixed(1) {
                continue;
            }
            for inner in step.with_inner().iter().filter(|inner| inner.changes_tree(workflow)) {
                let message = "steps that run in parallel must be read-only";
                let problem = Problem::new(Code::Misplaced, inner.span, message)
                    .label("this may change the work tree")
                    .related(step.span, "its items share one work tree");
                self.report(
                    problem.help("drop `parallel`, or use a `queue`, whose items have their own"),
                );
            }
        }
    }
}
