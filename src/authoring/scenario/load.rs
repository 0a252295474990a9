//! From a tree of nodes to scenarios, with fragments put in and every name checked.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use indexmap::IndexMap;

use super::assertion::Assertion;
use super::catalog::Catalog;
use super::data;
use super::matcher::Matcher;
use super::script::{Rule, Source};
use crate::language::diagnostic::{Code, Problem, Span, Text};
use crate::language::expr::{Expr, Value};
use crate::language::syntax::Node;

/// With its fragments put in. Fragments that use each other could otherwise double at each level.
const MAX_LINES: usize = 2000;

#[derive(Clone, Default)]
pub(super) struct Scenario<'n> {
    pub name: &'n str,
    pub span: Span,
    pub inputs: BTreeMap<String, Value>,
    pub rules: Vec<Rule<'n>>,
    pub assertions: Vec<Assertion<'n>>,
    /// Why a scenario of a base does not fit the fork.
    pub mismatches: Vec<Problem>,
}

impl Scenario<'_> {
    /// Takes from `other` the inputs that it does not give itself.
    fn default_inputs(&mut self, other: &Self) {
        for (name, value) in &other.inputs {
            self.inputs.entry(name.clone()).or_insert_with(|| value.clone());
        }
    }
}

struct Loader<'a, 'n> {
    catalog: &'a Catalog<'a>,
    fragments: IndexMap<&'n str, Scenario<'n>>,
    used: HashSet<&'n str>,
    problems: &'a mut Vec<Problem>,
}

/// The scenarios of a workflow's `bases`, and those of its `own` file. Each file has the fragments
/// of those before it, and all have the defaults of all, the nearest first.
pub(super) fn scenarios<'n>(
    bases: &'n [Node],
    own: Option<&'n Node>,
    catalog: &Catalog<'_>,
    problems: &mut Vec<Problem>,
) -> (Vec<Scenario<'n>>, Vec<Scenario<'n>>) {
    let mut loader = Loader { catalog, fragments: IndexMap::new(), used: HashSet::new(), problems };
    let defaults = loader.defaults(bases, own);
    let mut inherited = Vec::new();
    for base in bases {
        for node in base.children_named("fragment") {
            let fragment = loader.inherit(|loader| loader.body(node, Source::Fragment));
            loader.used.insert(fragment.name);
            loader.fragments.insert(fragment.name, fragment);
        }
        for node in base.children_named("scenario") {
            inherited.push(loader.inherit(|loader| loader.scenario(node, &defaults)));
        }
    }
    (inherited, own.map_or_else(Vec::new, |own| loader.scenarios(own, &defaults)))
}

/// The whole number under `key`, if there is one and it is at least `least`.
pub(super) fn number(
    node: &Node,
    key: &str,
    least: usize,
    problems: &mut Vec<Problem>,
) -> Option<usize> {
    let text = node.prop(key)?;
    let number = text.as_str().parse::<u32>().ok().map(|it| it as usize).filter(|it| *it >= least);
    if number.is_none() {
        let message = format!("`{key}` must be a whole number, {least} or more");
        problems.push(Problem::new(Code::InvalidValue, text.span, message));
    }
    number
}

impl<'n> Loader<'_, 'n> {
    fn report(&mut self, code: Code, span: Span, message: String) {
        self.problems.push(Problem::new(code, span, message));
    }

    fn scenarios(&mut self, document: &'n Node, defaults: &Scenario<'n>) -> Vec<Scenario<'n>> {
        let mut names = HashSet::new();
        for node in &document.children {
            let name = node.arg().filter(|_| node.kind() != "subject").map(|name| name.as_str());
            if !names.insert((node.kind(), name)) {
                let message = format!("this `{}` is declared twice", node.kind());
                self.report(Code::Duplicate, node.span(), message);
            }
        }
        for node in document.children_named("fragment") {
            let fragment = self.body(node, Source::Fragment);
            self.fragments.insert(fragment.name, fragment);
        }
        let scenarios: Vec<_> =
            document.children_named("scenario").map(|node| self.scenario(node, defaults)).collect();
        if scenarios.is_empty() && self.catalog.workflow.parent.is_none() {
            self.report(Code::MissingKey, document.span(), "this file has no `scenario`".into());
        }
        let unused = self.fragments.values().filter(|it| !self.used.contains(it.name));
        for Scenario { name, span, .. } in unused {
            self.problems.push(Problem::new(Code::Unused, *span, format!("nothing uses `{name}`")));
        }
        scenarios
    }

    /// Keeps the mistakes with what a base's file holds: they show what the fork has changed.
    fn inherit(&mut self, load: impl FnOnce(&mut Self) -> Scenario<'n>) -> Scenario<'n> {
        let known = self.problems.len();
        let mut loaded = load(self);
        loaded.mismatches.extend(self.problems.drain(known..).filter(Problem::is_error));
        loaded
    }

    /// A base's default for something that the fork has dropped is left out.
    fn defaults(&mut self, bases: &'n [Node], own: Option<&'n Node>) -> Scenario<'n> {
        let of = |file: &'n Node| file.children_named("defaults").next();
        let own = own.and_then(of).map(|node| self.body(node, Source::Defaults));
        let mut all = own.unwrap_or_default();
        for node in bases.iter().rev().filter_map(of) {
            let mut base = self.inherit(|loader| loader.body(node, Source::Defaults));
            let fits = |line: &Node| {
                let texts = line.args.iter().chain(line.props.iter().map(|prop| &prop.value));
                let mut spans = texts.map(|text| text.span).chain([line.name.span]);
                !spans.any(|at| {
                    base.mismatches.iter().any(|it| at.to(it.span) == at && at.file == it.span.file)
                })
            };
            base.rules.retain(|rule| fits(rule.line));
            all.default_inputs(&base);
            all.rules.extend(base.rules);
        }
        all
    }

    fn scenario(&mut self, node: &'n Node, defaults: &Scenario<'n>) -> Scenario<'n> {
        let mut scenario = self.body(node, Source::Scenario);
        scenario.rules.extend_from_slice(&defaults.rules);
        scenario.default_inputs(defaults);
        let missing = |message: &str| Problem::new(Code::MissingKey, node.span(), message);
        if scenario.assertions.is_empty() {
            let help = "add `end`, `path`, `visits`, `avoids`, `calls`, `prompt` or `holds`";
            self.problems.push(missing("this scenario asserts nothing").help(help));
        }
        for (name, input) in &self.catalog.workflow.inputs {
            if input.default.is_none() && !scenario.inputs.contains_key(name) {
                let problem = missing(&format!("the input `{name}` has no value"));
                self.problems.push(problem.help("give it under `inputs`, here or in `defaults`"));
            }
        }
        scenario
    }

    fn body(&mut self, node: &'n Node, source: Source) -> Scenario<'n> {
        let name = node.arg().map_or("", |name| name.as_str());
        let mut body = Scenario { name, span: node.span(), ..Scenario::default() };
        for line in &node.children {
            match line.kind() {
                "inputs" => self.inputs(line, &mut body),
                "use" => self.expand(line, &mut body),
                "step" | "answer" => body.rules.push(self.rule(line, source)),
                _ => body.assertions.extend(Assertion::read(line, self.catalog, self.problems)),
            }
        }
        body
    }

    fn expand(&mut self, line: &'n Node, body: &mut Scenario<'n>) {
        for Text { value: name, span, .. } in &line.args {
            self.used.insert(name);
            let Some(fragment) = self.fragments.get(name.as_str()) else {
                let kind = "fragment declared before this, and named";
                self.problems.push(Problem::unknown_name(kind, name, *span, self.fragments.keys()));
                continue;
            };
            let lines = |body: &Scenario<'_>| body.rules.len() + body.assertions.len();
            if lines(body) + lines(fragment) > MAX_LINES {
                let message = format!("this comes to more than {MAX_LINES} lines");
                return self.report(Code::Limit, *span, message);
            }
            body.default_inputs(fragment);
            body.rules.extend_from_slice(&fragment.rules);
            if body.mismatches.is_empty() {
                body.mismatches.clone_from(&fragment.mismatches);
            }
            body.assertions.extend(fragment.assertions.iter().cloned());
        }
    }

    fn inputs(&mut self, line: &Node, body: &mut Scenario<'_>) {
        let inputs = &self.catalog.workflow.inputs;
        for prop in &line.props {
            let (name, span) = (&prop.key.value, prop.key.span);
            let Some(input) = inputs.get(name) else {
                self.problems.push(Problem::unknown_name("input", name, span, inputs.keys()));
                continue;
            };
            // The second reading holds the value against the input's schema.
            let value = data::read(prop.value.as_str(), &input.ty)
                .and_then(|value| input.read(&value.to_string()));
            let value = value.unwrap_or_else(|reason| {
                let message = format!("`{name}` takes a `{}`: {reason}", input.ty);
                self.report(Code::TypeMismatch, prop.value.span, message);
                Value::Null
            });
            body.inputs.insert(name.clone(), value);
        }
    }

    fn rule(&mut self, line: &'n Node, source: Source) -> Rule<'n> {
        Matcher(line).check(self.catalog, self.problems);
        number(line, "exit", 0, self.problems);
        let times = match line.prop("times").map(|times| times.as_str()) {
            Some("always") => None,
            Some(_) => number(line, "times", 1, self.problems),
            None => (source != Source::Defaults).then_some(1),
        };
        let compile = |text| Expr::compile(text, None, self.catalog.workflow, self.problems);
        let computed = line.prop("computed").map(compile).map(Rc::new);
        let after = number(line, "after", 0, self.problems).unwrap_or(0);
        Rule { line, computed, times, after, source }
    }
}
