//! A `SKILL.md` that tells a coding agent how to hand work to a workflow.

use super::fork::Fork;
use super::markdown::{Document, code, prose, text};
use super::{folder, page, rules, shorten, single_spaced, slug};
use crate::language::check::Checked;
use crate::language::spec::Workflow;

const EXIT_CODES: &str = "\
| exit code | meaning | what you do |
|---|---|---|
| 0 | The run ended in success. | Tell the person what it reports. |
| 1 | It ended in failure, or was cancelled. | Tell the person why. Do not start it again, or finish the work yourself, unasked. |
| 2 | The command was wrong, or the workflow cannot run. | Read the error. Mend your command, or show the error to the person. |
| 3 | It waits for the person. | Pass the question on, as below. |
| 4 | It was interrupted. | Read the reason. Once that is out of the way, run `wf resume RUN`. |
| 130 | It was stopped with Ctrl-C. | Run `wf resume RUN` only if the person asks. |";

/// A skill's name is that of its folder: up to 64 small ASCII letters, digits and single hyphens.
pub(crate) fn skill_name(workflow: &Workflow) -> String {
    slug(&format!("wf-{}", workflow.name.value), |c| c.is_ascii_alphanumeric(), 64)
}

pub(crate) fn skill(workflow: &Checked, source: &str) -> String {
    let (name, purpose) = (&workflow.name.value, workflow.doc.as_deref().unwrap_or_default());
    let description = single_spaced(&format!(
        "Hands work to the {} workflow, which the wf command runs. {} \
         Use when the person asks for this workflow, or for work that it is made for.",
        shorten(name, 100),
        shorten(purpose, 700)
    ));
    // A description may hold no XML tags. A JSON string is a YAML one too.
    let description = serde_json::Value::from(description.replace('<', "‹").replace('>', "›"));
    let mut skill = Document::default();
    skill.add(format!("---\nname: {}\ndescription: {description}\n---", skill_name(workflow)));
    skill.add(folder::notice(source));
    skill.add(format!("# Hand work to {}", text(name)));
    skill.add(prose(purpose));
    skill.add(format!(
        "## When\n\nUse this when the person asks for {}, or agrees that their work fits it. \
         The workflow starts its own agents and makes its own checks, so do not do its steps yourself. \
         Do not use it if you are yourself a step of a `wf` run.",
        code(name)
    ));
    skill.add(
        "## How\n\nFrom the root of the repository, with the person's own words in the inputs:",
    );
    skill.fence("sh", &format!("{} --json", page::command(workflow, source)));
    skill.list([ "Add `--dry-run` first. It checks the inputs and the agents, and changes nothing.",
            "A run can take hours. Start it in the background, with no time limit and no terminal.",
            "Leave the run's files alone while it works. `wf status RUN` says where they are.",
            "When it stops, standard output has one JSON object, whose `id` is the RUN in the commands below.",
            "`wf status RUN` shows its current state, and `wf log RUN` what has happened.",
        ]);
    page::inputs(&mut skill, workflow, &Fork::default());
    skill.add(format!("## When it stops\n\n{EXIT_CODES}"));
    skill.add(
        "## Questions are the person's to answer\n\n\
         Never choose an answer yourself, however plain it seems. Show the person the question, its details and every choice, \
         word for word, with the `wf answer` commands that `wf status RUN` prints. Then wait. \
         The person runs one of them, which carries the run on. `wf cancel` is theirs too.",
    );
    page::questions(&mut skill, workflow);
    page::roles(&mut skill, workflow, &Fork::default());
    rules::trusted(&mut skill, workflow);
    rules::unconfined(&mut skill, workflow);
    skill.finish()
}
