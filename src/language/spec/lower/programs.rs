//! The steps that start a program: `agent`, `run` and `sh`.

use std::collections::HashMap;

use super::types::known_type;
use super::{Lower, declared_twice, spanned, type_mismatch};
use crate::language::diagnostic::{Code, Problem, Span};
use crate::language::expr::{Expr, Type};
use crate::language::spec::{AgentStep, CommandStep, Expect, Program};
use crate::language::syntax::{KeyKind, Node};

impl Lower<'_, '_> {
    pub(super) fn agent(&mut self, node: &Node) -> Option<AgentStep> {
        self.check_exactly_one(node, &[("ROLE", node.arg()), ("role", node.prop("role"))]);
        let chooser = self.expr_at(node, "role", None);
        let roles = match (node.arg(), &chooser) {
            (Some(name), _) => vec![self.role_name(name.as_str(), name.span)],
            (None, Some(chooser)) => self.chosen_roles(chooser),
            (None, None) => Vec::new(),
        };
        let prompt = self.prompt(node);
        let session_type = known_type("{id: string, resumable: bool}?");
        Some(AgentStep {
            roles,
            chooser,
            output: self.output(node),
            fallback: node.prop("fallback").map(|name| self.role_name(name.as_str(), name.span)),
            session: node.prop("session").map(spanned),
            continues: self.expr_at(node, "continues", Some(&session_type)),
            unconfined: self.unconfined(node),
            prompt: prompt?,
        })
    }

    fn unconfined(&mut self, node: &Node) -> Option<String> {
        let reason = node.prop("unconfined")?;
        // `unconfined=#false` would otherwise do the opposite of what it says.
        if matches!(reason.as_str().trim(), "" | "true" | "false") {
            let problem =
                Problem::new(Code::InvalidValue, reason.span, "`unconfined` needs a reason");
            self.report(problem.help("say why this step cannot be confined, or remove the key"));
        }
        Some(reason.value.clone())
    }

    fn role_name(&mut self, name: &str, span: Span) -> String {
        if !self.names.role_names.contains(name) && !self.loader.has_given_up() {
            self.report(Problem::unknown_name("role", name, span, &self.names.role_names));
        }
        name.to_owned()
    }

    fn chosen_roles(&mut self, chooser: &Expr) -> Vec<String> {
        match chooser.ty() {
            Type::Enum(choices) => {
                choices.values.iter().map(|name| self.role_name(name, chooser.text.span)).collect()
            }
            Type::Unknown => Vec::new(),
            other => {
                let problem = type_mismatch(chooser.text.span, "an enum", other);
                self.report(problem.help("declare an `enum` whose values are the names of roles"));
                Vec::new()
            }
        }
    }

    pub(super) fn command(&mut self, node: &Node) -> Option<CommandStep> {
        let (mut env, mut seen) = (Vec::new(), HashMap::new());
        for prop in node.children.iter().flat_map(|child| &child.props) {
            let name = &prop.key.value;
            if let Some(first) = seen.insert(name, prop.key.span) {
                self.report(declared_twice(&prop.key, first));
            }
            if name.is_empty() || name.contains(['=', '\0']) {
                let message = "this cannot name an environment variable";
                self.report(Problem::new(Code::InvalidValue, prop.key.span, message));
            }
            env.push((name.clone(), self.template(&prop.value, KeyKind::Template)));
        }
        self.check_needs(node, "clean", "at");
        Some(CommandStep {
            env,
            stdin: self.template_at(node, "stdin", KeyKind::Template),
            expect: match node.prop("expect").map(|text| text.as_str()) {
                Some("fail") => Expect::Fail,
                Some("any") => Expect::Any,
                _ => Expect::Success,
            },
            output: self.output(node),
            timeout: self.template_at(node, "timeout", KeyKind::Duration),
            at: self.expr_at(node, "at", Some(&Type::String)),
            is_clean: node.flag("clean"),
            trust: node.prop("trust").map(spanned),
            unconfined: self.unconfined(node),
            is_result: false,
            program: self.program(node)?,
        })
    }

    fn program(&mut self, node: &Node) -> Option<Program> {
        if node.kind() == "run" {
            let arguments = node.args.iter().map(|arg| self.template(arg, KeyKind::Template));
            return Some(Program::Arguments(arguments.collect()));
        }
        self.check_exactly_one(node, &[("SCRIPT", node.arg()), ("eval", node.prop("eval"))]);
        let eval = self.expr_at(node, "eval", Some(&Type::String)).map(Program::Eval);
        eval.or_else(|| Some(Program::Script(node.arg()?.clone())))
    }
}
