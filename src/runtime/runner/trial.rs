//! One small call of an agent, as a real run makes it, in a repository that is thrown away.

use std::error::Error;
use std::fs;

use super::{Finding, Launch};
use crate::host::agents::Agent;
use crate::host::git::Repo;
use crate::host::workspace::Workspace;
use crate::runtime::store::Status;
use crate::runtime::{Project, Silent, Start};

const SPEC: &str = r#"workflow trial format=1 start=call
type answer is="{word: string}"
role trial timeout="2m" repairs=0 { writes "copy.txt" }
state call {
    agent trial output=answer into=answer \
        text="This only tries your set-up. The file word.txt holds one word. Write it to a new file copy.txt, and answer with it."
    read "word.txt" into=word
    read "copy.txt" into=copy
    gate {
        check "it reads a file" that="answer.word.trim() == word.text.trim()" message="Its answer is not the file's word."
        check "it writes a file" that="copy.text.trim() == word.text.trim()" message="It did not write the word to the file that it was asked to."
    }
    on done goto=works
    on fail error timeout violation goto=fails
}
state works { end success message="It read a file, wrote one, and gave a typed answer." }
state fails { end failure message="{{last.message}}" }
"#;

pub(crate) fn try_agent(project: &Project, agent: &Agent) -> Finding {
    Finding::new(&format!("a call of {agent}"), call(project, agent))
}

fn call(project: &Project, agent: &Agent) -> Result<String, Box<dyn Error>> {
    let folder = tempfile::Builder::new().prefix("wf-trial-").tempdir()?;
    let (spec, root) =
        (folder.path().join("trial.kdl"), folder.path().canonicalize()?.join("trial"));
    fs::write(&spec, SPEC)?;
    fs::create_dir(&root)?;
    // No agent can guess it.
    fs::write(
        root.join("word.txt"),
        format!("{:.12}\n", uuid::Uuid::new_v4().simple().to_string()),
    )?;
    let repo = Repo::init(&root, "Add a word")?;

    let start = Start { workflow: spec.to_string_lossy().into_owned(), ..Start::default() };
    let launch = Launch::new(project, start, &Silent)?.into_trial(repo, agent.clone());
    let summary = launch.start(&Silent)?.summary;
    if summary.work_tree != summary.checkout {
        Workspace::remove(&summary.work_tree)?;
    }

    let spent = summary.spending.total;
    let cost = match (spent.is_known(), spent.cost_usd) {
        (false, _) => "It did not say what that cost.".to_owned(),
        (true, None) => format!("That took {spent}. The setting `price` would give the cost."),
        (true, Some(_)) => format!("That took {spent}."),
    };
    let message = summary.run_status.message.trim();
    match summary.run_status.status {
        Status::Success => Ok(format!("{} {cost}", message.lines().next().unwrap_or_default())),
        // Before the last line stands only the trial's own cap on calls.
        _ if !summary.raise_with.is_empty() => {
            Err(message.lines().last().unwrap_or_default().into())
        }
        _ => Err(format!("{}\n{cost}", message.trim_start_matches("- ")).into()),
    }
}
