//! `state NAME like=PATTERN`.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

use super::original;
use crate::language::diagnostic::{Code, Problem, Text};
use crate::language::expr::MAX_PROBLEMS;
use crate::language::spec::grammar;
use crate::language::spec::loader::Loader;
use crate::language::syntax::{Node, conform};
use crate::shared::suggest::nearest;

/// The parameter that every pattern has.
const STATE: &str = "state";

pub(crate) static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\w+").expect("the pattern is valid"));

type Arguments<'n> = HashMap<&'n str, &'n Text>;

/// Finds the placeholders that would stay as they are, and the parameters that would do nothing.
pub(super) fn check(pattern: &Node, problems: &mut Vec<Problem>) {
    let params = super::by_name(pattern, "param");
    let names = || params.keys().copied().chain([STATE]);
    let mut used = HashSet::new();
    pattern.walk(&mut |node| {
        let scripts = if node.kind() == "sh" { node.args.len() } else { 0 };
        let values = node.args.iter().chain(node.props_without_doc().map(|prop| &prop.value));
        for (index, text) in values.enumerate() {
            for found in PLACEHOLDER.find_iter(text.as_str()) {
                let (name, span) = (&found.as_str()[1..], text.span_of(found.range()));
                if problems.len() > MAX_PROBLEMS {
                    return;
                }
                if index < scripts {
                    if params.contains_key(name) && !node.children.iter().any(|env| env.has(name)) {
                        let problem = Problem::new(
                            Code::Misplaced,
                            span,
                            "a parameter does not reach a script",
                        );
                        problems
                            .push(problem.help(format!("pass it with `{{ env {name}=${name} }}`")));
                        used.insert(name);
                    }
                } else if name == STATE || params.contains_key(name) {
                    used.insert(name);
                } else if name.len() > 2 && nearest(name, names()).is_some() {
                    problems.push(Problem::unknown_name("parameter", name, span, names()));
                    used.extend(nearest(name, names()));
                }
            }
        }
    });
    for (name, param) in params.iter().filter(|(name, _)| !used.contains(*name)) {
        let problem = Problem::new(
            Code::Unused,
            param.span(),
            format!("the parameter `{name}` is never used"),
        );
        problems.push(problem.help("use it, or remove it"));
    }
}

/// The steps and routes that a state takes from its pattern.
pub(super) fn instance(
    loader: &mut Loader<'_>,
    patterns: &IndexMap<&str, &Node>,
    state: &Node,
    args: &[Node],
) -> Vec<Node> {
    let Some(like) = state.prop("like") else {
        let stray =
            |args: &Node| Problem::new(Code::MissingKey, args.span(), "`args` needs `like`");
        loader.problems.extend(args.first().map(stray));
        return Vec::new();
    };
    let Some(pattern) = original(loader, "pattern", patterns, like) else { return Vec::new() };
    let arguments = arguments(pattern, state, args, &mut loader.problems);
    let lines = pattern.children.iter().filter(|line| line.kind() != "param").cloned();
    let mut copy = Node {
        args: state.args.clone(),
        children: lines.collect(),
        ..Node::new("state", like.span)
    };
    for line in &mut copy.children {
        line.walk_mut(&mut |node| fill_in(loader, node, &arguments));
    }
    // An empty argument may have taken away a key that is required.
    conform(&mut copy, &grammar::STATE, &mut loader.problems);
    copy.children
}

fn arguments<'n>(
    pattern: &'n Node,
    state: &'n Node,
    args: &'n [Node],
    problems: &mut Vec<Problem>,
) -> Arguments<'n> {
    let given: IndexMap<&str, _> =
        args.iter().flat_map(|args| &args.props).map(|it| (it.key.value.as_str(), it)).collect();
    let params: IndexMap<&str, &Node> = super::by_name(pattern, "param");
    let unknown = given.iter().find(|(name, _)| !params.contains_key(*name));
    if let Some((name, prop)) = unknown {
        problems.push(Problem::unknown_name("parameter", name, prop.key.span, params.keys()));
    }
    let mut arguments = Arguments::from_iter(state.arg().map(|name| (STATE, name)));
    for (name, param) in params {
        if name == STATE
            || name.is_empty()
            || !name.chars().all(|c| c.is_alphanumeric() || c == '_')
        {
            let message = format!("`{name}` cannot name a parameter");
            let help = "use letters, digits and `_`; `$state` is always the state's name";
            problems.push(Problem::new(Code::InvalidValue, param.span(), message).help(help));
        }
        match given.get(name).map(|prop| &prop.value).or(param.prop("default")) {
            Some(text) => drop(arguments.insert(name, text)),
            None if unknown.is_some() => {}
            None => {
                let message = format!("this state gives its pattern no `{name}`");
                let problem = Problem::new(Code::MissingKey, state.span(), message)
                    .related(param.span(), "a parameter with no default");
                problems.push(problem.help(format!("add `args {name}=…`")));
            }
        }
    }
    arguments
}

fn fill_in(loader: &mut Loader<'_>, node: &mut Node, arguments: &Arguments<'_>) {
    let is_empty = |text: &Text| {
        let argument = text.value.strip_prefix('$').and_then(|name| arguments.get(name));
        argument.is_some_and(|argument| argument.value.is_empty())
    };
    node.props.retain(|prop| !is_empty(&prop.value));
    // A script's `$` is the shell's.
    let args = if node.kind() == "sh" { &mut [][..] } else { &mut node.args };
    for text in args.iter_mut().chain(node.props.iter_mut().map(|prop| &mut prop.value)) {
        let found = PLACEHOLDER.find_iter(text.as_str());
        let known = found.filter_map(|it| Some((it.range(), *arguments.get(&it.as_str()[1..])?)));
        let known: Vec<_> = known.collect();
        let size = known.iter().map(|(_, argument)| argument.value.len()).sum();
        if loader.copied_bytes.spend(size, text.span, &mut loader.problems).is_none() {
            return;
        }
        *text = match known.as_slice() {
            [] => continue,
            [(range, argument)] if range.len() == text.value.len() => (*argument).clone(),
            _ => text
                .replaced(&Vec::from_iter(known.iter().map(|(at, it)| (at.clone(), it.as_str())))),
        };
    }
}
