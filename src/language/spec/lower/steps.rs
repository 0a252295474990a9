//! Steps in general, and those that steer a state.

use super::{Lower, name_of, spanned, type_mismatch};
use crate::language::diagnostic::{Code, Problem, Spanned};
use crate::language::expr::Type;
use crate::language::spec::{
    Ask, Check, Choice, Converge, Count, Each, Fault, Set, Step, StepKind,
};
use crate::language::syntax::{KeyKind, Node};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Within {
    State,
    Each,
    Check,
}

impl Lower<'_, '_> {
    pub(super) fn steps(&mut self, parent: &Node, within: Within) -> Vec<Step> {
        let steps = parent.children.iter().filter(|child| child.kind() != "on");
        steps.filter_map(|node| self.step(node, within)).collect()
    }

    fn step(&mut self, node: &Node, within: Within) -> Option<Step> {
        if self.loader.has_given_up() {
            return None;
        }
        let misplaced = match node.kind() {
            "end" | "converge" | "queue" if within != Within::State => {
                Some("stands directly in a state")
            }
            "ask" if within == Within::Check => Some("cannot stand in a check"),
            _ => None,
        };
        if let Some(rule) = misplaced {
            let message = format!("`{}` {rule}", node.kind());
            self.report(Problem::new(Code::Misplaced, node.name.span, message));
        }
        let when = self.condition(node, "when");
        let kind = match node.kind() {
            "agent" => StepKind::Agent(Box::new(self.agent(node)?)),
            "run" | "sh" => StepKind::Command(Box::new(self.command(node)?)),
            "gate" => StepKind::Gate(self.gate(node)),
            "ask" => StepKind::Ask(Box::new(self.ask(node)?)),
            "each" => StepKind::Each(Box::new(self.each(node, within)?)),
            "queue" => StepKind::Queue(Box::new(self.queue(node)?)),
            "converge" => {
                let measure = self.expr_at(node, "measure", Some(&Type::Int));
                let baseline = self.expr_at(node, "baseline", Some(&Type::Int));
                let bound = self.bound(node);
                StepKind::Converge(Box::new(Converge {
                    measure: measure?,
                    baseline,
                    bound: bound?,
                }))
            }
            "call" => StepKind::Call(self.call(node)?),
            "end" => StepKind::End(Box::new(self.end(node)?)),
            "set" => StepKind::Set(Box::new(self.set(node)?)),
            _ => StepKind::Builtin(Box::new(self.builtin(node)?)),
        };
        Some(Step { kind, span: node.span(), when, into: node.prop("into").map(spanned) })
    }

    fn gate(&mut self, node: &Node) -> Vec<Check> {
        if node.children.is_empty() {
            self.report_missing(node, "a `gate` needs a `check`");
        }
        self.declarations(node, &["check"]).into_values().map(|check| self.check(check)).collect()
    }

    fn check(&mut self, node: &Node) -> Check {
        if node.children.is_empty() && !node.has("that") {
            self.report_missing(node, "a `check` needs `that`, or steps");
        }
        Check {
            name: name_of(node),
            when: self.condition(node, "when"),
            steps: self.steps(node, Within::Check),
            that: self.condition(node, "that"),
            message: self.template_at(node, "message", KeyKind::Template),
        }
    }

    fn ask(&mut self, node: &Node) -> Option<Ask> {
        let choice = |node: &Node| Choice {
            name: name_of(node),
            needs_text: node.flag("needs-text"),
            confirm: node
                .prop("confirm")
                .map_or(name_of(node).value == "stop", |_| node.flag("confirm")),
            record: node.prop("record").map(|it| it.value.clone()).filter(|it| it != "none"),
            doc: node.doc(),
        };
        let choices: Vec<_> =
            self.declarations(node, &["choice"]).into_values().map(choice).collect();
        if choices.is_empty() {
            let message = "an `ask` needs a `choice`";
            self.report(Problem::new(Code::MissingKey, node.name.span, message));
        }
        choices.iter().for_each(|choice| self.check_own_outcome(&choice.name));
        let about = self.template_at(node, "about", KeyKind::Template);
        let details = self.template_at(node, "details", KeyKind::TemplateFile);
        let question = self.template(node.arg()?, KeyKind::Template);
        Some(Ask { question, about, details, choices })
    }

    /// An outcome that the spec makes up.
    pub(super) fn check_own_outcome(&mut self, name: &Spanned<String>) {
        self.check_plain_name(name);
        if Fault::named(&name.value).is_some() {
            let message = format!("`{}` is the name of a fault", name.value);
            let help = "choose another word, so that routes can tell the two apart";
            self.report(Problem::new(Code::InvalidValue, name.span, message).help(help));
        }
    }

    fn each(&mut self, node: &Node, within: Within) -> Option<Each> {
        let list = self.expr_at(node, "in", None);
        let item_type = match list.as_ref().map(|list| (list.ty(), list.text.span)) {
            Some((Type::List(item), _)) => (**item).clone(),
            None | Some((Type::Unknown, _)) => Type::Unknown,
            Some((other, span)) => {
                self.report(type_mismatch(span, "a list", other));
                Type::Unknown
            }
        };
        if node.children.is_empty() {
            self.report_missing(node, "an `each` needs a step");
        }
        let item = spanned(node.arg()?);
        self.check_value_name(&item);
        self.names.items.push((item.value.clone(), item_type));
        let mut steps =
            self.steps(node, if within == Within::Check { within } else { Within::Each });
        if node.has("into") {
            mark_result(&mut steps);
        }
        self.names.items.pop();
        let parallel = self.count(node, "parallel", 1).unwrap_or(Count::Fixed(1));
        Some(Each { item, list: list?, parallel, steps })
    }

    fn set(&mut self, node: &Node) -> Option<Set> {
        let var = spanned(node.arg()?);
        let ty = self.variable_type(&var);
        Some(Set { to: self.expr_at(node, "to", ty.as_ref())?, var })
    }

    /// Reports a name that is no variable.
    pub(super) fn variable_type(&mut self, name: &Spanned<String>) -> Option<Type> {
        if let Some(variable) = self.names.vars.get(&name.value) {
            return Some(variable.ty.clone());
        }
        let mut problem =
            Problem::unknown_name("variable", &name.value, name.span, self.names.vars.keys());
        if self.names.declared(&name.value).is_some() {
            problem = problem.help("that value cannot be changed: declare a `var`, and set that");
        }
        self.report(problem);
        None
    }
}

fn mark_result(steps: &mut [Step]) {
    match steps.last_mut().map(|step| &mut step.kind) {
        Some(StepKind::Command(command)) => command.is_result = true,
        Some(StepKind::Each(each)) => mark_result(&mut each.steps),
        _ => {}
    }
}
