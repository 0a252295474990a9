//! Output and files, which end in a newline, are not compared with text that does not.

use std::sync::LazyLock;

use regex::Regex;

use super::text_sources::{Sources, Tracer};
use crate::language::diagnostic::{Code, Problem, Span};
use crate::language::expr::{BinaryOp, Builtin, Expr, MAX_PROBLEMS, Template, Term, TermKind};
use crate::language::spec::{Cell, StepKind, Workflow};

pub(super) fn check(workflow: &Workflow, problems: &mut Vec<Problem>) {
    let (exprs, templates) = operands(workflow);
    let tracer = Tracer::new(workflow, &exprs);
    let mut found: Vec<Problem> = Vec::new();
    // The copies of a pattern or a role have one place.
    let mut report = |problem: Option<Problem>| {
        let is_new = |new: &Problem| {
            found.len() < MAX_PROBLEMS && found.iter().all(|it| it.span != new.span)
        };
        found.extend(problem.filter(is_new));
    };
    for expr in &exprs {
        expr.root.walk(&mut |term| report(in_term(term, &tracer, workflow)));
    }
    for comparison in templates.iter().flat_map(|template| &template.comparisons) {
        let sources = tracer.of_name(&comparison.name.value, &comparison.fields);
        let problem = mismatch(comparison.name.span, &sources, &[&comparison.text]);
        report(
            problem.map(|it| it.help("put it in a `let` that adds `.trim()`, and compare that")),
        );
    }
    problems.extend(found);
}

fn in_term(term: &Term, tracer: &Tracer<'_>, workflow: &Workflow) -> Option<Problem> {
    let compare = |text: &Term, other: &Term| {
        let sources = tracer.of(text);
        sources.untrimmed?;
        let other = tracer.of(other);
        other.untrimmed.is_none().then(|| mismatch(text.span, &sources, &other.literals))?
    };
    match &term.kind {
        TermKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual | BinaryOp::In, left, right) => {
            compare(left, right).or_else(|| compare(right, left))
        }
        TermKind::Builtin(builtin, arguments) => match (builtin, arguments.as_slice()) {
            (Builtin::EndsWith, [text, end]) => compare(text, end),
            (Builtin::IndexOf, [list, item]) => compare(list, item).or_else(|| compare(item, list)),
            (Builtin::Matches | Builtin::Find | Builtin::FindAll, [text, regex]) => {
                let mut patterns = tracer.of(regex).literals;
                patterns.retain(|pattern| forbids_final_newline(pattern));
                (!patterns.is_empty()).then(|| mismatch(text.span, &tracer.of(text), &patterns))?
            }
            _ => None,
        },
        TermKind::Table(name, givens) => {
            let rows = &workflow.tables.get(&name.value)?.rows;
            givens.iter().enumerate().find_map(|(column, given)| {
                let sources = tracer.of(given);
                sources.untrimmed?;
                let values = rows.iter().flat_map(|row| match row.cells.get(column) {
                    Some(Cell::OneOf(values)) => values.as_slice(),
                    _ => &[],
                });
                mismatch(given.span, &sources, &Vec::from_iter(values.filter_map(|it| it.as_str())))
            })
        }
        _ => None,
    }
}

/// Whoever writes one newline has thought of it, and a variable may well hold what it was set to.
fn mismatch(span: Span, text: &Sources<'_>, literals: &[&str]) -> Option<Problem> {
    let step = text.untrimmed.filter(|_| !text.has_others)?;
    if literals.iter().any(|literal| literal.ends_with('\n')) {
        return None;
    }
    let literal = literals.iter().find(|it| !it.is_empty() && !text.literals.contains(it))?;
    let message = format!("this text keeps its final newline, so it would not match `{literal}`");
    let problem =
        Problem::new(Code::UntrimmedText, span, message).related(step, "it comes from here");
    Some(problem.help("add `.trim()` to it"))
}

/// Whether it ends in `$`, and has nothing that could stand for a newline or for no text.
fn forbids_final_newline(pattern: &str) -> bool {
    static MAY_ALLOW: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\n|\\[nsxuDWpP]|\[[\^\[]|\(\?[a-z]*[msx]|[*?^\\]\$$")
            .expect("the pattern is valid")
    });
    pattern.ends_with('$') && !MAY_ALLOW.is_match(pattern)
}

/// All that a run may evaluate.
fn operands(workflow: &Workflow) -> (Vec<&Expr>, Vec<&Template>) {
    let mut exprs = Vec::from_iter(workflow.lets.values().map(|binding| &binding.value));
    let mut templates = Vec::new();
    exprs.extend(workflow.requirements.iter().flat_map(|requirement| &requirement.when));
    exprs.extend(workflow.states.values().flat_map(|state| &state.routes).flat_map(|it| &it.when));
    for step in workflow.steps() {
        let (own_exprs, own_templates) = step.own_operands(workflow);
        exprs.extend(step.when.iter().chain(own_exprs));
        templates.extend(own_templates);
        if let StepKind::Gate(checks) = &step.kind {
            exprs.extend(checks.iter().flat_map(|check| check.when.iter().chain(&check.that)));
            templates.extend(checks.iter().flat_map(|check| &check.message));
        }
    }
    (exprs, templates)
}
