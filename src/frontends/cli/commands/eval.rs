use super::*;
use crate::engine::machine::Standalone;
use crate::language::check;
use crate::language::diagnostic::{Diagnostics, Sources, Text};
use crate::language::expr::Expr;
use crate::language::spec::{Bound, Files, Variable};
use crate::runtime::inputs;
use crate::runtime::settings::Key;

/// Print the value of an expression over a workflow's inputs, variables, lets and tables, as JSON
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A .kdl or .yaml file, or the name of a workflow in .wf/workflows or of a bundled one
    file: String,
    /// The expression, such as 'max_rounds + 1'
    #[arg(allow_hyphen_values = true)]
    expr: String,
    #[command(flatten)]
    settings: Settings,
    /// Leave out the committed and the personal settings
    #[arg(long)]
    no_settings: bool,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let file = session.locate(&self.file)?;
        let workflow = check::load_unproved(&file, Files::Disk(&session.cwd))?;
        let is_declared = |it: &&Variable| Bound::group_of(&it.name.value).is_none();
        let variables =
            || workflow.inputs.values().chain(workflow.vars.values()).filter(is_declared);
        let mut values = inputs::read(&self.settings.set, "input or variable", variables())?;
        if !self.no_settings {
            // No agent has a part in a value.
            let given = self.settings.given().map(|(key, _)| key).chain([Key::Agent]);
            let settings = session.settings(
                &Default::default(),
                &file,
                &workflow,
                given.collect(),
                &TerminalProgress::plain(),
            )?;
            values.extend(settings.inputs);
        }

        let (mut sources, mut problems) = (Sources::default(), Vec::new());
        let text = Text::whole(sources.add("expression", &self.expr), self.expr.as_str());
        let expr = Expr::compile(&text, None, &*workflow, &mut problems);
        if !problems.is_empty() {
            let diagnostics = Diagnostics::new(problems, sources);
            return Err(Failure::usage("the expression has errors").with(diagnostics));
        }

        match (Standalone { workflow: &workflow, run: "", values: &values }).eval(&expr) {
            Ok(value) => print_json(&value),
            Err(error) => {
                let reads = expr.reads();
                let is_read =
                    |name: &str| reads.iter().any(|read| workflow.reads_through(&read.value, name));
                inputs::require(variables().filter(|it| is_read(&it.name.value)), &values)?;
                return Err(Failure::failed(error.message));
            }
        }
        Ok(Exit::Success)
    }
}
