use crate::check;
use crate::cli::options::{Settings, require};
use crate::cli::view::print_json;
use crate::cli::{Exit, Failure, Session};
use crate::diagnostic::{Diagnostics, Sources, Text};
use crate::expr::Expr;
use crate::machine::Standalone;
use crate::spec::Files;

/// Print the value of an expression over a workflow's inputs, variables, lets and tables, as JSON
#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// A .kdl or .yaml file, or the name of a bundled workflow
    file: String,
    /// The expression
    #[arg(allow_hyphen_values = true)]
    expr: String,
    #[command(flatten)]
    settings: Settings,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Exit, Failure> {
        let workflow = check::unproved(&session.locate(&self.file)?, Files::Disk(&session.cwd))?;
        let variables = || workflow.inputs.values().chain(workflow.vars.values());
        let values = self.settings.values("input or variable", variables())?;

        let (mut sources, mut problems) = (Sources::default(), Vec::new());
        let text = Text::whole(sources.add("expression", &self.expr), self.expr.as_str());
        let expr = Expr::compile(&text, None, &*workflow, &mut problems);
        if !problems.is_empty() {
            return Err(Failure {
                diagnostics: Diagnostics::new(problems, sources),
                ..Failure::usage("the expression has errors")
            });
        }

        match (Standalone { workflow: &workflow, run: "", values: &values }).eval(&expr) {
            Ok(value) => print_json(&value),
            Err(error) => {
                let reads = expr.reads();
                let is_read =
                    |name: &str| reads.iter().any(|read| workflow.reads_through(&read.value, name));
                require(variables().filter(|variable| is_read(&variable.name.value)), &values)?;
                return Err(Failure { exit: Exit::Failure, ..Failure::usage(error.message) });
            }
        }
        Ok(Exit::Success)
    }
}
