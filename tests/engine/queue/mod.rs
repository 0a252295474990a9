//! `queue`: items that go through states in workspaces of their own.

mod calls;
mod crashes;
mod forms;
mod isolation;
mod keeping;
mod landing;
mod scheduling;

use crate::support::harness::Sandbox;

const BOTH: &str = r#"in="['x', 'y']" max=9 parallel=2"#;

/// Commits an item's work on top of the others', and then makes the file `landed-JOB` outside.
const LAND: &str = r#"group Landing serial=#true
    state next group=Landing {
        git catch-up
        git commit message="{{job}}"
        git land
        sh like=script eval="'touch $OUTSIDE/landed-$job'"
        on done goto=a
        on conflict behind fail goto="no"
    }"#;

const ASK: &str =
    r#"state next { ask "Take {{job}}?" about="{{job}}" { choice take }; on take goto=a }"#;

/// An agent works on each item, which then goes to the state `next`.
fn body(keys: &str, states: &str) -> String {
    format!(
        r#"var job type=string
        role author {{ writes "**" }}
        command script {{ env job="{{{{job}}}}" }}
        state a {{ queue job start=work {keys}; on done goto="ok" }}
        state work {{ agent author text="job {{{{job}}}}"; on done goto=next }}
        {states}"#
    )
}

/// The agent's script, and any step that is `like=script`, has the item in `$job`.
fn queued(keys: &str, agent: &str, states: &str) -> Sandbox {
    let sandbox = Sandbox::with(&body(keys, states));
    sandbox.agent(&format!("job=$(echo \"$prompt\" | sed -n 's/^job //p')\n{agent}"));
    sandbox
}

impl Sandbox {
    /// The one branch with the unfinished work on an item.
    #[track_caller]
    fn kept_branch(&self, job: &str) -> String {
        let names =
            self.sh(&format!("git branch --format='%(refname:short)' --list 'wf/r-{job}-*'"));
        assert_eq!(names.lines().count(), 1, "{names}");
        names
    }

    fn kept_file(&self, job: &str, path: &str) -> String {
        self.sh(&format!("git show {}:{path}", self.kept_branch(job)))
    }

    fn commits_on(&self, branch: &str) -> String {
        self.sh(&format!("git log --format=%s {branch} | xargs"))
    }

    fn open_questions(&self) -> Vec<String> {
        let status = self.status();
        let questions = status["questions"].as_array().unwrap().iter();
        questions.map(|it| it["about"].as_str().unwrap().to_owned()).collect()
    }
}
