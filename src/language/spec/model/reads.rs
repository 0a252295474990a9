use super::{Operand, Program, Step, StepKind, Workflow};
use crate::language::diagnostic::Spanned;
use crate::language::expr::{Expr, Template};

impl Step {
    /// The names that this step reads as it starts, apart from its `when` and the steps inside it.
    pub fn own_reads(&self, workflow: &Workflow) -> Vec<Spanned<String>> {
        if let StepKind::Builtin(step) = &self.kind {
            return step.reads();
        }
        let (exprs, templates) = self.own_operands(workflow);
        let in_templates = templates.into_iter().flat_map(Template::reads);
        exprs.into_iter().flat_map(Expr::reads).chain(in_templates).collect()
    }

    /// The expressions and templates in which it reads them.
    pub fn own_operands<'w>(
        &'w self,
        workflow: &'w Workflow,
    ) -> (Vec<&'w Expr>, Vec<&'w Template>) {
        let (mut exprs, mut templates): (Vec<&Expr>, Vec<&Template>) = (Vec::new(), Vec::new());
        match &self.kind {
            StepKind::Agent(agent) => {
                exprs.extend(agent.chooser.iter().chain(&agent.continues));
                templates.push(&agent.prompt);
                for role in agent.roles_in(workflow) {
                    exprs.extend(role.writes.lists.iter().chain(&role.hidden_files.lists));
                    templates.extend(role.prompt.iter().chain(&role.timeout).chain(&role.idle));
                    templates.extend(role.writes.globs.iter().chain(&role.hidden_files.globs));
                }
            }
            StepKind::Command(command) => {
                match &command.program {
                    Program::Arguments(arguments) => templates.extend(arguments),
                    Program::Eval(script) => exprs.push(script),
                    Program::Script(_) => {}
                }
                exprs.extend(&command.at);
                templates.extend(command.env.iter().map(|(_, value)| value));
                templates.extend(command.stdin.iter().chain(&command.timeout));
            }
            StepKind::Gate(_) => {}
            StepKind::Ask(ask) => {
                templates.extend([&ask.question].into_iter().chain(&ask.about).chain(&ask.details))
            }
            StepKind::Each(each) => exprs.push(&each.list),
            StepKind::Queue(queue) => exprs.push(&queue.list),
            StepKind::Converge(converge) => {
                exprs.push(&converge.measure);
                exprs.extend(converge.baseline.iter().chain(&converge.bound.per));
            }
            StepKind::Call(call) => exprs.extend(call.inputs.iter().map(|(_, value)| value)),
            StepKind::End(end) => {
                exprs.extend(&end.value);
                templates.extend(&end.message);
            }
            StepKind::Set(set) => exprs.push(&set.to),
            StepKind::Builtin(step) => {
                for (_, operand) in &step.operands {
                    match operand {
                        Operand::Literal(_) => {}
                        Operand::Expr(expr) => exprs.push(expr),
                        Operand::Text(template) => templates.push(template),
                        Operand::Globs(globs) => templates.extend(globs),
                    }
                }
            }
        }
        (exprs, templates)
    }
}
