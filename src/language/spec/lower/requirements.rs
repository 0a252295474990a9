use super::states::routable_outcomes;
use super::{Lower, name_of};
use crate::language::diagnostic::{Code, Problem};
use crate::language::expr::MAX_PROBLEMS;
use crate::language::spec::{Place, Requirement, Step, Target, Workflow, grammar};
use crate::language::syntax::Node;

const MAX_PLACES: usize = 2000;

impl Lower<'_, '_> {
    pub(super) fn requirement(&mut self, node: &Node) -> Requirement {
        Requirement {
            name: name_of(node),
            from: self.places(node, "from"),
            to: self.places(node, "to"),
            through: self.places(node, "through"),
            when: self.condition(node, "when"),
        }
    }

    fn places(&mut self, node: &Node, key: &str) -> Vec<Place> {
        let Some(text) = node.prop(key) else { return Vec::new() };
        if key != "through" && text.value.contains(':') {
            let message = "only `through` takes an outcome";
            self.report(Problem::new(Code::InvalidValue, text.span, message));
        }
        let mut places = Vec::new();
        let mut offset = 0;
        for part in text.value.split('|') {
            let span = text.span_of(offset..offset + part.len());
            offset += part.len() + 1;
            let (name, outcome) =
                part.split_once(':').map_or((part, None), |(name, outcome)| (name, Some(outcome)));
            let target = match name.trim().split_once('/') {
                Some((kind, "*")) => Target::Steps { kind: kind.into(), detail: None },
                Some((kind, detail)) => {
                    Target::Steps { kind: kind.into(), detail: Some(detail.into()) }
                }
                None => Target::State(name.trim().into()),
            };
            let outcome = outcome.map(|outcome| outcome.trim().into());
            places.push(Place { target, outcome, span });
        }
        // In `a|b:done` the outcome is that of both.
        if let [others @ .., last] = places.as_mut_slice()
            && others.iter().all(|place| place.outcome.is_none())
        {
            others.iter_mut().for_each(|place| place.outcome.clone_from(&last.outcome));
        }
        places
    }

    /// Places may be in callees, so they are checked once the whole workflow is there.
    pub(super) fn check_places(&mut self, workflow: &Workflow) {
        let rules = workflow.requirements.iter();
        let places = rules.flat_map(|rule| rule.from.iter().chain(&rule.to).chain(&rule.through));
        if let Some(extra) = places.clone().nth(MAX_PLACES) {
            let message = format!("the requirements name more than {MAX_PLACES} places in all");
            return self.report(Problem::new(Code::Limit, extra.span, message));
        }
        let all = workflow.with_callees();
        let mistakes = places.filter_map(|place| check_place(place, workflow, &all));
        self.loader.problems.extend(mistakes.take(MAX_PROBLEMS + 1));
    }
}

fn check_place(place: &Place, workflow: &Workflow, all: &[&Workflow]) -> Option<Problem> {
    let steps: Vec<&Step> = match &place.target {
        Target::State(name) => match workflow.states.get(name) {
            Some(state) => state.steps.iter().collect(),
            None => {
                let known = workflow.states.keys();
                return Some(Problem::unknown_name("state", name, place.span, known));
            }
        },
        Target::Steps { kind, detail } => {
            let Some(shape) = grammar::STEPS.iter().find(|shape| shape.name == kind) else {
                let known = grammar::STEPS.iter().map(|shape| shape.name);
                return Some(Problem::unknown_name("kind of step", kind, place.span, known));
            };
            let details: Vec<&str> = match kind.as_str() {
                "agent" => all.iter().flat_map(|it| it.roles.keys()).map(String::as_str).collect(),
                "call" => all.iter().skip(1).map(|callee| callee.name.value.as_str()).collect(),
                "end" => grammar::VERDICTS.into(),
                _ => shape.operations.iter().map(|operation| operation.name).collect(),
            };
            if let Some(detail) = detail.as_deref().filter(|detail| !details.contains(detail)) {
                let known = details.iter().chain(&["*"]).map(|detail| format!("{kind}/{detail}"));
                let name = format!("{kind}/{detail}");
                return Some(Problem::unknown_name("step", &name, place.span, known));
            }
            let of_kind = |step: &&Step| step.label().split('/').next() == Some(kind);
            all.iter().flat_map(|workflow| workflow.steps()).filter(of_kind).collect()
        }
    };
    let outcome = place.outcome.as_deref()?;
    let known = routable_outcomes(steps);
    (!known.contains(outcome)).then(|| Problem::unknown_name("outcome", outcome, place.span, known))
}
