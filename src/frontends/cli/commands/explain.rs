use super::*;
use crate::language::check::explain::Explanation;
use crate::language::diagnostic::Code;
use crate::shared::suggest::suggestion;

/// Say what a diagnostic's code means, with a wrong and a right example
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A code, such as unbounded-loop [default: list them all]
    code: Option<String>,
    /// Show the examples in YAML rather than KDL
    #[arg(long)]
    yaml: bool,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        match self.code.as_deref().map(find).transpose()? {
            Some(one) => session.print(&one, one.text(if self.yaml { "yaml" } else { "kdl" })),
            None if session.json => {
                print_json(&json!({ "codes": Explanation::all().collect::<Vec<_>>() }));
            }
            None => {
                for one in Explanation::all() {
                    let (code, severity) = (one.code.name(), one.severity.to_string());
                    print(format!("{code:<19} {severity:<8} {}", one.summary));
                }
            }
        }
        Ok(Exit::Success)
    }
}

fn find(name: &str) -> Result<Explanation> {
    Explanation::all().find(|one| one.code.name() == name).ok_or_else(|| {
        let advice = suggestion(name, Code::ALL.iter().map(|code| code.name()));
        Failure::usage(format!("there is no code `{name}`; {advice}"))
    })
}
