use super::*;
use crate::authoring::docs::diagram::Diagram;
use crate::shared::suggest::suggestion;

/// Print a diagram of a workflow's states and routes
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A .kdl or .yaml file, or the name of a workflow
    file: String,
    /// The language of the diagram
    #[arg(long, value_enum, default_value_t = Format::Mermaid)]
    format: Format,
    /// Draw each group of states as one box, and no faults
    #[arg(long)]
    overview: bool,
    /// Draw only the states of this group
    #[arg(long, value_name = "NAME", conflicts_with = "overview")]
    group: Option<String>,
    /// Leave out the routes that only a fault takes
    #[arg(long)]
    no_faults: bool,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Format {
    Mermaid,
    Dot,
    Svg,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let workflow = session.workflow(&self.file)?;
        let mut diagram = Diagram::of(&workflow);
        if self.no_faults {
            diagram = diagram.without_faults();
        }
        if self.overview {
            diagram = diagram.overview();
        }
        if let Some(name) = &self.group {
            let Some(group) = diagram.groups.iter().position(|group| group == name) else {
                let advice = suggestion(name, &diagram.groups);
                return Err(Failure::usage(format!("there is no group `{name}`; {advice}")));
            };
            diagram = diagram.group(group);
        }
        let text = match self.format {
            Format::Mermaid => diagram.mermaid(),
            Format::Dot => diagram.dot(),
            Format::Svg => diagram.svg().map_err(|limit| {
                Failure::usage(format!("{limit}; draw one `--group`, or use `--format dot`"))
            })?,
        };
        session.print(&json!({ "diagram": text }), text.trim_end());
        Ok(Exit::Success)
    }
}
